"""All that a run's day brought, to be searched, and each event as the topic that it would be."""

import re
from datetime import tzinfo
from functools import cached_property, lru_cache
from typing import Literal

from briefing.edition import Citation, Topic
from briefing.editorial.events.stories import KnownEvent
from briefing.editorial.text.conversion import in_other_script
from briefing.editorial.topics.marks import with_marks
from briefing.editorial.topics.quoted import compose, with_any_opening
from briefing.news import Article, Event, LeftOut
from briefing.phrases import Phrase, Wording
from briefing.record import Record, Ref
from briefing.run import state as slots
from briefing.run.inputs import edits_by_event
from briefing.run.state import RunState
from store import values
from store.database import Transaction
from store.memory import held_over
from store.reports.runs import left_out_by_slot
from store.runs import Run, checkpoints, revisions

PAGE = 15

Standing = Literal["topic", "runner_up", "left_out", "unread"]


class EventReport(Record):
    id: str
    title: str
    standing: Standing
    """An article of which no text could be read is listed as if it were an event, and cannot be a topic."""
    reason: Wording = ""
    may_repeat: bool = False
    """Readers may have been told it already. `reason` says when."""
    held: bool = False
    age_days: int = 0
    articles: tuple[Citation, ...]
    topic: Topic | None = None
    """As it would be if it were put in, before a model has written or translated it."""


class DayReport(Record):
    found: int
    events: tuple[EventReport, ...]
    """One page of those that were found: topics, then runners-up, then the rest."""


def search(tx: Transaction, run: Run, words: str = "", skip: int = 0, limit: int = PAGE) -> DayReport:
    """The events in which an article has all of the words, in its headline, text, publisher or address.

    Those that have them in a headline come first.
    """
    day = _Day(tx, run, checkpoints.newest_state(tx, run.id))
    listed = day.listed()
    if words.split():
        matching = day.with_words(words)
        listed = [each for each in listed if not matching.keys().isdisjoint(each[0].urls)]
        listed.sort(key=lambda each: not any(map(matching.get, each[0].urls)))
    return DayReport(found=len(listed), events=tuple(day.report(*each) for each in listed[skip : skip + limit]))


def nearest(tx: Transaction, run: Run, most: int, *, with_left_out: bool) -> list[EventReport]:
    """The first runners-up, and perhaps as many of the events that came closest to the subject."""
    day = _Day(tx, run, checkpoints.newest_state(tx, run.id))
    listed = day.listed()
    runners_up = [each for each in listed if each[1] == "runner_up"]
    misses = [each for each in listed if with_left_out and each[1] == "left_out" and each[0].why_relevant]
    return [day.report(*each) for each in (*runners_up[:most], *misses[:most])]


_Listed = tuple[Event, Standing, str]


class _Day:
    def __init__(self, tx: Transaction, run: Run, state: RunState) -> None:
        self._tx, self._state = tx, state
        self._draft = values.load_slot_if_written(tx, state, slots.BRIEFING)
        self._evidence = values.load_slot_if_written(tx, state, slots.EVIDENCE) or {}
        candidates = values.load_slot_if_written(tx, state, slots.CANDIDATES) or ()
        self._candidates = {each.item.url: each for each in candidates}
        linked = values.load_slot_if_written(tx, state, slots.NEW_EVENTS)
        self._repeats = [each.event for each in linked.left_out] if linked else []
        self._held = held_over.urls_from(tx, run.edition)
        self._edits = revisions.as_shown(tx, run.inputs, state).topics

    def listed(self) -> list[_Listed]:
        if not self._draft:
            return []
        tx, state = self._tx, self._state
        listed: list[_Listed] = [(Event(id=each.id, urls=each.urls), "topic", "") for each in self._draft.topics]
        rest = left_out_by_slot(tx, state)
        for slot, each in sorted(rest, key=lambda pair: self._distance(*pair)):
            listed.append((each.event, "runner_up" if slot is slots.RANKED_EVENTS else "left_out", each.reason))
        unread = values.load_slot_if_written(tx, state, slots.UNREAD) or {}
        for url, candidate in self._candidates.items():
            if url not in self._evidence and (
                why := candidate.failure.detail if candidate.failure else unread.get(url)
            ):
                listed.append((Event(id=url, urls=(url,)), "unread", Phrase("It could not be read: {why}.", why)))
        return [each for each in listed if each[0].urls]

    @staticmethod
    def _distance(slot: object, each: LeftOut) -> tuple[bool, bool, float]:
        """Runners-up stay in their order, and of the others the nearest miss is first."""
        is_ranked, is_rated = slot is slots.RANKED_EVENTS, bool(each.event.why_relevant)
        return not is_ranked, not (is_ranked or is_rated), 0 if is_ranked else -each.event.relevance

    def with_words(self, words: str) -> dict[str, bool]:
        """The articles that have them all, each with whether its headline does."""
        wanted = [_pattern(word) for word in words.casefold().split()]

        def has_all(*texts: str) -> bool:
            text = "\n".join(texts).casefold()
            return all(word.search(text) for word in wanted)

        articles = values.load_by_key(self._tx, self._evidence, Article)
        return {
            url: has_all(each.item.title)
            for url, each in self._candidates.items()
            if has_all(url, each.item.title, each.item.publisher, articles[url].text if url in articles else "")
        }

    def report(self, event: Event, standing: Standing, why: str) -> EventReport:
        if standing == "unread":
            item = self._candidates[event.id].item
            source = Citation(url=item.url, title=item.title or item.url, publisher=item.publisher)
            return EventReport(id=event.id, title=source.title, standing=standing, reason=why, articles=(source,))
        assert self._draft
        topic = next((each for each in self._draft.topics if each.urls == event.urls), None) or self._as_topic(event)
        return EventReport(
            id=event.id,
            title=topic.title or topic.sources[0].title,
            standing=standing,
            reason=why,
            may_repeat=standing != "topic" and (bool(event.doubt) or event in self._repeats),
            held=not self._held.isdisjoint(event.urls),
            age_days=event.age_days,
            articles=topic.sources,
            topic=topic if topic.sentences else None,
        )

    @cached_property
    def _zone(self) -> tzinfo:
        return values.load_slot(self._tx, self._state, slots.POLICY).zone

    @cached_property
    def _known(self) -> dict[str, Ref]:
        return values.load_slot(self._tx, self._state, slots.KNOWN)

    def _as_topic(self, event: Event) -> Topic:
        tx = self._tx
        articles = values.load_by_key(tx, {url: self._evidence[url] for url in event.urls}, Article)
        known = self._known[event.follows] if event.follows else None
        earlier = values.load(tx, known, KnownEvent) if known else None
        topic = _composed(Event(id=event.id, urls=event.urls), tuple(articles.values()), earlier)
        if edits := edits_by_event(self._edits, [event]).get(event.id):
            topic = edits.applied_to(topic, articles)
        return with_marks(topic, articles, self._zone)


@lru_cache(maxsize=64)
def _composed(event: Event, articles: tuple[Article, ...], earlier: KnownEvent | None) -> Topic:
    """The review page shows the same runners-up after every edit."""
    by_url = dict(zip(event.urls, articles, strict=True))
    return with_any_opening(compose(event, by_url, earlier), by_url)


def _pattern(word: str) -> re.Pattern[str]:
    """The start of a word, where words are spaced. Chinese is found in either script."""
    spellings = {word, *(other for tag in ("zh-CN", "zh-TW") for other in in_other_script([word], "zh-CN", tag) or ())}
    start = "(?<![a-z])" if word[0].isascii() else ""
    return re.compile(f"{start}(?:{'|'.join(map(re.escape, spellings))})")
