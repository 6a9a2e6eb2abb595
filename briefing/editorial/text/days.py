"""When a sentence says that something happened."""

import re
from functools import lru_cache

from briefing.editorial.text import MONTH
from briefing.news import Article

_WEEKDAY = re.compile(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b|(?<=[周週期])[一二三四五六]")
_DAY_OF_MONTH = re.compile(rf"{MONTH} (\d\d?)(?!\d)|(?<!\d)(\d\d?)(?: {MONTH}|[日号號])")
_LATELY = re.compile(
    r"\b(?:today|yesterday|tonight|this week|has|have)\b|[今昨][天日晚早]|[近日][日前期]|最近|前不久", re.IGNORECASE
)
_YEAR = re.compile(r"(?<![\d$£€,.])(?:19|20)\d\d(?![\d,.]\d|\d)")
_LONG_AGO = re.compile(
    r"\b(?:last (?:year|season|month)|(?:years?|months?|decades?) (?:ago|earlier)|previously|earlier this year)\b"
    r"|[去前]年|上(?:[个個])?月|年前|早在|曾(?:[经經在于於]|$)|此前",
    re.IGNORECASE,
)
_AHEAD = re.compile(
    r"\b(?:await(?:s|ing)?|loom(?:s|ing)?|(?:set|expected|poised|due|scheduled|about) to|ahead of|braces? for)\b"
    r"|即[将將]|[将將][于於在]|[预預][计計]|前夕|前瞻",
    re.IGNORECASE,
)


def looks_ahead(text: str) -> bool:
    return bool(_AHEAD.search(text))


@lru_cache(maxsize=2048)
def says_when(sentence: str) -> bool:
    return bool(_WEEKDAY.search(sentence) or _DAY_OF_MONTH.search(sentence) or _LATELY.search(sentence))


def is_background(sentence: str, article: Article) -> bool:
    """Whether it looks back to a time well before its article's."""
    this_year = (article.published or article.fetched_at).year
    return bool(_LONG_AGO.search(sentence)) or any(int(year) < this_year for year in _YEAR.findall(sentence))


def is_of_another_day(text: str, story: str) -> bool:
    """Whether both name days, by the weekday or by the date, and none that they name is the same."""
    own, its = _days(text), _days(story)
    return bool(own and its) and own.isdisjoint(its)


@lru_cache(maxsize=2048)
def _days(text: str) -> frozenset[str]:
    return frozenset({*_WEEKDAY.findall(text), *map("".join, _DAY_OF_MONTH.findall(text))})
