"""What every activity gets without asking: a heartbeat, and a tidy failure when the database is away."""

import asyncio
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from activities.models import downloads
from briefing.messages import RUN_NODE, STORE_UNAVAILABLE
from store.database import StoreUnavailable

HEARTBEAT_SECONDS = 2


class HeartbeatInterceptor(Interceptor):
    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Heartbeats(next)


class _Heartbeats(ActivityInboundInterceptor):
    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        # Without a heartbeat an activity never hears a cancel, and a dead worker is missed until the time limit.
        beating = asyncio.create_task(_beat())
        try:
            return await super().execute_activity(input)
        except StoreUnavailable as error:
            raise ApplicationError(str(error), type=STORE_UNAVAILABLE) from None
        finally:
            beating.cancel()


async def _beat() -> None:
    while True:
        await asyncio.sleep(HEARTBEAT_SECONDS)
        # So a command that follows the run from another process can show why it waits.
        if activity.info().activity_type == RUN_NODE.name and (download := downloads.current()):
            activity.heartbeat(download)
        else:
            activity.heartbeat()
