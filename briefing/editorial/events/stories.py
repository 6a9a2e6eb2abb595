"""What was published, and whether today's events add anything to it."""

import base64
import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from briefing.editorial.events.developments import SPLIT_AS, NewsSigns, Telling, TopFacts, news_signs, top_facts
from briefing.editorial.events.kinds import Kind, kind_of
from briefing.editorial.text import sentences, terms
from briefing.editorial.text.profiles import (
    BODY_CHARACTERS,
    TITLE_CHARACTERS,
    body_of,
    cosines,
    heaviest,
    profile_of,
    sample_of,
)
from briefing.news import Article, Event, LeftOut, PublishedTopic, Selection
from briefing.phrases import Phrase

REMEMBERED_TERMS = 1000
REMEMBERED_ARTICLES = 24
REMEMBERED_SENTENCES = 120
_TERM_HASH = 3
_SENTENCE_HASH = 5

RELATED = 0.25
"""The cosine at which an event belongs to a published one's story."""
OPENING_SENTENCES = 6
COPIED_SENTENCES = 2
SURE_REPEAT = -2.5
"""The weight of news below which an article is a repeat beyond doubt. Above 0, it is a development."""


class KnownEvent(TopFacts):
    """A published event's fingerprint: about 5 KB at most, and independent of the day it was made on."""

    id: str
    profile: tuple[tuple[str, int], ...] = ()
    """Its heaviest terms, with weights in thousandths. They say which story it is."""
    term_hashes: str = ""
    sentence_hashes: str = ""
    """Hashes of a fixed width, end to end. They say what its articles had told."""


class Told:
    """What the articles behind some published events had said."""

    def __init__(self, known: Sequence[KnownEvent]) -> None:
        self._terms = {each for event in known for each in _split(event.term_hashes, _TERM_HASH)}
        self._sentences = {each for event in known for each in _split(event.sentence_hashes, _SENTENCE_HASH)}

    def has_sentence(self, sentence: str) -> bool:
        return bool(self._sentences) and _sentence_hash(sentence) in self._sentences

    def new_among(self, some_terms: Iterable[str]) -> set[str]:
        return {term for term in some_terms if not self._terms or _hash(term, _TERM_HASH) not in self._terms}

    def novelty(self, sentence: str) -> float:
        """The share of the sentence's terms that are new."""
        own = set(terms(sentence))
        return len(self.new_among(own)) / len(own) if own and not self.has_sentence(sentence) else 0.0


def remember(event: Event, articles: Mapping[str, Article]) -> KnownEvent:
    sample = sample_of(event.urls, articles, REMEMBERED_ARTICLES)
    # What comes early in any of the articles is what a retelling will lead with, so it is the last to be forgotten.
    prominence: dict[str, float] = {}
    places = []
    for article in sample:
        lines = [article.title[:TITLE_CHARACTERS], *sentences(body_of(article)[: 2 * BODY_CHARACTERS], SPLIT_AS)]
        for place, line in enumerate(lines):
            places.append((place, _sentence_hash(line)))
            for term in terms(line):
                prominence[term] = prominence.get(term, 0.0) + 1 / (place + 1)
    earliest = list(dict.fromkeys(each for _, each in sorted(places)))[:REMEMBERED_SENTENCES]
    return KnownEvent(
        id=event.id,
        profile=tuple((term, max(1, round(1000 * weight))) for term, weight in profile_of(sample).items()),
        term_hashes="".join(sorted({_hash(term, _TERM_HASH) for term in heaviest(prominence, REMEMBERED_TERMS)})),
        sentence_hashes="".join(sorted(earliest)),
        **top_facts([Telling(article) for article in sample]).model_dump(),
    )


def link(
    events: Sequence[Event],
    articles: Mapping[str, Article],
    known: Sequence[KnownEvent],
    *,
    topics: Mapping[str, PublishedTopic] | None = None,
) -> Selection:
    """Sets `follows` on an event of a published story, and `doubt` too unless it develops the story.

    Only a sure repeat is left out. `topics` has what the known events were published as, to name them to the editor.
    """
    kept, left_out = [], []
    for event, earlier in zip(events, earlier_events(events, articles, known), strict=True):
        if not earlier:
            kept.append(event)
            continue
        tellings = [Telling(article) for article in sample_of(event.urls, articles)]
        # A story may have run several times, and going back to any of its topics is no development.
        comparisons = [_compare(tellings, each) for each in earlier]
        least = min(comparisons, key=lambda each: each.weight)
        name = _name_of((topics or {}).get(least.earlier.id))
        if least.weight < SURE_REPEAT:
            left_out.append(LeftOut(event=event, reason=Phrase("It repeats {topic}, with no new facts.", name)))
        else:
            kept.append(event.model_copy(update={"follows": least.earlier.id, "doubt": _doubt(least, tellings, name)}))
    return Selection(kept=tuple(kept), left_out=tuple(left_out))


