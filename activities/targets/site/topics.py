"""A topic as the reader of one language sees it, with whose words each sentence is."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal
from urllib.parse import quote

from activities.targets.site.languages import alike, find, name_of
from activities.targets.site.text import host, link_to_quote, space_between, web_link
from activities.targets.site.words import Words
from briefing import edition as approved

Voice = Literal["quoted", "translated", "written", "edited"]


@dataclass(frozen=True)
class Source:
    number: int
    title: str
    publisher: str
    url: str | None


@dataclass(frozen=True)
class Sentence:
    text: str
    quote: str
    url: str | None
    space_before: str


@dataclass(frozen=True)
class Passage:
    """Consecutive sentences from one source, in one voice."""

    source: Source
    voice: Voice
    credit: str
    """Whose words these are. Only a quotation is credited with the publisher's name alone."""
    sentences: tuple[Sentence, ...]

    @property
    def quoted(self) -> bool:
        return self.voice == "quoted"

    @property
    def edited(self) -> bool:
        return self.voice == "edited"

    @property
    def text(self) -> str:
        return "".join(sentence.space_before + sentence.text for sentence in self.sentences)

    @property
    def originals(self) -> tuple[str, ...]:
        """The source's own words, to show beside sentences that are not."""
        quotes = (sentence.quote.strip() for sentence in self.sentences)
        return () if self.quoted else tuple(dict.fromkeys(filter(None, quotes)))


@dataclass(frozen=True)
class Topic:
    anchor: str
    title: str
    language: str
    quoted_language: str
    notes: tuple[str, ...]
    """That a model wrote or translated it, or that it is not in the reader's language."""
    passages: tuple[Passage, ...]
    sources: tuple[Source, ...]


def topic_of(given: approved.Topic, language: str, words: Words, *, promised: bool) -> Topic:
    """`promised` is whether the reader was offered `language`, and so is owed a word if the topic is not in it."""
    tag = find(language, given.translations)
    topic = given.in_language(tag) if tag else given
    quoted_language = topic.quoted_language or topic.language
    foreign = quoted_language.lower() != topic.language.lower()
    not_quoted: Voice = "translated" if (tag or foreign) and not topic.written_by else "written"

    def voice_of(sentence: approved.Sentence) -> Voice:
        return "edited" if sentence.edited else "quoted" if _is_verbatim(sentence, topic) else not_quoted

    sources = _sources(topic)
    credits = {
        "quoted": "{publisher}",
        "translated": words.translated_from,
        "written": words.based_on,
        "edited": words.edited_translated if tag else words.edited,
    }
    passages = tuple(
        Passage(sources[url], voice, credits[voice].format(publisher=sources[url].publisher), (*_sentences(run),))
        for (url, voice), run in groupby(topic.sentences, key=lambda sentence: (sentence.url, voice_of(sentence)))
    )
    notes = []
    if topic.written_by:
        notes.append(
            (words.written_and_translated if tag and foreign else words.written).format(model=topic.written_by)
        )
    elif foreign or any(passage.voice == "translated" for passage in passages):
        original = name_of(quoted_language, words.language) if foreign else None
        notes.append(words.translation_of.format(language=original) if original else words.translation)
    if promised and topic.language != "und" and not alike(topic.language, language):
        notes.append(words.not_translated.format(language=name_of(language, words.language) or language))
    return Topic(
        anchor=f"topic-{quote(topic.id, safe='')}",
        title=topic.title,
        language=topic.language,
        quoted_language=quoted_language,
        notes=tuple(notes),
        passages=passages,
        sources=tuple(sources.values()),
    )


def _sources(topic: approved.Topic) -> dict[str, Source]:
    """Numbered in the order that a reader meets them, with the unquoted ones last."""
    citations = {citation.url: citation for citation in topic.sources}
    urls = dict.fromkeys([*(sentence.url for sentence in topic.sentences), *citations, *topic.urls])
    sources = {}
    for number, url in enumerate(urls, start=1):
        citation = citations.get(url) or approved.Citation(url=url, title="", publisher="")
        publisher = citation.publisher.strip() or host(url) or url
        sources[url] = Source(number, citation.title.strip() or url, publisher, web_link(url))
    return sources


def _is_verbatim(sentence: approved.Sentence, topic: approved.Topic) -> bool:
    """Part of a quote will do only if no model chose it: the rest may have been "The port denied that"."""
    text, original = "".join(sentence.text.split()), "".join(sentence.quote.split())
    return text == original if topic.written_by or topic.quoted_language else text in original


def _sentences(run: Iterator[approved.Sentence]) -> Iterator[Sentence]:
    before = ""
    for sentence in run:
        text = sentence.text.strip()
        link = link_to_quote(sentence.url, sentence.quote)
        yield Sentence(text, sentence.quote, link, space_between(before, text) if before else "")
        before = text
