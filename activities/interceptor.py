"""What every activity gets without asking: a heartbeat, and a tidy failure when the database is away."""

import asyncio
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from briefing.messages import STORE_UNAVAILABLE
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
        activity.heartbeat()
