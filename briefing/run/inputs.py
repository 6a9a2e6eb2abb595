"""Everything that people have changed about a run's input. Each revision is drafted from one of these.

The two halves are separate values, so that an edit to the text never reaches the nodes that read the web.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from briefing.edition import Sentence, Topic
from briefing.news import Article, Event, Item
from briefing.phrases import Wording
from briefing.plain_text import without_bidi_controls
from briefing.record import Record, Ref

_Words = Annotated[str, AfterValidator(without_bidi_controls)]
"""An earlier release stored them as they were typed."""


class ChangedArticle(Record):
    """One that a recheck has found to be no longer as it was read."""

    url: str
    keys: tuple[str, ...]
    article: Ref
    """The evidence that no longer stands."""
    finding: str
    """The fingerprint of what was found."""
    why: Wording
    """For the editor. It is empty once a text that has the change is published."""
    listed: Item | None
    """As its source now lists it, if it still does."""


class Reading(Record):
    """What is to be read."""

    id: str
    """The web is read once under each id. A correction keeps that of the run it corrects, and so its evidence."""
    rounds: tuple[int, ...] = ()
    """The revisions in which a person asked for more evidence. No two reads share one, even a discarded one."""
    rereads: dict[str, int] = {}
    """For each identity of an article whose page has changed, the revision in which a person said so."""
    policy: Ref | None = None
    """A reloaded policy. Until there is one, the file as it was first read under `id`."""
    dropped: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    changed: Annotated[tuple[ChangedArticle, ...], Field(exclude_if=lambda given: not given)] = ()
    unchecked: Annotated[tuple[Wording, ...], Field(exclude_if=lambda given: not given)] = ()
    """What could not be read again, the last time that a person asked for more evidence."""

    @property
    def warnings(self) -> list[str]:
        """What the editor has to know of the articles that have changed."""
        return list({each.url: each.why for each in self.changed if each.why}.values())

    def change_to(self, keys: Sequence[str]) -> ChangedArticle | None:
        """The last that a recheck found in the article with these identities. Nothing read before it stands."""
        return next((each for each in reversed(self.changed) if not set(each.keys).isdisjoint(keys)), None)

    def as_now_listed(self, item: Item, keys: Sequence[str]) -> Item:
        """The feeds are not read again, and what they said of a changed article must not stand in for its page."""
        if not (change := self.change_to(keys)):
            return item
        words = change.listed.model_dump(include={"title", "summary", "text"}) if change.listed else {}
        return item.model_copy(update={"summary": "", "text": ""} | words)

    def rounds_of(self, keys: Iterable[str] = ()) -> list[int]:
        """The rounds whose reads count for a feed, or for the article with these identities. The first is 0."""
        first = max((self.rereads.get(key, 0) for key in keys), default=0)
        return [first, *(each for each in self.rounds if each > first)]


class SentenceEdit(Record):
    original: Sentence
    index: int
    text: _Words | None
    """None takes the sentence out."""


class Retranslation(Record):
    """The editor's own translation of a title or a sentence. It lapses if that line changes."""

    language: str
    line: _Words
    text: _Words


