"""The changes that a person can make to a run's input, each as a function from one `Inputs` to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from briefing.edition import Briefing, Sentence, Topic
from briefing.failure import BadInput
from briefing.languages import find
from briefing.news import Event
from briefing.phrases import Phrase, joined, term
from briefing.plain_text import without_bidi_controls
from briefing.record import Record, Ref
from briefing.run.inputs import (
    ChangedArticle,
    Inputs,
    Retranslation,
    SentenceEdit,
    TopicEdits,
    edits_by_event,
    same_evidence,
)

MAX_ADDED_URLS = 500
MAX_EVIDENCE_ROUNDS = 20


def _one_line(text: str) -> str:
    line = " ".join(without_bidi_controls(text).split())
    if not line or any(ord(character) < 32 or 127 <= ord(character) < 160 for character in line):
        raise ValueError(Phrase("should be some text, with no control characters"))
    return line


@dataclass(frozen=True)
class Changed:
    inputs: Inputs
    summary: str


class Amendment(Record):
    """A change to what is read. Its addresses are canonical."""

    drop: tuple[str, ...] = ()
    add: tuple[str, ...] = ()
    policy: Ref | None = None
    reread: dict[str, tuple[str, ...]] = {}
    """Each article with all of its identities, as a feed may know it by another address."""
    changed: tuple[ChangedArticle, ...] = ()
    reopen: bool = False

    def applied_to(self, inputs: Inputs, revision: int) -> Changed:
        before = inputs.reading
        if both := set(self.drop) & set(self.add):
            raise BadInput(Phrase("{url} is both dropped and added", min(both)))
        added = tuple(dict.fromkeys(url for url in (*before.added, *self.add) if url not in self.drop))
        dropped = tuple(dict.fromkeys(url for url in (*before.dropped, *self.drop) if url not in self.add))
        if len(added) > MAX_ADDED_URLS:
            raise BadInput(
                Phrase("an edition may have at most {most} added articles: add a feed to the policy", MAX_ADDED_URLS)
            )
        rereads = before.rereads | {key: revision for keys in self.reread.values() for key in keys}
        after = before.model_copy(
            update={
                "added": added,
                "dropped": dropped,
                "rereads": rereads,
                "policy": self.policy or before.policy,
                "changed": (*before.changed, *self.changed),
            }
        )
        acts = [Phrase("dropped {url}", url) for url in self.drop]
        acts += [Phrase("added {url}", url) for url in self.add]
        acts += [Phrase("reloaded the policy")] if self.policy else []
        acts += [Phrase("read {url} again", url) for url in self.reread]
        acts += [Phrase("reopened it")] if self.reopen else []
        reopened_in = revision if self.reopen else inputs.reopened_in
        return Changed(inputs.model_copy(update={"reading": after, "reopened_in": reopened_in}), joined(", ", acts))


def with_more_evidence(inputs: Inputs, revision: int) -> Changed:
    if len(inputs.reading.rounds) >= MAX_EVIDENCE_ROUNDS:
        raise BadInput(Phrase("a run's sources may be read again at most {most} times", MAX_EVIDENCE_ROUNDS))
    reading = inputs.reading.model_copy(update={"rounds": (*inputs.reading.rounds, revision), "unchecked": ()})
    return Changed(inputs.model_copy(update={"reading": reading}), Phrase("asked for more evidence"))


class Edit(Record):
    """A change to one topic of the draft. Positions and sentences count from 1."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    topic: Annotated[str, Field(max_length=100)]
    title: Annotated[str, Field(max_length=500), AfterValidator(_one_line)] | None = None
    sentence: int | None = None
    text: Annotated[str, Field(max_length=2_000), AfterValidator(_one_line)] | None = None
    position: int | None = None
    drop: bool = False
    swap: Annotated[str, Field(max_length=100)] | None = None
    """The id of the runner-up that takes the topic's place."""
    language: Annotated[str, Field(max_length=100)] | None = None
    """The translation that `title` or `text` is for."""

    @property
    def removes_topic(self) -> bool:
        return self.swap is not None or (self.drop and self.sentence is None)

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        alters_topic = self.title is not None or self.position is not None or self.sentence is not None
        if self.sentence is not None and (self.text is None) != self.drop:
            raise ValueError(Phrase("with sentence, give either text or drop"))
        if self.sentence is None and self.text is not None:
            raise ValueError(Phrase("text needs the number of the sentence that it replaces"))
        if self.removes_topic and (alters_topic or (self.drop and self.swap is not None)):
            raise ValueError(Phrase("a topic that is dropped or swapped cannot be changed in any other way"))
        if not (self.removes_topic or alters_topic):
            raise ValueError(Phrase("say what to change: title, sentence, position, drop or swap"))
        if self.language is not None and (self.drop or (self.title is None and self.text is None)):
            raise ValueError(Phrase("language goes with a new title or text: all else is the same in every language"))
        return self

    def applied_to(self, inputs: Inputs, draft: Briefing, runners_up: Sequence[Event]) -> Changed:
        edited = _Draft(inputs, draft.topics)
        topic, language = topic_named(draft.topics, self.topic), self._translation_meant(draft)
        acts = []
        if self.swap is not None:
            acts.append(edited.swap(topic, self.swap, runners_up))
        elif self.removes_topic:
            acts.append(edited.drop(topic))
        else:
            # Work that an editor has put into a topic is not lost to a change in the ranking.
            edited.update(topic.id, place="kept")
        if self.title is not None and language:
            acts.append(edited.retranslate(topic, topic.title, language, self.title))
        elif self.title is not None:
            edited.update(topic.id, title=self.title)
            acts.append(Phrase("retitled “{old}” as “{new}”", topic.title, self.title))
        if self.sentence is not None and self.text is not None and language:
            acts.append(edited.retranslate(topic, _numbered(topic, self.sentence).text, language, self.text))
        elif self.sentence is not None:
            acts.append(edited.rewrite(topic, self.sentence, self.text))
        if self.position is not None:
            acts.append(edited.move(topic, self.position))
        return Changed(inputs.model_copy(update={"topics": tuple(edited.edits.values())}), joined(", ", acts))

    def shown_in(self, draft: Briefing) -> Briefing:
        """The draft with this edit's words, so that a translation typed along with them is one of the new line."""
        if self._translation_meant(draft):
            return draft
        old = topic_named(draft.topics, self.topic)
        sentences = tuple(
            each.model_copy(update={"text": self.text}) if number == self.sentence and self.text else each
            for number, each in enumerate(old.sentences, 1)
        )
        new = old.model_copy(update={"title": self.title or old.title, "sentences": sentences})
        return draft.model_copy(update={"topics": tuple(new if each is old else each for each in draft.topics)})

    def on_record(self) -> str:
        """As the record of acts has it: JSON in English, and field by field in any other language."""
        given = self.model_dump(exclude_defaults=True).items()
        fields = [joined(": ", [term(name), "" if value is True else str(value)]) for name, value in given]
        return term("an edit", self.model_dump_json(exclude_defaults=True), fields=joined(", ", fields))

    def _translation_meant(self, draft: Briefing) -> str | None:
        if self.language is None or find(self.language, [draft.language]):
            return None
        if not (tag := find(self.language, draft.other_languages)):
            languages = ", ".join((draft.language, *draft.other_languages))
            raise BadInput(
                Phrase("the draft is not in {language!r}. Its languages are: {languages}", self.language, languages)
            )
        return tag


