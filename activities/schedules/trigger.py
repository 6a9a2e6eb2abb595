"""What a schedule sets off: an edition, and the notices and the pruning that follow it."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any
from zoneinfo import ZoneInfo

from activities import wake
from activities.notices.notifier import Notifier
from activities.services import Services, implements
from briefing.failure import BadInput
from briefing.ids import Edition, begun_or_next
from briefing.messages import PRUNE_PAGES, SEND_NOTICES, START_EDITION, DomainNotices, Firing, Pruning
from briefing.phrases import count
from briefing.policy.runs import Retention
from store.database import Database
from store.upkeep.retention import Swept, prune

log = logging.getLogger(__name__)


class ScheduledActivities:
    def __init__(self, services: Services) -> None:
        self._workspace, self._database, self._client = services.workspace, services.database, services.client
        self._notifier = Notifier(services.workspace, services.database)

    def all(self) -> list[Callable[..., Any]]:
        return [self.start_edition, self.send_notices, self.prune_pages]

    @implements(START_EDITION)
    async def start_edition(self, firing: Firing) -> str:
        zone = ZoneInfo(firing.schedule.timezone)
        day, today = (time.astimezone(zone).date() for time in (firing.trigger.time, self._database.clock()))
        try:
            begun_or_next(day, today)
        except BadInput as error:  # A backfill may name any date.
            return f"not started: {error}"
        edition = Edition(domain=firing.schedule.domain, day=day)
        return await wake.start_run(self._client, self._database, edition, firing.trigger)

    @implements(SEND_NOTICES)
    async def send_notices(self, notices: DomainNotices) -> int:
        return await self._notifier.tell(notices.domain)

    @implements(PRUNE_PAGES)
    async def prune_pages(self, request: Pruning) -> int:
        try:
            policy = await asyncio.to_thread(self._workspace.read_policy, request.domain)
        except BadInput:
            return 0  # The edit that broke it may have been to keep pages for longer.
        return sum(each.pages for each in await prune_old_pages(self._database, request.domain, policy.retention))


async def prune_old_pages(database: Database, domain: str, retention: Retention) -> list[Swept]:
    """Safe to repeat, to cancel between editions, and to run beside any run or another pruning."""
    if retention.page_days == "forever":
        return []
    editions, swept = prune(database, domain, retention.page_days), []
    while done := await asyncio.to_thread(next, editions, None):
        log.info("pruned %s of %s", count(done.pages, "page"), done.edition)
        swept.append(done)
    return swept
