"""For a published edition, a finding is a question for a person."""

from datetime import timedelta

import pytest

from briefing.run.status import RunStatus
from store import rechecks, stops
from store.delivery import withdrawals
from store.rechecks import visits
from store.reports.audit import audit
from store.runs import find_run
from store.upkeep import backup
from tests.support.gazette import DEARER_FERRY, FERRY, FERRY_TITLE
from tests.support.server import Reply
from tests.workflows.newsroom import on_sqlite
from tests.workflows.rechecks.desk import acts, open_findings, quoted, recheck


@pytest.fixture
async def published(room, gazette):
    return await room.approve(await room.draft())


@pytest.mark.thorough
async def test_a_finding_is_open_for_as_long_as_readers_have_the_old_words(room, gazette, policy, hook):
    policy.set(review={"mode": "optional"})
    assert (await room.draft()).status is RunStatus.COMPLETED
    gazette.show("/ferry", FERRY_TITLE, DEARER_FERRY)

    (finding,) = await recheck(room)
    assert finding.finding.passages == [(FERRY[0], DEARER_FERRY[0])]
    assert (await recheck(room), len(hook.received)) == ([finding], 1)

    await acts(room).correct_finding(finding)
    correction = await room.rested()
    assert correction.status is RunStatus.WAITING_FOR_HUMAN
    assert "21 million" in quoted(correction)
    assert (await room.answer(correction, "edit", edit={"undo": correction.revision})).reason == "bad_input"
    await acts(room).correct_finding(finding)
    assert await recheck(room) == [finding]

    await room.approve(correction)
    assert await open_findings(room) == await recheck(room) == []
    await room.act(withdrawals.roll_back, None, "editor")
    assert await open_findings(room) == await recheck(room) == [finding]
    await room.act(withdrawals.withdraw, "editor")
    assert await open_findings(room) == await recheck(room) == []


@pytest.mark.thorough
async def test_a_dismissed_finding_stays_so_until_the_page_changes_in_a_new_way(room, gazette, published):
    gazette.show("/ferry", FERRY_TITLE, DEARER_FERRY)
    (finding,) = await recheck(room)
    gazette.show("/ferry", FERRY_TITLE, FERRY)
    assert await recheck(room) == []
    gazette.show("/ferry", FERRY_TITLE, DEARER_FERRY)
    assert await recheck(room) == [finding]

    assert (await acts(room).dismiss_finding(finding)).refusal is None
    assert await recheck(room) == []
    assert (await acts(room).correct_finding(finding)).refusal.reason == "closed"

    gazette.show("/ferry", FERRY_TITLE, [FERRY[0].replace("12", "30"), *FERRY[1:]])
    (later,) = await recheck(room)
    record = await room.database.read(lambda tx: audit(tx, find_run(tx, published.run_id)))
    outcomes = {each.id: (each.outcome, each.closed_by) for each in record.findings}
    assert outcomes == {finding.id: ("dismissed", "editor"), later.id: (None, None)}


@on_sqlite
@pytest.mark.thorough
async def test_dismissing_a_finding_hides_no_graver_one(room, gazette, published):
    async def found_and_dismissed():
        (finding,) = await recheck(room)
        await acts(room).dismiss_finding(finding)
        return finding.finding

    gazette.list("/ferry", f"Corrected: {FERRY_TITLE}")
    assert (await found_and_dismissed()).kind == "corrected"
    gazette.show("/ferry", FERRY_TITLE, [*DEARER_FERRY, "Correction: this article misstated the price."])
    assert (FERRY[0], DEARER_FERRY[0]) in (await found_and_dismissed()).passages
    gazette.routes["/ferry"] = Reply(status=404)
    assert (await found_and_dismissed()).kind == "article_gone"
    gazette.list("/ferry", f"Retracted: {FERRY_TITLE}")
    assert (await found_and_dismissed()).kind == "retracted"
    assert await recheck(room) == []


@on_sqlite
@pytest.mark.thorough
async def test_an_article_of_the_backlog_is_compared_as_it_was_last_read(room, gazette, policy, today, clock):
    policy.set(backlog_days=14)
    await room.draft()
    await room.cancel()
    clock.advance(days=4)
    gazette.show("/ferry", FERRY_TITLE, DEARER_FERRY)
    await room.approve(await room.draft(today + timedelta(days=4)))
    assert await recheck(room) == []

    gazette.show("/ferry", FERRY_TITLE, FERRY)

    assert [each.finding.passages for each in await recheck(room)] == [[(DEARER_FERRY[0], FERRY[0])]]


