"""Whether a sentence's figures and dates are those of its evidence."""

import re
from collections.abc import Iterator

from briefing.editorial.checks.counts import counts_the_parties, terms_around, thing_of, toll_of
from briefing.editorial.checks.dates import When, dates_in
from briefing.editorial.checks.evidence import Evidence
from briefing.editorial.checks.figures import Bound, Figure, figures_in
from briefing.editorial.checks.folded import excerpt, folded
from briefing.editorial.text import terms
from briefing.phrases import Phrase


def figure_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    given = figures_in(evidence.passage)
    for figure in (each for each in figures_in(text) if each.firm):
        equal = [each for each in given if each.equals(figure) or (each.firm and figure.rounds(each))]
        if not equal:
            if not _is_part_of_a_name(figure, text, evidence) and not _is_borrowed_fairly(figure, text, evidence):
                yield Phrase("gives the figure {figure}, which is not in {source}", excerpt(figure.written), source)
        elif all(_differs(figure, each) for each in equal):
            yield Phrase(
                "gives {figure} for what is {equal} in {source}",
                excerpt(figure.written),
                excerpt(equal[0].written),
                source,
            )
        elif rival := _swapped_with(figure, text, equal, evidence.passage):
            yield Phrase(
                "gives the figure {figure} for what is {rival} in {source}",
                excerpt(figure.written),
                excerpt(rival.written),
                source,
            )


def _differs(figure: Figure, given: Figure) -> bool:
    if figure.contradicts_unit(given):
        return True
    if figure.value != given.value:
        return False
    ceiling_as_count = given.bound is Bound.UNDER and figure.bound is Bound.EXACT and not figure.is_year
    return figure.contradicts_bound(given) or ceiling_as_count


def _swapped_with(figure: Figure, text: str, equal: list[Figure], passage: str) -> Figure | None:
    """The passage's own figure for the thing, where the sentence took that of another thing."""
    thing = thing_of(figure, text)
    theirs = [thing_of(each, passage) for each in equal]
    if not thing or None in theirs or thing in theirs:
        return None
    # "12 injured passengers" and "12 passengers" are the same count.
    if not toll_of(figure, text) and any(thing in terms_around(each, passage, 4)[1] for each in equal):
        return None
    return next((each for each in figures_in(passage) if each.firm and thing_of(each, passage) == thing), None)


def _is_part_of_a_name(figure: Figure, text: str, evidence: Evidence) -> bool:
    """As in COVID-19, G7 and Boeing 737."""
    plain = folded(text)
    word = plain[: figure.start].rstrip("- ").rpartition(" ")[2][-12:]
    start = plain.rindex(word, 0, figure.start) if word.isascii() else figure.start - 1
    is_name = plain[start : start + 1].isupper() or (word[-1:].isalpha() and plain[figure.start - 1] == "-")
    return is_name and start > 0 and plain[start : figure.end].lower() in folded(evidence.article).lower()


def _is_borrowed_fairly(figure: Figure, text: str, evidence: Evidence) -> bool:
    """Whether a sentence near the quote gives the figure for the same thing, and the quote gives no other."""
    given = [each for each in figures_in(evidence.passage) if each.firm]
    if figure.is_year:
        is_nearby = any(each.value == figure.value for each in figures_in(evidence.context))
        return is_nearby and not any(each.is_year for each in given)
    if _is_their_age(figure, text, evidence.article) or counts_the_parties(figure, text):
        return True
    thing = thing_of(figure, text)
    kept = {each.value for each in figures_in(text)}
    dropped = [each for each in given if each.value not in kept and not each.is_year]
    if any(each.unit == figure.unit and thing_of(each, evidence.passage) in (thing, None) for each in dropped):
        return False
    before, after = terms_around(figure, text, 2)
    for sentence in evidence.nearby:
        for each in figures_in(sentence):
            if (each.value == figure.value or figure.rounds(each)) and not _differs(figure, each):
                if toll := toll_of(figure, text):
                    if toll == toll_of(each, sentence):
                        return True
                elif 2 * len({*before, *after} & set(terms(sentence))) >= max(1, len({*before, *after})) and (
                    not thing or _is_named_beside(thing, each, sentence)
                ):
                    return True
    return False


def _is_named_beside(thing: str, figure: Figure, sentence: str) -> bool:
    """After it, or before it where nothing follows, as in 获奖者共有34名."""
    before, after = terms_around(figure, sentence, 4)
    return thing in (after or before)


def _is_their_age(figure: Figure, text: str, article: str) -> bool:
    """An age is given once, where the person is introduced, and holds for the whole article."""
    person = re.search(r"(\w+), $", text[max(0, figure.start - 30) : figure.start])
    if not person or not text.startswith(",", figure.end):
        return False
    name, age = re.escape(person[1]), re.escape(figure.written)
    return bool(re.search(rf"\b{name}, (?:aged )?{age}\b|\b{age}-year-old (?:\w+ ){{0,2}}{name}\b", article))


def date_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    given, nearby = dates_in(evidence.passage), dates_in(evidence.context)
    stated = dates_in(text)
    for when in stated:
        # A date from elsewhere may add to the passage's, but not take the place of one.
        replaced = any(_kinds(when) & _kinds(each) and not any(own.fits(each) for own in stated) for each in given)
        if not any(when.fits(each) for each in (given if replaced else nearby)) and not _is_pieced(when, given, nearby):
            yield Phrase("gives the date or time {when}, which is not in {source}", excerpt(when.written), source)


def _kinds(when: When) -> set[str]:
    return {kind for kind, _ in when.parts}


def _is_pieced(when: When, given: list[When], nearby: list[When]) -> bool:
    """Whether the passage gives the bare day, as Chinese reports do, and the month stands near it."""
    has_day = any(each.parts == {("day", when["day"])} for each in given)
    return has_day and any(each["month"] == when["month"] for each in nearby)
