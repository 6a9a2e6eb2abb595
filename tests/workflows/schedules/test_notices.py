"""Being told, by a real worker: once, soon, and at no cost to the edition."""

import asyncio
from datetime import UTC, datetime, time, timedelta

import pytest
from temporalio.exceptions import ApplicationError

from activities import wake
from activities.edition.attempt import NodeAttempt
from activities.edition.nodes import NODES
from activities.notices.notifier import Notifier
from briefing.ids import Edition
from briefing.messages import TASK_QUEUE, TRIGGER_WORKFLOW, ScheduledDomain
from briefing.run.status import ENDED, RunStatus
from store import stops
from store.notices import log
from tests.support.phones import SECRET, Phones
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite
from worker import running_worker

WAITING, REMINDER = "A review is waiting", "Reminder: a review is still waiting"
ESCALATION, EXPIRED = "Escalation: nobody has answered a review", "A review has expired"


@pytest.fixture
def phones(policy, monkeypatch):
    policy.set(name="Coast Daily", notify={"to": ["EDITOR"], "escalate_to": ["CHIEF"]})
    with Phones(monkeypatch) as phones:
        yield phones


async def settled(room):
    """Returns when the edition's workflow, and the notices that it set off, have nothing left to do."""
    for name in (room.edition.id, "notices/coast"):

        async def idle(name=name):
            return not (workflow := await wake.describe(room.client, name)) or wake.is_idle(workflow)

        await soon(idle)


async def swept(room):
    await room.sweep()
    await settled(room)


async def test_a_review_is_announced_reminded_escalated_and_expires_unpublished(room, phones, clock, hook, outlets):
    draft = await room.draft()
    await soon(phones.titles)
    assert f"http://127.0.0.1:8230/runs/{draft.run_id}/review" in phones.last()
    assert all(topic.title in phones.last() for topic in draft.topics)
    await settled(room)
    await room.keep_history("notices", "notices/coast")

    await room.reset()
    await room.stop_worker()
    await room.start_worker()
    await room.edit(draft, draft.topics[0], title="The editor is at work")
    await room.database.write(stops.place, "domain", "coast", "operator")
    clock.advance(hours=30)
    await swept(room)
    await room.database.write(stops.lift, "domain", "coast")
    clock.advance(hours=3.9)
    await swept(room)
    assert (phones.titles(), phones.titles("chief")) == ([WAITING], [])

    clock.advance(hours=0.2)
    await swept(room)
    assert (phones.titles(), phones.titles("chief")) == ([WAITING, REMINDER], [])
    assert "The editor is at work" in phones.last()

    clock.advance(hours=20)
    await swept(room)
    assert (phones.titles(), phones.titles("chief")) == ([WAITING, REMINDER], [ESCALATION])

    clock.advance(hours=48)
    await room.wake()  # As its timer would.
    await soon(lambda: EXPIRED in phones.titles() and EXPIRED in phones.titles("chief"))
    await swept(room)
    assert (phones.titles(), phones.titles("chief")) == ([WAITING, REMINDER, EXPIRED], [ESCALATION, EXPIRED])
    run = await room.show()
    assert (run.status, run.versions, hook.received, room.site_pages()) == (RunStatus.CANCELLED, (), [], [])


@pytest.mark.thorough
@on_sqlite
async def test_a_service_that_hangs_delays_no_edition_and_the_notice_is_visible(room, phones, hook, clock, caplog):
    phones.faults["editor"] = [lambda: phones.closing.wait(60) and Reply(status=503)]
    draft = await room.draft()
    await soon(lambda: phones.requests)
    assert ((await room.approve(draft)).status, len(hook.received)) == (RunStatus.COMPLETED, 1)
    assert [each.error for each in await room.database.read(log.listed, None, 9)] == [
        "its sender has not reported back"
    ]

    phones.closing.set()
    await settled(room)
    clock.advance(minutes=2)
    await swept(room)
    (entry,) = await room.database.read(log.listed, None, 9, unsent=True)
    assert (entry.status, entry.attempts, phones.titles()) == ("lapsed", 1, [])
    assert "review_waiting did not reach EDITOR" in caplog.text
    assert SECRET not in caplog.text + entry.model_dump_json()


@pytest.mark.thorough
async def test_an_unknown_delivery_a_quiet_day_and_a_broken_policy_are_each_told_once(room, phones, policy, hook):
    policy.set(review={"mode": "optional"})
    hook.faults = ["lose the reply"]
    assert (await room.draft()).status is RunStatus.COMPLETED_PARTIAL
    await soon(phones.titles)
    assert "hook: " in phones.last()
    assert phones.last().endswith("/deliveries")

    policy.set(about="Beekeeping", lookback_hours=0)
    await room.draft(room.today + timedelta(5))
    await soon(lambda: len(phones.titles()) == 2)

    policy.set(topics="three")
    assert (await room.draft(room.today + timedelta(6))).status is RunStatus.FAILED
    await soon(lambda: len(phones.titles()) == 3)
    assert "topics: should be a valid integer" in phones.last()
    await asyncio.gather(swept(room), *(Notifier(room.workspace, room.database).tell("coast") for _ in range(3)))
    assert phones.titles() == [
        "A delivery may or may not have arrived",
        "No edition: nothing new",
        "An edition has failed",
    ]
    assert phones.titles("chief") == []


