"""The words of a text as a query, and BM25 of them against a day's events."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import wordfreq
from numpy.typing import NDArray

from briefing.editorial.subject.mentions import Mentions, spelt
from briefing.editorial.text import HAN, UNSPACED, VOWEL_SIGNS, simplified, terms
from briefing.editorial.text.words import BRIEFING_WORDS, CHINESE_PARTICLES
from briefing.languages import subtags

Scores = NDArray[np.float64]

OF_CHARACTER = 0.6
OF_UNKNOWN_PAIR = 0.4
"""Beside a word's 1. A pair of characters that is no known word may be a name, or the ends of two words."""
COMMONEST = 3e-3
RAREST = 3e-6
"""The frequencies in a language between which a word's rarity is told."""
EVERYDAY = 1.5e-5
LEAST_RARITY = 0.01
RARITY_POWER = 1.5
"""So that the word which narrows a line outweighs the two of a famous name."""
BY_DAY = 0.65
"""How much of a keyword's weight is its rarity in the day, and not in the language."""
UNSEEN_EVENTS = 20
"""Rarity in the day is judged as if it had this many more events, so that it says little on a day of few."""

_AFTER_INITIAL = r"(?<=(?<![A-Za-z0-9])[A-Z])[&-](?=\w)"
_WORDS = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[{VOWEL_SIGNS}]|{_AFTER_INITIAL})+[+#]*)(?:['’]\w+)?")
_OF_BRIEFINGS = frozenset(map(spelt, BRIEFING_WORDS))


class Keyword(NamedTuple):
    written: str
    phrase: str
    """As `spelt` gives it."""
    stem: str
    is_unspaced: bool


class Matches(NamedTuple):
    keywords: list[Keyword]
    weights: Scores
    strengths: Scores
    """A row for each event, and a column for each keyword."""

    def shares(self) -> Scores:
        """For each event, BM25 as a share of the highest that these keywords can give."""
        return self.strengths @ self.weights / float(self.weights.sum())

    def within(self, part: str) -> "Matches":
        """With no weight on the keywords that this part of the text lacks."""
        own = set(keywords_of(part))
        return self._replace(weights=self.weights * [each in own for each in self.keywords])

    def strongest(self, row: int, most: int) -> list[str]:
        """The keywords that count most for an event, to be shown: no lone characters, and no pairs that overlap."""
        parts = self.strengths[row] * self.weights
        found: list[str] = []
        for at in np.argsort(-parts, kind="stable")[: np.count_nonzero(parts)]:
            word = self.keywords[at].written
            overlaps = self.keywords[at].is_unspaced and not set(word).isdisjoint("".join(found))
            if (len(word) > 1 or len(parts) == 1) and word not in found and not overlaps:
                found.append(word)
        return found[:most]


def keywords_of(text: str) -> list[Keyword]:
    """Words, and in a script without spaces each character and each pair. One that is said twice is there twice."""
    found = []
    for run, word in _WORDS.findall(text):
        if run:
            found += [Keyword(each, spelt(each), "", True) for each in _characters_and_pairs(run)]
        elif word.isalpha() or terms(word) == [word]:
            found += [Keyword(word, spelt(word), stem, False) for stem in terms(word)]
        else:  # Such as 5G, C++ and K-pop, which have no stem.
            found.append(Keyword(word, spelt(word), "", False))
    return [each for each in found if each.phrase not in _OF_BRIEFINGS]


def _characters_and_pairs(run: str) -> list[str]:
    left_out = {at for at, character in enumerate(run) if simplified(character) in CHINESE_PARTICLES}
    for at in range(len(run) - 1):
        if simplified(run[at : at + 2]) in BRIEFING_WORDS:
            left_out |= {at, at + 1}
    pairs = [run[at : at + 2] for at in range(len(run) - 1) if not left_out & {at, at + 1}]
    # A letter of kana or Thai means nothing alone.
    return pairs + [each for at, each in enumerate(run) if at not in left_out and re.match(f"[{HAN}]", each)]


def matches_of(text: str, events: Sequence[Sequence[Mentions]], languages: Sequence[str]) -> Matches:
    """A keyword weighs by its rarity in these languages and by its rarity among the events.

    The first holds on a day that is all on the subject. The second tells a name that is everywhere today from the
    word that narrows it down.
    """
    keywords = keywords_of(text)
    strengths = np.array(
        [
            [sum(article.strength(each.phrase, each.stem) for article in event) / len(event) for each in keywords]
            for event in events
        ]
    )
    # An event that leads with a keyword counts as about one use of it, and a mention in passing for much less.
    in_day = np.log((len(events) + UNSEEN_EVENTS) / (2 * strengths.sum(axis=0) + 1))
    weights = []
    for keyword, rarity_in_day in zip(keywords, in_day, strict=True):
        frequency = _frequency(keyword, languages)
        rarity = max(0.0, math.log(COMMONEST / (frequency + RAREST)))
        rarity = max(LEAST_RARITY, BY_DAY * rarity_in_day + (1 - BY_DAY) * rarity)
        weights.append(_share(keyword, frequency) * rarity**RARITY_POWER)
    return Matches(keywords, np.array(weights), strengths)


def is_everyday(text: str, languages: Sequence[str]) -> bool:
    """Whether it has no rare word or name."""
    return all(_frequency(keyword, languages) >= EVERYDAY for keyword in keywords_of(text))


def commonest(languages: Sequence[str]) -> list[str]:
    """The few languages of a day whose word frequencies are worth loading."""
    usual = Counter(subtags(tag).language for tag in languages if tag != "und").most_common(3)
    return ["en", *(language for language, _ in usual)]


def _share(keyword: Keyword, frequency: float) -> float:
    if not keyword.is_unspaced:
        return 1.0
    if len(keyword.written) == 1:
        return OF_CHARACTER
    return 1.0 if frequency else OF_UNKNOWN_PAIR


def _frequency(keyword: Keyword, languages: Sequence[str]) -> float:
    spellings = {keyword.written.casefold(), simplified(keyword.written), keyword.phrase.strip()}
    tables = map(_frequencies, ("zh", *languages) if keyword.is_unspaced else languages)
    return max(table.get(spelling, 0.0) for table in tables for spelling in spellings)


@cache
def _frequencies(language: str) -> dict[str, float]:
    # Asked for a language that it lacks, wordfreq would give another's words.
    return wordfreq.get_frequency_dict(language, "small") if language in wordfreq.available_languages("small") else {}
