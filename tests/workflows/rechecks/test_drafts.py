"""For a draft, a finding is a change of input. It comes wholly before or wholly after an approval and a claim."""

import asyncio
import json
from datetime import timedelta

import pytest

from briefing.run.status import ENDED, RunStatus
from store import stops
from tests.support.gazette import DEARER_FERRY, FERRY, FERRY_TITLE, RETRACTION
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.workflows.newsroom import kinds, on_sqlite
from tests.workflows.rechecks.desk import acts, open_findings, quoted, recheck


@pytest.mark.thorough
async def test_an_approval_that_comes_after_a_retraction_is_refused(room, gazette, hook):
    draft = await room.draft()
    assert "12 million" in quoted(draft)
    gazette.retract_ferry()

    assert await recheck(room) == []
    refusal = await room.answer(draft)

    assert refusal.reason == "stale_token"
    again = await room.rested()
    assert "ferry" not in quoted(again)
    assert [flag for flag in again.flags if gazette.ferry in flag and "retracted" in flag]
    assert "changed" not in again.review.reason_codes, "no person has changed it"
    await recheck(room)
    await room.approve(again)
    assert len(hook.received) == 1
    assert "ferry" not in json.dumps(hook.received) + room.site_text()


async def test_a_retraction_between_an_approval_and_its_claim_voids_the_approval(room, gazette, hook, policy):
    policy.set(review={"mode": "optional", "low_risk": {"allowed_gaps": ["too_few_topics"]}})
    await room.database.write(stops.place, "publish", "", "operator")
    await room.start()
    await room.until(RunStatus.PUBLISHING)
    gazette.retract_ferry()

    assert await recheck(room) == []
    await acts(room).resume("publish", "")

    again = await room.rested()
    assert (again.status, again.review.reason_codes) == (RunStatus.WAITING_FOR_HUMAN, ("flag",))
    assert "ferry" not in quoted(again)
    assert hook.received == []


async def test_a_retraction_after_the_claim_is_a_finding(room, gazette, hook, policy):
    policy.set_hook(timeout_seconds=60)
    hook.faults = ["stall"]
    await room.answer(await room.draft())
    await soon(lambda: hook.received)
    gazette.retract_ferry()

    (finding,) = await recheck(room)
    hook.released.set()

    assert (await room.until(*ENDED)).status is RunStatus.COMPLETED
    assert await open_findings(room) == [finding]
    assert (finding.url, finding.finding.kind) == (gazette.ferry, "retracted")
    assert (len(await room.runs()), len(hook.received)) == (1, 1)


async def test_a_recheck_that_an_approval_overtakes_loses_no_finding(room, gazette, hook):
    draft = await room.draft()
    gazette.retract_ferry()
    retracted = gazette.routes["/ferry"]
    gazette.routes["/ferry"] = lambda request: hook.released.wait(60) and retracted(request)
    slow = asyncio.create_task(recheck(room))
    await soon(lambda: gazette.hits["/ferry"] == 2)

    await room.approve(draft)
    hook.released.set()

    assert [each.finding.kind for each in await slow] == ["retracted"]
    assert len(await room.runs()) == 1


@on_sqlite
@pytest.mark.thorough
async def test_an_approval_that_no_target_has_taken_is_held_back_even_when_its_run_has_ended(
    room, gazette, hook, policy, clock
):
    policy.set(targets=[policy.hook])
    hook.faults = [Reply(status=429, headers={"Retry-After": "600"})]
    await room.approve(await room.draft())
    gazette.retract_ferry()

    await recheck(room)
    correction = await room.rested()
    clock.advance(hours=1)
    await room.delivered()

    assert (correction.status, hook.received) == (RunStatus.WAITING_FOR_HUMAN, [])
    assert "ferry" not in quoted(correction)