class TopicEdits(Record):
    """What is remembered of a topic from one revision to the next.

    Its event gets a new id whenever an article comes or goes, so it is found again by the articles themselves.
    """

    id: str
    urls: tuple[str, ...]
    place: Literal["kept", "dropped", "swapped"] | None = None
    position: int | None = None
    title: _Words | None = None
    sentences: tuple[SentenceEdit, ...] = ()
    retranslations: tuple[Retranslation, ...] = ()

    def applied_to(self, topic: Topic, articles: Mapping[str, Article]) -> Topic:
        sentences = list(topic.sentences)
        for edit in self.sentences:
            original = edit.original
            # An earlier release let bidi controls into quotes, and articles are now read without them.
            quote = without_bidi_controls(original.quote)
            at = next((n for n, each in enumerate(sentences) if same_evidence(each, original)), None)
            sentences = [each for each in sentences if not same_evidence(each, original)]
            # It goes back in even if the topic is now told without it, as long as an article has its evidence.
            saying = [url for url in topic.urls if quote in articles[url].text]
            if edit.text is not None and saying:
                url = original.url if original.url in saying else saying[0]
                rewritten = Sentence(text=edit.text, quote=quote, url=url, edited=True)
                sentences.insert(edit.index if at is None else at, rewritten)
        title = self.title or topic.title
        return topic.model_copy(update={"id": self.id, "title": title, "sentences": tuple(sentences)})

    def lost(self, topic: Topic | None) -> list[str]:
        """The editor's words that are not in the topic as it now is, or all of them if it is gone."""
        used = {topic.title, *(each.text for each in topic.sentences)} if topic else set()
        own = [text for text in (self.title, *(edit.text for edit in self.sentences)) if text and text not in used]
        return own + [each.text for each in self.retranslations if each.line not in used]


class Inputs(Record):
    reading: Reading
    topics: tuple[TopicEdits, ...] = ()
    reopened_in: int | None = None
    """The revision in which a person asked to have the published text back under review, to edit it."""

    @property
    def touched(self) -> bool:
        """Whether a person has had a hand in it. What a recheck did is in `Reading.warnings`."""
        rechecked = {name for each in self.reading.changed if each.why for name in (each.url, *each.keys)}
        by_people = {
            "rereads": {key: revision for key, revision in self.reading.rereads.items() if key not in rechecked},
            "dropped": tuple(url for url in self.reading.dropped if url not in rechecked),
            "changed": (),
        }
        is_as_it_began = self.reading.model_copy(update=by_people) == Reading(id=self.reading.id)
        return not is_as_it_began or any(topic.place for topic in self.topics)

    def for_a_correction(self) -> "Inputs":
        """Of a published text, whose editor has seen its warnings."""
        changed = tuple(each.model_copy(update={"why": ""}) for each in self.reading.changed)
        reading = self.reading.model_copy(update={"changed": changed, "unchecked": ()})
        return self.model_copy(update={"reading": reading})

    def for_a_fresh_reading(self, reading_id: str) -> "Inputs":
        """The web and the policy file are read anew, and what people dropped, added and wrote is kept."""
        before = self.reading
        left_out = tuple(each for each in before.changed if each.url in before.dropped)
        reading = Reading(id=reading_id, dropped=before.dropped, added=before.added, changed=left_out)
        return Inputs(reading=reading, topics=self.topics)

    def seen_as(self, draft: Sequence[Topic]) -> "Inputs":
        """Notes which articles each topic of a draft has, so that later revisions can tell which topic is which."""
        known = {each.id: each for each in self.topics}
        for topic in draft:
            before = known.get(topic.id) or TopicEdits(id=topic.id, urls=())
            known[topic.id] = before.model_copy(update={"urls": topic.urls})
        return self.model_copy(update={"topics": tuple(known.values())})


def same_evidence(one: Sentence, other: Sentence) -> bool:
    """Whichever article it is from, since outlets share copy, each with its own spacing and punctuation."""
    return _letters(one.quote) == _letters(other.quote)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def edits_by_event(topics: Iterable[TopicEdits], events: Iterable[Event]) -> dict[str, TopicEdits]:
    """Pairs each remembered topic with the event that has most of its articles. Keyed by the event's id."""
    event_of = {url: event.id for event in events for url in event.urls}
    pairs = [
        (event_id == topic.id, shared.count(event_id), topic.place is not None, event_id, topic)
        for topic in topics
        if (shared := [event_of[url] for url in topic.urls if url in event_of])
        for event_id in sorted(set(shared))
    ]
    paired: dict[str, TopicEdits] = {}
    for *_, event_id, topic in sorted(pairs, key=lambda pair: pair[:3], reverse=True):
        if event_id not in paired and topic not in paired.values():
            paired[event_id] = topic
    return paired
