"""Where a domain's news comes from."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from operator import not_
from typing import Annotated, Any, Self
from urllib.parse import quote_plus, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from briefing.phrases import Phrase
from briefing.policy.fields import LONGEST_ADDRESS, Number, Section, Text, WebAddress, Whole, ZoneName

MAX_SOURCES = 5_000

_NOT_PLAIN_IN_A_QUERY = re.compile(r"[^\w.:(),-]")
_HEADER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,199}")
_OWN_HEADERS = re.compile(r"host|user-agent|connection|range|(accept|transfer)-encoding|(content|if|proxy)-.*", re.I)


def _css(selector: str) -> str:
    from cssselect import HTMLTranslator, SelectorError

    try:
        if re.search(r"(?<!\|)\|(?!=)", re.sub(r"'[^']*'|\"[^\"]*\"", "", selector)):
            raise SelectorError(Phrase("an HTML page has no namespaces"))
        HTMLTranslator().css_to_xpath(selector)
    except (SelectorError, RecursionError) as error:
        raise ValueError(
            Phrase("{selector!r} is not a CSS selector that can be used: {error}", selector, error)
        ) from None
    return selector


def _header_pairs(given: Any) -> Any:
    """A policy gives a mapping. It is kept as pairs, so that a source can be hashed."""
    pairs = list(given.items()) if isinstance(given, dict) else given
    if not isinstance(pairs, list | tuple) or not all(isinstance(p, list | tuple) and len(p) == 2 for p in pairs):
        raise ValueError(
            Phrase("should give each header's name and its variable, as in {example}", "{Authorization: FEED_TOKEN}")
        )
    # Neither is repeated until it has passed: people paste secrets where a name belongs.
    for header, variable in pairs:
        if not _HEADER_NAME.fullmatch(str(header)):
            raise ValueError(Phrase("a header's name is letters, digits and hyphens"))
        if _OWN_HEADERS.fullmatch(str(header)):
            raise ValueError(Phrase("{header} is set by Nightdesk itself", header))
        if not isinstance(variable, str) or not _VARIABLE_NAME.fullmatch(variable):
            raise ValueError(
                Phrase("{header} should have the name of an environment variable, and not its value", header)
            )
    return pairs


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _is_absent(value: object) -> bool:
    return value is None


Css = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_css)]
HeaderVariables = Annotated[tuple[tuple[str, str], ...], BeforeValidator(_header_pairs)]


class Selectors(Section):
    """How to read a list page. All but `item` are looked for within an item."""

    item: Css
    link: Css | None = None
    title: Css | None = None
    date: Css | None = None
    summary: Css | None = None


class Source(Section):
    url: WebAddress
    timezone: ZoneName = "UTC"
    weight: Number = Field(1, gt=0, le=10)
    select: Selectors | None = None
    headers_env: HeaderVariables = ()
    poll_minutes: Whole | None = Field(None, ge=5, le=24 * 60)
    # Stored only where they are given, so that a run of an earlier release still finds its reads in the journal.
    kind: Text | None = Field(None, exclude_if=_is_absent)
    search: Annotated[Text, AfterValidator(_one_line)] | None = Field(None, exclude_if=_is_absent)
    fallback: "Source | None" = Field(None, exclude_if=_is_absent)
    muted: bool = Field(False, exclude_if=not_)
    public_only: bool = Field(False, exclude_if=not_)
    """Its search server is not trusted to be on a private address, as one that the operator names is."""

    @model_validator(mode="before")
    @classmethod
    def _bare_address(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if self.search and self.select:
            raise ValueError(Phrase("takes search or select, not both"))
        if self.fallback and self.fallback.muted:
            raise ValueError(Phrase("a fallback cannot be muted"))
        if self.select and self.kind not in (None, "list"):
            raise ValueError(Phrase("the kind {kind!r} takes no `{key}`", self.kind, "select"))
        if len(self.name.encode(errors="replace")) > LONGEST_ADDRESS:
            raise ValueError(Phrase("its url and its search are together longer than {most:,} bytes", LONGEST_ADDRESS))
        return self

    @property
    def name(self) -> str:
        """What it is remembered and shown as: its address, and for a search also its query, in any script."""
        if not self.search:
            return self.url
        parts = urlsplit(self.url)
        query = _NOT_PLAIN_IN_A_QUERY.sub(lambda found: quote_plus(found[0]), self.search)
        return parts._replace(query=f"{parts.query}&q={query}".removeprefix("&")).geturl()

    @property
    def kind_name(self) -> str:
        """Its `kind`, or the one that its other keys imply."""
        if self.kind:
            return self.kind
        if self.select:
            return "list"
        parts = urlsplit(self.url)
        if parts.path.rstrip("/").endswith("/api/query") and (self.search or "search_query=" in parts.query):
            return "arxiv"
        return "searxng" if self.search else "feed"

    @property
    def as_read(self) -> "Source":
        """Without the settings that make no difference to a read, so that changing those repeats none."""
        return self.model_copy(update={"weight": 1.0, "poll_minutes": self.poll_minutes and 24 * 60, "fallback": None})

    def with_fallbacks(self) -> Iterator["Source"]:
        yield self
        if self.fallback:
            yield from self.fallback.with_fallbacks()


class SourceLocator:
    """As much of a kind of source as it takes to check a policy."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def address(self) -> str:
        """Of the first page. Raises ValueError if the source's keys do not suit the kind."""
        if self.source.search:
            raise ValueError(Phrase("the kind {kind!r} takes no `{key}`", self.source.kind_name, "search"))
        return self.source.url


SourceKinds = Mapping[str, type[SourceLocator]]


def locator_for(source: Source, kinds: SourceKinds) -> SourceLocator:
    """Raises ValueError."""
    if (kind := source.kind_name) not in kinds:
        raise ValueError(
            Phrase("the kind {kind!r} is not installed. These are: {installed}", kind, ", ".join(sorted(kinds)))
        )
    return kinds[kind](source)


def with_fallbacks(sources: Iterable[Source]) -> list[Source]:
    """Each once. One that is both listed and a fallback has the settings that it is listed with."""
    named = {source.name: source for source in sources}
    for source in list(named.values()):
        for each in source.with_fallbacks():
            named.setdefault(each.name, each)
    return list(named.values())


def _each_once(sources: tuple[Source, ...]) -> tuple[Source, ...]:
    distinct = tuple(dict.fromkeys(sources))
    for url, count in Counter(source.name for source in distinct).items():
        if count > 1:
            raise ValueError(Phrase("{url} is listed twice with different settings", url))
    for source in filter(lambda each: each.fallback, distinct):
        ((url, count),) = Counter(each.name for each in source.with_fallbacks()).most_common(1)
        if count > 1:
            raise ValueError(Phrase("{url} is its own fallback", url))
    return distinct


Sources = Annotated[tuple[Source, ...], Field(min_length=1, max_length=MAX_SOURCES), AfterValidator(_each_once)]
