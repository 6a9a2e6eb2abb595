"""What was published, and whether today's events add anything to it."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from briefing.editorial.profiles import BODY_CHARACTERS, SAME_STORY, body_of, heaviest, profile_of, sample_of, unit
from briefing.editorial.text import figures, is_unspaced, sentences, terms
from briefing.news import Article, Event, LeftOut, Selection
from briefing.record import Record

REMEMBERED_TERMS = 1000
REMEMBERED_SENTENCES = 96
_TERM_HASH = 3
_SENTENCE_HASH = 5

OPENING_SENTENCES = 2
NEW_WORDS = 0.35
NEW_CHARACTER_PAIRS = 0.55


class KnownEvent(Record):
    """A published event's fingerprint: about 4 KB at most, and independent of the day it was made on."""

    id: str
    profile: dict[str, int] = {}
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
        return _sentence_hash(sentence) in self._sentences

    def new_among(self, some_terms: Iterable[str]) -> set[str]:
        return {term for term in some_terms if _hash(term, _TERM_HASH) not in self._terms}

    def novelty(self, sentence: str) -> float:
        """The share of the sentence's terms that are new."""
        own = set(terms(sentence))
        return len(self.new_among(own)) / len(own) if own and not self.has_sentence(sentence) else 0.0


def remember(event: Event, articles: Mapping[str, Article]) -> KnownEvent:
    sample = sample_of(event.urls, articles)
    # What comes early in any of the articles is what a retelling will lead with, so it is the last to be forgotten.
    prominence: dict[str, float] = {}
    places = []
    for article in sample:
        lines = [article.title[:BODY_CHARACTERS], *sentences(body_of(article)[: 2 * BODY_CHARACTERS])]
        for place, line in enumerate(lines):
            places.append((place, _sentence_hash(line)))
            for term in terms(line):
                prominence[term] = prominence.get(term, 0.0) + 1 / (place + 1)
    earliest = list(dict.fromkeys(each for _, each in sorted(places)))[:REMEMBERED_SENTENCES]
    return KnownEvent(
        id=event.id,
        profile={term: max(1, round(1000 * weight)) for term, weight in profile_of(sample).items()},
        term_hashes="".join(sorted({_hash(term, _TERM_HASH) for term in heaviest(prominence, REMEMBERED_TERMS)})),
        sentence_hashes="".join(sorted(earliest)),
    )


def link(events: Sequence[Event], articles: Mapping[str, Article], known: Sequence[KnownEvent]) -> Selection:
    """Leaves out what was already published, and sets `follows` on what develops it."""
    if not known:
        return Selection(kept=tuple(events))
    postings: dict[str, list[tuple[int, float]]] = {}
    for index, published in enumerate(known):
        for term, weight in unit(published.profile).items():
            postings.setdefault(term, []).append((index, weight))
    kept, left_out = [], []
    for event in events:
        sample = sample_of(event.urls, articles)
        cosines = [0.0] * len(known)
        for term, weight in profile_of(sample).items():
            for index, known_weight in postings.get(term, ()):
                cosines[index] += weight * known_weight
        alike = [(cosine, each) for cosine, each in zip(cosines, known, strict=True) if cosine >= SAME_STORY]
        if not alike:
            kept.append(event)
            continue
        _, closest = max(alike, key=lambda match: (match[0], match[1].id))
        # A story may have run several times, and going back to its first facts is no development.
        told = Told([each for _, each in alike])
        if _develops(sample, told):
            kept.append(event.model_copy(update={"follows": closest.id}))
        else:
            left_out.append(LeftOut(event=event, reason=f"Already published as event {closest.id}, with no new facts."))
    return Selection(kept=tuple(kept), left_out=tuple(left_out))


def _develops(articles: Sequence[Article], told: Told) -> bool:
    return any(_leads_with_news(article, told) for article in articles)


def _leads_with_news(article: Article, told: Told) -> bool:
    opening = sentences(body_of(article)[:BODY_CHARACTERS])[:OPENING_SENTENCES]
    fresh = " ".join(sentence for sentence in opening if not told.has_sentence(sentence))
    if not fresh:
        return False
    enough = NEW_CHARACTER_PAIRS if is_unspaced(fresh) else NEW_WORDS
    return told.novelty(f"{article.title[:300]} {' '.join(opening)}") >= enough or bool(
        told.new_among(figures(fresh) & figures(article.title))
    )


def _hash(text: str, width: int) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest())[:width].decode()


def _sentence_hash(sentence: str) -> str:
    return _hash(" ".join(terms(sentence)), _SENTENCE_HASH)


def _split(hashes: str, width: int) -> list[str]:
    return [hashes[at : at + width] for at in range(0, len(hashes), width)]
