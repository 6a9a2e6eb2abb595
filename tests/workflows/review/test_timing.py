"""An approval that waits for its time. SQL has a clock of its own here, so only one test waits for a real timer."""

import asyncio
import json
import uuid
from datetime import UTC, datetime, time, timedelta

import pytest
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.client import Client

from briefing.run.status import ENDED, RunStatus
from store import stops
from store.delivery import outbox, withdrawals
from store.notices.due import due
from store.rechecks import visits
from store.reports import metrics, overview
from store.runs import find_run
from store.upkeep import recovery
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite, told
from tests.workflows.rechecks.conftest import gazette  # noqa: F401 - a fixture
from tests.workflows.rechecks.desk import acts, quoted, recheck
from tests.workflows.review.test_corrections import TIDAL, two_dates  # noqa: F401 - a fixture

OPTIONAL = {"mode": "optional", "low_risk": {"allowed_gaps": ["too_few_topics"]}}


def later(room, **amount):
    return (room.database.clock() + timedelta(**amount or {"hours": 2})).replace(microsecond=0)


async def approve_for_later(room, draft, **more):
    at = later(room)
    assert await room.answer(draft, at=at.isoformat(), **more) is None
    return at


async def timer_is_set(room, at):
    async def its_last_event():
        last = (await room.workflow.fetch_history()).events[-1]
        return f"until it goes out, at {at:%Y-%m-%d %H:%M:%S} UTC".encode() in last.user_metadata.summary.data

    await soon(its_last_event)


async def run_of(room):
    return await room.database.read(find_run, room.edition.id)


async def time_comes(room, clock, at):
    clock.set(at)
    await room.wake()


@pytest.fixture
def morning(policy, clock, today):
    """The policy's time, which is three hours off."""
    clock.set(datetime.combine(today, time(20), UTC))
    policy.set(timezone="UTC", publish_at="23:00")
    return datetime.combine(today, time(23), UTC)


async def test_temporal_shows_the_wait_and_the_edition_is_dated_when_it_goes_out(room, hook, clock):
    at = await approve_for_later(room, await room.draft())
    await timer_is_set(room, at)

    waiting = await room.show()
    assert (waiting.status, waiting.publish_at, waiting.approved_by) == (RunStatus.PUBLISHING, at, "editor")
    assert (waiting.versions, hook.received, room.site_pages()) == ((), [], [])
    assert f"It goes out at {at:%Y-%m-%d %H:%M}" in repr(await room.workflow.query("__temporal_workflow_metadata"))
    assert [each.run_id for each in await room.database.read(overview.waiting_for_their_time, None)] == [waiting.run_id]
    assert await room.database.read(overview.waiting_for_their_time, ["inland"]) == []

    await time_comes(room, clock, at)
    done = await room.until(*ENDED)
    (version,) = done.versions
    assert (done.status, done.publish_at, len(hook.received)) == (RunStatus.COMPLETED, None, 1)
    assert (version.number, version.authorised_by) == (1, "editor")
    assert version.authorised_at >= at


@on_sqlite
async def test_a_signal_names_a_time_and_the_timer_alone_sends_it(room, hook):
    draft, at = await room.draft(), later(room, seconds=3)
    await room.workflow.signal("review", {"token": draft.review.token, "action": "approve", "at": at.isoformat()})
    (version,) = (await room.until(*ENDED)).versions
    assert version.authorised_at >= at
    assert (version.authorised_by, len(hook.received)) == ("anonymous (unverified)", 1)
    await room.closed()
    await room.keep_history("edition-deferred")


async def test_no_way_of_sending_sends_it_early(room, hook, clock):
    at = await approve_for_later(room, await room.draft())
    await timer_is_set(room, at)

    await room.stop_worker()
    await room.start_worker()
    await room.reset()
    await acts(room).pause("publish", "", None)
    await acts(room).resume("publish", "")
    await acts(room).start("coast", room.today)
    for target in room.workspace.read_policy("coast").targets:
        if target.guarantee == "fenced":
            assert (await acts(room).republish("coast", outbox.destination(target)))[0] == []
    assert (await acts(room).roll_back(await run_of(room), 1)).refusal.reason == "unpublished"
    await room.sweep()
    await room.delivered()
    await timer_is_set(room, at)
    assert (hook.received, room.site_pages()) == ([], [])

    await time_comes(room, clock, at)
    await room.until(RunStatus.COMPLETED)
    assert len(hook.received) == 1


@on_sqlite
@pytest.mark.thorough
async def test_the_sweeper_sets_a_timer_that_temporal_never_heard_of_and_sends_what_is_overdue(room, hook, clock):
    draft = await room.draft()
    await room.idle()
    at = await approve_for_later(room, draft, wake=False)

    assert f"woke {draft.run_id}" in await room.sweep()
    await timer_is_set(room, at)
    assert f"woke {draft.run_id}" not in await room.sweep()

    clock.set(at)
    await room.sweep()
    await room.until(RunStatus.COMPLETED)
    assert len(hook.received) == 1


