"""Where a run stands, and how it is stopped."""

from briefing.edition import Briefing
from briefing.messages import Position, Proposal, ProposedTopic
from briefing.phrases import Phrase
from briefing.run.contract import FIRST_NODE
from briefing.run.state import RunState
from briefing.run.status import RunCause, RunStatus
from store import reviews, stops, values
from store.database import Database, Transaction
from store.delivery import outbox
from store.runs import LockedEdition, Run, checkpoints, find_run, lock_edition

TERMINATED = Phrase("its workflow was terminated")
"""The ending of a run that the sweeper closed."""


def next_step(head: checkpoints.Checkpoint | None, revision: int) -> tuple[int, str | None, RunState]:
    """The number of a run's newest checkpoint, the node that comes after it, and the state that the node is given."""
    if head and head.revision == revision:
        return head.number, head.next_node, head.state
    # A new revision walks the graph from the top. Its steps find whatever is unchanged in the journal.
    return head.number if head else 0, FIRST_NODE, RunState()


def position(locked: LockedEdition) -> Position:
    run, scope = locked.run, locked.scope
    head = checkpoints.newest(locked.tx, run.id)
    checkpoint, next_node, state = next_step(head, scope.revision)
    request = reviews.open_request_of(locked.tx, run.id) if run.status is RunStatus.WAITING_FOR_HUMAN else None
    waiting = reviews.waiting_approval(locked.tx, run.id) if run.status is RunStatus.PUBLISHING else None
    may_deliver = run.status.ended or (run.status is RunStatus.PUBLISHING and not waiting)
    return Position(
        run_id=run.id,
        status=run.status,
        revision=scope.revision,
        epoch=scope.epoch,
        checkpoint=checkpoint,
        next_node=None if run.status.ended else next_node,
        state=state,
        as_of=locked.tx.now,
        review=_proposal(locked.tx, request) if request else None,
        delivering=tuple(outbox.delivering(locked)) if may_deliver else (),
        held=stops.holding(locked.tx, run.edition.domain, run.status),
        publish_at=waiting.publish_at if waiting else None,
        recheck_for=next((each for each in run.inputs.reading.rounds if head and each > head.revision), None),
    )


async def is_at_rest(database: Database, run: Run, *, with_delivery: bool) -> bool:
    """Whether it has ended, waits for a person or for its time, or is held by a stop.

    `with_delivery` asks too that its edition's first round of sends is over.
    """

    def rests(tx: Transaction) -> bool:
        status = find_run(tx, run.id).status
        if (waiting := reviews.waiting_approval(tx, run.id)) and not waiting.is_due(tx.now):
            return True
        return status.at_rest or stops.holding(tx, run.edition.domain, status) is not None

    def is_delivering(tx: Transaction) -> bool:
        return bool(outbox.delivering(lock_edition(tx, run.edition), with_held=False))

    # The ledger is read under the edition's lock, which is not taken while the run is at work.
    return await database.read(rests) and not (with_delivery and await database.write(is_delivering))


def _proposal(tx: Transaction, request: reviews.Request) -> Proposal:
    """Without the token, since a position goes into Temporal's history."""
    topics = [
        ProposedTopic(id=topic.id, title=topic.title, sentences=tuple(each.text for each in topic.sentences))
        for topic in values.load(tx, request.digest, Briefing).topics
    ]
    return Proposal(**request.as_open().model_dump(exclude={"token"}), proposed_topics=tuple(topics))


def stop(locked: LockedEdition, cause: RunCause, why: str) -> None:
    """Cancels or fails a live run. From here on it can commit nothing, and its approval allows no further claim."""
    reviews.close(locked, "voided")
    if version := reviews.version_made(locked):
        locked.ledger.revoke(version)
    locked.move(cause, ending=why)


def cancel_if_live(tx: Transaction, seen: Run, why: str) -> None:
    """For a decision that was made outside the lock, and so may be about a run that has since ended."""
    locked = lock_edition(tx, seen.edition)
    if locked.scope.owner == seen.id:
        stop(locked, RunCause.CANCELLED, why)


def expire_review(locked: LockedEdition) -> None:
    request = reviews.open_request_of(locked.tx, locked.run.id)
    if request and request.expires_at <= locked.tx.now and not stops.pause_of(locked.tx, locked.run.edition.domain):
        reviews.close(locked, "expired")
        stop(locked, RunCause.CANCELLED, Phrase("the review expired"))
