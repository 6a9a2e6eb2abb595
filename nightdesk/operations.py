"""What a person can do to a run. Each is one transaction, and is complete before Temporal hears of it."""

from datetime import date
from typing import Literal

from briefing.failure import BadInput
from briefing.ids import Edition, parse_run
from briefing.messages import Trigger
from briefing.review import Answer
from briefing.status import Cause, Status
from settle.sql import find_effect
from store import approval, lifecycle
from store.approval import Refusal
from store.database import Transaction
from store.runs import Run, lock_edition, open_run


def start(tx: Transaction, domain: str, day: date) -> Run:
    return open_run(tx, Edition(domain=domain, day=day), Trigger(type="manual", time=tx.now))


def answer(tx: Transaction, run: Run, given: Answer) -> Refusal | None:
    desk = lock_edition(tx, run.edition)
    if desk.run.id == run.id:
        return approval.answer_review(desk, given, "command")
    refusal = Refusal("stale_token", f"{run.id} has ended, and the edition's run is now {desk.run.id}")
    approval.record_refusal(desk, refusal, f"{given.action} by {given.reviewer}")
    return refusal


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
