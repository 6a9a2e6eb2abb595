"""What a domain remembers from one run to the next.

An approval reserves its events and items. The rows name their version, and count only while that version may be
public. So a reservation lapses by itself when its run is cancelled before anything can have been delivered.
"""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, Table, case, func, insert, select

from briefing.edition import Topic
from briefing.ids import Edition
from briefing.news import Event
from briefing.record import Record, Ref, Time
from briefing.state import SourceHealth
from settle.sql import insert_into, may_be_public
from store.database import Transaction
from store.runs import Run
from store.tables import considered, events, policies, sources, topics
from store.values import PARAMETERS_PER_STATEMENT

# Bounded, so that a domain's thousandth day costs what its hundredth did.
EVENTS_REMEMBERED_FOR = timedelta(days=90)


class SourceRecord(Record):
    domain: str
    url: str
    health: Literal["unread", "ok", "error"] = "unread"
    publisher: str | None = None
    last_seen: Time | None = None
    last_ok: Time | None = None
    newest_item: Time | None = None
    last_error: str | None = None
    failures_in_a_row: int = 0


def source_records(tx: Transaction, domain: str) -> dict[str, SourceRecord]:
    return {
        row.url: SourceRecord.model_validate(row._asdict() | {"health": "error" if row.failures_in_a_row else "ok"})
        for row in tx.db.execute(select(sources).where(sources.c.domain == domain))
    }


def note_policy(tx: Transaction, domain: str, version: Ref) -> None:
    row = {"domain": domain, "version": version, "first_used": tx.now}
    tx.db.execute(insert_into(tx.db, policies).values(row).on_conflict_do_nothing())


def note_sources(tx: Transaction, domain: str, read: Sequence[SourceHealth], publishers: Mapping[str, str]) -> None:
    if not read:
        return
    rows = [
        {
            "domain": domain,
            "url": source.url,
            "publisher": publishers.get(source.url),
            "first_seen": tx.now,
            "last_seen": tx.now,
            "last_ok": None if source.error else tx.now,
            "newest_item": source.newest_item,
            "last_error": source.error,
            "failures_in_a_row": 1 if source.error else 0,
        }
        # In one order, so that two dates of one domain cannot deadlock.
        for source in sorted(read, key=lambda source: source.url)
    ]
    statement = insert_into(tx.db, sources)
    new = statement.excluded
    kept_until_replaced = ("publisher", "last_ok", "newest_item", "last_error")
    latest = {name: func.coalesce(new[name], sources.c[name]) for name in kept_until_replaced}
    streak = case((new.failures_in_a_row == 0, 0), else_=sources.c.failures_in_a_row + 1)
    changes = {**latest, "last_seen": new.last_seen, "failures_in_a_row": streak}
    tx.db.execute(statement.on_conflict_do_update(index_elements=list(sources.primary_key), set_=changes), rows)


def last_published_before(tx: Transaction, edition: Edition) -> date | None:
    earlier = select(topics.c.day).where(_of_other_editions(topics, edition), topics.c.day < edition.day)
    day: date | None = tx.db.scalar(earlier.order_by(topics.c.day.desc()).limit(1))
    return day


def considered_elsewhere(tx: Transaction, edition: Edition, keys: Sequence[str], as_of: datetime) -> set[str]:
    """Those of `keys` that another published edition has considered, and this one has not yet published with.

    After `as_of`, only those in its topics count. So approving one date takes no more out of another's open draft.
    """
    found: dict[bool, set[str]] = {True: set(), False: set()}
    for start in range(0, len(keys), PARAMETERS_PER_STATEMENT):
        wanted = considered.c.key.in_(keys[start : start + PARAMETERS_PER_STATEMENT])
        for row in tx.db.execute(select(considered).where(wanted, _public(considered, edition.domain))):
            if (own := row.edition == edition.id) or row.in_topic or row.at <= as_of:
                found[own].add(row.key)
    return found[False] - found[True]


def own_events(tx: Transaction, edition: Edition) -> dict[str, str | None]:
    """For each article in a topic that this edition has published, the earlier event that its topic followed."""
    query = select(topics.c.topic, topics.c.follows).where(
        topics.c.edition == edition.id, _public(topics, edition.domain)
    )
    return {url: row.follows for row in tx.db.execute(query.order_by(topics.c.version)) for url in row.topic["urls"]}


def published_events(tx: Transaction, edition: Edition) -> dict[str, Ref]:
    """The fingerprints of the events that other editions have published or reserved, by id."""
    near = events.c.day.between(edition.day - EVENTS_REMEMBERED_FOR, edition.day + EVENTS_REMEMBERED_FOR)
    query = select(events.c.id, events.c.fingerprint).where(_of_other_editions(events, edition), near)
    return {row.id: row.fingerprint for row in tx.db.execute(query.order_by(events.c.day, events.c.version))}


def reserve(
    tx: Transaction, run: Run, version: int, chosen: Sequence[tuple[Topic, Event, Ref]], keys: Mapping[str, bool]
) -> None:
    """Each of `chosen` is a topic, its event, and its fingerprint. Each key says whether it is in a topic."""
    owner = {"domain": run.edition.domain, "edition": run.edition.id, "version": version}
    for topic, event, fingerprint in chosen:
        dated = {**owner, "day": run.edition.day}
        tx.db.execute(insert(events).values(**dated, id=event.id, fingerprint=fingerprint))
        told = {"run_id": run.id, "follows": event.follows, "topic": topic.model_dump(mode="json")}
        tx.db.execute(insert(topics).values(**dated, **told, id=topic.id))
    if rows := [{**owner, "key": key, "in_topic": keys[key], "at": tx.now} for key in sorted(keys)]:
        tx.db.execute(insert(considered), rows)


def _of_other_editions(table: Table, edition: Edition) -> ColumnElement[bool]:
    return _public(table, edition.domain) & (table.c.edition != edition.id)


def _public(table: Table, domain: str) -> ColumnElement[bool]:
    return (table.c.domain == domain) & may_be_public(table.c.edition, table.c.version)
