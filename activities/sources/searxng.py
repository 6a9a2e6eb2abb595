"""Web search, through the JSON API of a SearXNG server."""

import re
from contextlib import suppress

import httpx
from pydantic import BaseModel, ValidationError

from activities.sources.dates import parse_date
from briefing.failure import BadInput, ErrorClass, StepError
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.sources.identity import host_of, typed_url

MAX_BYTES = 4 * 2**20

_QUERY_CHARACTERS = 200
_RESULTS_READ = 100
# SearXNG takes a word that begins with one of these for an order: an engine, a language, a timeout or a redirect.
_ORDER = re.compile(r"(?<!\S)[!:<?-]+")


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    publishedDate: str | None = None


class _Results(BaseModel):
    results: list[_Result]


def address(server: str, headline: str, page: int) -> str:
    base = httpx.URL(server)
    path = base.path.rstrip("/").removesuffix("/search") + "/search"
    words = _ORDER.sub("", headline[:_QUERY_CHARACTERS])
    query = {"q": words, "format": "json", "categories": "news", "pageno": str(page)}
    return str(base.copy_with(path=path).copy_merge_params(query))


def results(body: bytes) -> tuple[Item, ...]:
    try:
        listed = _Results.model_validate_json(body).results[:_RESULTS_READ]
    except ValidationError:
        raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, Phrase("the answer is not SearXNG's JSON")) from None
    items = []
    for each in listed:
        with suppress(BadInput):  # Some engines list torrents, and such.
            url = typed_url(each.url or "")
            title, summary = (" ".join((text or "").split()) for text in (each.title, each.content))
            published = parse_date(each.publishedDate or "")
            item = Item(
                url=url,
                title=title[:500],
                source=url,
                publisher=host_of(url),
                published=published,
                summary=summary[:1000],
            )
            items.append(item)
    return tuple(items)
