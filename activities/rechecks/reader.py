"""One recheck's requests. Each page and each source is asked once, however many editions quote from it."""

import asyncio
from collections.abc import Sequence

from activities.edition.journal import as_step_error
from activities.services import Services
from activities.sources.listings import getter
from activities.sources.reader import SourceReader
from activities.web.links import NotModified, follow_link, validators_of
from activities.web.response import Gone
from briefing.news import Item
from briefing.policy import Policy
from briefing.policy.sources import Source
from briefing.run.rechecks import Baseline, PageNow
from briefing.sources import TRUST_NOT_MODIFIED_FOR
from briefing.sources.correction_notices import notice_in
from store import stops, values
from store.rechecks import visits

_AT_ONCE = 8


class ArticleReader:
    def __init__(self, services: Services, domain: str, policy: Policy) -> None:
        self._services, self._database = services, services.database
        self._domain, self._policy = domain, policy
        self._sources = {source.name: source for source in policy.every_source}
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._pages: dict[str, asyncio.Task[PageNow]] = {}
        self._listings: dict[str, asyncio.Task[Sequence[Item]]] = {}
        self.unread: dict[str, str] = {}
        """Why, by the address of the page or the source."""

    def close(self) -> None:
        for task in (*self._pages.values(), *self._listings.values()):
            task.cancel()

    async def page(self, then: Baseline) -> PageNow:
        if (url := then.quotation.url) not in self._pages:
            self._pages[url] = asyncio.create_task(self._read_page(url, then))
        return await self._pages[url]

    async def listed(self, then: Baseline) -> Item | None:
        """The item as its source now lists it. A search engine's or a forum's words say nothing of the article."""
        old = then.item
        if old.secondhand or not (source := self._sources.get(old.source)):
            return None
        if old.source not in self._listings:
            self._listings[old.source] = asyncio.create_task(self._read_listing(source))

        def likeness(item: Item) -> tuple[bool, bool, bool]:
            return item.url == old.url, bool(old.guid) and item.guid == old.guid, item.published == old.published

        # A retraction may get a new date, or else a new address.
        same = [each for each in await self._listings[old.source] if each.url == old.url or all(likeness(each)[1:])]
        return max(same, key=likeness, default=None)

    async def _read_page(self, url: str, then: Baseline) -> PageNow:
        copies = [await self._database.read(visits.last_page, self._domain, url), then.page]
        known = max(filter(None, copies), key=lambda page: page.fetched_at, default=None)
        # Some servers keep their validators when a page changes.
        is_trusted = known is not None and self._database.clock() - known.fetched_at < TRUST_NOT_MODIFIED_FOR
        async with self._turns:
            if stop := await self._database.read(stops.pause_of, self._domain):
                self.unread[url] = str(stop)
                return None
            try:
                landing = await follow_link(
                    self._services.web.get,
                    self._services.pool,
                    url,
                    allow_private=self._policy.allow_private_hosts,
                    headline=then.article.title,
                    source=self._sources.get(then.article.source or ""),
                    validators=validators_of(known) if known and is_trusted else None,
                )
            except NotModified:
                return known
            except Gone:
                return "gone"
            except Exception as error:
                self.unread[url] = as_step_error(error).failure.detail
                return None
        packed = await asyncio.to_thread(values.pack, landing.page)
        await self._database.write(visits.keep_page, self._domain, url, packed)
        return landing.page

    async def _read_listing(self, source: Source) -> Sequence[Item]:
        """The read is not remembered, or the next edition could not tell that the source had rolled over."""
        reader = await self._database.read(SourceReader.recalled, self._domain, source)
        stored = reader.stored.listing.items if reader.stored else ()
        if source.search:  # It is costly, and soon lists other things.
            return stored
        # An earlier recheck may have seen newer words than these, but a retraction is seldom taken back.
        retracted = [each for each in stored if notice_in(each.title) == "retracted"]
        policy = self._policy
        get = getter(self._services.web.get, allow_private=policy.allow_private_hosts, written=policy.written)
        async with self._turns:
            if await self._database.read(stops.pause_of, self._domain):
                return retracted
            try:
                now = (await reader.read(get, self._services.pool)).stored
            except Exception as error:
                self.unread[source.name] = as_step_error(error).failure.detail
                return retracted
        return [*(now.listing.items if now else ()), *retracted]
