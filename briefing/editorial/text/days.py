"""When a sentence says that something happened."""

import re

from briefing.editorial.text import MONTH
from briefing.editorial.text.voice import QUOTATION
from briefing.news import Article

_RELATIVE_DAY = re.compile(
    r"""
    # With a capital after another word it is a name, as in "USA Today".
    (?:^|\b(?=[a-z]))(?i:today|tonight|tomorrow|yesterday|last\ night|this\ (?:morning|afternoon|evening))\b
    # Chinese news shortens 今天 to 今. Followed by its date, as in 今（5）日, it cannot mislead.
    | (?<![至如迄現现當当而古於于])[今昨](?![年後后世生昔夏冬春秋季（(\d]|.[（(]\d)[天日早晨晚]?
    | (?<![說说聲声表證证查發发文透])明[天日早晚](?![（(之])
    """,
    re.VERBOSE,
)
_DAY = re.compile(
    rf"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b|[周週期][一二三四五六]|{MONTH} \d\d?(?!\d)|\d {MONTH}"
    r"|\d[）)]?[日号號]|\bthis week\b|[近日][日前期]|最近|稍早|[上下]午|晚[间間]"
)
_YEAR = re.compile(r"(?<![\d$£€,.])(?:19|20)\d\d(?![\d,.]\d|\d)")
_LONG_AGO = re.compile(
    r"\b(?:last (?:year|season|month)|(?:years?|months?|decades?) (?:ago|earlier)|previously|earlier this year)\b"
    r"|[去前]年|上(?:[个個])?月|年前|早在|曾(?:[经經在于於]|$)|此前",
    re.IGNORECASE,
)
_AHEAD = re.compile(
    r"\b(?:await(?:s|ing)?|loom(?:s|ing)?|(?:set|expected|poised|due|scheduled|about|plans?) to|ahead of|braces? for)\b"
    r"|即[将將]|[将將][于於在]|[预預][计計]|前夕|前瞻",
    re.IGNORECASE,
)


def relative_day(sentence: str) -> str:
    """Its first word such as "today", which is right only on the day of writing. A speaker's does not count."""
    found = _RELATIVE_DAY.search(QUOTATION.sub("“”", sentence))
    return found[0] if found else ""


def says_when(sentence: str) -> bool:
    return bool(_DAY.search(sentence) or relative_day(sentence))


def looks_ahead(text: str) -> bool:
    return bool(_AHEAD.search(text))


def is_background(sentence: str, article: Article) -> bool:
    """Whether it looks back to a time well before its article's."""
    this_year = (article.published or article.fetched_at).year
    return bool(_LONG_AGO.search(sentence)) or any(int(year) < this_year for year in _YEAR.findall(sentence))
