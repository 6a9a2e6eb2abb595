"""When a sentence says that something happened."""

import re
from functools import lru_cache

from briefing.editorial.text import MONTH, SENTENCES_KEPT
from briefing.editorial.text.voice import QUOTATION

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
_AHEAD = re.compile(
    r"\b(?:await(?:s|ing)?|loom(?:s|ing)?|(?:set|expected|poised|due|scheduled|about|plans?) to|ahead of|braces? for)\b"
    r"|即[将將]|[将將][于於在]|[预預][计計]|前夕|前瞻",
    re.IGNORECASE,
)


@lru_cache(maxsize=SENTENCES_KEPT)
def relative_day(sentence: str) -> str:
    """Its first word such as "today", which is right only on the day of writing. A speaker's does not count."""
    found = _RELATIVE_DAY.search(QUOTATION.sub("“”", sentence))
    return found[0] if found else ""


@lru_cache(maxsize=SENTENCES_KEPT)
def says_when(sentence: str) -> bool:
    return bool(_DAY.search(sentence) or relative_day(sentence))


def looks_ahead(text: str) -> bool:
    return bool(_AHEAD.search(text))
