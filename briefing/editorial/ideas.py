"""What an editor can ask for, and how strongly an article shows it, from 0 to 1."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from statistics import geometric_mean

from briefing.editorial.beats import BEATS, Beat, parts_of
from briefing.editorial.subject.mentions import Mentions, spelt
from briefing.editorial.text import is_unspaced, terms

HALF_SURE = 2.0
"""The weight of mentions that gives a strength of one half."""
SIGN = 0.65
HINT = 0.25
LATE_SIGN = 0.35
MOST_LATE_SIGNS = 1.0
"""A long article has a few words of every beat."""
SAME_STEM = 0.5
_SHORTEST_STEM = 5
_MISSING = 0.03


def _sureness(weight: float) -> float:
    return weight**2 / (weight**2 + HALF_SURE**2)


@dataclass(frozen=True)
class Word:
    """One of the editor's own words, or a pair of their Chinese characters."""

    text: str
    stem: str = ""

    @classmethod
    def of(cls, token: str) -> "Word":
        return cls(token, next((stem for stem in terms(token) if len(stem) >= _SHORTEST_STEM), ""))

    def strength(self, mentions: Mentions) -> float:
        if not self.stem and self.text.partition(" ")[0] not in mentions.tokens:
            return 0.0
        loosely = SAME_STEM * mentions.weight(f" {self.stem}") if self.stem else 0.0
        return _sureness(max(mentions.weight(f" {self.text} "), loosely))

    def is_written(self, unspaced: bool) -> bool:
        return is_unspaced(self.text) == unspaced


@dataclass(frozen=True, eq=False)
class Known:
    """A beat of the tables."""

    beat: Beat
    phrases: dict[str, dict[str, float]]
    """What each is worth, by its first token."""

    def strength(self, mentions: Mentions) -> float:
        weight = late_signs = 0.0
        for token in sorted(self.phrases.keys() & mentions.tokens):
            for phrase, worth in self.phrases[token].items():
                if worth == 1:
                    weight += mentions.weight(phrase)
                else:
                    weight += worth * mentions.early(phrase)
                    late_signs += worth * mentions.late(phrase)
        return _sureness(weight + min(late_signs * LATE_SIGN, MOST_LATE_SIGNS))

    def is_written(self, unspaced: bool) -> bool:
        return True


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Idea", ...]

    def strength(self, mentions: Mentions) -> float:
        return max(part.strength(mentions) for part in self.parts)

    def is_written(self, unspaced: bool) -> bool:
        return any(part.is_written(unspaced) for part in self.parts)


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Idea", ...]

    def strength(self, mentions: Mentions) -> float:
        """A mean that a missing part pulls well down, though not to nothing: one of two gives at most 0.15."""
        return max(0.0, geometric_mean([part.strength(mentions) + _MISSING for part in self.parts]) - _MISSING)

    def is_written(self, unspaced: bool) -> bool:
        return all(part.is_written(unspaced) for part in self.parts)


@dataclass(frozen=True)
class Illustrated:
    """As in "Sport: results and transfers". An example alone shows little, as banks have results too."""

    whole: "Idea"
    examples: "Idea"

    def strength(self, mentions: Mentions) -> float:
        whole, example = self.whole.strength(mentions), self.examples.strength(mentions)
        # What is not a beat may be only a label that no report uses, as in "Firms we watch: ...".
        alone = 0.3 if beats_in(self.whole) else 0.55
        return max(whole * (0.85 + 0.15 * example), example * (alone + (1 - alone) * whole**0.5))

    def is_written(self, unspaced: bool) -> bool:
        return self.whole.is_written(unspaced) or self.examples.is_written(unspaced)


Idea = Word | Known | AnyOf | AllOf | Illustrated


def any_of(ideas: Iterable[Idea | None]) -> Idea | None:
    parts = tuple(dict.fromkeys(filter(None, ideas)))
    return AnyOf(parts) if len(parts) > 1 else next(iter(parts), None)


def all_of(ideas: Iterable[Idea | None]) -> Idea | None:
    parts = tuple(dict.fromkeys(filter(None, ideas)))
    return AllOf(parts) if len(parts) > 1 else next(iter(parts), None)


@cache
def beats_by_name() -> dict[tuple[str, ...], Known]:
    def worths(beat: Beat, name: float) -> dict[str, float]:
        found: dict[str, float] = {}
        for part in parts_of(beat):
            for phrase, worth in worths(part, SIGN).items():
                found[phrase] = max(worth, found.get(phrase, 0))
        for worth, entries in ((HINT, beat.hints), (SIGN, beat.signs)):
            found |= {phrase: max(worth, found.get(phrase, 0)) for phrase in map(spelt, entries.split())}
        hints = set(map(spelt, beat.hints.split()))
        return found | {each: name * (SIGN if each in hints else 1) for each in map(spelt, beat.names.split())}

    known: dict[tuple[str, ...], Known] = {}
    for beat in BEATS:
        phrases: dict[str, dict[str, float]] = {}
        for phrase, worth in worths(beat, 1.0).items():
            phrases.setdefault(phrase.split()[0], {})[phrase] = worth
        idea = Known(beat, phrases)
        known |= {tuple(spelt(name).split()): idea for name in beat.names.split()}
    return known


def beats_in(idea: Idea | None) -> list[Beat]:
    """The beats that are each enough for the idea."""
    if isinstance(idea, AnyOf):
        return [beat for part in idea.parts for beat in beats_in(part)]
    if isinstance(idea, Illustrated):
        return beats_in(idea.whole) + beats_in(idea.examples)
    return [idea.beat] if isinstance(idea, Known) else []
