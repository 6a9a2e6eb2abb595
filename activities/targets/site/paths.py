"""The names of a site's files. All are in one folder, so a name is also a relative link from any page."""

import datetime
import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

INDEX = "index.html"
ATOM_FEED = "feed.xml"
JSON_FEED = "feed.json"
STYLE = "style.css"
SHARED = (INDEX, ATOM_FEED, JSON_FEED, STYLE)

RECORD_SUFFIX = ".json"

_MARK = ".language-"
_SLUG = r"[a-z0-9][a-z0-9-]{0,63}"
_TRANSLATED = re.compile(r"(index|\d{4}-\d\d(-\d\d)?)\.html|feed\.(xml|json)")


def page(date: datetime.date) -> str:
    return f"{date}.html"


def record(date: datetime.date) -> str:
    return f"{date}{RECORD_SUFFIX}"


def month(date: datetime.date) -> str:
    return f"{date.year:04}-{date.month:02}.html"


def slug(language: str) -> str:
    """A language in a file's name. It is in lower case, since some file systems tell no difference."""
    tag = language.lower()
    return tag if re.fullmatch(_SLUG, tag) else f"x-{hashlib.sha256(tag.encode(errors='replace')).hexdigest()[:8]}"


def in_language(name: str, language: str) -> str:
    """The name of a page or a feed in a language after the first. Any other file serves every language."""
    stem, _, suffix = name.rpartition(".")
    return f"{stem}.{slug(language)}.{suffix}" if _TRANSLATED.fullmatch(name) else name


def files_in(language: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that are its pages and feeds."""
    infix = f".{slug(language)}."
    return [name for name in names if infix in name and name == in_language(name.replace(infix, ".", 1), language)]


def mark(language: str) -> str:
    """An empty file, which says that the language's files are ours to remove. `index.old.html` may be the editor's."""
    return f"{_MARK}{slug(language)}"


def marked(names: Iterable[str]) -> set[str]:
    return {match[1] for name in names if (match := re.fullmatch(f"{re.escape(_MARK)}({_SLUG})", name))}


def dates_among(names: Iterable[str], suffix: str) -> Iterator[datetime.date]:
    """The dates of the names that are a date and `suffix`. The editor may keep other files beside them."""
    dated = re.compile(r"(\d{4}-\d\d-\d\d)" + re.escape(suffix))
    for match in filter(None, map(dated.fullmatch, names)):
        with suppress(ValueError):
            yield datetime.date.fromisoformat(match[1])
