"""The policy's `include` and `exclude` rules: words, phrases, hosts and address prefixes."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from briefing.editorial.subject.mentions import FURTHER_ON, Mentions, spelt
from briefing.editorial.text import undotted
from briefing.news import Article
from briefing.sources.identity import canonical_url, host_of

PROMINENT = FURTHER_ON * 4**0.5
"""The weight of four mentions further on. One in the headline or the opening has more."""

_ADDRESS = re.compile(
    r"(?P<scheme>https?://)?(?:\*?\.)?(?P<host>[\w-]+(?:\.[\w-]+)*(?::\d+)?|\[[\da-f:]+\](?::\d+)?)?(?P<path>/\S*)?",
    re.IGNORECASE,
)
_LIST = re.compile(r"[，、;；\n]|,(?!\d)")


class _Place(NamedTuple):
    host: str
    path: str

    def holds(self, url: str) -> bool:
        host, path = _host_and_path(url)
        if self.host and not any(f".{each}".endswith(f".{self.host}") for each in (host, host.rpartition(":")[0])):
            return False
        # /art is not the start of /articles.
        end = r"(?![^\W_])" if self.path[-1:].isalnum() else ""
        return bool((re.match if self.host else re.search)(re.escape(self.path) + end, path))


class Filter:
    """A list of rules. Each answer is the first rule that matches, as the editor wrote it."""

    def __init__(self, rules: Iterable[str]) -> None:
        self._places: dict[_Place, str] = {}
        self._phrases: dict[str, str] = {}
        for entry in rules:
            for rule in map(str.strip, [entry] if "://" in entry and " " not in entry else _LIST.split(entry)):
                if place := _place(rule):
                    self._places.setdefault(place, rule)
                # "Node.js" and "Amazon.com" could be either, so they are both.
                if not (place and "/" in rule) and (phrase := spelt(undotted(rule).rstrip("*.。"))).strip():
                    self._phrases.setdefault(phrase.rstrip() if rule.endswith("*") else phrase, rule)

    def __bool__(self) -> bool:
        return bool(self._places or self._phrases)

    def for_address(self, url: str) -> str | None:
        return next((rule for place, rule in self._places.items() if place.holds(url)), None)

    def for_origin(self, article: Article) -> str | None:
        """By its address, or by that of the source that listed it."""
        listed_by = _Place(*_host_and_path(article.source)) if article.source and self._places else None
        return self.for_address(article.url) or (self._places.get(listed_by) if listed_by else None)

    def for_words(self, article: Article) -> str | None:
        if not self._phrases:
            return None
        mentions = Mentions(article)
        return next((rule for phrase, rule in self._phrases.items() if mentions.weight(phrase) >= PROMINENT), None)

    def for_text(self, text: str) -> str | None:
        """By any mention at all."""
        words = spelt(text)
        return next((rule for phrase, rule in self._phrases.items() if phrase in words), None)


def _place(rule: str) -> _Place | None:
    match = _ADDRESS.fullmatch(rule.rstrip("*"))
    if not match:
        return None
    host, path = match["host"], match["path"] or ""
    if not host:
        return _Place("", unquote(path).lower().rstrip("/")) if path.strip("/") else None
    if not match["scheme"] and "." not in host:
        return None
    try:
        return _Place(*_host_and_path(f"{match['scheme'] or 'https://'}{host}{path}"))
    except ValueError:
        return None


@lru_cache(maxsize=1024)
def _host_and_path(url: str) -> tuple[str, str]:
    # Stars stand for a source's password, and a rule has lost those at its end.
    return host_of(url), f"/{unquote(canonical_url(url).split('/', 3)[3]).lower()}".replace("=***", "=").rstrip("/")
