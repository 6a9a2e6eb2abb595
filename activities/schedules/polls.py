"""Reads busy sources between editions, so that what they list for only a few hours is not missed."""

import asyncio
from collections.abc import Sequence

from activities.edition.journal import as_step_error
from activities.services import Services, implements
from activities.sources.listings import getter
from activities.sources.paging import reach
from activities.sources.reader import SourceReader
from briefing.failure import BadInput
from briefing.messages import POLL_SOURCES, Poll
from briefing.policy import Policy
from briefing.policy.runs import Tool
from briefing.policy.sources import Source
from briefing.sources import poll_is_due
from store import stops
from store.database import Transaction
from store.memory import sources as source_memory

_AT_ONCE = 8
_TOOLS = {Tool.WEB_FETCH, Tool.SOURCE_PARSER, Tool.LOCAL_STORE}


def due_sources(tx: Transaction, domain: str, policy: Policy) -> Sequence[Source]:
    may_search = Tool.WEB_SEARCH in policy.allowed_tools
    polled = [source for source in policy.every_source if source.poll_minutes and (may_search or not source.search)]
    if not polled or not _TOOLS.issubset(policy.allowed_tools) or stops.pause_of(tx, domain):
        return []
    records = source_memory.source_records(tx, domain)
    return [source for source in polled if poll_is_due(source, records.get(source.name), tx.now)]


class PollingActivities:
    def __init__(self, services: Services) -> None:
        self._services, self._database = services, services.database

    @implements(POLL_SOURCES)
    async def poll_sources(self, poll: Poll) -> int:
        """Each source is committed by itself and is then no longer due, so another attempt reads only the rest."""
        try:
            policy = await asyncio.to_thread(self._services.workspace.read_policy, poll.domain)
        except BadInput:
            return 0  # The sweeper reports it.
        due = await self._database.read(due_sources, poll.domain, policy)
        turns = asyncio.Semaphore(_AT_ONCE)

        async def in_turn(source: Source) -> None:
            async with turns:
                await self._poll(poll.domain, source, policy)

        for outcome in await asyncio.gather(*map(in_turn, due), return_exceptions=True):
            if outcome is not None:
                raise outcome
        return len(due)

    async def _poll(self, domain: str, source: Source, policy: Policy) -> None:
        """One attempt: the next poll is the retry."""
        if await self._database.read(stops.pause_of, domain):
            return
        reader = await self._database.read(SourceReader.recalled, domain, source)
        get = getter(self._services.web.get, allow_private=policy.allow_private_hosts, written=policy.written)
        try:
            since = reach(policy, reader.now.astimezone(policy.zone).date(), None)
            visit = await reader.read(get, self._services.pool, since)
        except Exception as raised:
            error = as_step_error(raised)
            visit = reader.given_up(error.failure, error.retry_after)
        await self._database.write(source_memory.note_visits, [await asyncio.to_thread(source_memory.prepare, visit)])
