"""The graph's nodes as empty activities, on a worker with the SDK's defaults."""

import asyncio
import os
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import Worker

QUEUE = "empty"


@activity.defn
async def node(name: str) -> str:
    return name


@workflow.defn(name="empty")
class EmptyGraph:
    def __init__(self) -> None:
        self._waiting = self._approved = False

    @workflow.run
    async def run(self, nodes: list[str], wait_before: str | None) -> None:
        for name in nodes:
            if name == wait_before:
                self._waiting = True
                await workflow.wait_condition(lambda: self._approved)
            await workflow.execute_activity(node, name, start_to_close_timeout=timedelta(minutes=1))

    @workflow.signal
    def approve(self) -> None:
        self._approved = True

    @workflow.query
    def waiting(self) -> bool:
        return self._waiting


async def main() -> None:
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"])
    await Worker(client, task_queue=QUEUE, workflows=[EmptyGraph], activities=[node]).run()


if __name__ == "__main__":
    asyncio.run(main())
