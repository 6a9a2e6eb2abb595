"""A script's sends go through the ledger."""

import pytest

from nightdesk.kernel import Refused, Run, current_step, query, target, workflow
from store import stops
from store.kernel import publications
from store.upkeep import backup
from tests.kernel.bindery import book
from tests.kernel.test_waits import reset
from tests.kernel.world import tell
from tests.support.server import Reply
from tests.workflows.newsroom import on_sqlite


@query(version=1)
async def price() -> int:
    return await tell("price")


@target(guarantee="fenced")
async def price_list(cents: int) -> None:
    if await tell("price_list", [cents, current_step().version]) == "refuse":
        raise Refused("closed for stocktaking")


@workflow("pricing", version=1)
async def pricing(run: Run) -> None:
    cents = await run.call(price)
    if await run.ask("List it?", about=cents):
        await run.publish(price_list, cents, name="atlas")


@target(guarantee="keyed", timeout_seconds=5, key_lifetime_seconds=10)
async def announce(cents: int) -> None:
    await tell("announce", cents)


@workflow("announcing", version=1)
async def announcing(run: Run) -> None:
    await run.publish(announce, 900)


@on_sqlite
async def test_a_key_that_the_receiver_may_have_forgotten_waits_for_a_person(host, world):
    world.replies["announce"] = Reply(status=500)
    async with host.worker(announcing):
        run = await host.run(announcing)
        assert (run.status, run.effects[0].status, len(world.of("announce"))) == ("WAITING", "UNKNOWN", 1)


async def test_it_is_sent_once_through_a_reset_and_a_rerun(host, world):
    async with host.worker(book):
        run = await host.answer(await host.run(book, [1, 2]))
        assert (run.result, world.given_to("ship"), world.of("ship")[0].key) == ("shipped", [6], run.effects[0].key)
        await host.closed(run.id)
        await reset(host, run.id)
        await host.closed(run.id)
        assert len(world.of("ship")) == 1
        assert ((await host.rerun(run)).result, world.deeds) == ("shipped", [])


@pytest.mark.thorough
async def test_a_lost_reply_waits_for_a_person_even_through_a_rerun(host, world):
    world.replies["ship"] = Reply(status=500)
    async with host.worker(book):
        run = await host.answer(await host.run(book, [1]))
        assert (run.status, run.effects[0].status, len(world.of("ship"))) == ("WAITING", "UNKNOWN", 1)
        await host.runs.cancel(run.id)
        assert ((await host.rerun(run)).status, world.deeds) == ("WAITING", [])
        assert host.spawn("effects", "resolve", run.effects[0].key, "arrived", "--no-wait").wait() == 0
        assert ((await host.rested(run.id)).status, world.deeds) == ("COMPLETED", [])


@pytest.mark.thorough
@on_sqlite
async def test_a_changed_payload_is_asked_about_again_and_is_the_next_version(host, world):
    async with host.worker(pricing):
        world.replies["price"] = 900
        run = await host.answer(await host.run(pricing))
        world.replies["price"] = 950
        run = await host.rerun(run, redo=["price"])
        assert (run.questions[0].about, world.of("price_list")) == (950, [])
        await host.answer(run)
        assert world.given_to("price_list") == [[950, 2]]
        world.replies["price"] = 900
        await host.rerun(run, redo=["price"])
        assert world.given_to("price_list") == [[900, 3]]


@on_sqlite
async def test_a_refusal_fails_the_step_after_three_sends_and_a_rerun_tries_again(host, world):
    world.replies |= {"price": 900, "price_list": "refuse"}
    async with host.worker(pricing):
        run = await host.answer(await host.run(pricing))
        assert (run.status, len(world.of("price_list")), "stocktaking" in run.error) == ("FAILED", 3, True)
        del world.replies["price_list"]
        assert ((await host.rerun(run)).status, world.given_to("price_list")) == ("COMPLETED", [[900, 1]])


async def test_the_emergency_stop_holds_a_scripts_send(host, world, database):
    await database.write(stops.place, "publish", "", "an operator")
    async with host.worker(book):
        run = await host.answer(await host.run(book, [1]))
        assert (run.status, await host.sweep(), world.of("ship")) == ("WAITING", [], [])
        await database.write(stops.lift, "publish")
        await host.sweep()
        assert (await host.rested(run.id)).result == "shipped"


async def test_a_restore_stops_live_runs_and_puts_their_sends_in_doubt(host, world, database, tmp_path):
    await database.write(stops.place, "publish", "", "an operator")
    async with host.worker(book):
        run = await host.answer(await host.run(book, [1]))
        backup.back_up(database, tmp_path / "backup.db")
        backup.restore(database, tmp_path / "backup.db", "an operator", set_aside=tmp_path / "aside.db")
        run = await host.runs.show(run.id)
        assert (run.status, "restored" in run.error, run.effects[0].status) == ("FAILED", True, "UNKNOWN")
        assert await database.read(publications.unfinished_scopes) == [run.effects[0].edition]
        with pytest.raises(Exception, match="restored from a backup"):
            await host.runs.rerun(run.id)
