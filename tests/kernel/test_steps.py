"""What is reused, what is redone, and what a failure is."""

import asyncio
from datetime import timedelta

import pytest
from pydantic import BaseModel

from nightdesk.kernel import Refused, Run, StepFailed, action, observer, query, workflow
from store.database import StoreUnavailable
from store.kernel import calls
from tests.kernel.bindery import book
from tests.kernel.world import tell
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite


@query(version=1)
async def plan() -> list[str]:
    return await tell("plan")


@action(version=1)
async def paint(wall: str) -> str:
    await tell("paint", wall)
    return wall.upper()


@action(version=1, ordered=True)
async def varnish(coat: int) -> None:
    await tell("varnish", coat)


@workflow("room", version=1)
async def room(run: Run) -> list[str]:
    painted = [await run.call(paint, wall) for wall in await run.call(plan)]
    await run.log("painted", walls=painted)
    await run.call(varnish, 1)
    await run.call(varnish, 2)
    return painted


@pytest.mark.thorough
async def test_a_rerun_reuses_all_and_a_change_redoes_what_depends_on_it_or_is_ordered_after_it(host, world):
    async def with_plan(*walls):
        world.replies["plan"] = walls
        return await host.rerun(first, redo=["plan"])

    world.replies["plan"] = ["north", "south"]
    async with host.worker(room):
        first = await host.run(room)
        keys = [deed.key for deed in world.of("varnish")]
        again = await host.rerun(first)
        assert (again.result, again.revision, world.deeds) == (["NORTH", "SOUTH"], 2, [])
        assert {step.result for step in again.steps if step.revision == 2} == {"reused"}

        await with_plan("north", "south")
        assert world.names == ["plan"]
        assert (await with_plan("east", "north", "south")).result == ["EAST", "NORTH", "SOUTH"]
        assert (world.given_to("paint"), world.given_to("varnish")) == (["east"], [1, 2])
        keys += [deed.key for deed in world.of("varnish")]
        # Back to the first plan. The varnish has been redone since, so its first result no longer holds.
        await with_plan("north", "south")
        assert (world.given_to("paint"), world.given_to("varnish")) == ([], [1, 2])
        assert len({*keys, *(deed.key for deed in world.of("varnish"))}) == 6


@on_sqlite
async def test_invalidation_travels_neither_upward_nor_sideways(host, world):
    @workflow("rooms", version=1)
    async def rooms(run: Run) -> None:
        walls = await run.call(plan)

        async def finish(index: int) -> None:
            await run.call(paint, walls[index])
            await run.call(varnish, index)

        await run.map(finish, [0, 1])
        await run.call(varnish, 9)

    world.replies["plan"] = ["north", "south"]
    async with host.worker(rooms):
        run = await host.run(rooms)
        world.replies["plan"] = ["north", "west"]
        await host.rerun(run, redo=["plan"])
    assert (world.given_to("paint"), world.given_to("varnish")) == (["west"], [1])


class Weather(BaseModel):
    wind: float
    sky: str = "clear"


@on_sqlite
async def test_calls_are_typed_an_identical_one_is_a_new_one_and_time_and_chance_are_journalled(host, world):
    @query(version=1)
    async def look_out(last: Weather | None = None) -> Weather:
        return await tell("look_out", last and last.wind)

    @workflow("watch", version=1)
    async def watch(run: Run) -> list[str]:
        while (weather := await run.call(look_out)).wind > 20:
            await run.sleep(timedelta(seconds=0.1))
        await run.checkpoint("calm", weather)
        return [(await run.now()).isoformat(), str((await run.random()).random()), str((await run.random()).random())]

    winds = [30, 25, 10]
    world.replies["look_out"] = lambda _: {"wind": winds.pop(0)}
    async with host.worker(watch):
        run = await host.run(watch)
        assert (len(world.deeds), run.checkpoints, len(set(run.result))) == (
            3,
            {"calm": {"wind": 10, "sky": "clear"}},
            3,
        )
        assert ((await host.rerun(run)).result, world.deeds) == (run.result, [])


