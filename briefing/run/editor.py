"""What each edit does to a run's input. The draft is kept up to date meanwhile, so that one edit can follow another."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from briefing.edition import Briefing, Remark, Sentence, Topic
from briefing.editorial.events.line_up import topics_wanted
from briefing.editorial.text import sentences
from briefing.editorial.topics.quoted import compose
from briefing.failure import BadInput
from briefing.languages import find
from briefing.news import Article, Event, event_id
from briefing.phrases import Phrase, joined
from briefing.policy.tags import TagSettings, tag_named
from briefing.run.changes import Amendment, Edit
from briefing.run.inputs import Inputs, Retranslation, SentenceEdit, TopicEdits, edits_by_event, in_order, same_evidence
from briefing.sources.identity import url_key, url_meant

MAX_TOPICS = 50
MAX_SENTENCES = 50


@dataclass(frozen=True)
class Material:
    """What the editor had to hand."""

    draft: Briefing | None
    left_out: Sequence[Event]
    addresses: Mapping[str, str]
    """Each candidate's, by each of its identities."""
    article: Callable[[str], Article]
    topics_by_policy: int
    corrects: int | None
    """The version that readers may have."""
    tags: Sequence[TagSettings] = ()


def topic_named(topics: Sequence[Topic], name: str) -> Topic:
    if not (topic := _topic_if_any(topics, name)):
        ids = ", ".join(topic.id for topic in topics)
        raise BadInput(Phrase("the draft has no topic {name!r}: give its number, or one of {ids}", name, ids))
    return topic


def _topic_if_any(topics: Sequence[Topic], name: str) -> Topic | None:
    return ({str(number): topic for number, topic in enumerate(topics, 1)} | {each.id: each for each in topics}).get(
        name
    )


