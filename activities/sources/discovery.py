"""Finds a site's feed from the address of one of its pages."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

import httpx

from activities.sources.listings import getter, parse_listing
from activities.web.client import Web
from activities.web.pool import Pool
from activities.web.response import Response, check_source
from activities.web.terms import PLAIN, Terms
from activities.web.text import base_of, parse_html, web_link
from briefing.failure import StepError
from briefing.policy.sources import Source
from briefing.sources.identity import same_site
from store.memory.hosts import Suggestion

_FEED_TYPES = re.compile(r"application/(?:(?:rss|atom|rdf)\+xml|feed\+json)")
_LOOKS_LIKE_A_FEED = re.compile(r"(?:\b(?:rss2?|atom|feeds?)(?:\.\w{3,4})?/?|/rss/[^/]{1,100}\.xml)$", re.IGNORECASE)
_USUAL_PLACES = ("feed", "rss", "feed.xml", "rss.xml", "atom.xml", "index.xml")
_MOST_TRIED = 5
SECONDS_FOR_A_FETCH = 10
"""A person is waiting."""


@dataclass(frozen=True)
class Found:
    url: str
    others: tuple[str, ...] = ()
    """The other feeds that the page names."""


class NoFeed(Exception):
    """The address can be read, but is no feed and leads to none."""


async def discover(web: Web, pool: Pool, url: str, *, allow_private: bool) -> Found:
    """Nothing is chosen until it has been read as a feed. Raises StepError if `url` itself cannot be fetched."""
    get = getter(web.get, allow_private=allow_private)

    async def is_feed(address: str, terms: Terms) -> bool:
        with suppress(StepError):
            await pool.run(parse_listing, await get(address, terms), Source(url=url))
            return True
        return False

    page = await get(url, PLAIN)
    try:
        await pool.run(parse_listing, page, Source(url=url))
    except StepError as error:
        why_not = str(error)
    else:
        return Found(url)
    named, linked = await pool.run(feeds_on, page)
    for address in named[:_MOST_TRIED]:
        if await is_feed(address, PLAIN):
            return Found(address, tuple(other for other in named if other != address))
    guesses = [*linked[:_MOST_TRIED], *_usual_places(page.url)]
    with suppress(StepError):
        sitemaps = (await web.robots.rules(httpx.URL(page.url), allow_private)).sitemaps
        links = filter(None, (web_link(page.url, each) for each in sitemaps))
        guesses += [link for link in links if "news" in urlsplit(link).path.lower()][:_MOST_TRIED]
    for address in dict.fromkeys(guesses):
        if address not in named and await is_feed(address, Terms(crawling=True)):
            return Found(address)
    raise NoFeed(why_not)


async def discover_each(urls: Sequence[str], allow_private: Callable[[str], bool]) -> list[Found | NoFeed | StepError]:
    async with Web(seconds=SECONDS_FOR_A_FETCH) as web, Pool() as pool:

        async def outcome(url: str) -> Found | NoFeed | StepError:
            try:
                return await discover(web, pool, url, allow_private=allow_private(url))
            except (NoFeed, StepError) as error:
                return error

        return await asyncio.gather(*map(outcome, urls))


async def with_feeds(suggestions: Sequence[Suggestion], *, allow_private: bool) -> list[Suggestion]:
    async with Web(seconds=SECONDS_FOR_A_FETCH) as web, Pool() as pool:

        async def with_feed(suggestion: Suggestion) -> Suggestion:
            # The article first, since on a platform it names its own author's feed.
            for page in (suggestion.article, urljoin(suggestion.article, "/")):
                with suppress(StepError, NoFeed):
                    found = await discover(web, pool, page, allow_private=allow_private)
                    return suggestion.model_copy(update={"feed": found.url})
            return suggestion

        return await asyncio.gather(*map(with_feed, suggestions))


def feeds_on(response: Response) -> tuple[list[str], list[str]]:
    """The feeds that a page declares, and its links that look like one. Feeds of comments are left out."""
    check_source(response.body)
    page = parse_html(response.text())
    base = base_of(page, response.url)
    named = [
        web_link(base, link.get("href", ""))
        for link in page.iter("link")
        if "alternate" in link.get("rel", "").lower().split()
        and _FEED_TYPES.match(link.get("type", "").strip().lower())
        and not re.search(r"comments feed|/comments/|=comments", f"{link.get('title')} {link.get('href')}", re.I)
    ]
    links = filter(None, (web_link(base, anchor.get("href", "")) for anchor in page.iter("a")))
    linked = [link for link in links if _LOOKS_LIKE_A_FEED.search(link) and same_site(link, response.url)]
    return list(dict.fromkeys(filter(None, named))), list(dict.fromkeys(linked))


def _usual_places(url: str) -> list[str]:
    """Under the page first, as a section's feed is closer to what was asked for than the whole site's."""
    page = urlsplit(url)._replace(query="").geturl()
    folder = page if page.endswith("/") or "." in urlsplit(page).path.rpartition("/")[2] else f"{page}/"
    return [urljoin(start, name) for start in (folder, urljoin(url, "/")) for name in _USUAL_PLACES]
