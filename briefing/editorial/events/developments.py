"""The signs that a later article on a published story leads with news.

New wording is no sign, since every retelling has some. But a synonym is used once, where a new fact is put first and
then returned to. And a retelling has to state the old news again, where a development leaves it for further down.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from babel.dates import get_day_names

from briefing.editorial.events.turns import turns_in
from briefing.editorial.text import figures, is_unspaced, sentences, terms
from briefing.editorial.text.days import looks_ahead
from briefing.editorial.text.profiles import BODY_CHARACTERS, TITLE_CHARACTERS, body_of, heaviest
from briefing.news import Article
from briefing.record import Record

SPLIT_AS = "en"
"""For every language. Stored hashes then outlast the guesser, and an approval does not load it under its locks."""
TOP_LINES = 4
"""The headline and the first three sentences that bear on it, which is about what a topic tells readers."""
STRESSED_LINES = 3
HEADLINE_TERMS = 40
HEADLINE_FIGURES = 20

_WEEKDAYS_IN = ("en", "de", "es", "fr", "it", "nl", "pt", "ru", "ja", "zh_Hans", "zh_Hant")
_TODAY = re.compile(r"\btoday\b|今[天日早晚（(]")
_TO_COME = re.compile(r"\b(?:[Ww]ill|[Cc]ould|may|considering|tomorrow)\b|明[天日（(]|考[慮虑]|研[議议擬拟]")


class Telling:
    """One article, as far as it is read for news."""

    def __init__(self, article: Article) -> None:
        self.article = article
        self.headline = article.title[:TITLE_CHARACTERS]
        self.sentences = sentences(body_of(article)[:BODY_CHARACTERS], SPLIT_AS)
        # What shares no term with the headline is a credit, a notice or an advertisement.
        headline = set(terms(self.headline))
        bearing = [each for each in self.sentences if headline.intersection(terms(each))]
        self.top = [self.headline, *(bearing or self.sentences)][:TOP_LINES]

    @property
    def is_preview(self) -> bool:
        return any(looks_ahead(line) or _TO_COME.search(line) for line in self.top[:2])


class TopFacts(Record):
    """What the articles of an event led with."""

    headline_terms: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()
    days: tuple[str, ...] = ()
    turns: tuple[str, ...] = ()
    previews: float = 0.0
    """The share of them that told of something still to come."""


def top_facts(tellings: Sequence[Telling]) -> TopFacts:
    tops = [" ".join(each.top) for each in tellings]
    return TopFacts(
        headline_terms=tuple(heaviest(Counter(t for each in tellings for t in terms(each.headline)), HEADLINE_TERMS)),
        figures=tuple(heaviest(Counter(figure for top in tops for figure in figures(top)), HEADLINE_FIGURES)),
        days=tuple(sorted({day for top in tops for day in _days_in(top)})),
        turns=tuple(sorted({turn for each in tellings for turn in turns_in(" ".join(each.top[:2]))})),
        previews=round(sum(each.is_preview for each in tellings) / max(len(tellings), 1), 2),
    )


class NewsSigns(NamedTuple):
    new_matter: float
    """How much of what it leads with, and then returns to, no earlier article had. From 0 to 1."""
    moved_on: float
    """The share of the earlier headlines' terms that it does not lead with."""
    new_day: float
    """1 if it names a day that the earlier articles did not lead with."""
    new_figure: float
    """1 if its headline has a figure that they did not lead with, and 2 if that takes the place of one of theirs."""
    new_turn: float
    """1 if its headline has a turn, such as an approval or an arrest, that they did not lead with."""
    came_about: float
    """The share of them that were previews, unless it is one too."""

    @property
    def weight(self) -> float:
        """The logarithm of the odds that it is a development."""
        return BIAS + math.fsum(weight * sign for weight, sign in zip(WEIGHTS, self, strict=True))


# A logistic regression on model-labelled pairs of English and Chinese articles gave these.
WEIGHTS = NewsSigns(new_matter=4.0, moved_on=3.2, new_day=1.9, new_figure=1.4, new_turn=1.1, came_about=2.2)
BIAS = -4.5


def news_signs(later: Telling, earlier: TopFacts, new_among: Callable[[Iterable[str]], set[str]]) -> NewsSigns:
    """`new_among` gives those of some terms that the earlier articles had nowhere."""
    top = " ".join(later.top)
    uses = Counter(term for line in (later.headline, *later.sentences) for term in terms(line))
    stressed = {term for term in terms(" ".join(later.top[:STRESSED_LINES])) if uses[term] > 1}
    share = len(new_among(stressed)) / max(len(stressed), 1)
    # A new Chinese word brings about two new pairs of characters.
    if is_unspaced(top):
        share /= 2
    left_behind = set(earlier.headline_terms).difference(terms(top))
    has_new_figure = bool(figures(later.headline).difference(earlier.figures))
    return NewsSigns(
        new_matter=math.sqrt(share),  # The first new term says the most.
        moved_on=len(left_behind) / max(len(earlier.headline_terms), 1),
        new_day=_names_a_new_day(top, earlier.days),
        new_figure=has_new_figure * (2 if left_behind.intersection(earlier.figures) else 1),
        new_turn=bool(turns_in(later.headline).difference(earlier.turns)),
        came_about=0 if later.is_preview else earlier.previews,
    )


def _names_a_new_day(top: str, earlier: Sequence[str]) -> bool:
    """By the words alone. When an article was published says nothing of when its news happened."""
    days = _days_in(top)
    return bool(days.difference(earlier) if days else _TODAY.search(top))


def _days_in(text: str) -> set[str]:
    return set(_day_pattern().findall(text))


@cache
def _day_pattern() -> re.Pattern[str]:
    """A weekday, or the day of a month as Chinese and Japanese give it."""
    names = {name for language in _WEEKDAYS_IN for name in get_day_names("wide", locale=language).values()}
    return re.compile("|".join([*sorted(names), r"(?<!\d)\d\d?(?=[）)]?[日号號])"]))
