"""The pure core as workflow state, in the sandbox and on a real server."""

import asyncio

import pytest
from temporalio import activity
from temporalio.client import Client
from temporalio.worker import Replayer, Worker

from examples.with_temporal import PlanTrip
from tests.settle.sandboxed import Forecast


class SlowInParis:
    """Takes no notice of cancellation."""

    def __init__(self):
        self.asked, self.started, self.may_finish = [], asyncio.Event(), asyncio.Event()

    @activity.defn
    async def look_up(self, subject: str) -> str:
        self.asked.append(subject)
        if subject == "Paris":
            self.started.set()
            await self.may_finish.wait()
        return f"notes on {subject}"


@pytest.fixture
async def client(temporal, namespace):
    return await Client.connect(temporal.address, namespace=namespace)


async def until(handle, query, holds):
    while not holds(await handle.query(query)):  # noqa: ASYNC110
        await asyncio.sleep(0.02)


async def test_a_late_activity_is_refused_and_replay_gives_the_same_trace(client):
    source = SlowInParis()
    # With no cache, every task and every query replays the history from its start.
    async with Worker(
        client, task_queue="q", workflows=[Forecast], activities=[source.look_up], max_cached_workflows=0
    ):
        handle = await client.start_workflow(Forecast.run, id="forecast", task_queue="q")
        await source.started.wait()
        await handle.signal(Forecast.move_to, "Oslo")
        await until(handle, Forecast.trace, lambda trace: trace[-1]["kind"] == "settled")
        source.may_finish.set()
        result = await handle.result()
        assert await handle.query(Forecast.trace) == result["trace"]

    assert result["outcomes"] == ["Settled(revision=Revision(number=2))", "Superseded(by=Revision(number=2))"]
    assert result["shown"] == "notes on Oslo"
    assert [event["kind"] for event in result["trace"][-3:]] == ["settled", "completed", "refused"]
    await Replayer(workflows=[Forecast]).replay_workflow(await handle.fetch_history())


async def test_the_examples_workflow_redoes_only_what_was_corrected_and_replays(client):
    source = SlowInParis()
    async with Worker(client, task_queue="q", workflows=[PlanTrip], activities=[source.look_up]):
        trip = {"city": "Paris", "sport": "skiing"}
        handle = await client.start_workflow(PlanTrip.run, trip, id="trip", task_queue="q")
        await source.started.wait()
        await until(handle, PlanTrip.notes, lambda notes: notes["packing"])
        await handle.signal(PlanTrip.correct, trip | {"city": "Oslo"})
        assert await handle.result() == {"weather": "notes on Oslo", "packing": "notes on skiing"}

    assert sorted(source.asked) == ["Oslo", "Paris", "skiing"]
    await Replayer(workflows=[PlanTrip]).replay_workflow(await handle.fetch_history())