@pytest.mark.thorough
@on_sqlite
async def test_a_delivery_that_is_still_being_tried_is_late_unless_publishing_is_paused(
    room, phones, policy, hook, clock
):
    policy.set(review={"mode": "optional"}, languages=["en"], notify={"to": "EDITOR", "language": "zh-TW"})
    hook.faults = [Reply(status=429, headers={"Retry-After": "3000"})]
    await room.draft()
    await swept(room)
    assert phones.titles() == []
    clock.advance(minutes=31)
    await room.database.write(stops.place, "publish", "", "operator")
    await swept(room)
    assert phones.titles() == []
    await room.database.write(stops.lift, "publish")
    await swept(room)
    assert phones.titles() == ["遞送延遲"]
    assert "hook：對方以 429 拒收" in phones.last()


@on_sqlite
async def test_a_drafting_worker_without_the_targets_secrets_tells_of_reviews_and_of_an_absent_publisher(
    room, phones, policy, clock
):
    policy.set(targets=[{"id": "hook", "kind": "webhook", "url_env": "ONLY_THE_PUBLISHERS", "secret_env": "AND_THIS"}])
    await room.stop_worker()
    async with running_worker(room.client, room.workspace, room.database, ["drafting"]):
        draft = await room.draft()
        await soon(phones.titles)
        await room.answer(draft)
        await room.until(RunStatus.PUBLISHING)
        await settled(room)
        clock.advance(minutes=31)
        await swept(room)
    assert phones.titles() == [WAITING, "A delivery is late"]


@pytest.mark.thorough
@on_sqlite
async def test_a_terminated_run_is_told_as_failed_and_one_that_a_person_cancelled_is_not(room, phones, policy):
    policy.set(notify={"to": {"url_env": "EDITOR", "only": ["edition_failed", "review_expired"]}})
    await room.draft()
    await room.cancel()
    await swept(room)
    assert phones.titles() == []

    second = await room.draft()
    await room.client.get_workflow_handle(room.edition.id).terminate()
    await swept(room)
    assert phones.titles() == ["An edition has failed"]
    assert "its workflow was terminated" in phones.last()
    assert phones.last().endswith(f"/runs/{second.run_id}")


@on_sqlite
async def test_a_run_none_of_whose_nodes_comes_back_is_told_without_waiting_for_a_sweep(room, phones, monkeypatch):
    run_attempt = NodeAttempt.run

    async def dies_once_the_policy_is_read(attempt, code):
        if code in (NODES["run_init"], NODES["load_domain_policy"]):
            return await run_attempt(attempt, code)
        raise ApplicationError("out of memory", non_retryable=True)

    monkeypatch.setattr(NodeAttempt, "run", dies_once_the_policy_is_read)
    await room.draft()
    assert await soon(phones.titles) == ["An edition has failed"]
    assert "out of memory" in phones.last()


@pytest.mark.thorough
async def test_a_scheduled_run_pings_once_and_the_days_that_were_missed_make_one_notice(room, phones, policy, clock):
    policy.set(
        schedule="0 0 * * *",
        heartbeat_url=phones.monitor,
        notify={"to": {"url_env": "EDITOR", "only": "edition_missed"}},
    )
    schedule = ScheduledDomain(domain="coast", timezone="UTC")
    await room.client.execute_workflow(TRIGGER_WORKFLOW, schedule, id="trigger", task_queue=TASK_QUEUE)
    draft = await room.rested()
    await soon(lambda: phones.messages["monitor"])
    await room.approve(draft)
    await swept(room)
    assert (phones.messages["monitor"], phones.titles()) == (["GET"], [])

    clock.set(datetime.combine(room.today + timedelta(4), time(12), UTC))
    await room.sweep()
    await room.until(*ENDED, RunStatus.WAITING_FOR_HUMAN, run=Edition(domain="coast", day=clock().date()).id)
    await soon(lambda: len(phones.messages["monitor"]) == 2 and phones.titles())
    assert f"{room.today + timedelta(1)} – {room.today + timedelta(3)} (3)" in phones.last()
    await room.draft(room.today + timedelta(1))
    await swept(room)
    assert (len(phones.messages["monitor"]), phones.titles()) == (2, ["A scheduled edition was missed"])


@pytest.mark.thorough
@on_sqlite
async def test_a_run_by_hand_pings_only_once_the_schedule_would_have_started_it(
    room, phones, policy, clock, monkeypatch, caplog
):
    monkeypatch.setenv("MONITOR", phones.monitor)
    policy.set(schedule="0 9 * * *", heartbeat_url_env="MONITOR")
    phones.faults["monitor"] = [Reply(status=503)]
    clock.set(datetime.combine(room.today, time(8), UTC))
    await room.draft()
    await swept(room)
    assert phones.hits[f"/monitor/{SECRET}"] == 0
    clock.advance(hours=1)
    await swept(room)
    (refused,) = await room.database.read(log.listed, None, 9, unsent=True)
    assert (refused.kind, refused.error) == ("heartbeat", "the receiver answered 503 Service Unavailable")
    assert SECRET not in caplog.text
    clock.advance(minutes=1)
    await swept(room)
    assert phones.messages["monitor"] == ["GET"]
