"""The events that earlier editions found on the subject and did not publish, from what their runs stored.

It reads one run for each of the last `backlog_days`, so its cost does not grow with the domain's age. It needs only
their articles, which retention never prunes.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import select

from briefing.editorial.events.ranks import age_cost
from briefing.ids import Edition
from briefing.news import Event, Item
from briefing.policy import Policy
from briefing.record import Record
from briefing.run import state as slots
from briefing.run.graph import Graph
from briefing.run.state import Carried, RunState
from briefing.run.status import RunStatus
from briefing.sources.identity import url_key
from store import memory, tables, values
from store.database import Transaction
from store.memory.sources import recall_source
from store.runs import Run, find_run

MOST_EVENTS = 100
MOST_ARTICLES_OF_AN_EVENT = 10

ONLY_IN_TOPICS = datetime.min.replace(tzinfo=UTC)
"""As of this time, `considered_elsewhere` counts only what is in another edition's topics."""


class StoredBacklog(Record):
    carried: tuple[Carried, ...]
    sources: tuple[str, ...]
    """Those that the earlier policies named, by which to tell an article whose source has since been removed."""


@dataclass(frozen=True)
class _Leftover:
    articles: list[Carried]
    score: float
    """What its event would score today."""

    @property
    def keys(self) -> set[str]:
        return {key for each in self.articles for key in each.keys}


def for_edition(tx: Transaction, edition: Edition, policy: Policy) -> StoredBacklog:
    """What a later day made of an article stands over what an earlier day did."""
    first_day = edition.day - timedelta(policy.backlog_days)
    settled: set[str] = set()
    sources: set[str] = set()
    leftovers: list[_Leftover] = []
    for run, state in _last_drafts(tx, edition, first_day):
        draft = _Draft(tx, run, state, policy)
        sources.update(source.name for source in values.load_slot(tx, state, slots.POLICY).every_source)
        settled |= draft.keys_ruled_out()
        for event in draft.best_events():
            articles = [each for each in draft.articles_of(event) if each.since >= first_day]
            # An event that a later day has too, whole or in part, is not taken twice.
            if articles and settled.isdisjoint(key for each in articles for key in each.keys):
                age = (edition.day - max(each.since for each in articles)).days
                score = event.score + age_cost(event.age_days) - age_cost(age)
                leftovers.append(_Leftover(articles[:MOST_ARTICLES_OF_AN_EVENT], score))
                settled |= leftovers[-1].keys
    keys = [key for each in leftovers for key in each.keys]
    published = memory.considered_elsewhere(tx, edition, keys, ONLY_IN_TOPICS)
    best = sorted((each for each in leftovers if published.isdisjoint(each.keys)), key=lambda each: -each.score)
    chosen = [article for each in best[:MOST_EVENTS] for article in each.articles]
    considered = memory.considered_elsewhere(tx, edition, [key for each in chosen for key in each.keys], tx.now)
    carried = tuple(each.model_copy(update={"considered": not considered.isdisjoint(each.keys)}) for each in chosen)
    return StoredBacklog(carried=carried, sources=tuple(sorted(sources)))


def as_last_listed(tx: Transaction, domain: str, source: str, keys: Collection[str]) -> Item | None:
    """The article with these identities, if its source had it when it was last read, and speaks for it."""
    copy = recall_source(tx, domain, source)[1]
    listed = copy.known_items if copy else []
    return next((each for each in listed if not each.secondhand and url_key(each.url) in keys), None)


def _last_drafts(tx: Transaction, edition: Edition, first_day: date) -> Iterator[tuple[Run, RunState]]:
    """For each earlier day, newest first, the last time that a run of it chose topics, or found that it had none."""
    runs, checkpoints = tables.runs.c, tables.checkpoints.c
    is_discarded = runs.corrects.is_not(None) & (runs.status == RunStatus.CANCELLED)
    drafts = (
        select(checkpoints.run_id, checkpoints.state)
        .join_from(tables.runs, tables.checkpoints)
        .where(runs.domain == edition.domain, checkpoints.node == Graph.compose_topics.name, ~is_discarded)
        .order_by(runs.number.desc(), checkpoints.number.desc())
    )
    for days_ago in range(1, (edition.day - first_day).days + 1):
        if row := tx.db.execute(drafts.where(runs.day == edition.day - timedelta(days_ago)).limit(1)).first():
            yield find_run(tx, row.run_id), RunState.model_validate(row.state)


class _Draft:
    """An earlier day's choice of events."""

    def __init__(self, tx: Transaction, run: Run, state: RunState, policy: Policy) -> None:
        self._run, self._zone = run, policy.zone
        self._candidates = {each.item.url: each for each in values.load_slot(tx, state, slots.CANDIDATES)}
        self._evidence = values.load_slot(tx, state, slots.EVIDENCE)
        self._backlog = values.load_slot_if_written(tx, state, slots.BACKLOG) or {}
        ranked = values.load_slot(tx, state, slots.RANKED_EVENTS)
        self._events = [*ranked.kept, *(each.event for each in ranked.left_out)]

    def keys_ruled_out(self) -> set[str]:
        """Of what an editor dropped, what had gone when it was read again, and what may only retell a topic."""
        urls = [url for url in self._backlog if url not in self._evidence]
        urls += [url for event in self._events if event.doubt for url in event.urls]
        return {url_key(url) for url in (*urls, *self._run.inputs.reading.dropped)}

    def best_events(self) -> list[Event]:
        """What would only have padded a busy day must not pad a quiet one. Some of these will prove published."""
        strong = [event for event in self._events if not event.weakness]
        return sorted(strong, key=lambda event: -event.score)[: 2 * MOST_EVENTS]

    def articles_of(self, event: Event) -> list[Carried]:
        """Those with a page come first."""
        articles = [self._carried(url, event) for url in event.urls if url in self._evidence]
        return sorted(articles, key=lambda each: each.page is None)

    def _carried(self, url: str, event: Event) -> Carried:
        if earlier := self._backlog.get(url):
            return earlier.model_copy(update={"article": self._evidence[url]})
        candidate, found = self._candidates[url], self._run.edition.day
        published = candidate.item.published
        return Carried(
            item=candidate.item,
            keys=candidate.keys,
            article=self._evidence[url],
            page=candidate.page,
            since=min(found, published.astimezone(self._zone).date()) if published else found,
            relevance=event.relevance,
        )