@on_sqlite
async def test_a_sidebar_an_outage_and_a_moment_of_404_are_no_findings(room, gazette, published):
    gazette.show("/ferry", FERRY_TITLE, FERRY, aside="Most read: storm closes the coast road")
    assert await recheck(room) == []

    usual, blip = gazette.routes["/ferry"], [Reply(status=404)]
    gazette.routes["/ferry"] = lambda request: blip.pop() if blip else usual(request)
    assert (await recheck(room), blip) == ([], [])
    await room.keep_history("recheck", "recheck")

    gazette.routes["/ferry"] = Reply(status=404)
    (gone,) = await recheck(room)
    assert gone.finding.kind == "article_gone"

    gazette.routes["/ferry"] = Reply(status=503)
    assert await recheck(room) == [gone], "an outage closes no finding either"
    assert "503" in room.rechecked.unread[gazette.ferry]


@on_sqlite
async def test_a_retraction_in_the_feed_and_then_on_the_page_is_one_finding(room, gazette, published):
    gazette.list("/ferry", f"Retracted: {FERRY_TITLE}")
    (finding,) = await recheck(room)
    assert finding.finding.kind == "retracted"

    gazette.list("/ferry", None)
    assert await recheck(room) == [finding]
    gazette.retract_ferry()
    assert await recheck(room) == [finding]


@on_sqlite
@pytest.mark.thorough
async def test_a_correction_that_changes_no_word_still_waits_and_then_closes_the_finding(
    room, gazette, published, hook
):
    notice = "Correction: an earlier version of this article misspelled the name of the island."
    gazette.show("/ferry", FERRY_TITLE, [*FERRY, notice])
    (finding,) = await recheck(room)

    await acts(room).correct_finding(finding)
    correction = await room.rested()

    assert correction.status is RunStatus.WAITING_FOR_HUMAN
    await room.approve(correction)
    assert await recheck(room) == []


@on_sqlite
async def test_a_correction_that_leaves_no_topic_says_to_withdraw_and_the_finding_stays(room, gazette, hook):
    gazette.list("/library", None)
    await room.approve(await room.draft())
    gazette.retract_ferry()
    (finding,) = await recheck(room)

    await acts(room).correct_finding(finding)

    assert "stands until it is withdrawn" in (await room.rested()).gaps[-1].detail
    assert (await open_findings(room), len(hook.received)) == ([finding], 1)


@on_sqlite
async def test_a_recheck_is_conditional_and_keeps_to_the_policy_and_to_pauses(
    room, gazette, policy, published, monkeypatch
):
    async def requests():
        gazette.requests.clear()
        await recheck(room)
        return [each for each in gazette.requests if each.path != "/robots.txt"]

    monkeypatch.setenv("GAZETTE_KEY", "subscriber")
    policy.set(sources=[{"url": gazette.feed, "headers_env": {"X-Key": "GAZETTE_KEY"}}])
    gazette.show("/library", "Wrackham library", ["Redesigned."])
    await recheck(room)
    asked = await requests()
    assert sorted(each.path for each in asked) == ["/feed", "/ferry", "/library"]
    assert {each.headers["X-Key"] for each in asked} == {"subscriber"}
    assert [gazette.answer(each).status for each in asked if each.path != "/feed"] == [304, 304]

    policy.set(allow_private_hosts=False)
    assert await requests() == []
    policy.set(allow_private_hosts=True, allowed_tools=["source_parser", "local_store", "draft_writer"])
    assert (await requests(), "web_fetch" in room.rechecked.refused) == ([], True)
    del policy.keys["allowed_tools"]
    policy.set()
    await room.database.write(stops.place, "domain", "coast", "operator")
    assert (await requests(), "paused" in room.rechecked.refused) == ([], True)


@pytest.mark.thorough
async def test_the_sweeper_starts_one_recheck_each_turn_for_a_week(room, gazette, published, clock, policy):
    async def starts_one():
        if started := any("rechecking" in note for note in await room.sweep()):
            await room.client.get_workflow_handle("recheck/coast").result()
        return started

    policy.set(schedule=None)
    assert not await starts_one()
    gazette.retract_ferry()
    clock.set(visits.last_turn("coast", clock() + timedelta(days=1)) + timedelta(minutes=1))
    assert [await starts_one(), await starts_one()] == [True, False]
    assert len(await open_findings(room)) == 1

    clock.advance(days=8)
    gazette.requests.clear()
    await recheck(room)
    assert gazette.requests == []
    assert await room.database.read(visits.last_page, "coast", gazette.ferry) is None
    clock.advance(days=2)
    assert not await starts_one()
    assert len(await room.database.read(rechecks.open_findings, ["coast"])) == 1


@pytest.mark.thorough
async def test_a_restore_brings_back_the_findings_and_makes_a_recheck_due(room, gazette, published, clock, tmp_path):
    clock.advance(days=1)
    gazette.retract_ferry()
    (finding,) = await recheck(room)
    assert not await room.database.read(visits.is_due, "coast")
    backup.back_up(room.database, tmp_path / "backup.db")
    await acts(room).dismiss_finding(finding)

    backup.restore(room.database, tmp_path / "backup.db", "operator", set_aside=tmp_path / "before.db")

    assert await open_findings(room) == [finding]
    assert await room.database.read(visits.is_due, "coast")