@on_sqlite
async def test_only_successes_are_journalled_and_each_failure_says_what_it_was(host, world):
    @action(version=1, attempts=2, timeout_seconds=0.5)
    async def risky(how: str) -> int:
        await tell("risky", how)
        if how == "refuses":
            raise Refused("no")
        if how == "hangs":
            await asyncio.Event().wait()
        return {"mistypes": "seven"}[how]

    @workflow("gamble", version=1)
    async def gamble(run: Run) -> list[str]:
        async def cause(how: str) -> str:
            try:
                await run.call(risky, how)
            except StepFailed as error:
                return error.cause
            return "none"

        return await run.map(cause, ["refuses", "hangs", "mistypes", "raises"])

    async with host.worker(gamble):
        run = await host.run(gamble)
        first = sorted((deed.given, deed.key) for deed in world.deeds)
        assert run.result == ["Refused", "TimedOut", "BadInput", "KeyError"]
        assert [given for given, _ in first] == ["hangs", "hangs", "mistypes", "raises", "raises", "refuses"]
        await host.rerun(run)
    assert sorted((deed.given, deed.key) for deed in world.deeds) == first


@on_sqlite
async def test_a_scripts_own_error_fails_the_run_with_its_line(host):
    @workflow("careless", version=1)
    async def careless(run: Run) -> None:
        await run.emit("found", {"walls": [1, {2}]})

    async with host.worker(careless):
        run = await host.run(careless)
    line = careless.script.__code__.co_firstlineno + 2
    assert (run.status, run.error) == (
        "FAILED",
        f"payload.walls[1] is of the type set, which JSON cannot hold (line {line})",
    )


@pytest.mark.thorough
async def test_a_failure_to_persist_is_not_the_scripts_failure_and_repeats_no_work(host, world, monkeypatch):
    outages, commit = [StoreUnavailable("away")] * 2, calls.commit

    def flaky(*given):
        if outages:
            raise outages.pop()
        commit(*given)

    monkeypatch.setattr(calls, "commit", flaky)
    world.replies["plan"] = []
    async with host.worker(room):
        run = await host.run(room)
    assert (run.status, outages, world.names) == ("COMPLETED", [], ["plan", "varnish", "varnish"])


async def test_a_result_that_comes_after_a_cancel_is_refused_on_record(host, world, monkeypatch):
    monkeypatch.setattr("activities.interceptor.HEARTBEAT_SECONDS", 5)
    world.replies["plan"], world.held = ["north"], {"paint"}
    async with host.worker(room):
        run_id = await host.start(room)
        await soon(lambda: world.of("paint"))
        await host.runs.cancel(run_id)
        world.released.set()

        async def refused():
            return (run := await host.runs.show(run_id)).refusals and run

        run = await soon(refused)
    assert ([step.result for step in run.steps], world.of("varnish")) == (["done", "refused"], [])


SEEN = []


@observer
async def breaks(event):
    raise RuntimeError("the dashboard is down")


@observer
async def remembers(event):
    SEEN.append(event)


@on_sqlite
async def test_events_are_emitted_once_and_a_failing_observer_changes_nothing(host):
    @workflow("chatty", version=1)
    async def chatty(run: Run) -> str:
        await run.emit("begun", {"by": "night"})
        await run.progress(1, 2)
        return "fine"

    async with host.worker(chatty):
        run = await host.rerun(await host.run(chatty))
    assert (run.result, [(each.name, each.payload) for each in run.events]) == (
        "fine",
        [("begun", {"by": "night"}), ("progress", {"done": 1, "total": 2})],
    )
    assert tuple(event for event in SEEN if event.run_id == run.id) == run.events


@pytest.mark.thorough
@pytest.mark.parametrize("held", ["fold", "ship"])
async def test_a_killed_workers_run_goes_on_elsewhere_and_nothing_is_sent_twice(host, world, held):
    world.held, worker = {held}, host.spawn("worker")
    run_id = await host.start(book, [1])
    if held == "ship":
        await host.runs.answer((await host.rested(run_id)).questions[0].key, True)
    await soon(lambda: world.of(held))
    worker.kill()
    world.released.set()
    async with host.worker(book):
        run = await host.rested(run_id)
    if held == "fold":
        assert (world.names, len({deed.key for deed in world.of("fold")})) == (["fold", "fold", "sew"], 1)
    else:
        assert (world.names, [effect.status for effect in run.effects]) == (["fold", "sew", "ship"], ["UNKNOWN"])
