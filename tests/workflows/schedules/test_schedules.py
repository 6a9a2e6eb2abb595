"""Schedules and the sweeper: exactly one edition for each local date."""

import asyncio
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from temporalio.client import ScheduleBackfill, ScheduleOverlapPolicy

from activities import wake
from briefing.failure import BadInput
from briefing.ids import SWEEPER_SCHEDULE
from briefing.messages import Trigger
from briefing.run.status import ENDED, RunStatus
from nightdesk.acts import editions
from nightdesk.cli.follower import acts_in
from nightdesk.temporal import schedules
from tests.support.waiting import soon
from tests.workflows.newsroom import kinds, on_sqlite


@pytest.fixture
def schedule(room):
    return room.client.get_schedule_handle("nightdesk-coast")


@pytest.fixture
def sync(room):
    async def sync(today=None):
        """With the sweeper's own schedule off, so that only the test sweeps."""
        results = await schedules.sync(room.client, room.workspace, today or room.today)
        await room.client.get_schedule_handle(SWEEPER_SCHEDULE).pause()
        return results

    return sync


async def all_triggered(room, schedule, expected):
    """The run id that each of the schedule's triggers came back with."""

    async def actions():
        info = (await schedule.describe()).info
        return info.num_actions >= expected and info.recent_actions

    started = [result.action for result in await soon(actions)]
    return [await room.client.get_workflow_handle(each.workflow_id).result() for each in started]


async def test_24_2_triggers_of_every_kind_at_once_make_one_run_and_one_publication(room, policy, hook, sync, schedule):
    policy.set(schedule="0 0 * * *", review={"mode": "optional"})
    await sync()
    await asyncio.gather(schedule.trigger(), room.sweep(), *(room.start() for _ in range(3)))
    await room.until(*ENDED)
    await room.closed()
    await schedule.trigger(overlap=ScheduleOverlapPolicy.ALLOW_ALL)
    assert set(await all_triggered(room, schedule, 2)) == {f"{room.edition.id}.1"}
    await room.start()
    await room.closed()
    assert (len(await room.runs()), len(hook.received)) == (1, 1)
    await room.keep_history("trigger", (await schedule.describe()).info.recent_actions[0].action.workflow_id)


@pytest.mark.parametrize(
    ("zone", "line", "first", "triggers"),
    [
        ("America/New_York", "30 2 * * *", date(2025, 3, 8), 3),
        ("America/New_York", "30 1 * * *", date(2025, 11, 1), 4),
        ("America/Santiago", "15 0 * * *", date(2025, 9, 6), 3),
        ("Asia/Taipei", "17 7 * * *", date(2025, 6, 1), 3),
    ],
    ids=["a time that spring skips", "a time that autumn repeats", "a skipped midnight", "a day ahead of UTC"],
)
async def test_a_backfill_makes_one_edition_for_each_local_date(
    room, policy, sync, schedule, zone, line, first, triggers
):
    policy.set(schedule=line, timezone=zone)
    await sync(today=first)
    days = [first + timedelta(offset) for offset in range(4)]
    start, end = (datetime.combine(day, time(), ZoneInfo(zone)) for day in (days[0], days[-1]))
    await schedule.backfill(ScheduleBackfill(start, end))
    assert set(await all_triggered(room, schedule, triggers)) == {f"coast-{day}.1" for day in days[:3]}
    assert sorted(run.edition.day for run in await room.runs()) == days[:3]


@pytest.mark.thorough
async def test_a_trigger_does_not_restart_an_edition_that_was_rejected(room, policy, sync, schedule):
    await room.answer(await room.draft(), "reject")
    policy.set(schedule="0 0 * * *")
    await sync()
    await schedule.trigger()
    await all_triggered(room, schedule, 1)
    await room.sweep()
    assert [run.status for run in await room.runs()] == [RunStatus.CANCELLED]


async def test_sync_follows_the_policy_and_respects_an_operators_pause(room, policy, sync, schedule):
    policy.set(schedule="17 9 * * *", timezone="Asia/Taipei")
    assert (await sync())[0].next.time() == time(1, 17)
    await schedule.pause()
    policy.set(schedule="0 6 1 * MON")
    await sync()

    async def updated():
        described = await schedule.describe()
        return described.schedule.spec.calendars[0].hour[0].start == 6 and described

    described = await soon(updated)
    assert described.schedule.state.paused
    coming = [due.astimezone(ZoneInfo("Asia/Taipei")) for due in described.info.next_action_times]
    assert {(due.day == 1 or due.weekday() == 0, due.hour) for due in coming} == {(True, 6)}
    assert any(due.day != 1 for due in coming)
    policy.set(schedule=None)
    assert [(await sync())[0].result for _ in range(2)] == ["removed", "manual"]


async def test_one_bad_policy_holds_up_no_other_schedule(room, policy, sync):
    policy.set(schedule="17 9 * * *")
    room.workspace.policy_file("broken").parent.mkdir()
    room.workspace.policy_file("broken").write_text("sources: []")
    assert [(each.domain, each.result) for each in await sync()] == [("broken", "error"), ("coast", "scheduled")]


@pytest.mark.thorough
async def test_the_sweeper_starts_today_once_it_is_due_and_never_an_earlier_date(room, policy, clock):
    policy.set(schedule="17 9 * * *", timezone="Asia/Taipei")
    clock.set(datetime(2025, 6, 2, 1, 10, tzinfo=UTC))
    assert await room.sweep() == []
    clock.advance(minutes=8)
    assert await room.sweep() == ["started coast-2025-06-02.1, which was due at 09:17 CST"]
    await room.keep_history("sweeper", "sweep")
    clock.advance(days=3)
    await room.sweep()
    assert [run.edition.day for run in await room.runs()] == [date(2025, 6, 5), date(2025, 6, 2)]


