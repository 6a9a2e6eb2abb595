"""One read of a source, in the light of what is remembered of it. Editions and polls both read this way."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime

from activities.sources.listings import PARSER_VERSION, Get, parse_listing, read_parts, terms_for
from activities.sources.sitemaps import SitemapIndex
from activities.web.pool import Pool
from briefing import sources
from briefing.failure import ErrorClass, Failure, StepError
from briefing.phrases import Phrase
from briefing.policy.passwords import without_passwords
from briefing.policy.sources import Source
from briefing.sources import Copy, SourceRead, SourceRecord, Validators
from store.database import Transaction
from store.memory.sources import recall_source


@dataclass(frozen=True)
class SourceReader:
    source: Source
    record: SourceRecord
    stored: Copy | None
    now: datetime

    @classmethod
    def recalled(cls, tx: Transaction, domain: str, source: Source) -> "SourceReader":
        return cls(source, *recall_source(tx, domain, without_passwords(source.url)), tx.now)

    async def read(self, get: Get, pool: Pool) -> SourceRead:
        if self._must_wait and (then := self.record.not_before):
            detail = Phrase("the server has asked not to be read again before {then} UTC", f"{then:%Y-%m-%d %H:%M}")
            raise StepError(ErrorClass.RATE_LIMIT, detail, (then - self.now).total_seconds())
        if self.record.moved_to:
            try:
                return await self._read_at(self.record.moved_to, get, pool)
            except StepError as error:
                if error.failure.may_pass:
                    raise
        return await self._read_at(self.source.url, get, pool)

    def given_up(self, failure: Failure, retry_after: float | None) -> SourceRead:
        polled = self.stored if self.source.poll_minutes else None
        if self._must_wait:  # The server was not asked, so there is nothing new to remember.
            return SourceRead(record=self.record, stored=polled, failure=failure)
        return sources.failed(self.record, polled, failure, self.now, retry_after)

    @property
    def _must_wait(self) -> bool:
        return self.record.not_before is not None and self.now < self.record.not_before

    async def _read_at(self, url: str, get: Get, pool: Pool) -> SourceRead:
        source, old = self.source, self.stored
        settings = f"{PARSER_VERSION} {source.model_dump_json(include={'timezone', 'select', 'headers_env'})}"
        known = old.validators_for(settings, self.now) if old else None
        response = await get(url, replace(terms_for(source), validators=known))
        if response.not_modified and old:
            new = old
        else:
            listing, validators = await pool.run(parse_listing, response, source), None
            if isinstance(listing, SitemapIndex):  # It need not change when its parts do, so it gets no validators.
                listing = await read_parts(get, pool, listing, source)
            elif response.etag or response.last_modified:
                validators = Validators(url=response.url, etag=response.etag, last_modified=response.last_modified)
            new = Copy(listing=listing, read_at=self.now, settings=settings, validators=validators)
        present = response.moved_to or url
        moved_to = None if present == source.url else present
        polled = source.poll_minutes is not None
        return await asyncio.to_thread(
            sources.succeeded, self.record, old, new, self.now, moved_to=moved_to, polled=polled
        )