def earlier_events(
    events: Sequence[Event], articles: Mapping[str, Article], known: Sequence[KnownEvent]
) -> list[list[KnownEvent]]:
    """For each event, the known ones of its story, closest first."""
    if not known:
        return [[] for _ in events]
    by_sentence: dict[str, list[int]] = {}
    for at, each in enumerate(known):
        for sentence in _split(each.sentence_hashes, _SENTENCE_HASH):
            by_sentence.setdefault(sentence, []).append(at)
    samples = [sample_of(event.urls, articles) for event in events]
    by_words = cosines([profile_of(sample) for sample in samples], [dict(each.profile) for each in known])
    found = []
    for sample, likeness in zip(samples, by_words, strict=True):
        for article in sample:
            for at in _copied_by(Telling(article), known, by_sentence):
                likeness[at] = max(likeness[at], RELATED)
        related = sorted((-cosine, known[at].id, at) for at, cosine in likeness.items() if cosine >= RELATED)
        found.append([known[at] for *_, at in related])
    return found


def _copied_by(telling: Telling, known: Sequence[KnownEvent], by_sentence: Mapping[str, list[int]]) -> Iterator[int]:
    opening = telling.sentences[:OPENING_SENTENCES]
    hashes = set(map(_sentence_hash, [telling.headline, *opening])) - {_sentence_hash("")}
    for at, count in Counter(at for each in hashes for at in by_sentence.get(each, ())).items():
        told = Told([known[at]])
        copied = " ".join(each for each in opening if told.has_sentence(each))
        # Shared sentences under an unrelated headline are a site's boilerplate.
        in_common = set(terms(telling.headline)).intersection(terms(copied))
        is_related = told.novelty(telling.headline) < 0.5 or len(in_common) > 2
        if is_related and count >= (1 if telling.article.basis == "summary" else COPIED_SENTENCES):
            yield at


class _Comparison(NamedTuple):
    earlier: KnownEvent
    weight: float
    signs: list[NewsSigns]
    """Of the articles that are no sure repeats."""


def _compare(tellings: Sequence[Telling], earlier: KnownEvent) -> _Comparison:
    told = Told([earlier])
    # An earlier release stored no headlines, but their terms lead the profile.
    headline_terms = earlier.headline_terms or tuple(term for term, _ in earlier.profile[:20])
    top = earlier.model_copy(update={"headline_terms": headline_terms})
    signs = [news_signs(each, top, told.new_among) for each in tellings if not _is_copy(each, told)]
    # Late copies of the old news take nothing from a development that was grouped with them.
    signs = [each for each in signs if each.weight >= SURE_REPEAT]
    # Among many retellings, one will look new by its wording alone.
    return _Comparison(earlier, median(each.weight for each in signs) if signs else -math.inf, signs)


def _is_copy(telling: Telling, told: Told) -> bool:
    """Whether it leads with published sentences alone, under whatever headline."""
    # Only the first sentences of a large event's articles are remembered, and its top may lie further down.
    if all(map(told.has_sentence, [telling.headline, *telling.sentences[:OPENING_SENTENCES]])):
        return True
    fresh = [each for each in telling.top[1:] or telling.top if not told.has_sentence(each)]
    # A feed cuts its summary anywhere, even within a word, and half of a published sentence is not a new one.
    return all(each.rstrip("] ").endswith(("…", "...")) and not told.new_among(terms(each)[:-1]) for each in fresh)


def _doubt(comparison: _Comparison, tellings: Sequence[Telling], topic: str) -> str:
    if all(kind_of(each.article) is Kind.NOT_NEWS for each in tellings):
        return Phrase("It reads as an explainer or a comment on {topic}, and not as a report of something new.", topic)
    if comparison.weight > 0:
        return ""
    if any(each.new_day or each.new_figure for each in comparison.signs):
        return Phrase("It may only retell {topic}: it has a new day or figure, but leads with much the same.", topic)
    return Phrase("It may only retell {topic}: it has some new words, but leads with no new day or figure.", topic)


def _name_of(topic: PublishedTopic | None) -> str:
    return Phrase("“{title}” of {day}", topic.title, topic.day.isoformat()) if topic else Phrase("an earlier topic")


def _hash(text: str, width: int) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest())[:width].decode()


def _sentence_hash(sentence: str) -> str:
    return _hash(" ".join(terms(sentence)), _SENTENCE_HASH)


def _split(hashes: str, width: int) -> list[str]:
    return [hashes[at : at + width] for at in range(0, len(hashes), width)]
