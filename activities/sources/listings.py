"""What a source lists, whichever kind it is. All kinds are fetched here, and on the same terms."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import httpx

from activities.allocator import give_back_memory
from activities.sources.base import SourceKind
from activities.sources.kinds import Feed
from activities.sources.sitemaps import SitemapIndex, newest_of
from activities.web.pool import Pool
from activities.web.response import MAX_FEED_BYTES, Response, check_entries, check_source, inflated, refused
from activities.web.terms import Terms, origin_of
from briefing.failure import StepError
from briefing.news import Item
from briefing.phrases import Phrase, joined
from briefing.policy.passwords import (
    Written,
    lacks_its_password,
    with_passwords_of,
    without_passwords,
    without_passwords_of,
)
from briefing.policy.sources import Source, locator_for
from briefing.sources import Listing, Validators
from store.source_kinds import installed_source_kinds

LARGE_REPLY_BYTES = 2**20

Get = Callable[[str, Terms], Awaitable[Response]]


class Fetch(Protocol):
    async def __call__(self, url: str, *, allow_private: bool, max_bytes: int, terms: Terms) -> Response: ...


def kind_of(source: Source) -> SourceKind:
    """A run may be on a worker that lacks a kind which its policy was read with."""
    try:
        kind = locator_for(source, installed_source_kinds())
        kind.address()
    except ValueError as error:
        raise refused(error.args[0]) from None
    assert isinstance(kind, SourceKind)
    return kind


def getter(fetch: Fetch, *, allow_private: bool, written: Written | None = None) -> Get:
    def get(url: str, terms: Terms) -> Awaitable[Response]:
        if own := (written or {}).get(terms.source.url if terms.source else url):
            terms = replace(terms, written=with_passwords_of(own, url))
        if lacks_its_password(terms.written or url):  # A server may answer a wrong key with some other feed.
            raise refused(Phrase("its password is not in the policy file, or the file has a mistake"))
        max_bytes = kind_of(terms.source).max_bytes if terms.source else MAX_FEED_BYTES
        return fetch(url, allow_private=allow_private, max_bytes=min(max_bytes, MAX_FEED_BYTES), terms=terms)

    return get


def terms_for(source: Source) -> Terms:
    """A feed or a sitemap is published for programs, and the editor has subscribed to it. A list page is scraped."""
    return Terms(
        crawling=source.select is not None,
        source=source,
        # The policy itself names this server, which is commonly the operator's own. Its results get no such trust.
        search_server=origin_of(httpx.URL(source.url)) if source.search and not source.public_only else None,
        seconds_apart=kind_of(source).seconds_apart,
    )


async def get_page(get: Get, source: Source, url: str | None = None, validators: Validators | None = None) -> Response:
    """The source's first page, unless `url` is another."""
    kind = kind_of(source)
    try:
        return await get(url or kind.address(), replace(terms_for(source), validators=validators))
    except StepError as error:
        for status, advice in kind.advice.items():
            if re.search(rf"answered {status}\b", str(error)):
                detail = joined(". ", [error.failure.detail, advice])
                raise StepError(error.failure.error_class, detail, error.retry_after) from None
        raise


async def read_listing(get: Get, pool: Pool, source: Source, url: str | None = None) -> Listing:
    """One page, with no regard to what is remembered of the source."""
    listing = await pool.run(parse_listing, await get_page(get, source, url), source)
    return await read_parts(get, pool, listing, source) if isinstance(listing, SitemapIndex) else listing


def parse_listing(response: Response, source: Source, shelved: Sequence[str] | None = None) -> Listing | SitemapIndex:
    """With `shelved`, the stamps on the source's shelf, a long feed may be only skimmed."""
    if response.body.startswith(b"\x1f\x8b"):  # A .gz file, as opposed to a compressed reply.
        response = replace(response, body=inflated(response.body, MAX_FEED_BYTES))
    check_source(response.body)
    kind, has_password = kind_of(source), without_passwords(response.asked_for) != response.asked_for
    try:
        # Items that are changed after parsing, here or by a subclass, are no longer what their stamps say.
        listing = kind.parse(response, shelved) if type(kind) is Feed and not has_password else kind.parse(response)
    except (LookupError, TypeError, ValueError) as error:
        if not source.kind:  # A kind that is implied is built in, and checks its reply, so this is a bug.
            raise
        why = Phrase("the reply is not what the kind {kind!r} expects: {error}", source.kind, repr(error)[:200])
        raise refused(why) from error
    if len(response.body) > LARGE_REPLY_BYTES:
        give_back_memory()
    if isinstance(listing, Listing):
        check_entries(len(listing.items))
        listing = listing.model_copy(update={"kind": listing.kind or source.kind_name})
    if isinstance(listing, SitemapIndex) or not has_password:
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
