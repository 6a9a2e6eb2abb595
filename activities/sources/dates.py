"""Dates as publishers write them. The standard forms are read here, and all others by dateparser."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from activities.sources.date_orders import NUMERIC_DATE, likely_orders, readings
from briefing.phrases import Phrase

if TYPE_CHECKING:
    from dateparser.date import DateData  # type: ignore[import-untyped]

MOST_FREE_FORM = 3_000
"""Of one listing's dates. Each takes a few milliseconds."""
_MOST_FAILURES = 50
"""A text that no language can read takes far longer."""
_LONGEST = 100
_PLAINLY_OLD = timedelta(days=31)

# Hours from UTC. The source's zone chooses among the meanings of these names, and otherwise the first stands.
_AMBIGUOUS_ZONES = {"AST": (-4, 3), "BST": (1, 6), "CST": (-6, 8), "IST": (5.5, 1, 2)}
_ZONE_NAME = re.compile(r"\b[A-Z]{3,4}\b(?![+-]\d)")
# dateparser knows only the offsets that are in use, and passes over the others.
_OFFSET = re.compile(r"(?<=:\d\d) ?([AP]M)? ?(?:GMT|UTC?)? ?([+-])([01]?\d):?([0-5]\d)?(?![\d:])")
_REMARK = re.compile(r" ?[(（].*?[)）]")
_ISO = re.compile(r"\d{4}-?[01]\d-?\d\d([T ]\d\d:?\d\d(:?\d\d([.,]\d+)?)? ?(Z|[+-]\d\d(:?\d\d)?)?)?", re.ASCII)
# The weekday may be in any language, and wrong.
_RFC_822 = re.compile(
    r"(?:[^\W\d]+\.?, ?)?(?P<time>[0-3]?[0-9] (?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec) [12][0-9]{3} "
    r"(?:[01][0-9]|2[0-3]):[0-9]{2}(?::[0-9]{2})?(?P<zone> (?:GMT|UTC?|Z|[EMP][SD]T|CDT|[+-][01][0-9][0-5][0-9]))?)"
)
_YEAR = re.compile(r"(?<![\d:.+-])(?:19|20)\d\d(?!\d)|(?<=\D[./-])(?:19|20)\d\d(?!\d)")
# What to add to a year of Taiwan, of Japan and of Thailand. dateparser knows none of them.
_ERAS = {
    re.compile(r"^\D{0,12}?(1\d\d)(?= ?[年./-] ?\d\d? ?[月./-] ?\d)"): 1911,
    re.compile(r"令和 ?(\d\d?|元)(?= ?年)"): 2018,
    re.compile(r"平成 ?(\d\d?)(?= ?年)"): 1988,
    re.compile(r"(?<![\d:.+])(25[4-9]\d)(?!\d)"): -543,
}
_NUMBERED_MONTH = re.compile(r"(?<![\d:])\d\d?[./-]\d")


def parse_date(text: str, zone: tzinfo = UTC, *, language: str = "", now: datetime | None = None) -> datetime | None:
    """For a date that stands by itself. `DateReader` says what the arguments do."""
    return DateReader([text], zone, language, now).first([text])


