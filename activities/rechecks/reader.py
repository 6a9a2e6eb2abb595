"""One recheck's requests. Each page and each source is asked once, however many editions quote from it."""

import asyncio
from collections.abc import Sequence

from activities.edition.journal import as_step_error
from activities.services import Services
from activities.sources.listings import getter, kind_of, read_listing
from activities.sources.reader import SourceReader
from activities.web.links import NotModified, follow_link, validators_of
from activities.web.response import Gone
from briefing.news import Item
from briefing.policy import Policy
from briefing.policy.runs import Tool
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
        self._listings: dict[tuple[Source, str | None], asyncio.Task[Sequence[Item]]] = {}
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
        asked = source, old.url if source.search else None
        if asked not in self._listings:
            self._listings[asked] = asyncio.create_task(self._read_listing(*asked))

        def likeness(item: Item) -> tuple[bool, bool, bool]:
            return item.url == old.url, bool(old.guid) and item.guid == old.guid, item.published == old.published

        # A retraction may get a new date, or else a new address.
        same = [each for each in await self._listings[asked] if each.url == old.url or all(likeness(each)[1:])]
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

    async def _read_listing(self, source: Source, only: str | None) -> Sequence[Item]:
        """The read is not remembered, or the next edition could not tell that the source had rolled over.

        A search is costly and soon lists other things, so it is asked for `only` the item with that address.
        """
        reader = await self._database.read(SourceReader.recalled, self._domain, source)
        stored = reader.stored.listing.items if reader.stored else ()
        # An earlier recheck may have seen newer words than these, but a retraction is seldom taken back.
        retracted = [each for each in stored if notice_in(each.title) == "retracted"]
        policy, pool = self._policy, self._services.pool
        get = getter(self._services.web.get, allow_private=policy.allow_private_hosts, written=policy.written)
        async with self._turns:
            if await self._database.read(stops.pause_of, self._domain):
                return retracted
            try:
                if only is None:
                    now = (await reader.read(get, pool)).stored
                    return [*(now.listing.items if now else ()), *retracted]
                if Tool.WEB_SEARCH in policy.allowed_tools and (address := kind_of(source).address_for(only)):
                    return [*(await read_listing(get, pool, source, address)).items, *retracted]
                return stored
            except Exception as error:
                self.unread[source.name] = as_step_error(error).failure.detail
                return retracted
