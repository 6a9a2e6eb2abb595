"""After a restore. The ledger has forgotten later sends, so all is held until each target's state is established."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from sqlalchemy import delete, select, update

from briefing.edition import Briefing, Parcel
from briefing.ids import Edition
from briefing.messages import Trigger
from briefing.phrases import Phrase
from briefing.policy import Policy
from briefing.run.status import RunCause, RunStatus
from briefing.sources.identity import url_key
from settle.effects import Destination, Version
from settle.sql import effects_in, versions_in
from store import memory, stops, tokens, values
from store.access import users
from store.access.tables import credentials
from store.access.tables import users as user_rows
from store.database import Transaction
from store.delivery import outbox
from store.kernel import lifecycle as script_lifecycle
from store.kernel import publications
from store.reviews import timing
from store.runs import LockedEdition, lifecycle, live_runs, lock_edition, open_run
from store.tables import established, last_rechecks, runs

_TEXTLESS = "forgotten"


@dataclass(frozen=True)
class SinceBackup:
    """What a database that is being replaced knows, and the backup does not. A restore must not undo a stop."""

    pauses: Sequence[stops.Stop] = ()
    cancelled: Mapping[str, str] = field(default_factory=dict)
    """The ending of each such run."""
    revoked: Sequence[tuple[Edition, int]] = ()
    later: Sequence[tuple[Version, Briefing]] = ()


def since_backup(live: Transaction, backup: Transaction) -> SinceBackup:
    revoked, later = [], []
    for row in live.db.execute(select(runs.c.domain, runs.c.day).distinct()).all():
        edition = Edition(domain=row.domain, day=row.day)
        known = {each.number: each for each in versions_in(backup.db, edition.id)}
        versions = versions_in(live.db, edition.id)
        revoked += [(edition, each.number) for each in versions if each.revoked and each.number in known]
        arrived = {effect.version for effect in effects_in(live.db, edition.id) if effect.may_have_arrived}
        out = [each for each in versions if each.number in arrived or each.withdraws]
        if out and out[-1].number > max(known, default=0):
            briefing = no_text(edition)
            with suppress(values.DamagedValue):
                briefing = values.load(live, out[-1].digest, Briefing)
            later.append((out[-1], briefing))
    pauses = [stop for stop in stops.in_force(live) if not stop.doubts_the_ledger]
    cancelled = {row.id: row.ending for row in live.db.execute(select(runs).filter_by(status=RunStatus.CANCELLED))}
    return SinceBackup(pauses, cancelled, revoked, later)


def begin(tx: Transaction, since: SinceBackup, by: str) -> None:
    stops.place(tx, "restore", "", by)
    stops.lift(tx, "copy")
    tx.db.execute(delete(established))
    # What was found since the backup is lost, so every domain is due for a recheck.
    tx.db.execute(delete(last_rechecks))
    for stop in since.pauses:
        stops.place(tx, stop.kind, stop.domain, stop.by, stop.reason)
    for edition in {*outbox.unfinished_editions(tx), *(run.edition for run in live_runs(tx))}:
        (locked := lock_edition(tx, edition)).ledger.forget()
        # An approval that is waiting here may have been taken back since, or moved, or sent.
        timing.take_back(locked, locked.run.id, Phrase("a restore"))
    script_lifecycle.stop_all_after_restore(tx)
    publications.forget_all(tx)
    # A request that is open here may have been answered since, and Temporal may apply that signal again.
    tokens.renew(tx)
    for edition, number in since.revoked:
        lock_edition(tx, edition).ledger.revoke(number)
    for version, briefing in since.later:
        _adopt(_lock_edition_of(tx, briefing), version, briefing)
    for run in live_runs(tx):
        if run.id in since.cancelled:
            lifecycle.cancel_if_live(tx, run, since.cancelled[run.id])


def begin_in_copy(tx: Transaction, by: str) -> list[users.User]:
    """Treats the database as one that has just been restored. Returns the users as they were."""
    begin(tx, SinceBackup(), by)
    return lock_out(tx)


def lock_out(tx: Transaction) -> list[users.User]:
    """Takes every credential, password and role, as any may have been revoked. Returns the users as they were."""
    before = users.listed(tx)
    tx.db.execute(delete(credentials))
    tx.db.execute(update(user_rows).values(roles={}, password=None))
    return before


def stored_destinations(tx: Transaction, with_policy: Sequence[str]) -> dict[tuple[str, str], Destination]:
    """By domain and target: where the ledger would still send, and the last targets of a domain with no policy file."""
    found: dict[tuple[str, str], Destination] = {}
    last_read = select(runs.c.domain, runs.c.policy).where(runs.c.policy.is_not(None)).order_by(runs.c.created_at)
    for domain, ref in {row.domain: row.policy for row in tx.db.execute(last_read)}.items():
        if domain not in with_policy:
            found |= {(domain, each.id): outbox.destination(each) for each in values.load(tx, ref, Policy).targets}
    for edition in outbox.unfinished_editions(tx):
        unfinished = [effect for effect in effects_in(tx.db, edition.id) if not effect.finished]
        found |= {(edition.domain, effect.target): effect.to for effect in unfinished}
    return found


def already_established(tx: Transaction) -> dict[tuple[str, str], str]:
    return {(row.domain, row.target): row.how for row in tx.db.execute(select(established))}


def establish(tx: Transaction, domain: str, target: str, how: str) -> None:
    tx.add_if_new(established, domain=domain, target=target, how=how, at=tx.now)


def note_holding(tx: Transaction, parcel: Parcel, target: str, destinations: Sequence[Destination], by: str) -> bool:
    """Records that a target has a parcel. True if the ledger had lost that version."""
    locked = _lock_edition_of(tx, parcel.briefing)
    known = {each.number: each.digest for each in locked.ledger.versions()}
    if lost := parcel.version > max(known, default=0):
        restores = 0 if parcel.kind == "withdrawn" else None
        stub = Version(
            locked.scope.name, parcel.version, "", "", tuple(destinations), by, parcel.authorised_at, restores
        )
        _adopt(locked, stub, parcel.briefing)
    if lost or not parcel.digest or known.get(parcel.version) == parcel.digest:
        locked.ledger.found(parcel.version, target, Phrase("found after a restore"))
    return lost


def no_text(edition: Edition) -> Briefing:
    """Stands for a version of which only the number is known."""
    name = edition.domain
    return Briefing(domain=name, date=edition.day, name=name, about=None, language="en", site_url=None, topics=())


def may_repeat_lost_text(tx: Transaction, edition: Edition, lookback_hours: int) -> bool:
    """Whether an edition whose window overlaps this one's was published with a text that a restore has lost."""
    days = range(1, lookback_hours // 24 + 2)
    earlier = (Edition(domain=edition.domain, day=edition.day - timedelta(back)) for back in days)
    return any(version.kind == _TEXTLESS for each in earlier for version in versions_in(tx.db, each.id))


def _lock_edition_of(tx: Transaction, briefing: Briefing) -> LockedEdition:
    edition = Edition(domain=briefing.domain, day=briefing.date)
    open_run(tx, edition, Trigger(type="restore", time=tx.now))
    return lock_edition(tx, edition)


def _adopt(locked: LockedEdition, version: Version, briefing: Briefing) -> None:
    if not locked.run.status.ended:
        why = Phrase("version {number} went out after the backup was taken", version.number)
        lifecycle.stop(locked, RunCause.CANCELLED, why)
    if version.withdraws:
        kind, restores = "withdrawn", 0
    else:
        kind, restores = "recovered" if briefing.topics else _TEXTLESS, None
    locked.ledger.adopt(replace(version, kind=kind, digest=values.keep(locked.tx, briefing), restores=restores))
    told = {url_key(url): True for topic in briefing.topics for url in topic.urls}
    memory.reserve(locked.tx, locked.run, version.number, [], told)
