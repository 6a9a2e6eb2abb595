"""The time zones that a person chooses from, in their own language."""

from collections.abc import Iterable
from datetime import datetime
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from babel.dates import get_timezone_location


def zone_choices(locale: str, now: datetime, chosen: str) -> list[tuple[str, str]]:
    """Each zone with its offset and city, from west to east."""
    times = {zone: now.astimezone(ZoneInfo(zone)) for zone in {*_territories(), "UTC", chosen}}
    ordered = sorted(times, key=lambda zone: (times[zone].utcoffset(), _city(zone, locale)))
    return [(zone, f"(UTC{times[zone].isoformat()[-6:]}) {_city(zone, locale)}") for zone in ordered]


def likely_zone(languages: Iterable[str]) -> str:
    """That of the country in the browser's first language, as in zh-TW, if it has only one."""
    territory = next(iter(languages), "").rpartition("-")[2].upper()
    zones = [zone for zone, its in _territories().items() if its == territory]
    return zones[0] if len(zones) == 1 else "UTC"


@cache
def _territories() -> dict[str, str]:
    lines = files("tzdata.zoneinfo").joinpath("zone.tab").read_text(encoding="utf-8").splitlines()
    return {fields[2]: fields[0] for fields in (line.split("\t") for line in lines if not line.startswith("#"))}


@cache
def _city(zone: str, locale: str) -> str:
    return get_timezone_location(ZoneInfo(zone), locale, return_city=True) if "/" in zone else zone
