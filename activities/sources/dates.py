"""Dates as publishers write them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime

from dateutil import parser  # type: ignore[import-untyped, unused-ignore]

# Hours from UTC. Where a name has several meanings the source's zone chooses, and otherwise the first stands.
_ZONE_NAMES: dict[str, tuple[float, ...]] = {
    "UT": (0,), "WET": (0,), "WEST": (1,), "BST": (1, 6), "CET": (1,), "CEST": (2,), "MEZ": (1,), "MESZ": (2,),
    "EET": (2,), "EEST": (3,), "MSK": (3,), "IST": (5.5, 1, 2), "HKT": (8,), "SGT": (8,), "JST": (9,), "KST": (9,),
    "AWST": (8,), "ACST": (9.5,), "ACDT": (10.5,), "AEST": (10,), "AEDT": (11,), "NZST": (12,), "NZDT": (13,),
    "AST": (-4, 3), "ADT": (-3,), "EST": (-5,), "EDT": (-4,), "CST": (-6, 8), "CDT": (-5,), "MST": (-7,),
    "MDT": (-6,), "PST": (-8,), "PDT": (-7,), "AKST": (-9,), "AKDT": (-8,), "HST": (-10,),
}  # fmt: skip

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^[^\W\d]+\.?,|(?:星期|[週周])\w|[(（].*?[)）]", " "),  # Weekdays in any language, and remarks.
        (r"(?:GMT|UTC?) ?(?=[+-]\d)", ""),  # dateutil reads GMT+8 the POSIX way, as eight hours behind.
        (r"(\d{4}) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]", r"\1-\2-\3 "),
        (r"(\d+)[時时點点](\d+)分(?:\d+秒)?", r"\1:\2"),
        (r"(?:上午|凌晨|早上) ?([\d:]+)", r" \1 AM"),
        (r"(?:下午|晚上|中午) ?([\d:]+)", r" \1 PM"),
    )
]
_ISO = re.compile(r"\d{4}-[01]\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_RFC_822 = re.compile(
    r"[A-Z][a-z]{2}, [0-3]?\d (?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec) [12]\d{3} \d\d:\d\d:\d\d "
    r"(?:GMT|(?!-0000)[+-][01]\d[0-5]\d)",
    re.ASCII,
)
_LONGEST = 100
_MONTH_FIRST_ZONES = ("UTC", "America/", "US/")
# dateutil fills in what a date lacks, which shows when two defaults give two answers.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001


def parse_date(text: str, zone: tzinfo = UTC) -> datetime | None:
    """The time in UTC, or None if there is none to be read. `zone` settles whatever the text leaves open."""
    if len(text := " ".join(text.split())) > _LONGEST:
        return None
    try:
        time = _read(text, zone)
        time = time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC)
    except (ValueError, ArithmeticError):
        return None
    # Publishing systems write a missing date as their zero: the year 1, 1900 or 1970.
    return time if time.year > 1970 else None


def _read(text: str, zone: tzinfo) -> datetime:
    if re.fullmatch(r"\d{10}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    if _ISO.fullmatch(text):  # A sitemap may have 50,000 of these, and dateutil is slow.
        return datetime.fromisoformat(text)
    if _RFC_822.fullmatch(text):  # And so may a feed of these.
        return parsedate_to_datetime(text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    numeric = re.match(r" *\d\d?([./-])\d", text)
    day_first = numeric is not None and (numeric[1] == "." or not str(zone).startswith(_MONTH_FIRST_ZONES))

    def written_zone(name: str | None, offset: int | None) -> tzinfo:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        local = parser.parse(text, dayfirst=day_first, ignoretz=True).replace(tzinfo=zone)
        meanings = [timedelta(hours=hours) for hours in _ZONE_NAMES.get(name or "", ())]
        if not meanings or local.tzname() == name or local.utcoffset() in meanings:
            return zone
        return timezone(meanings[0])

    readings: list[datetime] = [
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=written_zone) for default in _DEFAULTS
    ]
    if readings[0].date() != readings[1].date():
        raise ValueError("incomplete date")
    return readings[0]
