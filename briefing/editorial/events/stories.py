"""What was published, and whether today's events add anything to it."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from briefing.editorial.events.turns import turns_in
from briefing.editorial.text import figures, is_unspaced, sentences, terms
from briefing.editorial.text.profiles import (
    BODY_CHARACTERS,
    TITLE_CHARACTERS,
    Profile,
    body_of,
    heaviest,
    profile_of,
    sample_of,
    sharpened,
)
from briefing.news import Article, Event, LeftOut, Selection
from briefing.phrases import Phrase
from briefing.record import Record

REMEMBERED_TERMS = 1000
REMEMBERED_ARTICLES = 24
REMEMBERED_SENTENCES = 120
_TERM_HASH = 3
_SENTENCE_HASH = 5
_SPLIT_AS = "en"
"""For every language. Stored hashes then outlast the guesser, and an approval does not load it under its locks."""

RELATED = 0.3
CLOSE = 0.45
"""Cosines with a published story. Between the two, an event's difference is itself a sign of news."""
OPENING_SENTENCES = 6
COPIED_SENTENCES = 2
LEAD_SENTENCES = 2
ENOUGH_NEWS = 0.75
ENOUGH_NEWS_IF_NOT_CLOSE = 0.5
DEVELOPING_SHARE = 1 / 3
"""Of an event's articles, other than copies. Among many retellings, one will look new by its wording alone."""


class KnownEvent(Record):
    """A published event's fingerprint: about 4 KB at most, and independent of the day it was made on."""

    id: str
    profile: tuple[tuple[str, int], ...] = ()
    """Its heaviest terms, with weights in thousandths. They say which story it is."""
    term_hashes: str = ""
    sentence_hashes: str = ""
    """Hashes of a fixed width, end to end. They say what its articles had told."""
    turns: tuple[str, ...] = ()
    """The turns that its headlines and first sentences reported."""


class Told:
    """What the articles behind some published events had said."""

    def __init__(self, known: Sequence[KnownEvent]) -> None:
        self._terms = {each for event in known for each in _split(event.term_hashes, _TERM_HASH)}
        self._sentences = {each for event in known for each in _split(event.sentence_hashes, _SENTENCE_HASH)}
        self.turns = {turn for event in known for turn in event.turns}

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
    turns: set[str] = set()
    for article in sample:
        lines = [article.title[:TITLE_CHARACTERS], *sentences(body_of(article)[: 2 * BODY_CHARACTERS], _SPLIT_AS)]
        turns |= turns_in(" ".join(lines[:2]))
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
        turns=tuple(sorted(turns)),
    )


def link(events: Sequence[Event], articles: Mapping[str, Article], known: Sequence[KnownEvent]) -> Selection:
    """Leaves out what was already published, and sets `follows` on what develops it."""
    if not known:
        return Selection(kept=tuple(events))
    profiles = sharpened(
        [dict(each.profile) for each in known] + [profile_of(sample_of(event.urls, articles)) for event in events]
    )
    archive = _Archive(known, profiles[: len(known)])
    kept, left_out = [], []
    for event, profile in zip(events, profiles[len(known) :], strict=True):
        openings = [_opening_of(article) for article in sample_of(event.urls, articles)]
        earlier, cosine = archive.same_story(profile, openings)
        if not earlier:
            kept.append(event)
        # A story may have run several times, and going back to its first facts is no development.
        elif _develops(openings, Told(earlier), is_close=cosine >= CLOSE):
            kept.append(event.model_copy(update={"follows": earlier[0].id}))
        else:
            reason = Phrase("Already published as event {earlier}, with no new facts.", earlier[0].id)
            left_out.append(LeftOut(event=event, reason=reason))
    return Selection(kept=tuple(kept), left_out=tuple(left_out))


class _Opening(NamedTuple):
    """A development is put first, so this is all that is read of an article."""

    headline: str
    sentences: list[str]
    is_summary: bool


def _opening_of(article: Article) -> _Opening:
    first = sentences(body_of(article)[:BODY_CHARACTERS], _SPLIT_AS)[:OPENING_SENTENCES]
    is_summary = article.basis == "summary"
    # A feed cuts its summary anywhere, and half of a published sentence is not a new one.
    if is_summary and first[1:] and first[-1].rstrip("] ").endswith(("…", "...")):
        first.pop()
    return _Opening(article.title[:TITLE_CHARACTERS], first, is_summary)


