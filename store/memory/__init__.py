"""What a domain remembers from one run to the next.

An approval reserves its events and items. The rows name their version, and count only while that version may be
public. So a reservation lapses by itself when its run is cancelled before anything can have been delivered. They also
count while their approval waits for its time, and has no version yet.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlalchemy import ColumnElement, Table, exists, func, insert, select

from briefing.edition import Topic
from briefing.ids import Edition
from briefing.news import Event
from briefing.record import Ref
from settle.sql import may_be_public
from settle.sql import tables as settle
from store.database import Transaction, in_batches
from store.reviews import NO_VERSION_YET
from store.runs import Run
from store.tables import considered, events, policies, reviews, topics

# Bounded, so that a domain's thousandth day costs what its hundredth did.
EVENTS_REMEMBERED_FOR = timedelta(days=90)


@dataclass(frozen=True)
class Past:
    """What a replay may see of the memory."""

    moment: datetime
    own_versions: Collection[int]
    """Those of the edition that had been made by then."""


def note_policy(tx: Transaction, domain: str, version: Ref) -> None:
    tx.add_if_new(policies, domain=domain, version=version, first_used=tx.now)


def last_published_before(tx: Transaction, edition: Edition) -> date | None:
    earlier = select(topics.c.day).where(_of_other_editions(topics, edition), topics.c.day < edition.day)
    day: date | None = tx.db.scalar(earlier.order_by(topics.c.day.desc()).limit(1))
    return day


def considered_elsewhere(
    tx: Transaction, edition: Edition, keys: Sequence[str], as_of: datetime, past: Past | None = None
) -> set[str]:
    """Those of `keys` that another published edition has considered, and this one has not yet published with.

    After `as_of`, only those in its topics count. So approving one date takes no more out of another's open draft.
    """
    own, elsewhere = set(), set()
    for some in in_batches(keys):
        wanted = considered.c.key.in_(some) & _public(considered, edition.domain)
        for row in tx.db.execute(select(considered).where(wanted)):
            if row.edition == edition.id:
                if past is None or row.version in past.own_versions:
                    own.add(row.key)
            elif row.at <= as_of or (row.in_topic and (past is None or row.at <= past.moment)):
                elsewhere.add(row.key)
    return elsewhere - own


def last_considered(
    tx: Transaction, edition: Edition, keys: Sequence[str], as_of: datetime
) -> dict[str, tuple[date, datetime]]:
    """For those of `keys` that other published editions had considered by `as_of`: the last one's date, and when."""
    last = {}
    for some in in_batches(keys):
        wanted = considered.c.key.in_(some) & _of_other_editions(considered, edition) & (considered.c.at <= as_of)
        for row in tx.db.execute(select(considered).where(wanted).order_by(considered.c.edition, considered.c.at)):
            last[row.key] = date.fromisoformat(row.edition.removeprefix(f"{edition.domain}-")), row.at
    return last


def own_events(tx: Transaction, edition: Edition, past: Past | None = None) -> dict[str, str | None]:
    """For each article in a topic that this edition has published, the earlier event that its topic followed."""
    its_own = (topics.c.edition == edition.id) & _public(topics, edition.domain)
    query = select(topics.c.topic, topics.c.follows).where(its_own)
    if past:
        query = query.where(topics.c.version.in_(past.own_versions))
    return {url: row.follows for row in tx.db.execute(query.order_by(topics.c.version)) for url in row.topic["urls"]}


def published_events(tx: Transaction, edition: Edition) -> dict[str, Ref]:
    """The fingerprints of the events that other editions have published or reserved, by id."""
    query = select(events.c.id, events.c.fingerprint).where(_of_other_editions(events, edition), _near(events, edition))
    return {row.id: row.fingerprint for row in tx.db.execute(query.order_by(events.c.day, events.c.version))}


def published_topics(
    tx: Transaction, edition: Edition, past: Past | None = None
) -> list[tuple[date, Topic, str | None]]:
    """The topics of `published_events`, each with its day and the event that it followed, by day.

    A corrected topic comes once for each version, and last as it now stands. A withdrawn one stays, as its event does.
    """
    versions = settle.versions
    # A rollback makes an earlier version stand again.
    shows_it = (versions.c.number == topics.c.version) | (versions.c.restores == topics.c.version)
    showing = select(func.max(versions.c.number)).where(versions.c.scope == topics.c.edition, shows_it)
    wanted = _of_other_editions(topics, edition)
    if past:
        showing = showing.where(versions.c.authorised_at <= past.moment)
        # A reservation may have lapsed since, so only the run's own record says which of these it knew.
        wanted = (topics.c.domain == edition.domain) & (topics.c.edition != edition.id)
        deferred = reviews.c.publish_at.is_not(None) | (topics.c.version < NO_VERSION_YET)
        waited = exists().where(reviews.c.run_id == topics.c.run_id, reviews.c.closed_at <= past.moment, deferred)
        wanted &= showing.scalar_subquery().is_not(None) | waited
    last_shown = func.coalesce(showing.where(~versions.c.revoked).scalar_subquery(), 0)
    query = select(topics.c.day, topics.c.topic, topics.c.follows).where(wanted, _near(topics, edition))
    rows = tx.db.execute(query.order_by(topics.c.day, last_shown, topics.c.version, topics.c.id))
    return [(row.day, Topic.model_validate(row.topic), row.follows) for row in rows]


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


def _near(table: Table, edition: Edition) -> ColumnElement[bool]:
    return table.c.day.between(edition.day - EVENTS_REMEMBERED_FOR, edition.day + EVENTS_REMEMBERED_FOR)


def _of_other_editions(table: Table, edition: Edition) -> ColumnElement[bool]:
    return _public(table, edition.domain) & (table.c.edition != edition.id)


def _public(table: Table, domain: str) -> ColumnElement[bool]:
    reserved = (table.c.version == NO_VERSION_YET) | may_be_public(table.c.edition, table.c.version)
    return (table.c.domain == domain) & reserved
