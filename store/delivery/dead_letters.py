"""The dead-letter queue: whatever has used up its budget, until it is mended or a person dismisses it."""

from collections.abc import Mapping
from typing import Literal

from sqlalchemy import ColumnElement, bindparam, insert, select, update

from briefing.failure import BadInput, ErrorClass, Failure
from briefing.ids import checkpoint_id
from briefing.phrases import Phrase, Wording, joined
from briefing.record import Record, Time
from briefing.run.graph import Graph
from settle.effects import Effect, Status
from store.database import Transaction
from store.runs import LockedEdition, checkpoints
from store.tables import dead_letters, sources

DELIVERY = "delivery"
"""Stands for the node in a letter about an effect, whose key is then the subject."""

Action = Literal["retry", "fix_and_retry", "human_review", "resolve_effect", "overwrite_or_drop"]
Outcome = Literal["resolved", "retried", "dismissed"]

# Every node runs it, and building a statement costs more than running it.
_OF_NODE = select(dead_letters).filter_by(edition=bindparam("edition"), node=bindparam("node")).order_by("id")


class DeadLetter(Record):
    id: int
    domain: str
    edition: str
    run_id: str
    node: str
    subject: str
    error_class: ErrorClass
    last_error: Wording
    attempts: int
    checkpoint_id: str | None
    recommended_action: Action
    created_at: Time
    outcome: Outcome | None = None
    closed_by: str | None = None
    closed_at: Time | None = None


def note(locked: LockedEdition, node: str, exhausted: Mapping[str, Failure]) -> None:
    """Makes the edition's open letters for `node` exactly these, by subject.

    What was dismissed stays dismissed, and an old failure of a source that has since recovered is not raised again.
    """
    tx, run = locked.tx, locked.run
    earlier = tx.records(DeadLetter, _OF_NODE, edition=run.edition.id, node=node)
    now = {(subject, each.detail, each.attempts): each for subject, each in exhausted.items()}
    recovered = _recovered(tx, run.edition.domain, dead_letters.c.edition == run.edition.id) if earlier else []
    for letter in earlier:
        same = (letter.subject, letter.last_error, letter.attempts)
        if same in now and (letter.outcome in (None, "dismissed") or letter in recovered):
            del now[same]
        elif letter.outcome is None:
            close(tx, letter, "resolved", "Nightdesk")
    head = checkpoints.newest(tx, run.id) if now else None
    for (subject, *_), failure in now.items():
        tx.db.execute(
            insert(dead_letters).values(
                domain=run.edition.domain,
                edition=run.edition.id,
                run_id=run.id,
                node=node,
                subject=subject,
                error_class=failure.error_class,
                last_error=failure.detail,
                attempts=failure.attempts,
                checkpoint_id=head and checkpoint_id(head.thread_id, head.number),
                recommended_action=_action_for(node, failure),
                created_at=tx.now,
            )
        )


def note_effects(locked: LockedEdition) -> None:
    note(locked, DELIVERY, {effect.key: _failure_of(effect) for effect in locked.ledger.questions()})


def close_recovered(tx: Transaction, domain: str) -> None:
    """Closes the letters, of any edition, about sources that have since been read."""
    for letter in _recovered(tx, domain, dead_letters.c.outcome.is_(None)):
        close(tx, letter, "resolved", "Nightdesk")


def close(tx: Transaction, letter: DeadLetter, outcome: Outcome, by: str) -> None:
    """Does nothing to a closed letter, except that a person may retry one that was dismissed."""
    unfinished: ColumnElement[bool] = dead_letters.c.outcome.is_(None)
    if outcome == "retried":
        unfinished |= dead_letters.c.outcome == "dismissed"
    closing = update(dead_letters).where(dead_letters.c.id == letter.id, unfinished)
    tx.db.execute(closing.values(outcome=outcome, closed_by=by, closed_at=tx.now))


def listed(tx: Transaction, domain: str | None, *, with_closed: bool = False) -> list[DeadLetter]:
    conditions = [] if with_closed else [dead_letters.c.outcome.is_(None)]
    of_domain = [dead_letters.c.domain == domain] if domain else []
    return _fetch(tx, *conditions, *of_domain)


def find(tx: Transaction, number: int) -> DeadLetter:
    if not (found := _fetch(tx, dead_letters.c.id == number)):
        raise BadInput(Phrase("no such dead letter: {number}. `nightdesk dlq list` shows those that there are", number))
    return found[0]


def _recovered(tx: Transaction, domain: str, condition: ColumnElement[bool]) -> list[DeadLetter]:
    of_sources = select(dead_letters).filter_by(domain=domain, node=Graph.discover_candidates.name).where(condition)
    if not (rows := tx.db.execute(of_sources.order_by(dead_letters.c.id)).all()):
        return []
    healthy = select(sources.c.url, sources.c.last_seen).filter_by(domain=domain, failures_in_a_row=0)
    read_at = {each.url: each.last_seen for each in tx.db.execute(healthy)}
    since = [row for row in rows if row.subject in read_at and read_at[row.subject] > row.created_at]
    return [DeadLetter.model_validate(row._asdict()) for row in since]


def _failure_of(effect: Effect) -> Failure:
    certain = ErrorClass.SEMANTIC_UNCERTAINTY if effect.conflict else ErrorClass.TRANSIENT_IO
    error_class = ErrorClass.SIDE_EFFECT_UNKNOWN if effect.status is Status.UNKNOWN else certain
    return Failure(error_class=error_class, detail=joined(": ", [effect.target, effect.detail]), attempts=effect.sends)


def _action_for(node: str, failure: Failure) -> Action:
    if failure.error_class is ErrorClass.SIDE_EFFECT_UNKNOWN:
        return "resolve_effect"
    if failure.error_class is ErrorClass.SEMANTIC_UNCERTAINTY:
        return "overwrite_or_drop" if node == DELIVERY else "human_review"
    return "retry" if failure.may_pass else "fix_and_retry"


def _fetch(tx: Transaction, *conditions: ColumnElement[bool]) -> list[DeadLetter]:
    return tx.records(DeadLetter, select(dead_letters).where(*conditions).order_by(dead_letters.c.id))
