"""Where the reports of an event give different figures for the same thing."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from briefing.edition import Topic
from briefing.editorial.checks.counts import terms_around, thing_of, toll_of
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


@dataclass(frozen=True)
class Claim:
    figure: Figure
    sentence: str
    place: int
    toll: str | None
    thing: str | None
    around: frozenset[str]
    terms: frozenset[str]


def disagreements(topic: Topic, articles: Mapping[str, Article]) -> list[str]:
    """Flags for the editor, each with both figures and both publishers."""
    urls = [url for url in dict.fromkeys([*(each.url for each in topic.sentences), *topic.urls]) if url in articles]
    stated = [
        (Phrase("Sentence {number}", number), each.text, each.url)
        for number, each in enumerate(topic.sentences, start=1)
    ]
    ours = [(where, claim, url) for where, text, url in stated if url in articles for claim in _claims(text)]
    in_title = list(_claims(topic.title))
    if not ours and not in_title:
        return []
    reports = {url: _claims_of(articles[url]) for url in urls[:READ_ARTICLES]}
    for claim in in_title:
        giving = (url for url, claims in reports.items() if any(_agree(claim.figure, each.figure) for each in claims))
        ours += [(Phrase("The title"), claim, url) for url in giving][:1]
    flags: dict[object, str] = {}
    for where, claim, url in ours:
        for other, claims in reports.items():
            if other != url and (rival := _rival(claim, claims, reports.get(url, []))):
                flags.setdefault(
                    (claim.figure.value, claim.figure.unit),
                    Phrase(
                        "{where} gives {figure}, from {publisher}, but {other} gives {rival}: “{setting}”",
                        where,
                        excerpt(claim.figure.written),
                        articles[url].publisher,
                        articles[other].publisher,
                        excerpt(rival.figure.written),
                        _setting(rival),
                    ),
                )
                break
    return list(flags.values())[:MOST_FLAGS]


def _claims_of(article: Article) -> list[Claim]:
    return list(_claims_in(article.title, article.text[:READ_CHARACTERS]))


@lru_cache(maxsize=3 * READ_ARTICLES)
def _claims_in(title: str, text: str) -> tuple[Claim, ...]:
    """Kept, because each revision and each lap of a loop compares the same reports again."""
    lines = [title, *sentences(text)]
    return tuple(islice((claim for place, line in enumerate(lines) for claim in _claims(line, place)), READ_FIGURES))


def _claims(sentence: str, place: int = 0) -> Iterator[Claim]:
    sentence = sentence[:700]
    figures = figures_in(sentence)
    for figure in figures if len(figures) <= MOST_FIGURES else ():
        toll = toll_of(figure, sentence)
        if (figure.firm or toll) and not figure.is_year:
            before, after = terms_around(figure, sentence, 10 if _is_rate(figure) else 3)
            words = frozenset(term for term in terms(sentence) if not term[0].isdigit())
            yield Claim(figure, sentence, place, toll, thing_of(figure, sentence), frozenset(before + after), words)


def _is_rate(figure: Figure) -> bool:
    """Reports of statistics word every rate alike, so it takes the whole clause to tell one from another."""
    return figure.unit in ("%", "point")


def _rival(claim: Claim, theirs: list[Claim], own: list[Claim]) -> Claim | None:
    """A report that also has our figure, or whose figure our own source also has, is counting something else."""
    if any(_is_same_value(claim, each) for each in theirs):
        return None
    same = [each for each in theirs if _is_same_thing(claim, each)]
    # The first toll that a report gives is that of its event, however it is worded.
    if (our_toll := _first_toll(claim, own)) and _is_same_value(claim, our_toll):
        their_toll = _first_toll(claim, theirs)
        same += [their_toll] if their_toll and _years(their_toll) == _years(claim) else []
    if any(_agree(claim.figure, each.figure) for each in same):
        return None
    return next((each for each in same if not any(_is_same_value(each, our) for our in own)), None)


def _first_toll(like: Claim, claims: list[Claim]) -> Claim | None:
    return next((each for each in claims if like.toll and each.toll == like.toll and each.place <= TOP), None)


def _is_same_value(one: Claim, other: Claim) -> bool:
    are_different_tolls = one.toll and other.toll and one.toll != other.toll
    return one.figure.value == other.figure.value and one.figure.unit == other.figure.unit and not are_different_tolls


def _is_same_thing(one: Claim, other: Claim) -> bool:
    if one.figure.unit != other.figure.unit or one.toll != other.toll:
        return False
    low, high = sorted((one.figure.value, other.figure.value))
    if high > 3 * low + 5 or (one.thing and other.thing and one.thing != other.thing):
        return False
    likeness = len(one.terms & other.terms) / max(1, min(len(one.terms), len(other.terms)))
    if one.toll:
        is_alike = likeness >= 0.25
    else:
        shared = len(one.around & other.around)
        share = shared / max(1, min(len(one.around), len(other.around)))
        if one.figure.unit == "point":
            is_alike = shared >= 1 and len(one.terms & other.terms) >= 0.6 * len(one.terms | other.terms)
        elif _is_rate(one.figure):
            is_alike = shared >= max(2, 0.6 * len(one.around | other.around)) and likeness >= 0.5
        else:
            is_alike = shared >= 2 and share >= 0.5 and likeness >= (0.25 if one.thing and other.thing else 0.4)
        is_alike = is_alike or (one.terms == other.terms and one.around == other.around)
    return is_alike and not _are_of_different_times(one, other)


def _years(claim: Claim) -> set[Decimal]:
    return {each.value for each in figures_in(claim.sentence) if each.is_year}


def _are_of_different_times(one: Claim, other: Claim) -> bool:
    if _years(one) != _years(other) and (one.toll or (_years(one) and _years(other))):
        return True
    for kind in ("month", "day", "weekday"):
        ours, theirs = ({when[kind] for when in dates_in(each.sentence)} - {None} for each in (one, other))
        if ours and theirs and not ours & theirs:
            return True
    return False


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
