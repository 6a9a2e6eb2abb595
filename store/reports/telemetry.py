"""What telemetry reads from SQL, and its note of which spans have been exported."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, func, select

from briefing.ids import edition_named
from kernel.messages import is_of_a_script
from settle.effects import Status as EffectStatus
from settle.sql import unfinished_effects
from store import tables, values
from store.database import Transaction, in_batches
from store.runs import Run, runs_where


@dataclass(frozen=True)
class Backlog:
    """What waits for a person in one domain."""

    reviews: int
    longest_wait: float
    unknown: int
    letters: int


def backlogs(tx: Transaction) -> dict[str, Backlog]:
    """For every domain that has had a run, so that a gauge returns to zero."""
    reviews, letters = tables.reviews.c, tables.dead_letters.c
    waiting = select(reviews.domain, func.count(), func.min(reviews.opened_at)).where(reviews.outcome.is_(None))
    opened = {domain: (n, oldest) for domain, n, oldest in tx.db.execute(waiting.group_by(reviews.domain))}
    dead = Counter(tx.db.scalars(select(letters.domain).where(letters.outcome.is_(None))))
    unknown = Counter(
        edition_named(effect.scope).domain
        for effect in unfinished_effects(tx.db)
        if effect.status is EffectStatus.UNKNOWN and not is_of_a_script(effect.scope)
    )

    def backlog(domain: str) -> Backlog:
        count, oldest = opened.get(domain, (0, tx.now))
        return Backlog(count, (tx.now - oldest).total_seconds(), unknown[domain], dead[domain])

    return {domain: backlog(domain) for domain in tx.db.scalars(select(tables.runs.c.domain).distinct())}


def runs_ended_since(tx: Transaction, since: datetime) -> list[Run]:
    return runs_where(tx, tables.runs.c.finished_at >= since)


def reviews_closed_since(tx: Transaction, since: datetime) -> list[Row[Any]]:
    """As rows, because a request's times are rounded to the second. One that the policy waived was never a wait."""
    reviews = tables.reviews
    waited = select(reviews).where(reviews.c.closed_at >= since, reviews.c.closed_at > reviews.c.opened_at)
    return list(tx.db.execute(waited))


def exported(tx: Transaction, span_ids: Iterable[str]) -> set[str]:
    marks = {_mark(span_id).ref: span_id for span_id in span_ids}
    ref = tables.values.c.ref
    queries = (select(ref).where(ref.in_(some)) for some in in_batches(list(marks)))
    return {marks[found] for query in queries for found in tx.db.scalars(query)}


def mark_exported(tx: Transaction, span_id: str) -> bool:
    """True for the first worker to do so."""
    mark = _mark(span_id)
    return tx.add_if_new(tables.values, ref=mark.ref, body=mark.body, stored_at=tx.now)


def _mark(span_id: str) -> values.Packed:
    """A value is stored under its own hash, so its presence is the whole of the note."""
    return values.pack({"exported_span": span_id})
