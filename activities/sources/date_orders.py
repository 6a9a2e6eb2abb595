"""Whether a date such as 03/02/2026 has the day or the month first."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])", re.ASCII)
_ORDERS = ("dmy", "mdy", "ymd")


def readings(numeric: re.Match[str]) -> dict[str, date]:
    """The days that a match of `NUMERIC_DATE` may mean, by the order of its parts."""
    days = {}
    for order in _ORDERS:
        parts = dict(zip(order, map(int, numeric.group(1, 3, 4)), strict=True))
        if order == "mdy" and numeric[2] == ".":  # No country writes that.
            continue
        with suppress(ValueError):
            days[order] = date(parts["y"] + 2000 * (parts["y"] < 100), parts["m"], parts["d"])
    return days


def likely_orders(texts: Iterable[str], language: str, zone: str, now: datetime | None) -> set[str]:
    """The orders that a listing's dates may be in. Each kind of evidence only chooses among what the last has left."""
    dates = [days for text in texts if (numeric := NUMERIC_DATE.search(text)) and (days := readings(numeric))]
    possible = {order for order in _ORDERS if all(order in days for days in dates)}
    local = _customary_order(_locale_at(zone))
    # Publishing systems say en-US until they are told otherwise, whereas an editor has chosen the zone.
    customary = {local} if local and language.lower() == "en-us" else {local, _customary_order(language)}
    tomorrow = now.date() + timedelta(1) if now else date.max
    in_the_past = {order for order in possible if all(days[order] <= tomorrow for days in dates)}
    orders = set(_ORDERS)
    for evidence in (possible, customary, {"dmy", "mdy"}, in_the_past):
        orders = orders & evidence or orders
    return orders


def _locale_at(zone: str) -> str:
    from babel.core import get_global

    territory = get_global("zone_territories").get(get_global("zone_aliases").get(zone, zone))
    return "" if territory in (None, "001", "ZZ") else f"und-{territory}"


def _customary_order(tag: str) -> str:
    from babel import Locale, UnknownLocaleError

    if tag.lower() == "en":  # It is written both ways.
        return ""
    try:
        pattern = Locale.parse(tag.replace("-", "_")).date_formats["short"].pattern
    except (ValueError, UnknownLocaleError):
        return ""
    return "".join(dict.fromkeys(re.findall("[dmy]", pattern.lower())))
