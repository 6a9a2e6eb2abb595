"""Months, days, weekdays and times of day. A year is read as a figure."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from briefing.editorial.checks.folded import folded
from briefing.editorial.checks.numerals import value_of

Kind = Literal["month", "day", "weekday", "hour", "minute", "half of the day", "nearby day"]


@dataclass(frozen=True)
class When:
    start: int
    end: int
    written: str
    parts: frozenset[tuple[Kind, int]]

    def __getitem__(self, kind: Kind) -> int | None:
        return dict(self.parts).get(kind)

    def fits(self, other: "When") -> bool:
        """Whether it says nothing that the other does not. A time may leave its half of the day unsaid."""
        return all(kind == "half of the day" and other[kind] is None for kind, _ in self.parts - other.parts)


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_NEARBY = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "昨": -1, "今": 0, "明": 1}
_FULL = "January|February|April|June|July|August|September|October|November|December"
_MONTH = rf"(?P<month>(?i:{_FULL})|March|May|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.?)"
_BEFORE_A_MONTH = "in|on|of|last|next|since|until|from|early|late|mid|this|by|to|and|for"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_N = r"(?:\d\d?|[一二两三四五六七八九十]{1,3})"
_ALONE = r"(?<!\d)(?<!\d[.,])(?:(?=\d)|(?<![一二三四五六七八九十百千万]))"
_HAN_HALF = "(?P<half>凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|晚间|深夜|晚)?"
# Of two forms that start alike, the longer comes first.
_FORMS = (
    r"(?<=\b\d{4}[-/])(?P<month>[01]?\d)[-/](?P<day>[0-3]?\d)(?!\d)",
    rf"\b{_MONTH}(?: (?:the )?{_DAY}(?![\w%]|[.,]\d)|(?= \d{{4}}))",
    rf"(?<!\w|\d[.,]){_DAY} (?:of )?{_MONTH}(?![a-z])",
    rf"\b(?P<month>{_FULL}|(?<=\b(?i:{_BEFORE_A_MONTH})[ -])(?:March|May)(?!'))\b",
    rf"{_ALONE}(?P<month>{_N}) ?月份? ?(?:(?P<day>{_N}) ?[日号])?",
    rf"{_ALONE}(?P<day>\d\d?|[二三]?十[一二三四五六七八九]?) ?日(?![元圆])",
    rf"(?i:\b(?P<weekday>{'|'.join(_WEEKDAYS)})days?\b)",
    r"(?:星期|礼拜|(?<![\d一两二三四五六七八九十])周)(?P<weekday>[一二三四五六日天])",
    r"(?i:(?<![\d.,:])(?P<hour>[012]?\d)(?:[:.](?P<minute>[0-5]\d))? ?(?P<half>[ap])\.?m\b)",
    rf"{_HAN_HALF}(?<![\d:])(?P<hour>[012]?\d):(?P<minute>[0-5]\d)(?!\d)",
    rf"{_HAN_HALF}{_ALONE}(?P<hour>[012]?\d|(?<=[晨上午晚间夜]){_N})[时点](?:(?P<minute>{_N})分|(?P<past>半))?",
    r"\b(?P<nearby>(?i:yesterday|today|tonight|tomorrow))\b",
    r"(?P<nearby>[昨今](?=[天日晚早晨])|(?<![说表证声])明(?=[天晚]))[天日]?",
)
_WHEN = regex.compile("|".join(_FORMS))


def dates_in(text: str) -> list[When]:
    return [
        When(*match.span(), text[match.start() : match.end()], frozenset(_parts(match.groupdict())))
        for match in _WHEN.finditer(folded(text))
    ]


def _parts(given: dict[str, str | None]) -> Iterator[tuple[Kind, int]]:
    if month := (given["month"] or "").lower():
        yield "month", _MONTHS.index(month[:3]) + 1 if month[:3] in _MONTHS else int(value_of(month))
    if day := given["day"]:
        yield "day", int(value_of(day))
    if weekday := (given["weekday"] or "").lower():
        yield "weekday", _WEEKDAYS.index(weekday) if weekday in _WEEKDAYS else min(6, "一二三四五六日天".find(weekday))
    if nearby := given["nearby"]:
        yield "nearby day", _NEARBY.get(nearby.lower(), 0)
    if written := given["hour"]:
        hour, half = int(value_of(written)), (given["half"] or "").lower()
        yield "hour", hour % 12
        if minute := 30 if given["past"] else int(value_of(given["minute"] or "0")):
            yield "minute", minute
        if hour > 12 or (half and hour != 12 and half != "中午"):
            yield "half of the day", int(hour > 12 or half in ("p", "下午", "傍晚", "晚上", "晚间", "深夜", "晚"))
