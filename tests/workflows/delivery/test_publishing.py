"""Delivery, judged by the receiving site's own record."""

import asyncio

import pytest

from briefing.failure import ErrorClass
from briefing.messages import PUBLISHER_WORKFLOW, PUBLISHING_QUEUE, Route
from briefing.run.status import ENDED, RunStatus
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.workflows.newsroom import effect, kinds


async def test_24_5_one_effect_run_many_times_has_one_outside_result(room, hook):
    """Extra publishers stand in for an activity that Temporal runs twice, during the send and after it."""
    route = Route(edition=room.edition, target="hook")

    async def rival(number):
        return await room.client.start_workflow(
            PUBLISHER_WORKFLOW, route, id=f"rival-{number}", task_queue=PUBLISHING_QUEUE
        )

    async def sleeping(handle):
        events = (await handle.fetch_history()).events
        return any(event.HasField("timer_started_event_attributes") for event in events)

    hook.faults = ["stall"]
    await room.answer(await room.draft())
    await soon(lambda: hook.received)
    during = await rival(1)
    await soon(lambda: sleeping(during))
    hook.released.set()
    run = await room.until(*ENDED)
    await asyncio.gather(*[(await rival(number)).result() for number in (2, 3)])

    assert (run.status, effect(run).sends) == (RunStatus.COMPLETED, 1)
    assert hook.keys == [effect(run).key]


async def test_24_6_a_lost_reply_is_looked_up_and_not_sent_again(room, policy, hook):
    policy.set_hook(lookup_url=f"{hook.url}/seen/{{key}}")
    hook.faults = ["lose the reply"]
    run = await room.approve(await room.draft())
    assert (run.status, effect(run).status, hook.methods) == (RunStatus.COMPLETED, "VERIFIED", ["POST", "GET"])


async def test_a_receipt_that_outlives_its_publisher_is_read_back_after_a_sweep(room, policy, hook):
    """The run waits for that, and each sweep's wake puts off the timer by which it would start the publisher itself."""
    policy.set_hook(lookup_url=f"{hook.url}/seen/{{key}}")
    hook.faults = ["stall"]
    await room.answer(await room.draft())
    await soon(lambda: hook.received)
    await room.client.get_workflow_handle(Route(edition=room.edition, target="hook").workflow_id).terminate()
    hook.released.set()

    async def only_the_look_up_is_left():
        return {each.target: each.status for each in (await room.show()).effects} == left

    left = {"site": "VERIFIED", "hook": "COMMITTED"}
    await soon(only_the_look_up_is_left)
    assert f"woke the publisher of {room.edition.id} to hook" in await room.sweep()
    run = await room.until(*ENDED)
    assert (run.status, effect(run).status, hook.methods) == (RunStatus.COMPLETED, "VERIFIED", ["POST", "GET"])


@pytest.mark.thorough
async def test_a_lost_reply_that_cannot_be_looked_up_is_a_gap_for_a_person(room, hook):
    hook.faults = ["lose the reply"]
    run = await room.approve(await room.draft())
    assert (run.status, effect(run).status, hook.methods) == (RunStatus.COMPLETED_PARTIAL, "UNKNOWN", ["POST"])
    assert [(gap.kind, gap.error_class) for gap in run.gaps] == [("effect_unknown", ErrorClass.SIDE_EFFECT_UNKNOWN)]
    assert await room.sweep() == []


@pytest.mark.thorough
async def test_a_keyed_target_is_sent_the_same_request_again(room, policy, hook):
    policy.set_hook(guarantee="keyed")
    hook.faults = [Reply(status=503)]
    assert (await room.approve(await room.draft())).status is RunStatus.COMPLETED
    first, second = hook.requests
    assert (first.body, first.headers["Idempotency-Key"]) == (second.body, second.headers["Idempotency-Key"])
    await room.client.get_workflow_handle(f"publish/{room.edition.id}/hook").result()
    await room.keep_history("publisher-resending", f"publish/{room.edition.id}/hook")


@pytest.mark.thorough
async def test_a_target_that_keeps_refusing_gets_three_sends_and_holds_up_no_other(room, hook):
    hook.faults = [Reply(status=400)] * 5
    run = await room.approve(await room.draft())
    assert (effect(run).status, effect(run, "site").status, hook.methods) == ("FAILED", "VERIFIED", ["POST"] * 3)
    assert (run.status, kinds(run)) == (RunStatus.COMPLETED_PARTIAL, ["undelivered"])


@pytest.mark.thorough
async def test_a_version_goes_where_the_policy_said_when_the_run_read_it(room, policy, hook):
    draft = await room.draft()
    policy.set(name="Renamed", targets=[{"id": "site", "kind": "folder", "path": "elsewhere"}])
    await room.approve(draft)
    assert (len(hook.received), (room.workspace.home / "elsewhere").exists()) == (1, False)
    assert "Renamed" not in (room.workspace.home / "site/coast/index.html").read_text()


@pytest.mark.thorough
async def test_site_url_and_the_domains_templates_reach_the_site(room, policy):
    policy.set(site_url="https://example.org/coast")
    room.workspace.templates("coast").mkdir()
    (room.workspace.templates("coast") / "style.css").write_text("body { color: teal }")
    await room.approve(await room.draft())
    site = room.workspace.home / "site/coast"
    assert f"https://example.org/coast/{room.today}.html" in (site / "feed.xml").read_text()
    assert (site / "style.css").read_text().strip() == "body { color: teal }"
