"""What a figure counts, such as the dead or lorries, and whether a sentence's figures and dates are its evidence's."""

import re
from collections.abc import Iterator

from briefing.editorial.checks.dates import When, dates_in
from briefing.editorial.checks.evidence import Evidence
from briefing.editorial.checks.figures import Bound, Figure, figures_in
from briefing.editorial.checks.folded import excerpt, folded, groups_of, key_of
from briefing.editorial.checks.numerals import MEASURE_WORDS
from briefing.editorial.text import terms
from briefing.phrases import Phrase

_TOLLS = {
    "dead": r"dead|deaths?|died?|dies|kill(?:s|ed|ing)?|fatalities|death toll|lives|perished|slain"
    "|死亡|遇难|丧生|罹难|身亡|丧命|死者|死",
    "injured": "injur(?:ed|es|ing|ies)|wound(?:ed|s|ing)|hurt|受伤|轻重伤|伤者|(?<![重轻])伤",
    "missing": "missing|unaccounted|失踪|失联",
    "arrested": "arrest(?:s|ed|ing)?|detained|被捕|逮捕|拘捕|拘留",
    "evacuated": "evacuat(?:ed|es|ing)|疏散|撤离",
    "rescued": "rescue[ds]|获救|救出",
}
_PERSONS = r"people|persons?|others?|more|men|women|children|residents|passengers|workers|civilians|victims"
_TOLL_AFTER = re.compile(
    rf"(?:(?: (?:{_PERSONS}|were|was|are|is|have|has|had|been|now|still|also|remain|reported|confirmed|found|left))"
    r"{0,6} |[多余]?(?:[人例]|[名位]\w{0,4}?)?(?:不幸|已|仍|确认|当场)?)"
    rf"(?:{groups_of(_TOLLS)})(?![a-z])",
    re.I,
)
_TOLL_BEFORE = re.compile(
    rf"(?<![a-z])(?:{groups_of(_TOLLS)})"
    r"(?: (?:has|had|have|rose|risen|rises|climbed|climbs|reached|reaches|stands|stood|now|at|to"
    r"|of|least|more|than|nearly|almost|about|over|some|up|another)"
    r"|人数|病例数?|累计|已经?|上?升|增加?|[至到达为约近逾]|超过?){0,6} ?$",
    re.I,
)
_OF_PERSONS = re.compile(rf"[多余]?[人名位例]| (?:{_PERSONS}|and|in|at|on|as|after)\b|[,.;，。]|$", re.I)
_CLAUSE_END = re.compile(r"[,;:!?，。、\n]|\.(?!\w)|\b(?:and|but|while)\b|\d")
_NAME_BEFORE = re.compile(r"(?<=.)\b(?:[A-Z]\w*[ -]?|[a-z]+-)$")
_NOUN = re.compile(rf"[多余]?[{MEASURE_WORDS}](\w\w)|[ -]([A-Za-z]+)")


def toll_of(figure: Figure) -> str | None:
    """Which of the counts that follow a disaster it is, if one."""
    if figure.unit or figure.is_year:
        return None
    match = _TOLL_AFTER.match(figure.text, figure.end)
    if not match and _OF_PERSONS.match(figure.text, figure.end):
        match = _TOLL_BEFORE.search(figure.text, max(0, figure.start - 60), figure.start)
    return key_of(match, _TOLLS) if match else None


def thing_of(figure: Figure) -> str | None:
    """Its toll, or else the term for the noun that follows it."""
    noun = None if figure.unit or figure.is_year else _NOUN.match(figure.text, figure.end)
    thing = next(iter(terms(noun[1] or noun[2])), None) if noun else None
    return toll_of(figure) or (None if thing in ("peopl", "person") else thing)


def counts_the_parties(figure: Figure) -> bool:
    """The words "the two leaders" and 两国 stand for two that were named."""
    says_both = figure.text[: figure.end].lower().endswith("the two")
    says_both |= figure.text.startswith(("两国", "两人", "两地"), figure.start)
    return says_both and not figure.unit and not toll_of(figure)


def terms_around(figure: Figure, reach: int) -> tuple[list[str], list[str]]:
    """The nearest terms before it and after it, in its clause."""
    before = _CLAUSE_END.split(figure.text[max(0, figure.start - 120) : figure.start])[-1]
    after = _CLAUSE_END.split(figure.text[figure.end : figure.end + 120])[0]
    return terms(before)[-reach:], terms(after)[:reach]