@on_sqlite
async def test_the_wait_outlasts_the_loss_of_temporals_history(room, hook, clock):
    at = await approve_for_later(room, await room.draft())
    await timer_is_set(room, at)
    await room.stop_worker()
    empty = RegisterNamespaceRequest(namespace=uuid.uuid4().hex)
    empty.workflow_execution_retention_period.FromTimedelta(timedelta(days=1))
    await room.client.workflow_service.register_namespace(empty, retry=True)
    room.client = Client(**room.client.config() | {"namespace": empty.namespace})
    room.workflow = room.client.get_workflow_handle(room.edition.id)
    await room.start_worker()

    await room.sweep()
    await timer_is_set(room, at)
    assert hook.received == []
    await time_comes(room, clock, at)
    await room.until(RunStatus.COMPLETED)
    assert len(hook.received) == 1


@on_sqlite
async def test_a_bad_time_is_refused_and_the_request_stays_open(room):
    draft = await room.draft()
    refusal = await room.answer(draft, at="2020-01-01T07:00")
    assert (refusal.reason, "has passed" in refusal.detail) == ("bad_input", True)
    assert (await room.show()).review == draft.review


async def test_it_can_be_moved_and_then_to_now(room, hook, clock):
    first = await approve_for_later(room, await room.draft())
    run, second = await run_of(room), later(room, days=5)

    assert (await acts(room).reschedule(run, "soon")).refusal.reason == "bad_input"
    assert (await acts(room).reschedule(run, second.isoformat())).refusal is None
    await time_comes(room, clock, first + timedelta(days=4))  # By when the review would have expired, too.
    await timer_is_set(room, second)
    assert hook.received == []

    await acts(room).reschedule(run, "now")
    await room.until(RunStatus.COMPLETED)
    assert len(hook.received) == 1
    assert (await acts(room).take_back(run)).refusal.reason == "not_waiting"


@pytest.mark.thorough
async def test_taking_it_back_returns_the_same_draft_to_review(room, hook, clock):
    first = await room.draft()
    draft = await room.edit(first, first.topics[0], title="In my words")
    at = await approve_for_later(room, draft)

    await acts(room).take_back(await run_of(room))
    await time_comes(room, clock, at)
    await room.idle()

    again = await room.show()
    assert (again.status, again.publish_at, hook.received) == (RunStatus.WAITING_FOR_HUMAN, None, [])
    assert (again.review.digest, again.review.reason_codes[-1]) == (draft.review.digest, "taken_back")
    assert (await room.answer(draft)).reason == "stale_token"
    await approve_for_later(room, again)
    await acts(room).take_back(await run_of(room))
    await room.approve(await room.show())
    assert [sent["topics"][0]["title"] for sent in hook.received] == ["In my words"]


@on_sqlite
async def test_a_second_approval_of_the_same_draft_can_be_cancelled_like_any_other(room, hook):
    await approve_for_later(room, await room.draft())
    await acts(room).take_back(await run_of(room))
    await acts(room).pause("publish", "", None)
    await room.answer(await room.show())
    await room.until(RunStatus.PUBLISHING)
    await room.cancel()
    await acts(room).resume("publish", "")
    assert ([each.revoked for each in (await room.delivered()).versions], hook.received) == ([True], [])


@pytest.mark.parametrize("act", ["change", "cancel"])
async def test_a_change_of_input_or_a_cancel_voids_it(room, hook, clock, act):
    draft = await room.draft()
    at = await approve_for_later(room, draft)
    await (room.change(drop=[draft.topics[0].urls[0]]) if act == "change" else room.cancel())
    await time_comes(room, clock, at)
    after = await room.rested()
    assert after.status is (RunStatus.WAITING_FOR_HUMAN if act == "change" else RunStatus.CANCELLED)
    assert (after.publish_at, after.versions, hook.received) == (None, (), [])


@pytest.mark.parametrize("found", ["before the time", "as the time comes"])
async def test_a_retraction_that_is_found_before_the_claim_voids_it(room, gazette, hook, clock, found):  # noqa: F811
    at = await approve_for_later(room, await room.draft())
    await timer_is_set(room, at)
    gazette.retract_ferry()
    clock.set(at - timedelta(minutes=1))

    if found == "before the time":
        assert await recheck(room) == []
        await time_comes(room, clock, at)
        findings = []
    else:
        findings, _ = await asyncio.gather(recheck(room), time_comes(room, clock, at))

    after = await room.rested()
    if findings:  # The claim came first, so a person is asked.
        assert (after.status, len(hook.received)) == (RunStatus.COMPLETED, 1)
    else:
        assert (after.status, hook.received) == (RunStatus.WAITING_FOR_HUMAN, [])
        assert "ferry" not in quoted(after) + room.site_text()


