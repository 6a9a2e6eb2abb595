"""The baseline: a careful pipeline on Temporal alone. It drafts, waits for approval, and publishes with retries.

An approval names its draft, versions go out in order, and each has an idempotency key that survives a retry.
"""

import asyncio
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

TASK_QUEUE = "baseline"
_PATIENCE = {
    "start_to_close_timeout": timedelta(seconds=10),
    "retry_policy": RetryPolicy(maximum_interval=timedelta(seconds=5)),
}


@workflow.defn
class PlainEdition:
    def __init__(self):
        self._dropped, self._approved, self._draft, self._idle = [], set(), None, False
        self._published, self._restores, self._restored = [], [], 0

    @workflow.run
    async def run(self, job: dict) -> None:
        """Stays open, for corrections."""
        while True:
            await self._edition(job, list(self._dropped))

    async def _edition(self, job, dropped):
        self._idle = False
        draft = self._draft = await workflow.execute_activity("draft", args=[job["feed"], dropped], **_PATIENCE)
        await workflow.wait_condition(lambda: draft["token"] in self._approved or self._dropped != dropped)
        self._draft = None
        if self._dropped == dropped:
            await self._publish(job, draft["topics"])
        while self._dropped == dropped:
            self._idle = self._restored == len(self._restores)
            if self._idle:
                await workflow.wait_condition(lambda: self._dropped != dropped or self._restores[self._restored :])
            else:
                await self._publish(job, dict(enumerate(self._published, 1)).get(self._restores[self._restored], []))
                self._restored += 1

    async def _publish(self, job, topics):
        self._published.append(topics)
        data = {"domain": job["domain"], "date": job["date"], "version": len(self._published), "topics": topics}
        await asyncio.gather(
            *(workflow.execute_activity("publish", args=[*site, data], **_PATIENCE) for site in job["sites"])
        )

    @workflow.signal
    def approve(self, token: str) -> None:
        self._approved.add(token)

    @workflow.signal
    def drop(self, url: str) -> None:
        if url not in self._dropped:
            self._dropped.append(url)

    @workflow.signal
    def restore(self, version: int) -> None:
        """0 withdraws the edition."""
        if version not in self._restores:
            self._restores.append(version)

    @workflow.query
    def state(self) -> dict:
        return {"draft": self._draft, "idle": self._idle}
