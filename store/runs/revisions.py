"""Changing a run's input, at any point of the run or after it."""

from collections.abc import Callable

from briefing.messages import Trigger
from briefing.run.changes import Changed
from briefing.run.inputs import Inputs
from briefing.run.state import BRIEFING
from briefing.run.status import RunCause, RunStatus
from store import reviews, values
from store.runs import LockedEdition, lifecycle, lock_edition, open_next_run, open_run


def current_inputs(locked: LockedEdition) -> Inputs:
    """A live run's inputs, with its topics as the draft now has them."""
    draft = values.load_slot_if_written(locked.tx, lifecycle.position(locked).state, BRIEFING)
    return locked.run.inputs.seen_as(draft.topics) if draft else locked.run.inputs


def revise(locked: LockedEdition, change: Callable[[Inputs, int], Changed], by: str) -> LockedEdition | None:
    """With the run that has the change: the live one, a correction, or the next after a fruitless one.

    None if the run was cancelled with nothing published. `change` is given the revision that it would make. One that
    is already in force does nothing, so repeating it is safe.
    """
    trigger = Trigger(type="manual", time=locked.tx.now)
    if locked.run.status.ended and not locked.ledger.public_versions():
        if locked.run.status is RunStatus.CANCELLED:
            return None
        open_run(locked.tx, locked.run.edition, trigger)
        locked = lock_edition(locked.tx, locked.run.edition)
    if locked.run.status.ended:
        corrects, before = locked.run.id, locked.run.inputs  # All that there is, if a restore lost the approval.
        # Not the newest run's inputs: a correction that was never approved is discarded.
        if (published := reviews.published_request(locked.tx, locked.run.edition)) and published.inputs:
            corrects, before = published.run_id, values.load(locked.tx, published.inputs, Inputs).for_a_correction()
    else:
        corrects, before = None, current_inputs(locked)
    changed = change(before, locked.scope.revision + 1)
    if changed.inputs != before:
        if corrects:
            locked = open_next_run(locked, trigger, corrects)
        change_input(locked, f"revise:{locked.scope.revision}", changed, by)
    return locked


def change_input(locked: LockedEdition, change_id: str, changed: Changed, by: str) -> None:
    """Advances the revision, which voids the open review and every step in flight."""
    approved = reviews.version_made(locked)
    if not locked.scope.receive(change_id, {"run_id": locked.run.id, "by": by, "summary": changed.summary}):
        return
    # An approval that has not reached anyone lapses with its text. One that may have stands until it is corrected.
    if approved and not locked.has_arrived(approved):
        locked.ledger.revoke(approved)
    reviews.close(locked, "voided")
    locked.update(inputs=changed.inputs)
    locked.move_if_possible(RunCause.REVISED)