@on_sqlite
async def test_a_pause_holds_it_past_its_time(room, hook, clock):
    at = await approve_for_later(room, await room.draft())
    await acts(room).pause("publish", "", None)
    await time_comes(room, clock, at + timedelta(hours=1))
    await room.idle()
    held = await room.show()
    assert (held.publish_at, "paused publishing" in held.held, hook.received) == (at, True, [])

    await acts(room).resume("publish", "")
    assert (await room.until(RunStatus.COMPLETED)).versions[0].authorised_at >= at + timedelta(hours=1)


@on_sqlite
@pytest.mark.thorough
async def test_the_policys_time_holds_an_approval_but_not_a_correction(room, hook, morning):
    draft = await room.draft()
    await room.answer(draft)
    assert (await room.show()).publish_at == morning

    await acts(room).take_back(await run_of(room))
    await room.answer(await room.show(), at="now")
    await room.until(RunStatus.COMPLETED)
    await room.approve(await room.revise(drop=[draft.topics[0].sentences[0].url]))
    assert len(hook.received) == 2


@on_sqlite
async def test_once_the_policys_time_has_passed_nothing_waits(room, hook, clock, morning):
    draft = await room.draft()
    clock.set(morning + timedelta(minutes=10))
    await room.approve(draft)
    assert len(hook.received) == 1


async def test_a_waived_edition_waits_too_and_taken_back_it_needs_a_person(room, hook, policy, morning):
    policy.set(review=OPTIONAL)
    await room.start()
    await timer_is_set(room, morning)
    assert ((await room.show()).approved_by, hook.received) == ("policy", [])

    await acts(room).take_back(await run_of(room))
    await room.idle()
    assert (await room.show()).review.reason_codes == ("taken_back",)


@on_sqlite
async def test_a_wait_is_no_trouble_to_anyone(room, policy, clock, morning):
    policy.set(review=OPTIONAL)
    await room.start()
    await timer_is_set(room, morning)
    clock.advance(hours=2)

    policy.set(schedule="0 9 * * *", heartbeat_url_env="PULSE", notify={"to": {"url_env": "TOLD"}})
    notices = await room.database.read(due, "coast", room.workspace.read_policy("coast"))
    assert [each.kind for each in notices] == ["heartbeat"]

    await acts(room).take_back(await run_of(room))
    await room.answer(await room.show())
    measured = await room.database.read(metrics.measure, None, morning - timedelta(days=1), morning)
    assert measured.resume_success.count == measured.resume_success.of


@pytest.mark.parametrize("undo", ["withdraw", "roll back"])
@pytest.mark.thorough
async def test_undoing_never_waits_for_a_correction_that_does(room, hook, clock, undo):
    first = await room.draft()
    await room.approve(first)
    await room.approve(await room.edit(await room.revise(reopen=True), first.topics[0], title="Second"))
    third = await room.edit(await room.revise(reopen=True), first.topics[0], title="Third")
    at = await approve_for_later(room, third)

    if undo == "withdraw":
        assert await room.act(withdrawals.withdraw, "editor") is None
    else:
        assert await room.act(withdrawals.roll_back, None, "editor") is None

    titles = [topic["title"] for topic in hook.received[2].get("topics", [])]
    assert titles == ([] if undo == "withdraw" else [topic.title for topic in first.topics])
    await time_comes(room, clock, at)
    assert (await room.delivered()).status is RunStatus.CANCELLED
    assert "Third" not in json.dumps(hook.received) + room.site_text()


async def test_a_restore_asks_again_since_the_approval_may_have_been_taken_back(room, hook, clock):
    draft = await room.draft()
    at = await approve_for_later(room, draft)

    await room.database.write(recovery.begin, recovery.SinceBackup(), "operator")
    await room.database.write(stops.lift, "restore")
    await time_comes(room, clock, at)
    await room.idle()

    again = await room.show()
    assert (again.review.digest, again.versions, hook.received) == (draft.review.digest, (), [])


@pytest.mark.thorough
async def test_its_events_are_kept_from_another_date_until_the_approval_lapses(room, two_dates):  # noqa: F811
    first, second = two_dates
    await approve_for_later(room, first)

    async def redrafted():
        run = await room.show()
        return run.review and run.revision > second.revision and run

    without = await soon(redrafted)
    assert not told(without, TIDAL)

    await acts(room).take_back(await room.database.read(find_run, first.run_id))
    await room.answer(without, "more-evidence")
    assert told(await room.rested(), TIDAL)


@on_sqlite
async def test_an_event_leaves_it_alone_and_its_pages_are_still_rechecked(room, clock):
    draft, at = await room.draft(), later(room, days=3)
    await room.answer(draft, at=at.isoformat())

    _, outcome = await acts(room).trigger("coast", "key", room.today, ["https://example.org/late"])
    assert (outcome, (await room.show()).publish_at) == ("too_late", at)
    clock.advance(days=2)
    assert await room.database.read(visits.is_due, "coast")
