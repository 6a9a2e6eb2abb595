"""The review gate: durable, bound to what was shown, and answered once."""

import asyncio
from datetime import timedelta

import pytest
from temporalio.api.common.v1 import Payload
from temporalio.common import RawValue

from briefing.run.status import ENDED, RunStatus
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.support.world import TIDAL
from tests.workflows.newsroom import on_sqlite, told


async def test_24_4_a_review_left_for_a_day_resumes_from_the_same_checkpoint(room, clock, outlets, hook):
    draft = await room.draft()
    await room.idle()
    events_while_waiting = (await room.workflow.describe()).history_length
    await room.stop_worker()
    clock.advance(hours=24)
    await room.start_worker()
    assert await room.sweep() == ["rechecking the pages that coast has quoted"]
    await room.client.get_workflow_handle("recheck/coast").result()
    hits = [dict(outlet.hits) for outlet in outlets]
    assert (await room.workflow.describe()).history_length == events_while_waiting
    assert (await room.show()).review == draft.review
    await room.keep_history("edition-waiting")

    await room.workflow.signal("review", {"token": draft.review.token, "action": "approve", "reviewer": "editor"})

    run = await room.until(*ENDED)
    assert (run.status, run.checkpoints[: len(draft.checkpoints)]) == (RunStatus.COMPLETED, draft.checkpoints)
    assert (run.reviews[0].via, run.reviews[0].checkpoint_id) == ("signal", draft.checkpoints[-1].checkpoint_id)
    assert run.reviews[0].closed_at - run.reviews[0].opened_at >= timedelta(hours=24)
    assert [outlet.hits for outlet in outlets] == hits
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
    assert ((await room.show()).status, hook.received) == (RunStatus.CANCELLED, [])


@pytest.mark.thorough
async def test_a_review_that_nobody_answers_expires_by_itself(room, policy, hook):
    policy.set(review={"expires_hours": 1 / 3600})
    await room.start()
    run = await room.until(*ENDED)
    assert (run.status, run.ending, hook.received) == (RunStatus.CANCELLED, "the review expired", [])


@pytest.mark.thorough
async def test_a_rejection_ends_the_run_and_is_kept_with_its_reason(room, hook):
    draft = await room.draft()
    await room.answer(draft, "reject", reason="Commentary, not news")
    assert (await room.answer(draft)).reason == "stale_token"
    run = await room.show()
    assert (run.status, run.reviews[0].reason, run.effects) == (RunStatus.CANCELLED, "Commentary, not news", ())
    await room.closed()
    assert hook.received == []


@pytest.mark.thorough
async def test_of_racing_answers_exactly_one_counts(room, hook):
    draft = await room.draft()
    refusals = await asyncio.gather(*(room.answer(draft) for _ in range(4)))
    assert refusals.count(None) == 1
    assert (await room.until(*ENDED)).status is RunStatus.COMPLETED
    assert len(hook.received) == 1


@pytest.mark.thorough
async def test_bad_signals_are_recorded_and_neither_publish_nor_wedge_the_run(room, hook):
    draft = await room.draft()
    token = "0" * 32
    approval = {"token": token, "action": "approve"}
    bad = [
        ("review", [], "came with 0 arguments"),
        ("review", ["yes"], "should be an object"),
        ("review", [approval, 2], "came with 2 arguments"),
        ("review", [{"action": "approve"}], "token: Field required"),
        ("review", [{"token": token, "action": "aprove"}], "action: Input should be"),
        ("review", [{"token": "wrong", "action": "approve"}], "names no review request"),
        ("review", [{"token": "nul\x00", "action": "approve"}], "printable"),
        ("review", [approval | {"reviewer": "x" * 500_000}], "the limit is 30,000"),
        ("review", [{"token": "wrong", "action": "reject", "reason": "碼" * 2_000}], "names no review request"),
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
    assert (await room.approve(draft)).status is RunStatus.COMPLETED


@pytest.mark.thorough
async def test_one_dates_token_does_not_approve_another(room, outlets):
    tomorrow = await room.draft(room.today + timedelta(1))
    draft = await room.draft()
    assert (await room.answer(draft, token=tomorrow.review.token)).reason == "stale_token"
    assert {run.status for run in await room.runs()} == {RunStatus.WAITING_FOR_HUMAN}


@pytest.mark.thorough
async def test_optional_review_lets_a_clean_edition_through_on_record(room, policy, hook):
    policy.set(review={"mode": "optional"})
    run = await room.draft()
    assert (run.status, len(hook.received)) == (RunStatus.COMPLETED, 1)
    assert [(each.outcome, each.via, each.digest) for each in run.reviews] == [
        ("waived", "policy", hook.received[0]["digest"])
    ]


async def test_optional_review_still_asks_when_a_source_failed(room, policy, outlets):
    policy.set(review={"mode": "optional"})
    outlets[2].routes["/feed"] = Reply(status=404)
    review = (await room.draft()).review
    assert (review.reasons, review.reason_codes) == (("a gap: source_failed",), ("gap",))
    assert review.allowed_actions == ("approve", "reject", "edit", "more-evidence")


@pytest.mark.thorough
@on_sqlite
async def test_the_policys_rules_decide_what_is_of_low_risk_and_are_on_record(room, policy, outlets, hook):
    outlets[2].routes["/feed"] = Reply(status=404)
    rules = {"allowed_gaps": ["source_failed"], "sensitive": ["Skerry Sound"], "min_reports": 3}
    policy.set(review={"mode": "optional", "low_risk": rules})
    held = await room.draft()
    (tidal,) = told(held, TIDAL)
    assert f"“{tidal.title}” matches the sensitive rule “Skerry Sound”" in held.review.reasons
    assert f"“{tidal.title}” has 2 independent reports, and the policy wants 3" in held.review.reasons
    assert "Rules broken: 3 independent reports of each topic; nothing sensitive. Rules met: no " in held.notes[-1]
    assert hook.received == []

    await room.cancel()
    policy.set(review={"mode": "optional", "low_risk": rules | {"sensitive": ["lawsuit"], "min_reports": 1}})
    (waiver,) = (await room.draft()).reviews
    assert (waiver.outcome, len(hook.received)) == ("waived", 1)
    assert waiver.reason == (
        "review is optional, and it is of low risk. Rules met: no change by a person; no gap but source_failed; "
        "no flag; no translation by a model; no recent edition lost in a restore; nothing sensitive"
    )