def figure_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    given = figures_in(evidence.passage)
    for figure in (each for each in figures_in(text) if each.firm):
        written = excerpt(figure.written)
        equal = [each for each in given if each.equals(figure) or (each.firm and figure.rounds(each))]
        if not equal:
            if not _is_borrowed_fairly(figure, text, evidence):
                yield Phrase("gives the figure {figure}, which is not in {source}", written, source)
        elif all(_differs(figure, each) for each in equal):
            yield Phrase("gives {figure} for what is {equal} in {source}", written, excerpt(equal[0].written), source)
        elif rival := _swapped_with(figure, equal, given):
            yield Phrase("gives the figure {figure} for what is {rival} in {source}", written, rival, source)


def _differs(figure: Figure, given: Figure) -> bool:
    ceiling_as_count = given.bound is Bound.UNDER and figure.bound is Bound.EXACT and not figure.is_year
    has_another_bound = figure.value == given.value and (figure.contradicts_bound(given) or ceiling_as_count)
    return figure.contradicts_unit(given) or has_another_bound


def _swapped_with(figure: Figure, equal: list[Figure], given: tuple[Figure, ...]) -> str | None:
    """The passage's own figure for the thing, where the sentence took that of another thing."""
    thing = thing_of(figure)
    if not thing or any(thing_of(each) in (thing, None) for each in equal):
        return None
    # "12 injured passengers" and "12 passengers" are the same count.
    if not toll_of(figure) and any(thing in terms_around(each, 4)[1] for each in equal):
        return None
    return next((excerpt(each.written) for each in given if each.firm and thing_of(each) == thing), None)


def _is_borrowed_fairly(figure: Figure, text: str, evidence: Evidence) -> bool:
    """Whether a sentence near the quote gives the figure for the same thing, and the quote gives no other."""
    given = [each for each in figures_in(evidence.passage) if each.firm]
    nearby = [each for sentence in evidence.nearby for each in figures_in(sentence)]
    if _goes_with_a_name(figure, evidence.article) or counts_the_parties(figure):
        return True
    if figure.is_year:
        return any(map(figure.equals, nearby)) and not any(each.is_year for each in given)
    kept = {each.value for each in figures_in(text)}
    dropped = [each for each in given if each.value not in kept and not each.is_year]
    if any(each.unit == figure.unit and thing_of(each) in (thing_of(figure), None) for each in dropped):
        return False
    equal = (each for each in nearby if each.value == figure.value or figure.rounds(each))
    return any(_counts_the_same(figure, each) and not _differs(figure, each) for each in equal)


def _counts_the_same(figure: Figure, given: Figure) -> bool:
    if toll := toll_of(figure):
        return toll == toll_of(given)
    around = {term for side in terms_around(figure, 2) for term in side}
    # The thing is named after the figure, or before it where nothing follows, as in 获奖者共有34名.
    before, after = terms_around(given, 4)
    is_named = thing_of(figure) in (None, *(after or before))
    return is_named and 2 * len(around.intersection(terms(given.text))) >= max(1, len(around))


def _goes_with_a_name(figure: Figure, article: str) -> bool:
    """As in "Boeing 737", and as an age, which is given once and holds for the whole article."""
    before, number = figure.text[max(0, figure.start - 30) : figure.start], re.escape(figure.written)
    if name := _NAME_BEFORE.search(before):
        known = re.escape(name[0]) + number
    elif (person := re.search(r"(\w+), $", before)) and figure.text.startswith(",", figure.end):
        known = rf"{person[1]}, (?:aged )?{number}|{number}-year-old (?:\w+ ){{0,2}}{person[1]}"
    else:
        return False
    return bool(re.search(rf"(?<![a-z\d])(?:{known})(?!\d)", folded(article), re.I))


def date_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    given, nearby, stated = dates_in(evidence.passage), dates_in(evidence.context), dates_in(text)
    dropped = {kind for each in given if not any(own.fits(each) for own in stated) for kind, _ in each.parts}
    for when in stated:
        # A date from elsewhere may add to the passage's, but not take the place of one.
        allowed = given if any(kind in dropped for kind, _ in when.parts) else nearby
        if not any(map(when.fits, allowed)) and not _is_pieced(when, given, nearby):
            yield Phrase("gives the date or time {when}, which is not in {source}", excerpt(when.written), source)


def _is_pieced(when: When, given: list[When], nearby: list[When]) -> bool:
    """Whether the passage gives the bare day, as Chinese reports do, and the month stands near it."""
    has_day = any(each.parts == {("day", when["day"])} for each in given)
    return has_day and any(each["month"] == when["month"] for each in nearby)
