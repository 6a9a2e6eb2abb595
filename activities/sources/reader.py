"""One read of a source, in the light of what is remembered of it. Editions and polls both read this way."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from activities.sources.listings import Get, get_page, kind_of, parse_listing, read_listing, read_parts
from activities.sources.paging import Pager
from activities.sources.sitemaps import SitemapIndex
from activities.web.pool import Pool
from activities.web.response import unavailable
from briefing import sources
from briefing.failure import ErrorClass, Failure, StepError
from briefing.phrases import Phrase
from briefing.policy.passwords import without_passwords
from briefing.policy.sources import Source
from briefing.sources import Copy, SourceRead, SourceRecord, Validators
from briefing.sources.identity import page_of
from store.database import Transaction
from store.memory.sources import recall_source


def _never(_: StepError) -> bool:
    return False


@dataclass(frozen=True)
class SourceReader:
    source: Source
    record: SourceRecord
    stored: Copy | None
    now: datetime

    @classmethod
    def recalled(cls, tx: Transaction, domain: str, source: Source) -> "SourceReader":
        return cls(source, *recall_source(tx, domain, without_passwords(source.name)), tx.now)

    async def read(
        self, get: Get, pool: Pool, since: datetime | None = None, will_retry: Callable[[StepError], bool] = _never
    ) -> SourceRead:
        """Its pages are followed back to `since`. `will_retry` says whether an error would have it read again."""
        if self._must_wait and (then := self.record.not_before):
            detail = Phrase("the server has asked not to be read again before {then} UTC", f"{then:%Y-%m-%d %H:%M}")
            raise StepError(ErrorClass.RATE_LIMIT, detail, (then - self.now).total_seconds())
        read_at = partial(self._read_at, get, pool, since or self.now, will_retry)
        if self.record.moved_to:
            try:
                return await read_at(self.record.moved_to)
            except StepError as error:
                if error.failure.may_pass:
                    raise
        return await read_at(kind_of(self.source).address())

    def given_up(self, failure: Failure, retry_after: float | None) -> SourceRead:
        polled = self.stored if self.source.poll_minutes else None
        if self._must_wait:  # The server was not asked, so there is nothing new to remember.
            return SourceRead(record=self.record, stored=polled, failure=failure)
        return sources.failed(self.record, polled, failure, self.now, retry_after)

    @property
    def _must_wait(self) -> bool:
        return self.record.not_before is not None and self.now < self.record.not_before

    async def _read_at(
        self, get: Get, pool: Pool, since: datetime, will_retry: Callable[[StepError], bool], url: str
    ) -> SourceRead:
        source, old, kind = self.source, self.stored, kind_of(self.source)
        settings = f"{kind.version} {source.model_dump_json(include={'kind', 'timezone', 'select', 'headers_env'})}"
        response = await get_page(get, source, url, old.validators_for(settings, since, self.now) if old else None)
        if response.not_modified and old:
            new = old
        else:
            shelved = old.shelf.stamps() if old and old.shelf and old.settings == settings else []
            listing, validators, paged_back_to = await pool.run(parse_listing, response, source, shelved), None, None
            if isinstance(listing, SitemapIndex):  # It need not change when its parts do, so it gets no validators.
                listing = await read_parts(get, pool, listing, source)
            elif kind.newest_first and (response.etag or response.last_modified):
                validators = Validators(url=response.url, etag=response.etag, last_modified=response.last_modified)
            if source.search and kind.newest_first and not listing.items and old and old.front.items:
                # What a search by date has found once, it goes on finding. A busy arXiv says that nothing matches.
                doubt = unavailable(Phrase("it finds nothing, though it has before"))
                if will_retry(doubt):
                    raise doubt
                listing = listing.model_copy(update={"warnings": (*listing.warnings, doubt.failure.detail)})
            if listing.next_page:
                kept = bool(source.poll_minutes and old and old.serves(settings, since))
                pager, paged_back_to = Pager(kind, since, await asyncio.to_thread(self._known), kept), since
                listing = await pager.follow(listing, partial(read_listing, get, pool, source), will_retry)
            new = Copy(
                front=listing,
                read_at=self.now,
                settings=settings,
                validators=validators,
                paged_back_to=paged_back_to,
                by_relevance=not kind.newest_first,
            )
        present = response.moved_to or url
        # Where a search has led says nothing of the address that the policy gives.
        moved_to = present if present != source.url and kind.address() == source.url else None
        return await asyncio.to_thread(
            sources.succeeded, self.record, old, new, self.now, moved_to=moved_to, source=source
        )

    def _known(self) -> frozenset[str]:
        if self.stored is None:
            return frozenset()
        return frozenset(page_of(item.url) for item in self.stored.known_items)
