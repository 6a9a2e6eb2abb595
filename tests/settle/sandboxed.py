"""A workflow that imports `settle` inside the sandbox, and whose activity's late result does reach it."""

import asyncio
from dataclasses import asdict
from datetime import timedelta

from temporalio import workflow

from settle import Settler


@workflow.defn
class Forecast:
    def __init__(self):
        self.settler = Settler("forecast", now=workflow.time)
        self.weather = self.settler.resource("weather", lambda city: city)
        self.runs = []

    @workflow.signal
    def move_to(self, city):
        self.runs.append(asyncio.create_task(self.weather.run(self.settler.receive(city), self.look_up)))

    @workflow.query
    def trace(self):
        return [asdict(event) for event in self.settler.trace()]

    @workflow.run
    async def run(self):
        paris = self.settler.receive("Paris")
        slow = asyncio.create_task(self.weather.run(paris, self.look_up))
        oslo = (await self.settler.settle(paris)).by
        settled = await self.settler.settle(oslo)
        late = await slow

        copy = Settler("forecast")
        weather = copy.resource("weather", lambda city: city)
        copy.restore(self.settler.snapshot())
        return {"outcomes": [repr(settled), repr(late)], "shown": weather.emit(), "trace": self.trace()}

    async def look_up(self, city):
        return await workflow.execute_activity(
            "look_up",
            city,
            start_to_close_timeout=timedelta(minutes=1),
            cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        )