class DraftEditor:
    def __init__(self, inputs: Inputs, material: Material, revision: int) -> None:
        self._inputs, self._material, self._revision = inputs, material, revision
        self._edits = {each.id: each for each in inputs.topics}
        self.topics = list(material.draft.topics if material.draft else ())
        self.promoted: list[Event] = []

    @property
    def inputs(self) -> Inputs:
        return self._inputs.model_copy(update={"topics": tuple(self._edits.values())})

    def apply(self, edit: Edit) -> str:
        """It returns what was done, in words."""
        if edit.promote is not None:
            return self._promote(edit.promote, edit.position)
        if edit.split is not None:
            return self._split(edit.split)
        if edit.intro is not None or edit.note is not None:
            return self._remark(edit)
        if edit.add_topic is not None and edit.text is not None:
            return self._add_topic(edit.add_topic, edit.text)
        assert edit.topic is not None
        if edit.merge is not None:
            return self._merge(edit.merge, edit.topic)
        topic = topic_named(self.topics, edit.topic)
        if edit.swap is not None:
            return self._swap(topic, edit.swap)
        return self._drop(topic) if edit.removes_topic else self._alter(topic, edit)

    # The line-up.

    def _promote(self, name: str, position: int | None) -> str:
        if re.fullmatch("[0-9a-f]+", name):
            event = self._left_out(name)
        elif found := self._event_with(url := self._address(name)):
            if topic := _topic_if_any(self.topics, found.id):
                raise BadInput(
                    Phrase("{url} is already in “{title}”: split it off to make it a topic", url, topic.title)
                )
            event = found
        else:
            self._inputs = Amendment(add=(url,)).applied_to(self._inputs, self._revision).inputs
            event = Event(id=event_id([url]), urls=(url,))
        coming, seated = self._remembered(event), self._seated()
        self._append(coming.id, place="promoted")
        if len(seated) >= topics_wanted(self._material.topics_by_policy, list(self._edits.values()), seated):
            self._update(coming.id, extra=True)
        if position is not None:
            self._place(coming.id, position)
        return Phrase("put in “{title}”", self._announce(event))

    def _swap(self, topic: Topic, name: str) -> str:
        coming = self._remembered(event := self._left_out(name))
        order = [coming.id if each == topic.id else each for each in self._order()]
        extra = self._edits[topic.id].extra if topic.urls else coming.extra or coming.place != "dropped"
        # They change places. If the newcomer had been dropped, the one that it left empty stays so.
        self._update(coming.id, place="promoted", extra=extra)
        self._update(topic.id, extra=coming.extra)
        self._remove(topic.id, "dropped" if coming.place == "dropped" else "swapped")
        self._arrange(order)
        return Phrase("swapped “{title}” for “{other}”", topic.title, self._announce(event))

    def _drop(self, topic: Topic) -> str:
        if len(self._order()) == 1:
            raise BadInput(Phrase("that is the only topic: swap it, or reject the draft"))
        self._remove(topic.id, "dropped")
        return Phrase("dropped the topic “{title}”", topic.title)

    def _add_topic(self, title: str, text: str) -> str:
        topic_id = event_id([str(self._revision), title, text])
        self._edits[topic_id] = TopicEdits(id=topic_id, urls=(), title=title, added=(text,))
        self._append(topic_id, place="own")
        return Phrase("added the topic “{title}”", title)

    def _place(self, topic_id: str, position: int) -> None:
        order = [each for each in self._order() if each != topic_id]
        if not 1 <= position <= len(order) + 1:
            raise BadInput(Phrase("there is no position {position}: the draft has {topics}", position, len(order) + 1))
        self._arrange([*order[: position - 1], topic_id, *order[position - 1 :]])

    # Events.

    def _split(self, name: str) -> str:
        if not (event := self._event_with(url := self._address(name))):
            raise BadInput(Phrase("{url} is not an article of any of the day's events", url))
        if len(event.urls) == 1:
            raise BadInput(Phrase("{url} is already the only article of its event", url))
        rest = self._remembered(event)
        self._update(rest.id, urls=tuple(each for each in event.urls if each != url))
        self._remembered(Event(id=event_id([url]), urls=(url,)))
        return Phrase(
            "split off “{title}”, which is now among the day's other events", self._material.article(url).title or url
        )

    def _merge(self, name: str, into: str) -> str:
        events = [self._event_named(each) for each in (name, into)]
        if events[0] == events[1] or not (events[0].urls and events[1].urls):
            raise BadInput(Phrase("only two different events can be merged, and both need sources"))
        if _topic_if_any(self.topics, events[0].id) and not _topic_if_any(self.topics, events[1].id):
            events.reverse()  # It is the topic that stays, with its place and its text.
        going, staying = map(self._remembered, events)
        later = [each.model_copy(update={"index": MAX_SENTENCES}) for each in going.sentences if each.text]
        self._update(
            staying.id,
            urls=tuple(sorted({*staying.urls, *going.urls})),
            sentences=(*staying.sentences, *later),
            added=tuple(dict.fromkeys(filter(None, (*staying.added, *going.added, staying.why and going.why)))),
            why=staying.why or going.why,
            retranslations=(*staying.retranslations, *going.retranslations),
            tags={tag: True for tag, is_given in going.tags.items() if is_given} | staying.tags,
            place=staying.place or (None if staying.position is None else "kept"),
        )
        place = "dropped" if going.position is not None or going.place == "dropped" else None
        self._edits[going.id] = TopicEdits(id=going.id, urls=(), place=place, extra=going.extra)
        return Phrase("merged “{title}” into “{other}”", self._title_of(events[0]), self._title_of(events[1]))

    # Words.

    def _alter(self, topic: Topic, edit: Edit) -> str:
        language, acts = self._translation_meant(edit), []
        # Work that an editor has put into a topic is not lost to a change in the ranking.
        self._update(topic.id, place=self._edits[topic.id].place or "kept")
        if edit.title is not None and language:
            acts.append(self._retranslate(topic, topic.title, language, edit.title))
        elif edit.title is not None:
            self._update(topic.id, title=edit.title)
            acts.append(Phrase("retitled “{old}” as “{new}”", topic.title, edit.title))
            topic = self._show(topic, title=edit.title)
        if edit.quote is not None:
            acts.append(self._quote(topic, edit.quote, edit.url, edit.sentence))
        elif edit.sentence is not None and edit.text is not None and language:
            acts.append(self._retranslate(topic, _numbered(topic, edit.sentence).text, language, edit.text))
        elif edit.sentence is not None:
            acts.append(self._rewrite(topic, edit.sentence, edit.text))
        if edit.add_text is not None:
            self._write_own(topic, added=(*self._edits[topic.id].added, edit.add_text))
            acts.append(Phrase("added a sentence to “{title}”", topic.title))
        if edit.why is not None:
            self._write_own(topic, why=edit.why or None)
            acts.append(Phrase("changed why “{title}” matters", topic.title))
        acts += self._tag(topic, edit.tag, edit.untag)
        if edit.link is not None:
            acts.append(self._link(topic, wanted=edit.link))
        if edit.position is not None:
            self._place(topic.id, edit.position)
            acts.append(Phrase("moved “{title}” to position {position}", topic.title, edit.position))
        return joined(", ", acts)

    def _rewrite(self, topic: Topic, number: int, text: str | None) -> str:
        original = _numbered(topic, number)
        if original.why_it_matters:
            self._write_own(topic, why=text)
        elif original.url is None:
            added = (text if each == original.text else each for each in self._edits[topic.id].added)
            self._write_own(topic, added=tuple(filter(None, added)))
        else:
            now = [original.model_copy(update={"text": text})] if text else []
            told = [*topic.sentences[: number - 1], *now, *topic.sentences[number:]]
            was_chosen = any(e.chosen and same_evidence(e.original, original) for e in self._edits[topic.id].sentences)
            self._write_sourced(topic, told, [SentenceEdit(original=original, index=0, text=text, chosen=was_chosen)])
        if text:
            return Phrase("rewrote sentence {number} of “{title}”", number, topic.title)
        return Phrase("dropped sentence {number} of “{title}”", number, topic.title)

    def _quote(self, topic: Topic, words: str, url: str | None, number: int | None) -> str:
        """Only a whole sentence, since part of one can say the opposite."""
        urls = [each for each in topic.urls if url is None or each == self._address(url)]
        texts = {each: self._material.article(each).text for each in urls}
        found = (
            Sentence(text=line, quote=line, url=each)
            for each, text in texts.items()
            if words in " ".join(text.split())
            for line in sentences(text)
            if line.split() == words.split()
        )
        if not (chosen := next(found, None)):
            raise BadInput(Phrase("no article of “{title}” has that as a whole sentence", topic.title))
        replaced = None if number is None else _numbered(topic, number)
        if replaced and replaced.url is None:
            raise BadInput(Phrase("that sentence is the editor's own: add the quotation, and remove that one"))
        if any(same_evidence(each, chosen) for each in topic.sentences if each is not replaced):
            raise BadInput(Phrase("“{title}” already has that sentence", topic.title))
        told = [chosen if each is replaced else each for each in topic.sentences]
        if not replaced:
            told.insert(sum(each.url is not None for each in told), chosen)
        edits = [SentenceEdit(original=replaced, index=0, text=None)] if replaced else []
        self._write_sourced(
            topic, told, [*edits, SentenceEdit(original=chosen, index=0, text=chosen.text, chosen=True)]
        )
        return Phrase("chose a sentence for “{title}”", topic.title)

    def _write_sourced(self, topic: Topic, told: Sequence[Sentence], new: Sequence[SentenceEdit]) -> None:
        edits = list(self._edits[topic.id].sentences)
        for edit in new:
            edits = [*(each for each in edits if not same_evidence(each.original, edit.original)), edit]

        def placed(edit: SentenceEdit) -> SentenceEdit:
            places = (n for n, each in enumerate(told) if same_evidence(each, edit.original))
            return edit.model_copy(update={"index": next(places, edit.index)})

        self._update(topic.id, sentences=tuple(map(placed, edits)))
        self._show(topic, sentences=tuple(told))

    def _write_own(self, topic: Topic, **fields: Any) -> None:
        self._update(topic.id, **fields)
        if len(set(added := self._edits[topic.id].added)) < len(added):
            raise BadInput(Phrase("“{title}” already has that sentence", topic.title))
        sourced = [each for each in topic.sentences if each.url is not None]
        self._show(topic, sentences=(*sourced, *self._edits[topic.id].own_sentences))

    def _retranslate(self, topic: Topic, line: str, language: str, text: str) -> str:
        earlier = self._edits[topic.id].retranslations
        others = [each for each in earlier if (each.language, each.line) != (language, line)]
        self._update(topic.id, retranslations=(*others, Retranslation(language=language, line=line, text=text)))
        return Phrase("put “{line}” into {language} as “{text}”", line, language, text)

    def _remark(self, edit: Edit) -> str:
        remarks, version = self._inputs.remarks, self._material.corrects
        if edit.intro is not None:
            remarks = remarks.model_copy(update={"intro": self._reworded(remarks.intro, edit.intro, edit)})
            act = Phrase("changed the introduction")
        elif version is None:
            raise BadInput(Phrase("nothing has been published, so there is no correction to write a note for"))
        else:
            notes = remarks.notes | {version: self._reworded(remarks.notes.get(version), edit.note or "", edit)}
            remarks = remarks.model_copy(update={"notes": {each: note for each, note in notes.items() if note}})
            act = Phrase("changed the note on the correction")
        self._inputs = self._inputs.model_copy(update={"remarks": remarks})
        return act

    def _reworded(self, remark: Remark | None, text: str, edit: Edit) -> Remark | None:
        if not (language := self._translation_meant(edit)):
            return remark if remark and remark.text == text else Remark(text=text) if text else None
        if not remark:
            raise BadInput(Phrase("write it in the first language before you translate it"))
        translations = {tag: each for tag, each in (remark.translations | {language: text}).items() if each}
        return Remark(text=remark.text, translations=translations, translated_by=dict.fromkeys(translations, "editor"))

    def _translation_meant(self, edit: Edit) -> str | None:
        draft = self._material.draft
        if edit.language is None or (draft and find(edit.language, [draft.language])):
            return None
        if draft is None:
            raise BadInput(Phrase("write it in the first language before you translate it"))
        if not (tag := find(edit.language, draft.other_languages)):
            languages = ", ".join((draft.language, *draft.other_languages))
            raise BadInput(
                Phrase("the draft is not in {language!r}. Its languages are: {languages}", edit.language, languages)
            )
        return tag

    # Tags and links.

    def _tag(self, topic: Topic, give: Sequence[str], take: Sequence[str]) -> list[str]:
        given, taken = ({tag.id: tag.name for tag in map(self._tag_named, names)} for names in (give, take))
        if both := given.keys() & taken:
            raise BadInput(Phrase("the tag “{tag}” is both given and taken away", given[min(both)]))
        self._update(topic.id, tags=self._edits[topic.id].tags | {tag: tag in given for tag in given | taken})
        acts: list[str] = [Phrase("tagged “{title}” as “{tag}”", topic.title, name) for name in given.values()]
        return acts + [Phrase("took the tag “{tag}” off “{title}”", name, topic.title) for name in taken.values()]

    def _tag_named(self, name: str) -> TagSettings:
        if not (tags := self._material.tags):
            raise BadInput(Phrase("this run's policy has no tags: add them, and reload the policy"))
        if not (tag := tag_named(tags, name)):
            names = ", ".join(each.name for each in tags)
            raise BadInput(Phrase("this run's policy has no tag {name!r}. It has: {names}", name, names))
        return tag

    def _link(self, topic: Topic, *, wanted: bool) -> str:
        if wanted and not self._edits[topic.id].unlinked:
            raise BadInput(Phrase("no link has been taken away from “{title}”", topic.title))
        if not (wanted or topic.follows):
            raise BadInput(Phrase("“{title}” links to no earlier topic", topic.title))
        self._update(topic.id, unlinked=not wanted)
        if wanted:
            return Phrase("linked “{title}” to its story again", topic.title)
        return Phrase("took away the link from “{title}” to an earlier topic", topic.title)

    # Finding things, and keeping the books.

    def _left_out(self, name: str) -> Event:
        if not (event := next((each for each in self._material.left_out if each.id == name), None)):
            ids = ", ".join(each.id for each in self._material.left_out[:10])
            others = Phrase("The first are {ids}", ids) if ids else Phrase("There are none")
            raise BadInput(Phrase("no event {event!r} was left out. {others}", name, others))
        return event

    def _event_named(self, name: str) -> Event:
        topic = _topic_if_any(self.topics, name)
        return Event(id=topic.id, urls=topic.urls) if topic else self._left_out(name)

    def _event_with(self, url: str) -> Event | None:
        events = [*(Event(id=topic.id, urls=topic.urls) for topic in self.topics), *self._material.left_out]
        return next((each for each in events if url in each.urls), None)

    def _address(self, typed: str) -> str:
        known, dropped = self._material.addresses, self._inputs.reading.dropped
        url = url_meant(typed, {*known, *map(url_key, dropped)})
        return url if url in dropped else known.get(url_key(url), url)

    def _title_of(self, event: Event) -> str:
        if topic := _topic_if_any(self.topics, event.id):
            return topic.title
        if event not in self._material.left_out:
            return event.urls[0]
        # As it was shown, which is seldom the headline of its first article.
        return compose(event, {url: self._material.article(url) for url in event.urls}).title or event.urls[0]

    def _announce(self, event: Event) -> str:
        if event in self._material.left_out:
            self.promoted.append(event)
        return self._title_of(event)

    def _remembered(self, event: Event) -> TopicEdits:
        """It may have been a topic before, and then comes back with its edits."""
        if topic := next((each for each in self.topics if each.urls == event.urls), None):
            return self._edits[topic.id]
        absent = [each for each in self._edits.values() if each.position is None]
        if not (known := edits_by_event(absent, [event]).get(event.id)):
            # A topic keeps its first id, which may be the one that this event now has.
            name = event_id([event.id, str(self._revision)]) if event.id in self._edits else event.id
            known = TopicEdits(id=name, urls=())
        self._edits[known.id] = known.model_copy(update={"urls": event.urls})
        return self._edits[known.id]

    def _seated(self) -> dict[str, TopicEdits]:
        return {each.id: each for each in self._edits.values() if each.position is not None and each.urls}

    def _show(self, topic: Topic, **fields: Any) -> Topic:
        now = topic.model_copy(update=fields)
        if not now.sentences:
            raise BadInput(Phrase("that is the topic's only sentence: drop the topic instead"))
        if len(now.sentences) > MAX_SENTENCES:
            raise BadInput(Phrase("a topic may have at most {most} sentences", MAX_SENTENCES))
        self.topics = [now if each.id == now.id else each for each in self.topics]
        return now

    def _update(self, topic_id: str, **fields: Any) -> None:
        self._edits[topic_id] = self._edits[topic_id].model_copy(update=fields)

    def _append(self, topic_id: str, place: str) -> None:
        if len(order := [each for each in self._order() if each != topic_id]) >= MAX_TOPICS:
            raise BadInput(Phrase("an edition may have at most {most} topics", MAX_TOPICS))
        self._update(topic_id, place=place)
        self._arrange([*order, topic_id])

    def _remove(self, topic_id: str, place: str) -> None:
        if self._edits[topic_id].place == "own":
            del self._edits[topic_id]
        else:
            self._update(topic_id, place=place, position=None)

    def _order(self) -> list[str]:
        return in_order(self._edits.values())

    def _arrange(self, order: list[str]) -> None:
        for topic_id in self._edits:
            self._update(topic_id, position=order.index(topic_id) if topic_id in order else None)


def _numbered(topic: Topic, number: int) -> Sentence:
    if not 1 <= number <= len(topic.sentences):
        raise BadInput(Phrase("there is no sentence {number}: the topic has {sentences}", number, len(topic.sentences)))
    return topic.sentences[number - 1]
