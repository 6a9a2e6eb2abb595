"""A counterpart of each of nb-workflow's 19 conformance cases. Where that has a second runner, this has a process."""

import asyncio
import zlib

import pytest
from sqlalchemy import update

from kernel import plain
from kernel.messages import ScriptCall
from nightdesk.kernel import Conflict, Late, Run, Runs, workflow
from nightdesk.kernel._catalogue import Catalogue
from settle import Refused
from store import tables, values
from store.kernel import calls, runs
from tests.kernel.bindery import book, cover
from tests.support.server import Reply
from tests.support.waiting import soon


@pytest.fixture
def stored(database):
    """Runs with no Temporal behind them."""
    return Runs(None, database, Catalogue([book]))


# The backend


async def test_stored_runs_are_copies(stored):
    sheets = [1, 2]
    run_id = await stored.start(book, sheets)
    sheets.append(3)
    (await stored.show(run_id)).input.append(4)
    assert (await stored.show(run_id)).input == [1, 2]


async def test_a_duplicate_id_is_refused(stored):
    await stored.start(book, [1], id="atlas")
    with pytest.raises(Conflict, match="already a run atlas"):
        await stored.start(book, [2], id="atlas")
    assert [(await stored.show(each.id)).input for each in await stored.list()] == [[1]]


async def test_each_rerun_raises_the_revision_by_one(stored):
    run_id, revisions = await stored.start(book, [1]), []
    for _ in range(3):
        revisions.append((await stored.show(run_id)).revision)
        await stored.cancel(run_id)
        await stored.rerun(run_id)
    assert revisions == [1, 2, 3]


async def test_a_stale_save_is_refused_and_changes_nothing(stored, database):
    run_id = await stored.start(book, [1])
    with database.writing() as tx:
        held = runs.lock(tx, run_id)
        stale = held.stamp
        row = calls.visit(held, ScriptCall(stamp=stale, slot="a", kind="action", name="fold")).row
    await stored.cancel(run_id)
    await stored.rerun(run_id)
    with database.writing() as tx:
        assert isinstance(runs.lock(tx, run_id).scope.submit(runs.authority_of(stale), row.work, "late"), Refused)
        with pytest.raises(KeyError):
            calls.value_of(tx, row)


@pytest.mark.parametrize("part", ["input", "context"])
async def test_input_and_context_are_immutable(host, part):
    @workflow("meddler", version=1)
    async def meddler(run: Run, given: dict[str, str]) -> list[list[str]]:
        seen = [list(given), list(run.context)]
        given["more"] = run.context["more"] = "more"
        return [*seen, list(run.context)]

    async with host.worker(meddler):
        first = await host.run(meddler, {"a": "b"})
        again = await host.rerun(first)
    assert first.result == again.result == [["a"], ["world"], ["world"]]
    assert getattr(again, part) == {"input": {"a": "b"}, "context": {"world": host.world.url}}[part]


async def test_listing_is_by_creation_and_gives_copies(stored):
    for run_id in ("c", "a", "b"):
        await stored.start(book, [1], id=run_id)
    (await stored.list()).clear()
    assert [each.id for each in await stored.list()] == ["c", "a", "b"]


# A second runner


@pytest.mark.thorough
async def test_another_process_reruns_a_failed_run_without_repeating_its_finished_action(host, world):
    world.replies["sew"] = Reply(status=500)
    async with host.worker(book):
        failed = await host.run(book, [3])
    assert (failed.status, world.names) == ("FAILED", ["fold", "sew"])
    del world.replies["sew"]
    host.spawn("worker")
    status, run = await host.command("rerun", failed.id)
    assert (status, run["status"], world.names) == (0, "WAITING", ["fold", "sew", "sew"])
    assert len({deed.key for deed in world.of("sew")}) == 1


@pytest.mark.thorough
async def test_another_process_answers_a_stored_question(host, world):
    async with host.worker(book):
        waiting = await host.run(book, [3])
    host.spawn("worker")
    status, run = await host.command("answer", waiting.questions[0].key, "yes")
    assert (status, run["result"], world.names) == (0, "shipped", ["fold", "sew", "ship"])


