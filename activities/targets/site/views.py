"""What templates are given. Every `url` here is safe to link to, or None, so a custom template cannot get it wrong."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import quote

from activities.targets.site import paths
from activities.targets.site.text import host, link_to_quote, space_between, web_link
from activities.targets.site.words import Words, words_for
from briefing import edition as approved


@dataclass(frozen=True)
class Site:
    domain: str
    name: str
    about: str | None
    url: str | None
    words: Words

    def link(self, name: str) -> str:
        return f"{self.url or ''}{name}"

    @property
    def home(self) -> str:
        # A browser that reads from disk does not turn a folder into its index.
        return self.url or paths.INDEX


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
    """Consecutive sentences from one source."""

    source: Source
    quoted: bool
    """Whether these are the source's own words."""
    edited: bool
    """Whether they are the editor's."""
    sentences: tuple[Sentence, ...]

    @property
    def text(self) -> str:
        return "".join(sentence.space_before + sentence.text for sentence in self.sentences)


@dataclass(frozen=True)
class Topic:
    anchor: str
    title: str
    language: str
    passages: tuple[Passage, ...]
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Edition:
    date: datetime.date
    version: int
    corrected: bool
    withdrawn: bool
    issued: datetime.datetime
    url: str
    json_url: str
    topics: tuple[Topic, ...]

    @property
    def edited(self) -> bool:
        return any(passage.edited for topic in self.topics for passage in topic.passages)

    @property
    def quoted(self) -> bool:
        return all(passage.quoted for topic in self.topics for passage in topic.passages)

    @property
    def summary(self) -> str:
        return " · ".join(topic.title for topic in self.topics)


@dataclass(frozen=True)
class Month:
    date: datetime.date
    url: str


def site_of(briefing: approved.Briefing) -> Site:
    url = web_link(briefing.site_url.rstrip("/") + "/") if briefing.site_url else None
    return Site(briefing.domain, briefing.name, briefing.about, url, words_for(briefing.language))


def edition_of(parcel: approved.Parcel, site: Site) -> Edition:
    date, withdrawn = parcel.briefing.date, parcel.kind == "withdrawn"
    return Edition(
        date=date,
        version=parcel.version,
        corrected=parcel.corrected and not withdrawn,
        withdrawn=withdrawn,
        issued=parcel.authorised_at,
        url=site.link(paths.page(date)),
        json_url=site.link(paths.record(date)),
        topics=tuple(map(_topic, parcel.briefing.topics)),
    )


@dataclass(frozen=True)
class Notice:
    """What readers are told of a correction or a withdrawal."""

    label: str
    text: str


def notice_of(edition: Edition, words: Words) -> Notice | None:
    time = words.time(edition.issued)
    if edition.withdrawn:
        return Notice(words.withdrawn, words.withdrawal.format(time=time))
    if edition.corrected:
        return Notice(words.corrected, words.correction.format(version=edition.version, time=time))
    return None


def title_of(edition: Edition, site: Site) -> str:
    notice = notice_of(edition, site.words)
    return " · ".join([site.name, site.words.date(edition.date), *([notice.label] if notice else [])])


def _topic(topic: approved.Topic) -> Topic:
    sources = _sources(topic)
    runs = groupby(topic.sentences, key=lambda sentence: (sentence.url, _is_verbatim(sentence), sentence.edited))
    return Topic(
        anchor=f"topic-{quote(topic.id, safe='')}",
        title=topic.title,
        language=topic.language,
        passages=tuple(
            Passage(sources[url], quoted, edited, (*_sentences(run),)) for (url, quoted, edited), run in runs
        ),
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


def _is_verbatim(sentence: approved.Sentence) -> bool:
    return not sentence.edited and "".join(sentence.text.split()) in "".join(sentence.quote.split())


def _sentences(run: Iterator[approved.Sentence]) -> Iterator[Sentence]:
    before = ""
    for sentence in run:
        text = sentence.text.strip()
        link = link_to_quote(sentence.url, sentence.quote)
        yield Sentence(text, sentence.quote, link, space_between(before, text) if before else "")
        before = text