def topic_named(topics: Sequence[Topic], name: str) -> Topic:
    named = {str(number): topic for number, topic in enumerate(topics, 1)} | {topic.id: topic for topic in topics}
    if name not in named:
        ids = ", ".join(topic.id for topic in topics)
        raise BadInput(Phrase("the draft has no topic {name!r}: give its number, or one of {ids}", name, ids))
    return named[name]


def _numbered(topic: Topic, number: int) -> Sentence:
    if not 1 <= number <= len(topic.sentences):
        raise BadInput(Phrase("there is no sentence {number}: the topic has {sentences}", number, len(topic.sentences)))
    return topic.sentences[number - 1]


class _Draft:
    def __init__(self, inputs: Inputs, topics: Sequence[Topic]) -> None:
        self.topics = topics
        self.edits = {each.id: each for each in inputs.seen_as(topics).topics}

    def update(self, topic_id: str, **fields: Any) -> None:
        self.edits[topic_id] = self.edits[topic_id].model_copy(update=fields)

    def drop(self, topic: Topic) -> str:
        if len(self.topics) == 1:
            raise BadInput(Phrase("that is the only topic: swap it, or reject the draft"))
        self._remove(topic, "dropped")
        return Phrase("dropped the topic “{title}”", topic.title)

    def swap(self, topic: Topic, event_id: str, runners_up: Sequence[Event]) -> str:
        if not (event := next((each for each in runners_up if each.id == event_id), None)):
            ids = ", ".join(each.id for each in runners_up[:10])
            others = Phrase("The first are {ids}", ids) if ids else Phrase("There are none")
            raise BadInput(Phrase("there is no runner-up {event!r}. {others}", event_id, others))
        # It may have been a topic before, and then comes back with its edits.
        earlier = edits_by_event(self.edits.values(), [event]).get(event.id)
        coming = earlier if earlier and earlier.id not in self._order() else TopicEdits(id=event.id, urls=event.urls)
        self.edits[coming.id] = coming
        self.update(coming.id, place="kept", urls=event.urls)
        # If the newcomer had been dropped, the place that it left empty stays so.
        self._remove(topic, "dropped" if coming.place == "dropped" else "swapped")
        self._arrange([coming.id if each == topic.id else each for each in self._order()])
        return Phrase("swapped “{title}” for {event}", topic.title, event.id)

    def rewrite(self, topic: Topic, number: int, text: str | None) -> str:
        original = _numbered(topic, number)
        if text is None and len(topic.sentences) == 1:
            raise BadInput(Phrase("that is the topic's only sentence: drop the topic instead"))
        others = [edit for edit in self.edits[topic.id].sentences if not same_evidence(edit.original, original)]
        self.update(topic.id, sentences=(*others, SentenceEdit(original=original, index=number - 1, text=text)))
        if text:
            return Phrase("rewrote sentence {number} of “{title}”", number, topic.title)
        return Phrase("dropped sentence {number} of “{title}”", number, topic.title)

    def retranslate(self, topic: Topic, line: str, language: str, text: str) -> str:
        earlier = self.edits[topic.id].retranslations
        others = [each for each in earlier if (each.language, each.line) != (language, line)]
        self.update(topic.id, retranslations=(*others, Retranslation(language=language, line=line, text=text)))
        return Phrase("put “{line}” into {language} as “{text}”", line, language, text)

    def move(self, topic: Topic, position: int) -> str:
        last = len(self.topics)
        if not 1 <= position <= last:
            raise BadInput(Phrase("there is no position {position}: the draft has {topics}", position, last))
        order = [each for each in self._order() if each != topic.id]
        self._arrange([*order[: position - 1], topic.id, *order[position - 1 :]])
        return Phrase("moved “{title}” to position {position}", topic.title, position)

    def _remove(self, topic: Topic, place: str) -> None:
        """The others are pinned, or a twin of the one that goes could take the place of one of them."""
        for each in self.topics:
            self.update(each.id, place=place if each is topic else "kept")

    def _order(self) -> list[str]:
        return [topic.id for topic in self.topics]

    def _arrange(self, order: list[str]) -> None:
        for topic_id in self.edits:
            self.update(topic_id, position=order.index(topic_id) if topic_id in order else None)