@pytest.mark.thorough
@on_sqlite
async def test_a_scheduled_run_is_followed_by_the_pruning_of_old_pages(room, policy, clock):
    await room.approve(await room.draft())
    await room.closed()
    assert await wake.describe(room.client, "prune/coast") is None
    policy.set(schedule="0 0 * * *", retention={"page_days": 1}, lookback_hours=0)
    clock.advance(days=400)
    await room.sweep()
    await soon(lambda: wake.describe(room.client, "prune/coast"))
    assert await room.client.get_workflow_handle("prune/coast").result() > 0
    await room.keep_history("pruning", "prune/coast")


async def test_the_sweeper_leaves_a_paused_schedule_alone(room, policy, sync, schedule):
    policy.set(schedule="0 0 * * *")
    await sync()
    await schedule.pause()
    assert (await room.sweep(), await room.runs()) == ([], [])


async def test_the_sweeper_makes_up_for_wakes_that_never_reached_temporal(room, hook):
    await room.database.write(editions.start, "coast", room.today)
    await room.sweep()
    draft = await room.until(RunStatus.WAITING_FOR_HUMAN)
    await room.idle()
    await room.answer(draft, wake=False)
    await room.sweep()
    assert ((await room.until(*ENDED)).status, len(hook.received)) == (RunStatus.COMPLETED, 1)


async def test_the_sweeper_closes_a_terminated_run_but_not_its_successor(room):
    draft = await room.draft()
    await room.workflow.terminate()
    await room.sweep()
    assert (await room.show()).ending == "its workflow was terminated"
    assert (await room.answer(draft, wake=False)).reason == "stale_token"
    await room.database.write(editions.start, "coast", room.today)
    await room.sweep()
    assert (await room.until(RunStatus.WAITING_FOR_HUMAN, *ENDED)).review


@on_sqlite
async def test_nobody_waits_for_a_workflow_that_was_terminated_in_the_middle_of_a_node(room, outlets):
    outlets[0].hold("/feed")
    await room.start()
    await soon(lambda: outlets[0].hits["/feed"])
    assert not wake.is_idle(await room.workflow.describe())

    await room.workflow.terminate()
    outlets[0].released.set()

    assert wake.is_idle(await room.workflow.describe())


@on_sqlite
async def test_no_date_after_tomorrow_gets_a_run(room, policy, sync, schedule):
    policy.set(schedule="0 12 * * *")
    acts, later = acts_in(room.workspace, room.database, "editor"), room.today + timedelta(2)
    with pytest.raises(BadInput, match=f"{later} is after tomorrow"):
        await acts.start("coast", later)
    with pytest.raises(BadInput, match="after tomorrow"):
        await acts.trigger("coast", "event-1", later, [])
    await sync()
    start = datetime.combine(later - timedelta(1), time(), UTC)
    await schedule.backfill(ScheduleBackfill(start, start + timedelta(2)))
    started, not_started = sorted(await all_triggered(room, schedule, 2))
    assert (started, "after tomorrow" in not_started) == (f"coast-{start.date()}.1", True)
    assert len(await room.runs()) == 1


@pytest.mark.parametrize("by", ["the schedule", "the sweeper"])
@pytest.mark.thorough
async def test_an_early_run_that_found_nothing_does_not_use_the_day_up(room, policy, outlets, clock, by):
    policy.set(schedule="17 9 * * *")
    due = datetime.combine(room.today, time(9, 17), UTC)
    clock.set(due - timedelta(hours=9))
    for outlet in outlets:
        outlet.publish(room.today - timedelta(30))
    assert kinds(await room.draft()) == ["nothing_new"]

    clock.set(due)
    for outlet in outlets:
        outlet.publish(room.today)
    for _ in range(2):
        if by == "the sweeper":
            await room.sweep()
        else:
            await wake.start_run(room.client, room.database, room.edition, Trigger(type="cron", time=due))
    assert len((await room.until(RunStatus.WAITING_FOR_HUMAN)).topics) == 3
    assert len(await room.runs()) == 2


@on_sqlite
async def test_a_scheduled_run_that_found_nothing_is_not_repeated(room, policy, outlets):
    policy.set(schedule="0 0 * * *")
    for outlet in outlets:
        outlet.publish(room.today - timedelta(30))
    await room.sweep()
    await room.until(*ENDED)
    await room.sweep()
    assert [run.status for run in await room.runs()] == [RunStatus.COMPLETED_PARTIAL]


@on_sqlite
async def test_a_chore_that_fails_keeps_the_sweeper_from_no_other(room, policy, monkeypatch):
    policy.set(schedule="0 0 * * *")
    broken, sound = [await room.database.write(editions.start, "coast", room.today - timedelta(n)) for n in (2, 1)]
    describe = wake.describe

    async def fail_for_one(client, workflow_id):
        if workflow_id == broken.edition.id:
            raise RuntimeError("damaged")
        return await describe(client, workflow_id)

    monkeypatch.setattr(wake, "describe", fail_for_one)
    monkeypatch.setattr("store.delivery.outbox.unfinished_editions", lambda tx: 1 / 0)
    assert set(await room.sweep()) == {
        f"could not see to {broken.id}: damaged",
        f"started a workflow for {sound.id}",
        "could not see to the outbox: division by zero",
        f"started {room.edition.id}.1, which was due at 00:00 UTC",
    }
