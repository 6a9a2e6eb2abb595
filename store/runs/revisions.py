"""Changing a run's input, at any point of the run or after it."""

from collections.abc import Callable

from briefing.ids import Edition, checkpoint_number
from briefing.messages import Trigger
from briefing.run.changes import Changed
from briefing.run.inputs import Inputs
from briefing.run.state import BRIEFING, EDITS, TOPICS, RunState
from briefing.run.status import RunCause, RunStatus
from settle.sql import changes_in
from store import reviews, values
from store.database import Transaction
from store.runs import LockedEdition, checkpoints, lifecycle, lock_edition, open_next_run, open_run

NIGHTDESK = "Nightdesk"
"""Who is on record for a change that no person made."""


def current_inputs(locked: LockedEdition) -> Inputs:
    """A live run's inputs, with its topics as the draft now has them."""
    return as_shown(locked.tx, locked.run.inputs, lifecycle.position(locked).state)


def as_shown(tx: Transaction, inputs: Inputs, state: RunState) -> Inputs:
    if not (draft := values.load_slot_if_written(tx, state, BRIEFING)):
        return inputs
    told = {url for topic in draft.topics for url in topic.urls}
    promoted = [each for each in values.load_slot(tx, state, EDITS) if each.place == "promoted" and each.urls]
    failed = [each.id for each in promoted if told.isdisjoint(each.urls)]
    return inputs.without_failures(failed).seen_as(draft.topics, values.load_slot(tx, state, TOPICS))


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
            approved = checkpoints.numbered(locked.tx, corrects, checkpoint_number(published.checkpoint_id))
            before = as_shown(locked.tx, before, approved.state) if approved else before
    else:
        corrects, before = None, current_inputs(locked)
    changed = change(before, locked.scope.revision + 1)
    if changed.inputs != before:
        if corrects:
            locked = open_next_run(locked, trigger, corrects)
            locked.update(inputs=before)
        change_input(locked, f"revise:{locked.scope.revision}", changed, by)
    return locked


def before_edits(tx: Transaction, edition: Edition, revision: int) -> int:
    """The last revision, up to this one, that was more than an edit of the draft."""
    edits = {each.revision for each in changes_in(tx.db, edition.id) if each.detail.get("edit")}
    while revision in edits:
        revision -= 1
    return revision


def change_input(locked: LockedEdition, change_id: str, changed: Changed, by: str) -> None:
    """Advances the revision, which voids the open review and every step in flight."""
    approved = reviews.version_made(locked)
    before = current_inputs(locked)
    detail = {"run_id": locked.run.id, "by": by, "summary": changed.summary, "before": values.keep(locked.tx, before)}
    # What a recheck has found stays found, though it is a person who opens the correction.
    is_final = by == NIGHTDESK or changed.inputs.reading.changed != before.reading.changed
    after = changed.inputs
    is_edit = after.reading == before.reading and (after.topics, after.remarks) != (before.topics, before.remarks)
    if not locked.scope.receive(change_id, detail | {"final": is_final, "edit": is_edit}):
        return
    # An approval that has not reached anyone lapses with its text. One that may have stands until it is corrected.
    if approved and not locked.has_arrived(approved):
        locked.ledger.revoke(approved)
    reviews.close(locked, "voided")
    locked.update(inputs=changed.inputs)
    locked.move_if_possible(RunCause.REVISED)
