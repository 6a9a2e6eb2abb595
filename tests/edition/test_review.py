"""The review gate: durable, bound to what was shown, and answered once."""

import asyncio
from datetime import timedelta

from temporalio.api.common.v1 import Payload
from temporalio.common import RawValue

from briefing.status import ENDED, Status
from tests.support.server import Reply
from tests.support.waiting import soon


async def test_24_4_a_review_left_for_a_day_resumes_from_the_same_checkpoint(room, clock, outlets, hook):
    draft = await room.draft()
    await room.idle()
    events_while_waiting = (await room.workflow.describe()).history_length
    await room.stop_worker()
    clock.advance(hours=24)
    await room.start_worker()
    assert await room.sweep() == []
    assert (await room.workflow.describe()).history_length == events_while_waiting
    assert (await room.show()).review == draft.review
    await room.keep_history("edition-waiting")

    await room.workflow.signal("review", {"token": draft.review.token, "action": "approve", "reviewer": "editor"})

    run = await room.until(*ENDED)
    assert (run.status, run.checkpoints[:12]) == (Status.COMPLETED, draft.checkpoints)
    assert (run.reviews[0].via, run.reviews[0].checkpoint_id) == ("signal", draft.checkpoints[-1].checkpoint_id)
    assert run.reviews[0].closed_at - run.reviews[0].opened_at >= timedelta(hours=24)
    assert {hits for outlet in outlets for hits in outlet.hits.values()} == {1}
    assert len(hook.received) == 1
    await room.closed()
    await room.keep_history("edition-approved-by-signal")


async def test_waiting_is_one_timer_of_three_days_and_a_late_approval_is_refused(room, clock, hook):
    draft = await room.draft()
    await room.idle()
    events = (await room.workflow.fetch_history()).events
    (timer,) = [
        each.timer_started_event_attributes for each in events if each.HasField("timer_started_event_attributes")
    ]
    assert timedelta(hours=71, minutes=58) < timer.start_to_fire_timeout.ToTimedelta() <= timedelta(hours=72)
    clock.advance(hours=72, seconds=1)
    assert "expired" in (await room.answer(draft)).detail
    assert ((await room.show()).status, hook.received) == (Status.CANCELLED, [])


async def test_a_review_that_nobody_answers_expires_by_itself(room, policy, hook):
    policy.set(review={"expires_hours": 1 / 3600})
    await room.start()
    run = await room.until(*ENDED)
    assert (run.status, run.ending, hook.received) == (Status.CANCELLED, "the review expired", [])


async def test_a_rejection_ends_the_run_and_is_kept_with_its_reason(room, hook):
    draft = await room.draft()
    await room.answer(draft, "reject", reason="Commentary, not news")
    assert (await room.answer(draft)).reason == "stale_token"
    run = await room.show()
    assert (run.status, run.reviews[0].reason, run.effects) == (Status.CANCELLED, "Commentary, not news", ())
    await room.closed()
    assert hook.received == []


async def test_of_racing_answers_exactly_one_counts(room, hook):
    draft = await room.draft()
    refusals = await asyncio.gather(*(room.answer(draft) for _ in range(4)))
    assert refusals.count(None) == 1
    assert (await room.until(*ENDED)).status is Status.COMPLETED
    assert len(hook.received) == 1


async def test_bad_signals_are_recorded_and_neither_publish_nor_wedge_the_run(room, hook):
    draft = await room.draft()
    token = draft.review.token
    approval = {"token": token, "action": "approve"}
    bad = [
        ("review", [], "came with 0 arguments"),
        ("review", ["yes"], "should be an object"),
        ("review", [approval, 2], "came with 2 arguments"),
        ("review", [{"action": "approve"}], "token: Field required"),
        ("review", [{"token": token, "action": "aprove"}], "action: Input should be"),
        ("review", [{"token": "wrong", "action": "approve"}], "names no review request"),
        ("review", [{"token": "nul\x00", "action": "approve"}], "printable"),
        ("review", [approval | {"reviewer": "x" * 500_000}], "Invalid JSON"),
        ("review", [RawValue(Payload(metadata={"encoding": b"binary/plain"}, data=b"\xff\x00"))], "Invalid JSON"),
        ("reveiw", [approval], "there is no signal 'reveiw'"),
    ]
    for name, arguments, _ in bad * 2:
        await room.workflow.signal(name, args=arguments)

    async def all_refused():
        return len(refusals := (await room.show()).refusals) == 2 * len(bad) and refusals

    for refusal, (_, _, cause) in zip(await soon(all_refused), bad * 2, strict=True):
        assert cause in refusal.detail
    assert ((await room.show()).review, hook.received) == (draft.review, [])
    assert (await room.approve(draft)).status is Status.COMPLETED


async def test_one_dates_token_does_not_approve_another(room, outlets):
    tomorrow = await room.draft(room.today + timedelta(1))
    draft = await room.draft()
    assert (await room.answer(draft, token=tomorrow.review.token)).reason == "stale_token"
    assert {run.status for run in await room.runs()} == {Status.WAITING_FOR_HUMAN}


async def test_optional_review_lets_a_clean_edition_through_on_record(room, policy, hook):
    policy.set(review={"mode": "optional"})
    run = await room.draft()
    assert (run.status, len(hook.received)) == (Status.COMPLETED, 1)
    assert [(each.outcome, each.via, each.digest) for each in run.reviews] == [
        ("waived", "policy", hook.received[0]["digest"])
    ]


async def test_optional_review_still_asks_when_a_source_failed(room, policy, outlets):
    policy.set(review={"mode": "optional"})
    outlets[2].routes["/feed"] = Reply(status=404)
    assert (await room.draft()).review.reasons == ("a gap: source_failed",)
