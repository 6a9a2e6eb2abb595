"""What a figure counts: the dead, the injured, lorries."""

import re

from briefing.editorial.checks.figures import Figure
from briefing.editorial.checks.folded import folded
from briefing.editorial.checks.numerals import MEASURE_WORDS
from briefing.editorial.text import terms

_TOLLS = {
    "dead": r"dead|deaths?|died?|dies|kill(?:s|ed|ing)?|fatalities|death toll|lives|perished|slain"
    "|死亡|遇难|丧生|罹难|身亡|丧命|死者|死",
    "injured": "injur(?:ed|es|ing|ies)|wound(?:ed|s|ing)|hurt|受伤|轻重伤|伤者|(?<![重轻])伤",
    "missing": "missing|unaccounted|失踪|失联",
    "arrested": "arrest(?:s|ed|ing)?|detained|被捕|逮捕|拘捕|拘留",
    "evacuated": "evacuat(?:ed|es|ing)|疏散|撤离",
    "rescued": "rescue[ds]|获救|救出",
}
_TOLL = "|".join(f"({words})" for words in _TOLLS.values())
_PERSONS = r"people|persons?|others?|more|men|women|children|residents|passengers|workers|civilians|victims"
_TOLL_AFTER = re.compile(
    rf"(?: (?:{_PERSONS}|were|was|are|is|have|has|had|been|now|still|also|remain|reported|confirmed|found|left))"
    rf"{{0,6}} (?:{_TOLL})\b",
    re.I,
)
_HAN_TOLL_AFTER = re.compile(rf"[多余]?(?:[人例]|[名位]\w{{0,4}}?)?(?:不幸|已|仍|确认|当场)?(?:{_TOLL})")
_TOLL_BEFORE = re.compile(
    rf"(?<![a-z])(?:{_TOLL})(?: (?:has|had|have|rose|risen|rises|climbed|climbs|reached|reaches|stands|stood|now|at|to"
    r"|of|least|more|than|nearly|almost|about|over|some|up|another)|人数|病例数?|累计|已经?|上?升|增加?"
    r"|[至到达为约近逾]|超过?)"
    r"{0,6} ?$",
    re.I,
)
_OF_PERSONS = re.compile(rf"[多余]?[人名位例]| (?:{_PERSONS}|and|in|at|on|as|after)\b|[,.;，。]|$", re.I)
_CLAUSE_END = re.compile(r"[,;:!?，。、\n]|\.(?!\w)|\b(?:and|but|while)\b|\d")
_NOUN = re.compile(rf"[多余]?[{MEASURE_WORDS}](\w\w)|[ -]([A-Za-z]+)")


def toll_of(figure: Figure, text: str) -> str | None:
    """Which of the counts that follow a disaster it is, if one."""
    if figure.unit or figure.is_year:
        return None
    plain = folded(text)
    match = _TOLL_AFTER.match(plain, figure.end) or _HAN_TOLL_AFTER.match(plain, figure.end)
    if not match and _OF_PERSONS.match(plain, figure.end):
        match = _TOLL_BEFORE.search(plain, max(0, figure.start - 60), figure.start)
    return list(_TOLLS)[(match.lastindex or 1) - 1] if match else None


def thing_of(figure: Figure, text: str) -> str | None:
    """Its toll, or else the term for the noun that follows it."""
    if toll := toll_of(figure, text):
        return toll
    noun = None if figure.unit or figure.is_year else _NOUN.match(folded(text), figure.end)
    thing = next(iter(terms(noun[1] or noun[2])), None) if noun else None
    return None if thing in ("peopl", "person") else thing


def counts_the_parties(figure: Figure, text: str) -> bool:
    """The words "the two leaders" and 两国 stand for two that were named."""
    plain = folded(text)
    says_both = plain.lower().endswith("the two", 0, figure.end) or re.match("两[国人地]", plain[figure.start :])
    return bool(says_both) and not figure.unit and not toll_of(figure, text)


def terms_around(figure: Figure, text: str, reach: int) -> tuple[list[str], list[str]]:
    """The nearest terms before it and after it, in its clause."""
    plain = folded(text)
    before = _CLAUSE_END.split(plain[max(0, figure.start - 120) : figure.start])[-1]
    after = _CLAUSE_END.split(plain[figure.end : figure.end + 120])[0]
    return terms(before)[-reach:], terms(after)[:reach]
