"""What a source lists, whichever kind it is."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Protocol

from activities.web.bounds import check_source
from activities.web.feeds import parse_feed
from activities.web.list_pages import parse_list_page
from activities.web.pool import Pool
from activities.web.response import MAX_FEED_BYTES, Response, inflated, refused
from activities.web.sitemaps import SitemapIndex, newest_of, parse_sitemap
from activities.web.terms import Terms
from briefing.failure import StepError
from briefing.news import Item
from briefing.passwords import Written
from briefing.policy.sources import Source
from briefing.sources import Listing

PARSER_VERSION = 3
"""Raise it when the same reply would now give other items, so that no stored copy stands in for them."""

Get = Callable[[str, Terms], Awaitable[Response]]


class Fetch(Protocol):
    async def __call__(self, url: str, *, allow_private: bool, max_bytes: int, terms: Terms) -> Response: ...


def getter(fetch: Fetch, *, allow_private: bool, written: Written | None = None) -> Get:
    def get(url: str, terms: Terms) -> Awaitable[Response]:
        terms = replace(terms, written=(written or {}).get(url))
        return fetch(url, allow_private=allow_private, max_bytes=MAX_FEED_BYTES, terms=terms)

    return get


def terms_for(source: Source) -> Terms:
    """A feed or a sitemap is published for programs, and the editor has subscribed to it. A list page is scraped."""
    return Terms(crawling=source.select is not None, source=source)


def parse_listing(response: Response, source: Source) -> Listing | SitemapIndex:
    if response.body.startswith(b"\x1f\x8b"):  # A .gz file, as opposed to a compressed reply.
        response = replace(response, body=inflated(response.body, MAX_FEED_BYTES))
    check_source(response.body)
    if source.select:
        return parse_list_page(response, source, source.select)
    return parse_sitemap(response, source) or parse_feed(response, source)


async def read_parts(get: Get, pool: Pool, index: SitemapIndex, source: Source) -> Listing:
    items: list[Item] = []
    errors: dict[str, StepError] = {}
    for url in index.parts:
        try:
            part = await pool.run(parse_listing, await get(url, Terms(crawling=True, source=source)), source)
            if isinstance(part, SitemapIndex):
                raise refused("it is another index, which is not followed")
            items += part.items
        except StepError as error:
            errors[url] = StepError(error.failure.error_class, f"its sitemap {url}: {error}", error.retry_after)
            if error.failure.may_pass or len(errors) == len(index.parts):
                raise errors[url] from None
    return newest_of(list({item.url: item for item in items}.values()), (*index.warnings, *map(str, errors.values())))
