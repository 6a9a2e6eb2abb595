"""After a restore. The ledger has forgotten later sends, so all is held until each target's state is established."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import delete, select

from briefing.edition import Parcel
from briefing.identity import url_key
from briefing.ids import Edition, parse_run
from briefing.messages import Trigger
from briefing.status import Cause
from settle.effects import Destination, Version
from settle.sql import insert_into, unfinished_effects
from store import holds, lifecycle, memory, outbox, values
from store.database import Transaction
from store.runs import live_runs, lock_edition, open_run
from store.tables import established


def begin(tx: Transaction, by: str) -> None:
    holds.place(tx, "restore", "", by)
    tx.db.execute(delete(established))
    for edition in {*outbox.unfinished_editions(tx), *(run.edition for run in live_runs(tx))}:
        lock_edition(tx, edition).ledger.forget()


def unfinished_destinations(tx: Transaction) -> dict[tuple[str, str], Destination]:
    """By domain and target. The policy may no longer have these, but the ledger would still send to them."""
    return {(parse_run(each.scope)[0].domain, each.target): each.to for each in unfinished_effects(tx.db)}


def already_established(tx: Transaction) -> dict[tuple[str, str], str]:
    return {(row.domain, row.target): row.how for row in tx.db.execute(select(established))}


def establish(tx: Transaction, domain: str, target: str, how: str) -> None:
    row = {"domain": domain, "target": target, "how": how, "at": tx.now}
    tx.db.execute(insert_into(tx.db, established).values(row).on_conflict_do_nothing())


def adopt(tx: Transaction, parcel: Parcel, found_at: str, destinations: Sequence[Destination], by: str) -> bool:
    """False if the ledger knows of that version, or of a later one."""
    edition = Edition(domain=parcel.briefing.domain, day=parcel.briefing.date)
    open_run(tx, edition, Trigger(type="restore", time=tx.now))
    desk = lock_edition(tx, edition)
    if any(each.number >= parcel.version for each in desk.ledger.versions()):
        return False
    if not desk.run.status.ended:
        lifecycle.stop(desk, Cause.CANCELLED, f"{found_at} got version {parcel.version} after the backup was taken")
    kind = "withdrawn" if parcel.kind == "withdrawn" else "recovered"
    digest = values.keep(tx, parcel.briefing)
    version = Version(edition.id, parcel.version, kind, digest, tuple(destinations), by, parcel.authorised_at)
    desk.ledger.adopt(replace(version, restores=0) if kind == "withdrawn" else version, found_at)
    memory.reserve(tx, desk.run, parcel.version, [], _keys_of(parcel))
    return True


def _keys_of(parcel: Parcel) -> dict[str, bool]:
    return {url_key(url): True for topic in parcel.briefing.topics for url in topic.urls}
