"""What each site asks of crawlers: its robots.txt as RFC 9309 reads it, its Crawl-delay, and its Retry-After."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import httpx
from protego import Protego

from activities.web.response import Barred, Response
from activities.web.terms import PRODUCT, origin_of
from briefing.failure import ErrorClass, StepError
from briefing.phrases import Phrase

KEEP_SECONDS = 24 * 3600
LONGEST_CRAWL_DELAY = 10
_PARSED_BYTES = 512 * 2**10
_MOST_SITES = 2_000
_ASK_AGAIN_SECONDS = 600
_SHORT_WAIT_SECONDS = 3


@dataclass
class _Site:
    rules: Protego | None = None
    expires: float = 0
    reading: asyncio.Task[Protego | StepError] | None = None
    next_turn: float = 0
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    resting_until: float = 0


class Robots:
    def __init__(
        self,
        fetch: Callable[[str, bool], Awaitable[Response]],
        clock: Callable[[], float],
        sleep: Callable[[float], Awaitable[None]],
    ) -> None:
        self._fetch, self._clock, self._sleep = fetch, clock, sleep
        self._sites: dict[tuple[str, bool], _Site] = {}

    def close(self) -> None:
        for site in self._sites.values():
            if site.reading:
                site.reading.cancel()

    async def admit(self, address: httpx.URL, allow_private: bool) -> None:
        """Returns when it is this page's turn, and raises if the site does not want it fetched."""
        await self.respect_rest(address, allow_private)
        site, rules = self._site(address, allow_private), await self.rules(address, allow_private)
        if not rules.can_fetch(str(address), PRODUCT):
            raise Barred(ErrorClass.POLICY_VIOLATION, Phrase("the site's robots.txt disallows it"))
        if (delay := rules.crawl_delay(PRODUCT) or 0) > 0:
            async with site.queue:
                await self.respect_rest(address, allow_private)
                await self._sleep(max(site.next_turn - self._clock(), 0))
                site.next_turn = self._clock() + min(delay, LONGEST_CRAWL_DELAY)

    def rest(self, address: httpx.URL, allow_private: bool, seconds: float) -> None:
        """A site that says when to come back means all of its pages."""
        site = self._site(address, allow_private)
        site.resting_until = max(site.resting_until, self._clock() + seconds)

    async def respect_rest(self, address: httpx.URL, allow_private: bool) -> None:
        left = self._site(address, allow_private).resting_until - self._clock()
        if left > _SHORT_WAIT_SECONDS:
            raise StepError(ErrorClass.RATE_LIMIT, Phrase("the site has asked to be left alone for a while"), left)
        if left > 0:
            await self._sleep(left)

    async def rules(self, address: httpx.URL, allow_private: bool) -> Protego:
        site = self._site(address, allow_private)
        if site.rules is not None and self._clock() < site.expires:
            return site.rules
        if site.reading is None or site.reading.done():
            site.reading = asyncio.create_task(self._read(site, origin_of(address), allow_private))
        # Other fetches are waiting for the same answer, so one that is cancelled must not take it along.
        if isinstance(answer := await asyncio.shield(site.reading), StepError):
            detail = Phrase("the site's robots.txt could not be read: {answer}", answer)
            raise StepError(answer.failure.error_class, detail, answer.retry_after)
        return answer

    async def _read(self, site: _Site, origin: str, allow_private: bool) -> Protego | StepError:
        try:
            body = (await self._fetch(f"{origin}/robots.txt", allow_private)).body
        except StepError as error:
            if error.failure.may_pass:
                # Unreachable: the last rules stand, and with none everything is disallowed for now.
                site.expires = self._clock() + _ASK_AGAIN_SECONDS
                site.resting_until = max(site.resting_until, self._clock() + (error.retry_after or 0))
                return error if site.rules is None else site.rules
            body = b""  # Unavailable, so there are no rules.
        site.rules = await asyncio.to_thread(Protego.parse, body[:_PARSED_BYTES].decode("utf-8-sig", "replace"))
        site.expires = self._clock() + KEEP_SECONDS
        return site.rules

    def _site(self, address: httpx.URL, allow_private: bool) -> _Site:
        # A refusal under one permission says nothing about the file under the other.
        key = origin_of(address), allow_private
        site = self._sites[key] = self._sites.pop(key) if key in self._sites else _Site()
        if len(self._sites) > _MOST_SITES:
            del self._sites[next(iter(self._sites))]  # The one that was used longest ago.
        return site
