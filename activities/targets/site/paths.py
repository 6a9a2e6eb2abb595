"""The names of a site's files. All are in one folder, so a name is also a relative link from any page."""

import datetime
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

INDEX = "index.html"
ATOM_FEED = "feed.xml"
JSON_FEED = "feed.json"
STYLE = "style.css"
SHARED = (INDEX, ATOM_FEED, JSON_FEED, STYLE)

RECORD_SUFFIX = ".json"


def page(date: datetime.date) -> str:
    return f"{date}.html"


def record(date: datetime.date) -> str:
    return f"{date}{RECORD_SUFFIX}"


def month(date: datetime.date) -> str:
    return f"{date.year:04}-{date.month:02}.html"


def dates_among(names: Iterable[str], suffix: str) -> Iterator[datetime.date]:
    """The dates of the names that are a date and `suffix`. The editor may keep other files beside them."""
    dated = re.compile(r"(\d{4}-\d\d-\d\d)" + re.escape(suffix))
    for match in filter(None, map(dated.fullmatch, names)):
        with suppress(ValueError):
            yield datetime.date.fromisoformat(match[1])
