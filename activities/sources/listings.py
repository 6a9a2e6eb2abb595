"""What a source lists, whichever kind it is."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from activities.sources.feeds import parse_feed
from activities.sources.list_pages import parse_list_page
from activities.sources.sitemaps import SitemapIndex, newest_of, parse_sitemap
from activities.web.pool import Pool
from activities.web.response import MAX_FEED_BYTES, Response, check_source, inflated, refused
from activities.web.terms import Terms
from briefing.failure import StepError
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.policy.passwords import Written, lacks_its_password, without_passwords, without_passwords_of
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
        if lacks_its_password(terms.written or url):  # A server may answer a wrong key with some other feed.
            raise refused(Phrase("its password is not in the policy file, or the file has a mistake"))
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
        listing: Listing | SitemapIndex = parse_list_page(response, source, source.select)
    else:
        listing = parse_sitemap(response, source) or parse_feed(response, source)
    if isinstance(listing, SitemapIndex) or without_passwords(response.asked_for) == response.asked_for:
        return listing
    public = partial(without_passwords_of, response.asked_for)
    items = (
        each.model_copy(update={"url": public(each.url), "guid": each.guid and public(each.guid)})
        for each in listing.items
    )
    return listing.model_copy(update={"items": tuple(items)})


async def read_parts(get: Get, pool: Pool, index: SitemapIndex, source: Source) -> Listing:
    items: list[Item] = []
    errors: dict[str, StepError] = {}
    for url in index.parts:
        try:
            part = await pool.run(parse_listing, await get(url, Terms(crawling=True, source=source)), source)
            if isinstance(part, SitemapIndex):
                raise refused(Phrase("it is another index, which is not followed"))
            items += part.items
        except StepError as error:
            detail = Phrase("its sitemap {url}: {error}", without_passwords(url), error)
            errors[url] = StepError(error.failure.error_class, detail, error.retry_after)
            if error.failure.may_pass or len(errors) == len(index.parts):
                raise errors[url] from None
    return newest_of(list({item.url: item for item in items}.values()), (*index.warnings, *map(str, errors.values())))
