"""`map` and `all`."""

import asyncio

import pytest

from nightdesk.kernel import Refused, Run, StepFailed, action, query, workflow
from tests.kernel.bindery import fold, print_cover, sew
from tests.kernel.world import tell
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite


@query(version=1)
async def count_sheets() -> list[int]:
    return await tell("count_sheets")


@pytest.mark.thorough
async def test_one_more_item_reruns_one_branch_and_results_keep_their_order(host, world):
    @workflow("folding", version=1)
    async def folding(run: Run) -> list[int]:
        return await run.map(fold, await run.call(count_sheets))

    world.replies["count_sheets"] = [3, 1, 2, 1]
    async with host.worker(folding):
        run = await host.run(folding)
        assert (run.result, sorted(world.given_to("fold"))) == ([6, 2, 4, 2], [1, 1, 2, 3])
        world.replies["count_sheets"] = [7, 1, 3, 1, 2]
        run = await host.rerun(run, redo=["count_sheets"])
    assert (run.result, world.given_to("fold")) == ([14, 2, 6, 2, 4], [7])


@pytest.mark.thorough
@on_sqlite
async def test_no_more_than_at_once_work_together_even_when_nested_or_woken_together(host):
    working, most = [], []

    @action(version=1)
    async def press(shelf: int, volume: int) -> None:
        working.append(shelf)
        most.append((len(set(working)), working.count(shelf)))
        await asyncio.sleep(0.3)
        working.remove(shelf)

    @workflow("shelves", version=1)
    async def shelves(run: Run) -> None:
        async def fill(shelf: int) -> None:
            await run.signal("go")
            await run.map(lambda volume: run.call(press, shelf, volume), range(4), at_once=3)

        await run.map(fill, range(4), at_once=2)

    async with host.worker(shelves):
        run = await host.run(shelves)
        assert len(run.waits) == 4
        await asyncio.gather(*(host.runs.signal(run.id, "go") for _ in range(4)))
        assert (await host.rested(run.id)).status == "COMPLETED"
    assert (len(most), max(each[0] for each in most) <= 2, 1 < max(each[1] for each in most) <= 3) == (16, True, True)


@pytest.mark.thorough
async def test_a_waiting_branch_frees_its_slot(host):
    @workflow("covers", version=1)
    async def covers(run: Run) -> list[str]:
        return await run.map(print_cover, "abcdef", at_once=2)

    async with host.worker(covers):
        run = await host.run(covers)
        assert [wait.about["title"] for wait in run.waits] == list("abcdef")
        for wait in reversed(run.waits):
            await host.runs.complete(wait.key, wait.about["title"].upper())
        assert (await host.rested(run.id)).result == list("ABCDEF")


@on_sqlite
async def test_the_first_items_failure_is_raised_whichever_came_first_and_it_outranks_a_wait(host, world):
    @action(version=1)
    async def trim(edge: str) -> None:
        await tell(edge)
        if "fails" in edge:
            raise Refused(edge)

    @workflow("trimming", version=1)
    async def trimming(run: Run) -> str:
        async def one(edge: str) -> None:
            await (run.ask("Trim?") if edge == "asks" else run.call(trim, edge))

        try:
            await run.map(one, ["asks", "fails late", "works late", "fails early", "never starts"], at_once=3)
        except StepFailed as error:
            await run.signal("go on")
            return error.detail
        return "nothing failed"

    async def one_has_failed():
        return any(step.result == "failed" for step in (await host.runs.show(run_id)).steps)

    world.held = {"fails late", "works late"}
    async with host.worker(trimming):
        run_id = await host.start(trimming)
        await soon(one_has_failed)
        world.released.set()
        run = await host.rested(run_id)
        assert [step.result for step in run.steps] == ["withdrawn", "failed", "done", "failed", "waiting"]
        await host.runs.signal(run_id, "go on")
        assert ((await host.rested(run_id)).result, "never starts" in world.names) == ("fails late", False)


@on_sqlite
async def test_a_call_is_reused_wherever_new_code_puts_it(host, world):
    @workflow("both", version=1)
    async def both(run: Run) -> list[int]:
        await run.map(sew, [7])
        return list(await run.all(run.call(fold, 1), run.call(sew, 5)))

    @workflow("both", version=2)
    async def three(run: Run) -> list[int]:
        async def folded(sheet: int) -> int:
            return await run.call(fold, sheet)

        await run.map(lambda _: run.log("sewing"), [7])
        await run.map(lambda pages: run.call(sew, pages), [7])
        return list(await run.all(folded(4), run.call(sew, 5), folded(1)))

    async with host.worker(both, three) as runs:
        run = await host.run(both)
        world.forget()
        await runs.rerun(run.id, version=2)
        assert (run.result, (await host.rested(run.id)).result, world.given_to("fold")) == ([2, 5], [8, 5, 2], [4])
    assert world.of("sew") == []


@on_sqlite
async def test_deferred_work_is_not_started_twice_because_a_sibling_failed(host, world):
    @workflow("pair", version=1)
    async def pair(run: Run) -> str:
        return (await run.all(run.call(print_cover, "Atlas"), run.call(sew, 5)))[0]

    world.replies["sew"] = Reply(status=500)
    async with host.worker(pair):
        run = await host.run(pair)
        (begun,) = world.of("print_cover")
        del world.replies["sew"]
        run = await host.rerun(run)
        assert ([wait.key for wait in run.waits], world.names) == ([begun.key], ["sew"])
        assert (await host.rested(await host.runs.complete(begun.key, "blue"))).result == "blue"