# Values


def test_the_order_of_keys_does_not_affect_the_reference(database):
    with database.writing() as tx:
        one, other = (values.keep_json(tx, plain.to_json(each, "it")) for each in ({"a": 1, "b": 2}, {"b": 2, "a": 1}))
    assert one == other


def test_reads_are_copies(database):
    with database.writing() as tx:
        ref = values.keep_json(tx, '{"a":[1]}')
        values.load(tx, ref, dict)["a"].append(2)
        assert values.load(tx, ref, dict) == {"a": [1]}


async def test_a_value_with_the_wrong_hash_is_refused(stored, database):
    run_id = await stored.start(book, [1])
    with database.writing() as tx:
        tx.db.execute(update(tables.values).values(body=zlib.compress(b"[2]")))
    with pytest.raises(values.DamagedValue, match="does not match its hash"):
        await stored.show(run_id)


# Deferred actions


@pytest.fixture
async def pending(host):
    async with host.worker(cover):
        yield await host.run(cover, "Atlas")


async def test_the_pending_record_is_stored(pending, world):
    (wait,) = pending.waits
    assert (pending.status, wait.name, wait.receipt) == ("WAITING", "print_cover", "job for Atlas")
    assert (wait.about, wait.key) == ({"title": "Atlas"}, world.deeds[0].key)


async def test_another_process_completes_it(host, pending, world):
    status, run = await host.command(
        "complete", pending.waits[0].key, "--result", '"blue"', "--receipt", "job for Atlas"
    )
    assert (status, run["result"], world.names) == (0, "blue", ["print_cover", "sew"])


async def race(host, pending, *results):
    commands = (
        host.command("complete", pending.waits[0].key, "--result", f'"{each}"', "--no-wait") for each in results
    )
    return [status for status, _ in await asyncio.gather(*commands)], await host.rested(pending.id)


@pytest.mark.thorough
async def test_identical_racing_completions_are_recorded_once(host, pending, world):
    statuses, run = await race(host, pending, "blue", "blue")
    assert (statuses, run.result, run.refusals, world.names) == ([0, 0], "blue", (), ["print_cover", "sew"])
    assert await host.runs.complete(pending.waits[0].key, "blue") == run.id


@pytest.mark.thorough
async def test_of_two_different_completions_exactly_one_wins(host, pending):
    statuses, run = await race(host, pending, "blue", "red")
    assert (sorted(statuses), run.result) == ([0, 3], ["blue", "red"][statuses.index(0)])
    assert [each.reason for each in run.refusals] == ["conflict"]


async def test_cancelling_leaves_a_tombstone_and_a_later_completion_is_late(host, pending):
    await host.runs.cancel(pending.id)
    with pytest.raises(Late):
        await host.runs.complete(pending.waits[0].key, "blue")
    run = await host.runs.show(pending.id)
    assert (run.status, run.waits, [step.result for step in run.steps]) == ("CANCELLED", (), ["withdrawn"])


async def test_a_large_result_becomes_a_reference_and_replays(host, pending, world):
    large = "".join(f"{number:07} " for number in range(400_000))  # Above Temporal's limit for a payload.
    run = await host.rested(await host.runs.complete(pending.waits[0].key, large))
    assert run.result == large
    assert len((await host.workflow(run.id).fetch_history()).to_json()) < 200_000
    assert ((await host.rerun(run)).result, world.deeds) == (large, [])


@pytest.mark.thorough
async def test_a_crash_after_a_completion_is_accepted_is_recovered_from(host, stored):
    async with host.worker(cover):
        pending = await host.run(cover, "Atlas")
    await stored.complete(pending.waits[0].key, "blue")  # As a process that died before it could tell Temporal.
    host.spawn("worker")

    async def result():
        return (await host.runs.show(pending.id)).result

    assert await soon(result) == "blue"