class DateReader:
    """Reads the dates of one listing, `texts`, which settle one another's order of day and month.

    `zone` and `language` settle more of what a text leaves open. Only with `now` are relative and partial dates read.
    """

    def __init__(self, texts: Iterable[str], zone: tzinfo, language: str = "", now: datetime | None = None) -> None:
        self._texts, self._zone, self._language, self._now = texts, zone, language, now
        self._last_locale = language.partition("-")[0].lower() or "en"
        self._free_form: dict[str, datetime | None] = {}
        self._failures = 0
        self._unread: list[str] = []
        self._ambiguous: list[str] = []
        self._guesses = 0

    def first(self, texts: Iterable[str]) -> datetime | None:
        """In UTC, the first of an entry's dates that can be read.

        One that cannot would count as today's. So if it is plainly old, the latest time that it could mean is given.
        """
        given = [_in_the_common_era(text) for each in texts if 0 < len(text := " ".join(each.split())) <= _LONGEST]
        doubtful: list[tuple[str, list[datetime]]] = []
        for text in given:
            times = [time for spelling in self._spellings(text) if (time := self._read(spelling))]
            if len(times) == 1:
                # Publishing systems write a missing date as their zero: the year 1, 1900 or 1970.
                if times[0].year > 1970:
                    return times[0]
            else:
                doubtful.append((text, times))
        if not doubtful or not self._now:
            return None
        text, times = doubtful[0]
        self._guesses += 1
        (self._ambiguous if times else self._unread).append(text)
        years = [int(year) for year in _YEAR.findall(text) if int(year) > 1970]
        latest = max(times or [datetime(year, 12, 31, tzinfo=UTC) for year in years], default=self._now)
        return latest if latest < self._now - _PLAINLY_OLD else None

    def first_and_if_plain(self, texts: Sequence[str]) -> tuple[datetime | None, bool]:
        """Plain dates are read alike at any time and in any listing, and say nothing of how to read the others."""
        guesses, time = self._guesses, self.first(texts)
        return time, guesses == self._guesses and not any(map(NUMERIC_DATE.search, texts))

    def warnings(self) -> list[Phrase]:
        found = []
        if self._ambiguous:
            advice = Phrase(
                "its date {date!r} may have the day or the month first: set its timezone", self._ambiguous[0]
            )
            found.append(advice)
        if self._unread:
            found.append(
                Phrase("{unread} of its dates cannot be read, such as {date!r}", len(self._unread), self._unread[0])
            )
        return found

    @cached_property
    def _orders(self) -> set[str]:
        return likely_orders(self._texts, self._language, str(self._zone), self._now)

    def _spellings(self, text: str) -> list[str]:
        """With a date such as 03/02/2026 written year first, in each way that it may be meant."""
        if not (numeric := NUMERIC_DATE.search(text)):
            return [text]
        self._guesses += 1
        possible = readings(numeric)
        days: set[date] = {day for order, day in possible.items() if order in self._orders} or {*possible.values()}
        return [f"{text[: numeric.start()]}{day}{text[numeric.end() :]}" for day in days]

    def _read(self, text: str) -> datetime | None:
        with suppress(ValueError, ArithmeticError):
            text = _REMARK.sub("", text)
            name = next((each for each in _ZONE_NAME.findall(text) if self._is_ours_to_read(each)), "")
            time = self._as_written(" ".join(text.replace(name, " ", 1).split()) if name else text)
            return time and time.replace(tzinfo=time.tzinfo or self._zone_named(name, time)).astimezone(UTC)
        return None

    def _is_ours_to_read(self, zone_name: str) -> bool:
        return zone_name in _AMBIGUOUS_ZONES or zone_name in _names_of(self._zone)

    def _zone_named(self, name: str, time: datetime) -> tzinfo:
        local = time.replace(tzinfo=self._zone)
        if not name or local.tzname() == name:
            return self._zone
        if offset := _names_of(self._zone).get(name):
            return timezone(offset)
        meanings = [timedelta(hours=hours) for hours in _AMBIGUOUS_ZONES.get(name, (0,))]
        return self._zone if local.utcoffset() in meanings else timezone(meanings[0])

    def _as_written(self, text: str) -> datetime | None:
        """It has a zone only if the text has."""
        if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", text):
            return datetime.fromtimestamp(int(text[:10]), UTC)
        if re.fullmatch(r"20\d{10}(\d\d)?", text):
            return datetime.fromisoformat(f"{text[:8]}T{text[8:]}")
        if _ISO.fullmatch(text):
            return datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text))
        if mail := _RFC_822.fullmatch(text):
            time = parsedate_to_datetime(mail["time"])
            return time.replace(tzinfo=time.tzinfo or UTC) if mail["zone"] else time  # -0000 is UTC too.
        self._guesses += 1
        if text not in self._free_form and len(self._free_form) < MOST_FREE_FORM:
            local = self._in_any_language(_OFFSET.sub(r" \1", text).strip())
            self._free_form[text] = local and local.replace(tzinfo=_offset_in(text) or local.tzinfo)
        return self._free_form.get(text)

    def _in_any_language(self, text: str) -> datetime | None:
        now = self._now and self._now.astimezone(self._zone).replace(tzinfo=None)
        found = _parsed(text, self._last_locale, now)
        # Loading every language takes seconds, and a date without a digit is at most a few days old.
        if not found and self._failures < _MOST_FAILURES and any(map(str.isdigit, text)):
            found = _parsed(text, None, now)
            self._failures += found is None
        if not found:
            return None
        self._last_locale = found.locale or self._last_locale
        time: datetime | None = found.date_obj
        return time


def _in_the_common_era(text: str) -> str:
    for era, start in _ERAS.items():
        if year := era.search(text):
            return f"{text[: year.start()]}{start + int(year[1].replace('元', '1'))}{text[year.end() :]}"
    return text


def _offset_in(text: str) -> tzinfo | None:
    if not (offset := _OFFSET.search(text)):
        return None
    _, sign, hours, minutes = offset.groups("0")
    return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))


@lru_cache(maxsize=64)
def _names_of(zone: tzinfo) -> dict[str | None, timedelta | None]:
    """What the zone calls its winter and its summer time."""
    seasons = [datetime(2025, month, 1, tzinfo=zone) for month in (1, 7)]
    return {time.tzname(): time.utcoffset() for time in seasons}


def _parsed(text: str, language: str | None, now: datetime | None) -> "DateData | None":
    from dateparser.date import DateDataParser  # It is slow to import, and most feeds never need it.

    # Words that it does not know are passed over, and what is left must not be taken for a date of this year.
    may_be_partial = now and not _YEAR.search(text) and not _NUMBERED_MONTH.search(text)
    settings = {
        "PARSERS": ["relative-time", "absolute-time"] if may_be_partial else ["absolute-time"],
        "RELATIVE_BASE": now or datetime(2000, 1, 1),  # noqa: DTZ001
        "PREFER_DATES_FROM": "past" if may_be_partial else "current_period",
        "REQUIRE_PARTS": ["day", "month"] if may_be_partial else ["day", "month", "year"],
        "IGNORE_SURROUNDING_TEXT": True,
    }
    try:
        found = DateDataParser(languages=[language] if language else None, settings=settings).get_date_data(text)
    except ValueError:  # A language that it does not know.
        return None
    return found if found.date_obj else None
