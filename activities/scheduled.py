"""What a schedule sets off: an edition, and the notices and the pruning that follow it."""

import asyncio
from collections.abc import Callable
from typing import Any
from zoneinfo import ZoneInfo

from temporalio import activity

from activities import dispatch, pruning
from activities.notices.telling import Teller
from activities.services import Services
from briefing.failure import BadInput
from briefing.ids import Edition, begun_or_next
from briefing.messages import Firing, Pruning, Telling


class ScheduledActivities:
    def __init__(self, services: Services) -> None:
        self._workspace, self._database, self._client = services.workspace, services.database, services.client
        self._teller = Teller(services.workspace, services.database)

    def all(self) -> list[Callable[..., Any]]:
        return [self.start_edition, self.send_notices, self.prune_pages]

    @activity.defn
    async def start_edition(self, firing: Firing) -> str:
        zone = ZoneInfo(firing.schedule.timezone)
        day, today = (time.astimezone(zone).date() for time in (firing.trigger.time, self._database.clock()))
        try:
            begun_or_next(day, today)
        except BadInput as error:  # A backfill may name any date.
            return f"not started: {error}"
        edition = Edition(domain=firing.schedule.domain, day=day)
        return await dispatch.start_run(self._client, self._database, edition, firing.trigger)

    @activity.defn
    async def send_notices(self, telling: Telling) -> int:
        return await self._teller.tell(telling.domain)

    @activity.defn
    async def prune_pages(self, request: Pruning) -> int:
        try:
            policy = await asyncio.to_thread(self._workspace.read_policy, request.domain)
        except BadInput:
            return 0  # The edit that broke it may have been to keep pages for longer.
        return sum(each.pages for each in await pruning.sweep(self._database, request.domain, policy.retention))
