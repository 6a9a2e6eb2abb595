"""Where a domain's news comes from."""

import re
from collections import Counter
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from briefing.phrases import Phrase
from briefing.policy.fields import Number, Section, WebAddress, Whole, ZoneName

MAX_SOURCES = 5_000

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

    @model_validator(mode="before")
    @classmethod
    def _bare_address(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given

    @property
    def as_read(self) -> "Source":
        """Without the settings that make no difference to a read, so that changing those repeats none."""
        return self.model_copy(update={"weight": 1.0, "poll_minutes": self.poll_minutes and 24 * 60})


def _each_once(sources: tuple[Source, ...]) -> tuple[Source, ...]:
    distinct = tuple(dict.fromkeys(sources))
    for url, count in Counter(source.url for source in distinct).items():
        if count > 1:
            raise ValueError(Phrase("{url} is listed twice with different settings", url))
    return distinct


Sources = Annotated[tuple[Source, ...], Field(min_length=1, max_length=MAX_SOURCES), AfterValidator(_each_once)]
