"""Changing a run's input, at any point of the run or after it."""

from collections.abc import Callable

from briefing.messages import Trigger
from briefing.run.changes import Changed
from briefing.run.inputs import Inputs
from briefing.run.state import BRIEFING
from briefing.run.status import Cause, Status
from store import reviews, values
from store.runs import Desk, lifecycle, lock_edition, open_next_run, open_run


def current_inputs(desk: Desk) -> Inputs:
    """A live run's inputs, with its topics as the draft now has them."""
    draft = values.load_slot_if_written(desk.tx, lifecycle.position(desk).state, BRIEFING)
    return desk.run.inputs.seen_as(draft.topics) if draft else desk.run.inputs


def revise(desk: Desk, change: Callable[[Inputs, int], Changed], by: str) -> Desk | None:
    """The desk of the run that has the change: the live one, a correction, or the next after a fruitless one.

    None if the run was cancelled with nothing published. `change` is given the revision that it would make. One that
    is already in force does nothing, so repeating it is safe.
    """
    trigger = Trigger(type="manual", time=desk.tx.now)
    if desk.run.status.ended and not desk.ledger.public_versions():
        if desk.run.status is Status.CANCELLED:
            return None
        open_run(desk.tx, desk.run.edition, trigger)
        desk = lock_edition(desk.tx, desk.run.edition)
    if desk.run.status.ended:
        corrects, before = desk.run.id, desk.run.inputs  # All that there is, if a restore lost the approval.
        # Not the newest run's inputs: a correction that was never approved is discarded.
        if (published := reviews.published_request(desk.tx, desk.run.edition)) and published.inputs:
            corrects, before = published.run_id, values.load(desk.tx, published.inputs, Inputs)
    else:
        corrects, before = None, current_inputs(desk)
    changed = change(before, desk.scope.revision + 1)
    if changed.inputs != before:
        if corrects:
            desk = open_next_run(desk, trigger, corrects)
        change_input(desk, f"revise:{desk.scope.revision}", changed, by)
    return desk


def change_input(desk: Desk, change_id: str, changed: Changed, by: str) -> None:
    """Advances the revision, which voids the open review and every step in flight."""
    approved = reviews.version_made(desk)
    if not desk.scope.receive(change_id, {"run_id": desk.run.id, "by": by, "summary": changed.summary}):
        return
    # An approval that has not reached anyone lapses with its text. One that may have stands until it is corrected.
    if approved and not desk.has_arrived(approved):
        desk.ledger.revoke(approved)
    reviews.close(desk, "voided")
    desk.update(inputs=changed.inputs)
    desk.move_if_possible(Cause.REVISED)
