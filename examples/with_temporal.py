"""The pure core inside a workflow: a signal corrects the input while activities run.

The settler is ordinary workflow state, which replay rebuilds. To guard what an activity itself writes, use
`settle.sql`. Run this with the address of a Temporal server, and optionally a namespace.
"""

import asyncio
import sys
import uuid
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.common import RetryPolicy
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

from settle import Failed, Settled, Settler


@activity.defn
async def look_up(subject: str) -> str:
    await asyncio.sleep(60 if subject == "Paris" else 0)
    return f"notes on {subject}"


async def look_up_in_activity(subject: str) -> str:
    return await workflow.execute_activity(
        look_up, subject, start_to_close_timeout=timedelta(minutes=2), retry_policy=RetryPolicy(maximum_attempts=3)
    )


@workflow.defn
class PlanTrip:
    @workflow.init
    def __init__(self, trip: dict[str, str]) -> None:
        self.settler = Settler[dict[str, str], None](now=workflow.time)
        self.parts = [
            self.settler.resource("weather", lambda trip: trip["city"]),
            self.settler.resource("packing", lambda trip: trip["sport"]),
        ]
        self.revision = self.settler.receive(trip)

    @workflow.signal
    def correct(self, trip: dict[str, str]) -> None:
        self.revision = self.settler.receive(trip)

    @workflow.query
    def notes(self) -> dict[str, str | None]:
        return {part.name: part.emit() for part in self.parts}

    @workflow.run
    async def run(self, trip: dict[str, str]) -> dict[str, str | None]:
        while True:
            revision = self.revision
            await asyncio.gather(*(part.run(revision, look_up_in_activity) for part in self.parts))
            match await self.settler.settle(revision):
                case Settled():
                    return self.notes()
                case Failed(error, resource):
                    raise ApplicationError(f"{resource} failed") from error


async def main(address: str, namespace: str = "default") -> None:
    client, name = await Client.connect(address, namespace=namespace), f"trip-{uuid.uuid4()}"
    async with Worker(client, task_queue=name, workflows=[PlanTrip], activities=[look_up]):
        plan = await client.start_workflow(PlanTrip.run, {"city": "Paris", "sport": "skiing"}, id=name, task_queue=name)
        await plan.signal(PlanTrip.correct, {"city": "Oslo", "sport": "skiing"})
        print(await plan.result())


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
