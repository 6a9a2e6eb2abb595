"""Figures by value, with their units and their qualifiers: "more than $1.2 million" and 逾120万美元 are one."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache

from babel import Locale

from briefing.editorial.checks.dates import dates_in
from briefing.editorial.checks.folded import blanked, folded, groups_of, key_of
from briefing.editorial.checks.numerals import Numeral, numerals_in, value_of

MOST_FIGURES = 24
"""With more, a sentence is a table."""


class Bound(Enum):
    EXACT = auto()
    ABOUT = auto()
    OVER = auto()
    NEARLY = auto()
    UNDER = auto()


@dataclass(frozen=True)
class Figure(Numeral):
    """Its span has the number and its unit."""

    text: str
    """The whole text that it stands in, folded."""
    written: str
    """As it stands in the text, with its qualifier."""
    unit: str
    bound: Bound
    share: Decimal | None = None
    """The percentage that it is a part of, as both numbers of "one in ten" are."""

    @property
    def step(self) -> Decimal:
        """What it may have been rounded to: 100 for 1,200."""
        return Decimal(1).scaleb(int(self.value.normalize().as_tuple().exponent))

    @property
    def is_year(self) -> bool:
        return self.unit in ("", "year") and bool(_YEAR.fullmatch(self.written.rstrip("年 ")[-5:].strip()))

    def equals(self, other: "Figure") -> bool:
        return self.value == other.value or self._is_same_share(other)

    def _is_same_share(self, other: "Figure") -> bool:
        return any(two.unit == "%" and one.share == two.value for one, two in ((self, other), (other, self)))

    def contradicts_unit(self, other: "Figure") -> bool:
        if self.unit == other.unit or self._is_same_share(other) or {self.unit, other.unit} in _SAME_UNITS:
            return False
        # A unit can go unsaid, as in "aged 40", but a share or a sum of money is not a count.
        return bool(self.unit and other.unit) or (self.unit or other.unit) in _UNITS_BEFORE

    def contradicts_bound(self, other: "Figure") -> bool:
        bounds = {self.bound, other.bound}
        return Bound.OVER in bounds and bool(bounds & {Bound.NEARLY, Bound.UNDER})

    def rounds(self, exact: "Figure") -> bool:
        """Whether it is a fair way to round the other, and says that it is rounded."""
        gap = exact.value - self.value
        if self.is_year or abs(gap) > exact.value * Decimal("0.2") or self.step < exact.step:
            return False
        if self.bound is Bound.OVER:
            return 0 < gap < self.step and exact.bound is not Bound.UNDER
        if self.bound in (Bound.NEARLY, Bound.UNDER):
            return 0 < -gap <= self.step / 2
        is_precise = self.value >= 10**6 and self.value >= 10 * self.step
        return abs(gap) <= self.step / 2 and (self.bound is Bound.ABOUT or is_precise)


_YEAR = re.compile(r"(?:1[89]|20)\d\d|[一二][〇零一二三四五六七八九]{3}")
_CURRENCIES = {
    "dollar": (r"(?:US|U\.S\.) ?\$|USD|\$", r"(?:U\.?S\.? )?dollars?|USD|美元|美金|\$(?!\d)"),
    "Taiwan dollar": (r"NT\$|NTD|TWD|新?台币", r"(?:new )?taiwan(?:ese)? dollars?|元?新?台币"),
    "Hong Kong dollar": (r"HK\$|HKD|港币", "hong kong dollars?|港元|港币"),
    "Australian dollar": (r"\bAU?\$|AUD", "australian dollars?|澳元|澳币"),
    "Canadian dollar": (r"\bCA?\$|CAD", "canadian dollars?|加元|加币"),
    "euro": ("€|EUR", "euros?|EUR|欧元|€(?!\\d)"),
    "sterling": ("£|GBP", "pounds sterling|英镑|£(?!\\d)"),
    "yuan": ("RMB|CNY|人民币", "yuan|renminbi|元?人民币"),
    "yen": ("JPY", "yen|日元|日圆"),
    "won": ("₩|KRW", "korean won|(?<=illion )won|(?<=00 )won|韩元|韩圆"),
    "rupee": (r"₹|\bRs\.?", "rupees?|卢比"),
    "rouble": ("₽", "ro?ubles?|卢布"),
    "元": ("¥", "元"),
}
_UNITS_BEFORE = {"%": "百分之", **{name: before for name, (before, _) in _CURRENCIES.items()}}
_UNITS = {
    "point": "percentage[ -]points?|个?百分点",
    "%": "%|per ?cent|pct",
    **{name: after for name, (_, after) in _CURRENCIES.items()},
    "pound": "pounds?|lbs?|磅",
    "km²": "square kilomet(?:er|re)s?|sq km|平方公里|平方千米",
    "km": "km/?h|kph|kms?|kilomet(?:er|re)s?|公里|千米",
    "nautical mile": "nautical miles?|海里",
    "mile": "miles?|mph|英里",
    "metre": "met(?:er|re)s?|m|米|公尺",
    "cm": "cm|centimet(?:er|re)s?|厘米|公分",
    "mm": "mm|millimet(?:er|re)s?|毫米|公厘",
    "foot": "feet|foot|ft|英尺",
    "inch": "inch(?:es)?|英寸|英吋",
    "kg": "kgs?|kilo(?:gram)?s?|公斤|千克",
    "gram": "grams?|公克|克",
    "ton": "tons?|tonnes?|metric tons?|公?吨",
    "litre": "lit(?:er|re)s?|公升",
    "gallon": "gallons?|加仑",
    "acre": "acres?|英亩",
    "hectare": "hectares?|公顷",
    "MW": "megawatts?|MW|兆瓦",
    "GW": "gigawatts?|GW|吉瓦",
    "°C": "° ?C|℃|degrees c(?:elsius)?|摄氏度",
    "°F": "° ?F|℉|degrees f(?:ahrenheit)?|华氏度",
    "second": "seconds|秒",
    "minute": "minutes?|分钟",
    "hour": "hours?|个?小时",
    "day": "days?|天",
    "week": "weeks?|周(?![年岁])|个?星期",
    "month": "months?|个多?月",
    "year": "years?|年|周?岁|周年",
}
_SAME_UNITS = [{"pound", "sterling"}]
_SAME_UNITS += ({"元", name} for name in ("yuan", "yen", "Taiwan dollar", "Hong Kong dollar"))
_SAME_UNITS += ({"dollar", f"{place} dollar"} for place in ("Australian", "Canadian"))
_UNIT_AFTER = re.compile(rf"[多余]?[ -]?(?:{groups_of(_UNITS)})(?:(?<![a-z])|(?![a-z]))", re.I)
_UNIT_BEFORE = re.compile(rf"(?:{groups_of(_UNITS_BEFORE)}) ?$")
_BOUNDS_BEFORE = {
    Bound.UNDER: r"\b(?:not? more than|(?:less|fewer|lower) than|under|below|up to|at most|as many as|within)"
    "|不到|不足|不满|[不未]超过|少于|低于|最多|至多",
    Bound.OVER: r"\b(?:no (?:less|fewer) than|(?:more|greater|higher) than"
    r"|(?<!handed )(?<!took )(?<!turned )(?<!pulled )over|above|at least|upwards of"
    r"|in excess of|(?:exceed|surpass|topp)(?:s|es|ed|ing)?|tops|pass(?:es|ed))|不[少低]于|超过?|逾|至少有?|最少"
    r"|[多高]于|突?破",
    Bound.NEARLY: r"\b(?:nearly|almost|close to|just (?:under|short of)|approaching|nears?)|(?<![最附])[将接]?近",
    Bound.ABOUT: r"\b(?:about|around|roughly|approximately|some|estimated(?: at)?)|大?约[有为]?|大概|估计",
}
_BOUND_BEFORE = re.compile(rf"(?:{groups_of(_BOUNDS_BEFORE)})了? ?(?:an? )?$", re.I)
_BOUNDS_AFTER = {
    Bound.OVER: r"[多余](?![了于])|\+|-plus| or more|\w?以上",
    Bound.UNDER: r" or (?:less|fewer)|\w?以[下内]",
    Bound.ABOUT: r" or so|\w?左右",
}
_BOUND_AFTER = re.compile(groups_of(_BOUNDS_AFTER))
_CURRENCY_CODES = "USD|EUR|GBP|RMB|CNY|JPY|NTD|TWD|HKD|AUD|CAD|KRW"
CODE = re.compile(rf"(?<![A-Za-z])(?!(?:{_CURRENCY_CODES})\d)([A-Z]{{1,6}}|Covid)-?(\d{{1,4}})(?![\d%]|[.,]\d)")
"""A name with a number in it, such as F-35, G7 or COVID-19."""
_HAN_SMALL = r"[一二两三四五六七八九十]{1,2}|\d\d?"
_SHARE = re.compile(
    rf"\b(?P<some>a|one|two|three|four)[ -](?P<part>third|quarter|fifth|tenth)s?\b"
    r"(?![ -](?!more\b|less\b|of\b|to\b|in\b|since\b|from\b|and\b|[a-z]{3,12}ed\b|[a-z]{3,12}er\b)[a-z])"
    r"|(?P<half>\bhalf\b(?![ -]an? (?:[mb]illion|dozen))|\bhalve[ds]\b|一半|半数|(?<=[过减近])半(?![年天个]))"
    rf"|(?P<whole>{_HAN_SMALL})分之(?P<of>{_HAN_SMALL})"
    r"|(?<![\d.十])(?P<tenths>[一二两三四五六七八九]"
    r"|\d(?:\.\d)?)成(?![为立员功本长果绩都])(?P<more>[一二三四五六七八九\d])?",
    re.I,
)


@lru_cache(maxsize=512)
def figures_in(text: str, foreign: Locale | None = None) -> tuple[Figure, ...]:
    """In order. The numbers in dates and times of day are left out, but years are not."""
    plain = blanked(folded(text), ((when.start, when.end) for when in dates_in(text)))
    found = [_figure(text, plain, _share(match), "%") for match in _SHARE.finditer(plain)]
    plain = blanked(plain, ((each.start, each.end) for each in found))
    # The 百 of 百分之 and 百分点 is part of a unit.
    numerals = numerals_in(plain.replace("百分", "_分"), foreign)
    in_codes = {code.start(2) for code in CODE.finditer(plain)}
    found += (_figure(text, plain, replace(each, firm=False) if each.start in in_codes else each) for each in numerals)
    found.sort(key=lambda each: each.start)
    for place in reversed(range(len(found) - 1)):
        first, second = found[place : place + 2]
        between = plain[first.end : second.start].strip(" $")
        if between in ("-", "~", "to", "and", "or", "至", "到"):
            found[place : place + 2] = _as_range(first, second)
        elif between.strip("-").removesuffix(" every") in ("in", "out of") and first.value < second.value <= 100:
            share = Decimal(round(100 * first.value / second.value))
            found[place : place + 2] = replace(first, share=share), replace(second, share=share)
    return tuple(found)


def _share(match: re.Match[str]) -> Numeral:
    if match["part"]:
        share = (value_of(match["some"]) or 1) / (value_of(match["part"]) or 4)  # A quarter is no number word.
    elif match["whole"]:
        share = value_of(match["of"]) / (value_of(match["whole"]) or 1)
    elif match["tenths"]:
        share = value_of(match["tenths"]) / 10 + value_of(match["more"] or "0") / 100
    else:
        share = Decimal("0.5")
    return Numeral(*match.span(), Decimal(round(100 * share)), firm=not match["half"], spelt=True)


def _figure(text: str, plain: str, numeral: Numeral, unit: str = "") -> Figure:
    start, end = numeral.start, numeral.end
    if not unit:
        if after := _UNIT_AFTER.match(plain, end):
            unit, end = key_of(after, _UNITS), after.end()
        if before := _UNIT_BEFORE.search(plain, max(0, start - 8), start):
            unit, start = key_of(before, _UNITS_BEFORE), before.start()
    bound, first, last = Bound.EXACT, start, end
    if qualifier := _BOUND_BEFORE.search(plain, max(0, start - 24), start):
        bound, first = key_of(qualifier, _BOUNDS_BEFORE), qualifier.start()
        if qualifier[0].lower().strip() in ("over", "under") and unit in ("hour", "day", "week", "month", "year"):
            bound = Bound.ABOUT  # "over three years" is as often "during".
    elif "多" in plain[start:end] or "余" in plain[start:end]:
        bound = Bound.OVER
    elif qualifier := _BOUND_AFTER.match(plain, end):
        bound, last = key_of(qualifier, _BOUNDS_AFTER), qualifier.end()
    firm = numeral.firm or (unit in _UNITS_BEFORE and end - start > numeral.end - numeral.start and unit != "元")
    return Figure(start, end, numeral.value, firm, numeral.spelt, folded(text), text[first:last], unit, bound)


def _as_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """In "3 to 5 million euros", the 3 has the scale and the unit of the 5."""
    are_unlike = low.unit != high.unit and (low.unit == "%" or (low.unit and high.unit))
    if are_unlike or low.is_year or high.is_year:
        return low, high
    has_scale = any(word in folded(high.written) for word in ("illion", "万", "亿"))
    if low.unit != "%" and low.value < 1000 <= high.value and has_scale:
        powers = (6, 9, 12) if "illion" in high.written else (4, 8)
        power = max((each for each in powers if low.value.scaleb(each) <= high.value), default=0)
        low = replace(low, value=low.value.scaleb(power))
    return replace(low, unit=low.unit or high.unit), replace(high, unit=high.unit or low.unit)
