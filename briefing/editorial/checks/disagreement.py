"""Where the reports of an event give different figures for the same thing."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice, product
from typing import NamedTuple

from briefing.edition import Topic
from briefing.editorial.checks.amounts import terms_around, thing_of, toll_of
from briefing.editorial.checks.dates import dates_in
from briefing.editorial.checks.figures import MOST_FIGURES, Bound, Figure, figures_in
from briefing.editorial.checks.folded import excerpt
from briefing.editorial.text import sentences, terms
from briefing.news import Article
from briefing.phrases import Phrase

MOST_FLAGS = 3
READ_ARTICLES = 60
READ_CHARACTERS = 4000
READ_FIGURES = 80
TOP = 3
"""How many sentences below the headline still tell the news itself."""


class Claim(NamedTuple):
    figure: Figure
    toll: str | None
    sentence: str
    place: int


def disagreements(topic: Topic, articles: Mapping[str, Article]) -> list[str]:
    """Flags for the editor, each with both figures and both publishers."""
    if not any(map(_claims, [topic.title, *(each.text for each in topic.sentences)])):
        return []
    urls = [url for url in dict.fromkeys([*topic.quoted_urls, *topic.urls]) if url in articles]
    read = urls[:READ_ARTICLES]
    reports = {url: _claims_in(articles[url].title, articles[url].text[:READ_CHARACTERS]) for url in read}
    ours = [
        (Phrase("Sentence {number}", number), claim, sentence.url)
        for number, sentence in enumerate(topic.sentences, start=1)
        for claim in _claims(sentence.text)
        if sentence.url and sentence.url in reports
    ]
    for claim in _claims(topic.title):
        giving = (url for url, claims in reports.items() if any(_agree(claim.figure, each.figure) for each in claims))
        ours += [(Phrase("The title"), claim, url) for url in giving][:1]
    flags: dict[object, str] = {}
    for (where, claim, url), other in product(ours, reports):
        key = claim.figure.value, claim.figure.unit
        if key not in flags and other != url and (rival := _rival(claim, reports[other], reports[url])):
            flags[key] = Phrase(
                "{where} gives {figure}, from {publisher}, but {other} gives {rival}: “{setting}”",
                where,
                excerpt(claim.figure.written),
                articles[url].publisher,
                articles[other].publisher,
                excerpt(rival.figure.written),
                _setting(rival),
            )
    return list(flags.values())[:MOST_FLAGS]


@lru_cache(maxsize=3 * READ_ARTICLES)
def _claims_in(title: str, text: str) -> tuple[Claim, ...]:
    """Kept, because each revision and each lap of a loop compares the same reports again."""
    lines = [title, *sentences(text)]
    return tuple(islice((claim for place, line in enumerate(lines) for claim in _claims(line, place)), READ_FIGURES))


def _claims(sentence: str, place: int = 0) -> list[Claim]:
    sentence = sentence[:700]
    figures = figures_in(sentence)
    claims = [Claim(each, toll_of(each), sentence, place) for each in figures if len(figures) <= MOST_FIGURES]
    return [each for each in claims if (each.figure.firm or each.toll) and not each.figure.is_year]


def _rival(claim: Claim, theirs: Sequence[Claim], own: Sequence[Claim]) -> Claim | None:
    """A report that also has our figure, or whose figure our own source also has, is counting something else."""
    if any(_is_same_value(claim, each) for each in theirs):
        return None
    same = [each for each in theirs if _is_same_thing(claim, each) and _are_of_one_time(claim, each)]
    # The first toll that a report gives is that of its event, however it is worded.
    if (our_toll := _first_toll(claim, own)) and _is_same_value(claim, our_toll):
        their_toll = _first_toll(claim, theirs)
        same += [their_toll] if their_toll and _years(their_toll) == _years(claim) else []
    if any(_agree(claim.figure, each.figure) for each in same):
        return None
    return next((each for each in same if not any(_is_same_value(each, our) for our in own)), None)


def _first_toll(like: Claim, claims: Sequence[Claim]) -> Claim | None:
    return next((each for each in claims if like.toll and each.toll == like.toll and each.place <= TOP), None)


def _is_same_value(one: Claim, other: Claim) -> bool:
    are_different_tolls = one.toll and other.toll and one.toll != other.toll
    return one.figure.value == other.figure.value and one.figure.unit == other.figure.unit and not are_different_tolls


def _is_same_thing(one: Claim, other: Claim) -> bool:
    low, high = sorted((one.figure.value, other.figure.value))
    if one.figure.unit != other.figure.unit or one.toll != other.toll or high > 3 * low + 5:
        return False
    things = thing_of(one.figure), thing_of(other.figure)
    if all(things) and things[0] != things[1]:
        return False
    words, their_words = ({term for term in terms(each.sentence) if not term[0].isdigit()} for each in (one, other))
    likeness = len(words & their_words) / max(1, min(len(words), len(their_words)))
    # Reports of statistics word every rate alike, so it takes the whole clause to tell one from another.
    reach = 10 if one.figure.unit in ("%", "point") else 3
    ours, theirs = (set(chain(*terms_around(each.figure, reach))) for each in (one, other))
    if one.toll or (words, ours) == (their_words, theirs):
        return likeness >= 0.25
    if one.figure.unit == "point":
        return bool(ours & theirs) and len(words & their_words) >= 0.6 * len(words | their_words)
    if one.figure.unit == "%":
        return len(ours & theirs) >= max(2, 0.6 * len(ours | theirs)) and likeness >= 0.5
    needed = max(2, min(len(ours), len(theirs)) / 2)
    return len(ours & theirs) >= needed and likeness >= (0.25 if all(things) else 0.4)


def _years(claim: Claim) -> set[Decimal]:
    return {each.value for each in figures_in(claim.sentence) if each.is_year}


def _are_of_one_time(one: Claim, other: Claim) -> bool:
    if _years(one) != _years(other) and (one.toll or (_years(one) and _years(other))):
        return False
    ours, theirs = ({part for when in dates_in(each.sentence) for part in when.parts} for each in (one, other))
    both_give = dict(ours).keys() & dict(theirs).keys() & {"month", "day", "weekday"}
    return both_give <= dict(ours & theirs).keys()


def _agree(one: Figure, other: Figure) -> bool:
    if one.contradicts_unit(other):
        return False
    low, high = sorted((one, other), key=lambda each: each.value)
    if low.value == high.value or low.bound is Bound.OVER or high.bound is Bound.UNDER:
        return True
    gap = high.value - low.value
    is_loose = Bound.ABOUT in (low.bound, high.bound) or high.bound is Bound.NEARLY
    rounded = max(low.step, high.step)
    return (is_loose and 10 * gap <= high.value) or (2 * gap <= rounded and (is_loose or 20 * gap <= high.value))


def _setting(claim: Claim) -> str:
    start = max(0, claim.figure.start - 60)
    words = re.sub(r"^[A-Za-z]*\W", "", claim.sentence[start:]) if start else claim.sentence
    return "…" * bool(start) + excerpt(words, 140)