class _Archive:
    """Published events, indexed by their terms and their sentences."""

    def __init__(self, known: Sequence[KnownEvent], profiles: Sequence[Profile]) -> None:
        self._known = known
        self._by_term: dict[str, list[tuple[int, float]]] = {}
        self._by_sentence: dict[str, list[int]] = {}
        for index, (event, profile) in enumerate(zip(known, profiles, strict=True)):
            for term, weight in profile.items():
                self._by_term.setdefault(term, []).append((index, weight))
            for sentence in _split(event.sentence_hashes, _SENTENCE_HASH):
                self._by_sentence.setdefault(sentence, []).append(index)

    def same_story(self, profile: Profile, openings: Sequence[_Opening]) -> tuple[list[KnownEvent], float]:
        """Those that are like the profile or that an opening copies, closest first, and the closest one's cosine."""
        cosines = [0.0] * len(self._known)
        for term, weight in profile.items():
            for index, known_weight in self._by_term.get(term, ()):
                cosines[index] += weight * known_weight
        for opening in openings:
            for index in self._copied_by(opening):
                cosines[index] = max(cosines[index], CLOSE)
        found = [index for index, cosine in enumerate(cosines) if cosine >= RELATED]
        found.sort(key=lambda index: (-cosines[index], self._known[index].id))
        return [self._known[index] for index in found], max(cosines)

    def _copied_by(self, opening: _Opening) -> Iterator[int]:
        hashes = set(map(_sentence_hash, [opening.headline, *opening.sentences])) - {_sentence_hash("")}
        shared = Counter(index for each in hashes for index in self._by_sentence.get(each, ()))
        for index, count in shared.items():
            told = Told([self._known[index]])
            copied = [each for each in opening.sentences if told.has_sentence(each)]
            # Shared sentences under an unrelated headline are a site's boilerplate.
            is_related = told.novelty(opening.headline) < 0.5 or len(_shared(opening.headline, " ".join(copied))) > 2
            if is_related and count >= (1 if opening.is_summary else COPIED_SENTENCES):
                yield index


def _shared(one: str, other: str) -> set[str]:
    return set(terms(one)) & set(terms(other))


def _develops(openings: Sequence[_Opening], told: Told, is_close: bool) -> bool:
    verdicts = []
    for opening in openings:
        fresh = [sentence for sentence in opening.sentences if not told.has_sentence(sentence)]
        # What a copy adds that has nothing to do with its headline is a credit or an advertisement.
        if len(opening.sentences) - len(fresh) >= COPIED_SENTENCES:
            fresh = [sentence for sentence in fresh if _shared(opening.headline, sentence)]
        if lead := " ".join(fresh[:LEAD_SENTENCES]):
            # Any Chinese retelling has many new pairs of characters.
            enough = ENOUGH_NEWS if is_close or is_unspaced(lead) else ENOUGH_NEWS_IF_NOT_CLOSE
            verdicts.append(_news_in(opening.headline, lead, told) >= enough)
    return any(verdicts) and sum(verdicts) >= DEVELOPING_SHARE * len(verdicts)


def _news_in(headline: str, opening: str, told: Told) -> float:
    """Adds up the signs of a new fact. New wording alone is seldom enough, because every retelling has some."""
    # A new Chinese word brings about two new pairs of characters, and rewording disturbs more pairs than words.
    wording, per_term = (0.75, 0.05) if is_unspaced(opening) else (1.0, 0.1)
    stressed = told.new_among(_shared(headline, opening))
    new_figures = told.new_among(figures(opening))
    return (
        wording * told.novelty(f"{headline} {opening}")
        + min(0.2, per_term * len(stressed))
        + 0.15 * bool(new_figures)
        + 0.5 * bool(new_figures & stressed)
        + 0.4 * bool(turns_in(headline) - told.turns)
    )


def _hash(text: str, width: int) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest())[:width].decode()


def _sentence_hash(sentence: str) -> str:
    return _hash(" ".join(terms(sentence)), _SENTENCE_HASH)


def _split(hashes: str, width: int) -> list[str]:
    return [hashes[at : at + width] for at in range(0, len(hashes), width)]
