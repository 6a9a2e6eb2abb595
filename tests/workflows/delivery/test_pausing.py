"""The emergency stops hold at the next claim or node, and lose nothing."""

import asyncio
from datetime import timedelta

import pytest

from briefing.run.status import ENDED, RunStatus
from nightdesk.errors import ActDeclined
from store import stops
from tests.support.server import Reply
from tests.support.waiting import soon


async def publisher_has_left(room, target="hook"):
    await room.client.get_workflow_handle(f"publish/{room.edition.id}/{target}").result()


async def test_a_pause_between_two_sends_holds_the_second_and_the_sweeper_resumes_it(room, hook):
    hook.faults = [Reply(status=429, headers={"Retry-After": "2"})]
    await room.answer(await room.draft())
    await soon(lambda: hook.requests)
    await room.database.write(stops.place, "publish", "", "operator", "a bad template")
    await publisher_has_left(room)
    run = await room.show()
    assert (run.status, "a bad template" in run.held, hook.methods) == (RunStatus.PUBLISHING, True, ["POST"])
    assert await room.sweep() == []
    await room.database.write(stops.lift, "publish")  # In SQL alone, as if Temporal were down.
    await room.sweep()
    assert ((await room.until(*ENDED)).status, len(hook.received)) == (RunStatus.COMPLETED, 1)


@pytest.mark.thorough
@pytest.mark.parametrize(("kind", "domain"), [("domain", "coast"), ("all", "")])
async def test_a_paused_run_stops_after_its_node_and_goes_on_from_there(room, outlets, kind, domain):
    outlets[0].hold("/feed")
    await room.start()
    await soon(lambda: outlets[0].hits["/feed"])
    await room.database.write(stops.place, kind, domain, "operator")
    outlets[0].released.set()

    async def held():
        return (await room.workflow.query("state"))["held"]

    await soon(held)
    await room.idle()
    assert (await room.show()).checkpoints[-1].node == "discover_candidates"
    with pytest.raises(ActDeclined, match="operator paused"):
        await room.start(room.today + timedelta(1))
    await room.database.write(stops.lift, kind, domain)
    await room.sweep()
    assert (len((await room.rested()).topics), outlets[0].hits["/feed"]) == (3, 1)


@pytest.mark.thorough
async def test_another_domains_pause_holds_nothing(room):
    await room.database.write(stops.place, "domain", "inland", "operator")
    assert (await room.approve(await room.draft())).status is RunStatus.COMPLETED


@pytest.mark.thorough
async def test_a_review_gets_back_the_time_that_it_spent_paused(room, clock):
    draft = await room.draft()
    await room.database.write(stops.place, "all", "", "operator")
    clock.advance(days=10)
    await room.wake()
    await room.idle()
    await room.database.write(stops.lift, "all")
    assert (await room.approve(draft)).status is RunStatus.COMPLETED


async def test_a_paused_domains_edition_is_not_started_until_it_is_resumed(room, policy):
    policy.set(schedule="0 0 * * *")
    await room.database.write(stops.place, "domain", "coast", "operator")
    assert (await room.sweep(), await room.runs()) == ([], [])
    await room.database.write(stops.lift, "domain", "coast")
    await room.sweep()
    assert len(await room.runs()) == 1


async def test_a_pause_returns_only_after_a_claim_that_had_begun(database):
    order = []

    def pause(tx):
        stops.place(tx, "publish", "", "operator")
        order.append("paused")

    with database.writing() as claiming:
        claiming.begin_claim()
        pausing = asyncio.create_task(database.write(pause))
        await asyncio.wait([pausing], timeout=0.3)
        order.append("claimed")
    await pausing
    assert order == ["claimed", "paused"]
