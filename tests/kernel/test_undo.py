"""A failed or cancelled run undoes what it sent, newest first, once."""

from contextlib import suppress

import pytest

from nightdesk.kernel import Conflict, Run, StepFailed, workflow
from store import stops
from store.reports import overview
from tests.kernel.test_waits import reset
from tests.kernel.travel import dinner, reserve, trip
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite


def released(world):
    return [what for what, _ in world.given_to("release")]


async def test_a_failure_undoes_its_own_sends_and_its_childs(host, world):
    async with host.worker(trip):
        run = await host.answer(await host.run(trip), False)
        assert world.given_to("release") == [[each, f"ticket for {each}"] for each in ("car", "hotel", "flight")]
        assert (run.status, run.undo, run.children[0].undo) == ("FAILED", "UNDONE", "UNDONE")
        assert [each.status for each in run.effects if each.version == 1] == ["COMPENSATED", "COMMITTED", "COMPENSATED"]

        await host.closed(run.id)
        await reset(host, run.id)
        await host.runs.undo(run.id)
        assert ((await host.rested(run.id)).undo, len(world.of("release")), len(world.of("reserve"))) == (
            "UNDONE",
            3,
            3,
        )
        for each in (run, run.children[0]):
            with pytest.raises(Conflict, match="has been undone"):
                await host.runs.rerun(each.id)


@on_sqlite
async def test_what_never_arrived_is_not_undone(host, world):
    world.replies["reserve"] = lambda what: "refuse" if what == "car" else None
    async with host.worker(trip):
        run = await host.run(trip)
    assert (run.status, run.undo, released(world)) == ("FAILED", "UNDONE", ["hotel", "flight"])


@on_sqlite
async def test_nothing_is_undone_unasked_nor_while_the_run_is_live(host, world):
    async with host.worker(dinner):
        run = await host.run(dinner)
        with pytest.raises(Conflict, match="Only a run that has failed or was cancelled"):
            await host.runs.undo(run.id)
        await host.runs.cancel(run.id)
        assert ((await host.rested(run.id)).undo, released(world)) == (None, [])
        status, run = await host.command("undo", run.id)
    assert (status, run["undo"], released(world)) == (0, "UNDONE", ["table", "taxi"])


@on_sqlite
@pytest.mark.parametrize(("verdict", "undone"), [("arrived", ["table", "taxi"]), ("drop", ["taxi"])])
async def test_a_send_in_doubt_is_undone_only_if_a_person_says_that_it_arrived(host, world, verdict, undone):
    world.replies["telephone"] = Reply(status=500)
    async with host.worker(dinner):
        run = await host.run(dinner)
        await host.runs.cancel(run.id)
        await host.runs.undo(run.id)
        assert ((await host.rested(run.id)).undo, released(world)) == ("WAITING", [])
        assert host.spawn("effects", "resolve", run.effects[-1].key, verdict, "--no-wait").wait() == 0
        assert ((await host.rested(run.id)).undo, released(world)) == ("UNDONE", undone)


@on_sqlite
async def test_an_undo_that_fails_holds_back_the_older_ones_until_it_is_tried_again(host, world):
    world.replies["release"] = "refuse"
    async with host.worker(trip):
        run = await host.answer(await host.run(trip), False)
        assert (run.undo, released(world)) == ("WAITING", ["car"] * 3)
        del world.replies["release"]
        world.forget()
        await host.runs.undo(run.id)
        assert ((await host.rested(run.id)).undo, released(world)) == ("UNDONE", ["car", "hotel", "flight"])


@on_sqlite
async def test_the_emergency_stop_holds_an_undo(host, world, database):
    async with host.worker(trip):
        run = await host.run(trip)
        await database.write(stops.place, "publish", "", "an operator")
        await host.runs.cancel(run.id)
        assert ((await host.rested(run.id)).undo, released(world)) == ("WAITING", [])
        await database.write(stops.lift, "publish")

        async def undone():
            await host.sweep()
            return (await host.runs.show(run.id)).undo == "UNDONE"

        await soon(undone)
    assert released(world) == ["car", "hotel", "flight"]


