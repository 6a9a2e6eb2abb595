"""Seeded news. Grammar and beats are English, and the other words are made up, with a language's frequencies."""

import random
from dataclasses import dataclass
from itertools import accumulate

_BEATS = [
    words.split()
    for words in (
        "energy electricity grid turbine solar reactor pipeline battery utility megawatt fuel power",
        "transport railway train airline ferry tram highway freight passenger airport bus transit",
        "football striker league coach stadium goal tournament referee season match club cup",
        "film actor festival album singer novel gallery theatre director concert museum award",
    )
]
_ON_SUBJECT = _BEATS[:2]
ABOUT = ", ".join(word for beat in _ON_SUBJECT for word in beat)
"""Every word of two beats, so that even a day of five pages has three events that are plainly on the subject."""
NARROW = "solar energy"
"""One event in fifteen has both words."""
_SYLLABLES = [first + vowel + last for first in "bdfgklmnprstvz" for vowel in "aeiou" for last in ("", "l", "n", "r")]
_VOCABULARY = 30_000
_LARGEST_EVENT = 30
_COPIED_SHARE = 0.15

# b: a word of the beat. e: one of the event's own. w: any word. p: a person. t: a town. n: one of the event's figures.
# `beat` and `what` are the same in all of an event's reports, so that a lead tells what its headline promises.
_HEADLINES = (
    "{t} approves {beat} plan for the {what}",
    "{t} backs {beat} plan to expand the {what}",
    "{t} {what} gets {e} units under {beat} plan",
    "{what} in {t} to grow under {beat} plan",
)
_LEADS = (
    "The {t} council has approved its {beat} plan, which will add {n} {e} units to the {what}, {p} said.",
    "The {what} in {t} is to be rebuilt with {n} {e} units under the {beat} plan that {p} led.",
    "{p} announced that the {what} of {t} will get {n} {e} units under the town's {beat} plan.",
)
_SENTENCES = (
    "The {w} {e} was {w} by the {w} {b}, and its {w} {w} is expected to {w} the {e} in {t}.",
    "{p} said that the {e} {w} would {w} a {w} of {n} {w} for the {w} {b}.",
    "In {t}, a {w} {w} has {w} the {w} {e} with {w} from the {w} {w}.",
    "Critics of the {e} {w} have {w} that {w} and {w} are {w} for a {w} {w}.",
    "“We have to {w} the {w} {w} before the {e} can {w},” {p} told the {w} {w}.",
    "It is the {w} {w} to {w} on {w} {e} since the {w} {b} was {w} at {w}.",
    "A {w} by the {w} {w} found that {n} of the {w} {e} had {w} their {w} {w}.",
    "The {w} will {w} with {w} {w}, which {w} the {w} of {w} and {w} across the {w}.",
)


@dataclass(frozen=True)
class Story:
    event: int
    title: str
    paragraphs: tuple[str, ...]


def _made_up(dice: random.Random) -> str:
    return "".join(dice.choices(_SYLLABLES, k=dice.choice((2, 2, 3))))


_dice = random.Random("vocabulary")
_WORDS = [_made_up(_dice) for _ in range(_VOCABULARY)]
_ZIPF = list(accumulate(1 / (rank + 10) for rank in range(_VOCABULARY)))


def words(dice: random.Random, count: int) -> list[str]:
    return dice.choices(_WORDS, cum_weights=_ZIPF, k=count)


class _Event:
    """As a mapping, it fills each place in a pattern afresh, so no two reports are worded alike."""

    def __init__(self, dice: random.Random, beat: list[str]) -> None:
        self._dice = dice
        self._choices = {
            "b": [beat[0], *dice.sample(beat[1:], 3)],
            "e": dice.sample(_WORDS[500:], 10),
            "p": [f"{_made_up(dice)} {_made_up(dice)}".title() for _ in range(2)],
            "t": [_made_up(dice).title()],
            "n": [str(dice.randint(12, 900))],
            "beat": [beat[0]],
        }
        self._choices["what"] = [" ".join([*self._choices["e"][:2], self._choices["b"][1]])]

    def __getitem__(self, kind: str) -> str:
        return words(self._dice, 1)[0] if kind == "w" else self._dice.choice(self._choices[kind])

    def line(self, patterns: tuple[str, ...]) -> str:
        line = self._dice.choice(patterns).format_map(self)
        return line[0].upper() + line[1:]

    def report(self) -> tuple[str, ...]:
        """A median of about 550 words, with a long tail."""
        length = min(80, max(4, round(self._dice.lognormvariate(2.7, 0.55))))
        body = (" ".join(self.line(_SENTENCES) for _ in range(self._dice.randint(1, 3))) for _ in range(length))
        return self.line(_LEADS), *body


def stories(seed: str, count: int) -> list[Story]:
    """Most events have one report and a few have dozens, some of them copies.

    The first four are on the subject, so that an edition is still full when a correction has dropped one.
    """
    dice, made, number = random.Random(seed), [], 0
    while len(made) < count:
        event = _Event(dice, dice.choice(_ON_SUBJECT if number < 4 else _BEATS))
        size = min(int(dice.paretovariate(1.3)), _LARGEST_EVENT, max(1, count // 4), count - len(made))
        first = event.report()
        for nth in range(size):
            is_copy = nth == 0 or dice.random() < _COPIED_SHARE
            made.append(Story(number, event.line(_HEADLINES), first if is_copy else event.report()))
        number += 1
    return made
