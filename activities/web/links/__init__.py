"""From a link to the page of its article. Each hop is a fetch of its own, under the guard and robots.txt."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol
from urllib.parse import urldefrag

from activities.web.links.sections import Entry
from activities.web.links.visits import Onward, Visit, is_same_article, read_visit
from activities.web.pages import is_home, place_of
from activities.web.pool import Pool
from activities.web.response import MAX_PAGE_BYTES, Gone, Response, refused
from activities.web.terms import Terms
from activities.web.text import web_link
from briefing.failure import ErrorClass, StepError
from briefing.news import Page
from briefing.phrases import Phrase
from briefing.policy.sources import Source
from briefing.sources import Validators
from briefing.sources.identity import same_site
from briefing.sources.redirectors import google_news_address, held_address, is_sealed

MAX_HOPS = 5

_SEALED = Phrase(
    "Google News gives the article's address only to its own script: list the publisher's feed, or a search, instead"
)


class Fetch(Protocol):
    """`Web.get` or `Node.fetch`."""

    async def __call__(self, url: str, *, allow_private: bool, max_bytes: int, terms: Terms) -> Response: ...


@dataclass(frozen=True)
class Landing:
    page: Page
    moved: bool
    """The page answered at another address than the link's."""
    doubtful: bool
    """The link led to a wall, or to another address where there is no article."""
    secondhand: bool
    """The link was to a discussion of this page, so what its source said is not this page's."""


class NotModified(Exception):
    """The page is as it was when its validators were given."""


def validators_of(page: Page) -> Validators:
    return Validators(url=page.served_from, etag=page.etag, last_modified=page.last_modified)


async def follow_link(
    fetch: Fetch,
    pool: Pool,
    link: str,
    *,
    allow_private: bool,
    headline: str = "",
    source: Source | None = None,
    validators: Validators | None = None,
) -> Landing:
    """A link with a fragment gives the section of its page that has that anchor, or else that `headline`.

    `source` is the one whose headers are to be sent.
    Raises StepError, which may be `Gone` or `Barred`. With `validators`, it may raise `NotModified`.
    """
    terms = Terms(crawling=True, source=source, validators=validators)
    get = partial(fetch, allow_private=allow_private, max_bytes=MAX_PAGE_BYTES, terms=terms)
    first, anchor = urldefrag(link)

    async def visit(url: str) -> Visit | Onward:
        if (response := await get(url)).not_modified:
            raise NotModified
        return await pool.run(read_visit, response, url, Entry(anchor, headline) if anchor else None)

    address, secondhand = first, False
    for _ in range(MAX_HOPS + 1):
        try:
            found = await _hop(visit, address)
        except StepError as error:
            if address == first:
                raise
            detail = Phrase("it leads to {url}: {error}", address, error)
            raise type(error)(error.failure.error_class, detail, error.retry_after) from error
        if isinstance(found, Visit):
            if is_home(found.page.url) and not is_home(address) and not (found.doubtful or anchor):
                detail = Phrase("it redirects to the home page, so the article is gone")
                raise Gone(ErrorClass.DETERMINISTIC_VALIDATION, detail)
            page, moved = await _at_its_true_address(visit, pool, found), place_of(found.page.url) != place_of(first)
            return Landing(page, moved, found.doubtful, secondhand)
        address, secondhand = found.url, secondhand or found.from_discussion
    raise refused(Phrase("it leads from one page to another more than {most} times", MAX_HOPS))


async def _hop(visit: Callable[[str], Awaitable[Visit | Onward]], address: str) -> Visit | Onward:
    if decoded := web_link(address, google_news_address(address) or ""):
        return Onward(decoded)
    held = web_link(address, held_address(address) or "")
    onward = Onward(held) if held and not same_site(held, address) else None
    try:
        found = await visit(address)
    except StepError as error:
        if error.failure.may_pass:
            raise
        if onward:  # Most redirectors bar crawlers.
            return onward
        if is_sealed(address) and not isinstance(error, Gone):
            raise refused(_SEALED) from error
        raise
    if isinstance(found, Visit) and is_sealed(address) and (found.doubtful or is_sealed(found.page.url)):
        raise refused(_SEALED)
    return onward if onward and isinstance(found, Visit) and found.doubtful else found


async def _at_its_true_address(visit: Callable[[str], Awaitable[Visit | Onward]], pool: Pool, found: Visit) -> Page:
    """A careless template declares one address for every article, and only a look at that address tells."""
    page, claim = found.page, found.claim
    if claim is None:
        return page
    if place_of(claim) == place_of(page.url):
        return page.model_copy(update={"url": claim})
    try:
        there = await visit(claim)
    except StepError:
        return page
    if isinstance(there, Visit) and await pool.run(is_same_article, page, there.page):
        return there.page
    return page