@on_sqlite
async def test_a_later_version_undoes_what_an_earlier_one_sent(host, world):
    @workflow("dinner", version=2)
    async def later(run: Run) -> None:
        pass

    async with host.worker(dinner):
        run = await host.run(dinner)
        await host.runs.cancel(run.id)
    async with host.worker(later):
        await host.runs.undo(run.id)
        assert ((await host.rested(run.id)).undo, released(world)) == ("UNDONE", ["table", "taxi"])


@on_sqlite
async def test_what_arrived_only_on_a_rerun_is_undone_first(host, world):
    @workflow("both", version=1)
    async def both(run: Run) -> None:
        with suppress(StepFailed):
            await run.publish(reserve, "car")
        await run.publish(reserve, "hotel")
        raise ValueError("no visa")

    world.replies["reserve"] = lambda what: "refuse" if what == "car" else None
    async with host.worker(both):
        run = await host.run(both)
        del world.replies["reserve"]
        await host.rerun(run)
        await host.runs.undo(run.id)
        assert ((await host.rested(run.id)).undo, released(world)) == ("UNDONE", ["car", "hotel"])


async def test_the_newest_is_undone_first_though_the_clock_went_back(host, world, clock):
    def turn_back(_):
        clock.advance(minutes=-1)

    world.replies["reserve"] = turn_back
    async with host.worker(trip):
        run = await host.answer(await host.run(trip), False)
    assert (run.undo, released(world)) == ("UNDONE", ["car", "hotel", "flight"])


@on_sqlite
async def test_a_correction_that_never_went_out_does_not_make_its_send_the_newest(host, world, database):
    @workflow("moved", version=1, undo=True)
    async def moved(run: Run, room: str) -> None:
        await run.publish(reserve, room, name="room")
        await run.publish(reserve, "car")
        await run.ask("Another room?")
        await run.continue_with("suite")

    async with host.worker(moved):
        run = await host.run(moved, "attic")
        await database.write(stops.place, "publish", "", "an operator")
        assert len((await host.answer(run)).effects) == 3
        await host.runs.cancel(run.id)
        await host.rested(run.id)
        await database.write(stops.lift, "publish")
        await host.runs.undo(run.id)
        assert ((await host.rested(run.id)).undo, released(world)) == ("UNDONE", ["car", "attic"])


@on_sqlite
@pytest.mark.thorough
async def test_an_undo_in_doubt_is_told_from_the_send_and_one_that_is_dropped_leaves_that_standing(host, world):
    world.replies["release"] = lambda given: Reply(status=500) if given[0] == "table" else None
    async with host.worker(dinner):
        run = await host.run(dinner)
        await host.runs.cancel(run.id)
        await host.runs.undo(run.id)
        await host.rested(run.id)
        (doubt,) = overview.unfinished_deliveries(host.database, None)
        assert (doubt.payload, doubt.undoes) == ("table", "a promise")
        assert host.spawn("effects", "resolve", doubt.key, "drop", "--no-wait").wait() == 0
        run = await host.rested(run.id)
    assert (run.undo, [each.target for each in run.still_sent]) == ("UNDONE", ["telephone"])


@pytest.mark.thorough
async def test_a_saga_is_undone_once_through_a_killed_worker(host, world):
    def die_at_the_hotel(given):
        if released(world) == ["car", "hotel"]:
            first.kill()
            first.wait()

    world.replies["release"] = die_at_the_hotel
    first = host.spawn("worker", workflows="tests.kernel.travel")
    run = await host.run(trip)
    await host.runs.answer(run.questions[0].key, False)
    await soon(lambda: first.poll() is not None)
    async with host.worker(trip):
        run = await host.rested(run.id)

    # The one whose answer was lost goes again under its key, which a keyed target takes once.
    taken = {deed.key: deed.given[0] for deed in world.of("release")}
    assert (run.undo, released(world)) == ("UNDONE", ["car", "hotel", "hotel", "flight"])
    assert list(taken.values()) == ["car", "hotel", "flight"]
