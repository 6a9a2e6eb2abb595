"""An approval that waits for its time.

It has no version until then, and a version is the only authority to send. So nothing that sends or repairs can send it
early, a withdrawal or a rollback takes no notice of it, and its version is dated when it goes out.
"""

from datetime import timedelta

from briefing.failure import BadInput
from briefing.phrases import Phrase
from briefing.run.state import POLICY
from briefing.run.status import RunCause
from briefing.run.timing import time_meant
from store import reviews, stops, values
from store.reviews import approval
from store.reviews.approval import ActRefusal
from store.runs import LockedEdition, lifecycle


def release_if_due(locked: LockedEdition) -> None:
    """While sends are stopped it goes on waiting, and so can still be moved or taken back."""
    tx = locked.tx
    request = reviews.waiting_approval(tx, locked.run.id)
    if request and request.is_due(tx.now) and not stops.of_sends(tx, locked.run.edition.domain):
        reviews.end_wait(locked, approval.make_version(locked, str(request.answered_by)))
        locked.move(RunCause.DUE)


def move(locked: LockedEdition, run_id: str, at: str) -> ActRefusal | None:
    if not (request := reviews.waiting_approval(locked.tx, run_id)):
        return _not_waiting(run_id)
    zone = values.load_slot(locked.tx, lifecycle.position(locked).state, POLICY).zone
    try:
        reviews.set_time(locked.tx, request, time_meant(at, zone, locked.tx.now))
    except BadInput as error:
        return ActRefusal("bad_input", str(error))
    release_if_due(locked)
    return None


def take_back(locked: LockedEdition, run_id: str, by: str) -> ActRefusal | None:
    """The same draft is under review again, with a new token. Nothing is drafted, so no policy can waive it."""
    if not (request := reviews.waiting_approval(locked.tx, run_id)):
        return _not_waiting(run_id)
    hours = values.load_slot(locked.tx, lifecycle.position(locked).state, POLICY).review.expires_hours
    reviews.end_wait(locked, None)
    reviews.ask_again(locked, request, Phrase("{by} took the approval back", by), "taken_back", timedelta(hours=hours))
    locked.move(RunCause.ASKED)
    return None


def _not_waiting(run_id: str) -> ActRefusal:
    return ActRefusal("not_waiting", Phrase("{run} has no approval that is waiting for its time", run_id))