@on_sqlite
@pytest.mark.thorough
@pytest.mark.parametrize("notice", [RETRACTION, "Correction: this article misspelled the name of the island."])
async def test_an_unsent_approval_lapses_though_the_new_draft_is_empty_or_the_same(
    room, gazette, hook, policy, clock, notice
):
    gazette.list("/library", None)
    policy.set(targets=[policy.hook])
    hook.faults = [Reply(status=429, headers={"Retry-After": "600"})]
    await room.approve(await room.draft())
    gazette.show("/ferry", FERRY_TITLE, FERRY, aside=notice)

    await recheck(room)
    again = await room.rested()
    clock.advance(hours=1)
    await room.delivered()

    assert (hook.received, len(again.flags), again.review is None) == ([], 1, notice == RETRACTION)
    if again.review:
        await room.approve(again)
        assert [each["corrected"] for each in hook.received] == [False]


@on_sqlite
@pytest.mark.thorough
async def test_whoever_asks_for_more_evidence_is_told_what_could_not_be_read_again(room, gazette):
    draft = await room.draft()
    gazette.routes["/ferry"] = Reply(status=503)
    await room.answer(draft, "more-evidence")
    doubted = await room.rested()
    (flag,) = doubted.flags
    assert flag.startswith(f"{gazette.ferry} could not be rechecked: the server answered 503")
    assert doubted.topics == draft.topics

    gazette.show("/ferry", FERRY_TITLE, FERRY)
    await room.answer(doubted, "more-evidence")
    assert (await room.rested()).flags == ()


@on_sqlite
async def test_asking_for_more_evidence_by_signal_takes_a_corrected_figure(room, gazette):
    draft = await room.draft()
    gazette.show("/ferry", FERRY_TITLE, DEARER_FERRY)

    await room.workflow.signal("review", {"token": draft.review.token, "action": "more-evidence", "reviewer": "editor"})

    async def redrafted():
        run = await room.show()
        return run.review and run.review.token != draft.review.token and run

    again = await soon(redrafted)
    assert "21 million" in quoted(again)
    assert "12 million" not in quoted(again)
    assert [flag for flag in again.flags if "was read again" in flag]
    await room.idle()
    await room.keep_history("edition-rechecked")


@on_sqlite
async def test_a_changed_article_that_cannot_be_read_again_does_not_keep_its_old_words(room, gazette):
    gazette.list("/ferry", FERRY_TITLE, FERRY)
    await room.draft()
    gazette.show("/ferry", FERRY_TITLE, DEARER_FERRY)
    once = [gazette.routes["/ferry"]]
    gazette.routes["/ferry"] = lambda request: once.pop()(request) if once else Reply(status=403)

    await recheck(room)

    assert "12 million" not in quoted(await room.rested())


@on_sqlite
async def test_words_from_a_feed_are_compared_with_the_feed(room, gazette):
    gazette.list("/ferry", FERRY_TITLE, FERRY)
    gazette.routes["/ferry"] = Reply(status=403)
    draft = await room.draft()
    assert "12 million" in quoted(draft)

    gazette.show("/ferry", FERRY_TITLE, [each.replace("board", "trust") for each in DEARER_FERRY])
    await recheck(room)
    assert (await room.show()).review == draft.review

    gazette.routes["/ferry"] = Reply(status=403)
    gazette.list("/ferry", FERRY_TITLE, DEARER_FERRY)
    await recheck(room)
    again = await room.rested()
    assert "21 million" in quoted(again)
    await recheck(room)
    assert (await room.show()).review == again.review


@on_sqlite
@pytest.mark.thorough
async def test_a_draft_whose_only_article_is_retracted_ends_and_says_why(room, gazette):
    gazette.list("/library", None)
    await room.draft()
    gazette.retract_ferry()

    await recheck(room)

    ended = await room.rested()
    assert (ended.topics, kinds(ended)[-1]) == ((), "nothing_left")
    assert [flag for flag in ended.flags if "retracted" in flag]


@on_sqlite
@pytest.mark.thorough
async def test_the_next_edition_is_warned_of_an_article_that_was_found_retracted(room, gazette, today):
    await room.draft()
    gazette.list("/ferry", f"Retracted: {FERRY_TITLE}")
    await recheck(room)
    await room.rested()
    gazette.list("/ferry", FERRY_TITLE)

    tomorrow = await room.draft(today + timedelta(days=1))

    assert f"a recheck has found that {gazette.ferry} is retracted" in tomorrow.flags
