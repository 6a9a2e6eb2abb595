"""What a person can do to a run. Each is one transaction, and is complete before Temporal hears of it."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from briefing.changes import Amendment
from briefing.failure import BadInput
from briefing.identity import canonical_url, url_key
from briefing.ids import Edition, parse_run
from briefing.messages import Trigger
from briefing.policy import Policy, web_address
from briefing.review import Answer
from briefing.state import CANDIDATES, SOURCES
from briefing.status import Cause, Status
from settle.sql import find_effect
from store import approval, checkpoints, lifecycle, revising, values
from store.approval import Refusal
from store.database import Transaction
from store.runs import Desk, Run, lock_edition, open_run


def start(tx: Transaction, domain: str, day: date) -> Run:
    return open_run(tx, Edition(domain=domain, day=day), Trigger(type="manual", time=tx.now))


def answer(tx: Transaction, run: Run, given: Answer) -> Refusal | None:
    desk = lock_edition(tx, run.edition)
    if desk.run.id == run.id:
        return approval.answer_review(desk, given, "command")
    refusal = Refusal("stale_token", f"{run.id} has ended, and the edition's run is now {desk.run.id}")
    approval.record_refusal(desk, refusal, f"{given.action} by {given.reviewer}")
    return refusal


def revise(
    tx: Transaction, run: Run, drop: Sequence[str], add: Sequence[str], policy: Policy | None, by: str
) -> tuple[Run, Refusal | None]:
    """The run that has the change, which on a published edition is a new one."""
    desk = lock_edition(tx, run.edition)
    packed = [values.pack(policy)] if policy else []
    values.save(tx, packed)
    amendment = Amendment(
        drop=tuple(map(_canonical, drop)), add=tuple(map(_canonical, add)), policy=packed[0].ref if packed else None
    )
    _check_known(desk, amendment.drop)
    if revised := revising.revise(desk, amendment.applied_to, by):
        return revised.run, None
    return desk.run, Refusal("ended", f"{desk.run.id} ended with nothing published. `nightdesk run` starts afresh")


def cancel(tx: Transaction, run: Run, by: str) -> Refusal | None:
    desk = lock_edition(tx, run.edition)
    status = desk.run.status if desk.run.id == run.id else run.status
    if desk.run.id == run.id and not status.ended:
        lifecycle.stop(desk, Cause.CANCELLED, f"cancelled by {by}")
    elif status is not Status.CANCELLED:
        return Refusal("ended", f"{run.id} has already ended")
    return None


def resolve_effect(
    tx: Transaction, key: str, verdict: Literal["arrived", "resend", "drop"], by: str
) -> tuple[Run, Refusal | None]:
    if not (key.isalnum() and (effect := find_effect(tx.db, key))):
        raise BadInput(f"no such effect: {key!r}. `nightdesk show RUN` prints the key of one that is UNKNOWN")
    desk = lock_edition(tx, parse_run(effect.scope)[0])
    if desk.ledger.resolve(key, verdict, by=by):
        return desk.run, None
    return desk.run, Refusal("not_unknown", f"the delivery to {effect.target} is {effect.status}, not UNKNOWN")


def _canonical(url: str) -> str:
    try:
        return canonical_url(web_address(url.strip()))
    except ValueError as error:
        raise BadInput(str(error)) from None


def _check_known(desk: Desk, urls: Sequence[str]) -> None:
    """A mistyped address must not look like a correction. Until the pages are read, any could be right."""
    head = checkpoints.newest(desk.tx, desk.run.id)
    if not urls or not head or CANDIDATES.name not in head.state.values:
        return
    reading = desk.run.inputs.reading
    sources = [source.url for source in values.load_slot(desk.tx, head.state, SOURCES)]
    known = {key for candidate in values.load_slot(desk.tx, head.state, CANDIDATES) for key in candidate.keys}
    known |= set(map(url_key, (*sources, *reading.dropped, *reading.added)))
    for url in urls:
        if url_key(url) not in known:
            raise BadInput(f"{url} is neither an article nor a feed of {desk.run.id}: `show --json` lists them")
