"""Everything that people have changed about a run's input. Each revision is drafted from one of these.

The two halves are separate values, so that an edit to the text never reaches the nodes that read the web.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from briefing.edition import Sentence, Topic
from briefing.news import Event
from briefing.record import Record, Ref


class Reading(Record):
    """What is to be read."""

    id: str
    """The web is read once under each id. A correction keeps that of the run it corrects, and so its evidence."""
    round: int = 0
    """How often a person has asked for more evidence."""
    policy: Ref | None = None
    """A reloaded policy. Until there is one, the file as it was first read under `id`."""
    dropped: tuple[str, ...] = ()
    added: tuple[str, ...] = ()


class SentenceEdit(Record):
    original: Sentence
    index: int
    text: str | None
    """None takes the sentence out."""


class TopicEdits(Record):
    """What is remembered of a topic from one revision to the next.

    Its event gets a new id whenever an article comes or goes, so it is found again by the articles themselves.
    """

    id: str
    urls: tuple[str, ...]
    place: Literal["kept", "dropped", "swapped"] | None = None
    position: int | None = None
    title: str | None = None
    sentences: tuple[SentenceEdit, ...] = ()

    def applied_to(self, topic: Topic) -> Topic:
        sentences = list(topic.sentences)
        for edit in self.sentences:
            if edit.original.url not in topic.urls:
                continue
            at = next((n for n, each in enumerate(sentences) if same_evidence(each, edit.original)), None)
            if at is not None:
                del sentences[at]
            if edit.text is not None:
                # It goes back in even if the topic is now told without it, as its evidence is still there.
                rewritten = edit.original.model_copy(update={"text": edit.text, "edited": True})
                sentences.insert(edit.index if at is None else at, rewritten)
        return topic.model_copy(update={"id": self.id, "title": self.title or topic.title, "sentences": (*sentences,)})

    def lost(self, event: Event | None) -> list[str]:
        """The editor's words that cannot be used, now that the topic is `event` or is gone."""
        written = [edit for edit in self.sentences if not event or edit.original.url not in event.urls]
        return [text for text in (None if event else self.title, *(edit.text for edit in written)) if text]


class Inputs(Record):
    reading: Reading
    topics: tuple[TopicEdits, ...] = ()

    @property
    def touched(self) -> bool:
        """Whether a person has had a hand in it."""
        return self.reading != Reading(id=self.reading.id) or any(topic.place for topic in self.topics)

    def seen_as(self, draft: Sequence[Topic]) -> "Inputs":
        """Notes which articles each topic of a draft has, so that later revisions can tell which topic is which."""
        known = {each.id: each for each in self.topics}
        for topic in draft:
            before = known.get(topic.id) or TopicEdits(id=topic.id, urls=())
            known[topic.id] = before.model_copy(update={"urls": topic.urls})
        return self.model_copy(update={"topics": tuple(known.values())})


def same_evidence(one: Sentence, other: Sentence) -> bool:
    return (one.url, one.quote) == (other.url, other.quote)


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
