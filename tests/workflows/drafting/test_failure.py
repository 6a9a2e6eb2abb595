"""What each kind of failure costs, and what it must never look like."""

from datetime import timedelta

import pytest

from briefing.failure import ErrorClass
from briefing.run.status import RunStatus
from tests.support.outage import fail_writes
from tests.support.server import Reply
from tests.workflows.newsroom import kinds

DOWN = Reply(status=503)


def attempts(run, node):
    return [(trace.attempt, trace.result) for trace in run.traces if trace.node == node]


async def test_24_3_a_failing_source_gets_three_attempts_and_costs_no_other(room, outlets):
    outlets[2].routes["/feed"] = DOWN
    run = await room.approve(await room.draft())
    assert [outlet.hits["/feed"] for outlet in outlets] == [1, 1, 3]
    assert [source.health for source in run.sources] == ["ok", "ok", "error"]
    assert (run.status, len(run.topics)) == (RunStatus.COMPLETED_PARTIAL, 3)
    assert [(gap.kind, gap.error_class) for gap in run.gaps] == [("source_failed", ErrorClass.TRANSIENT_IO)]
    assert attempts(run, "discover_candidates") == [(1, "retrying"), (2, "retrying"), (3, "committed")]


@pytest.mark.thorough
async def test_a_source_that_recovers_leaves_no_gap(room, outlets):
    outlets[0].fail("/feed", Reply(status=429, headers={"Retry-After": "1"}))
    outlets[1].fail("/school-solar", DOWN)
    draft = await room.draft()
    assert (draft.gaps, outlets[0].hits["/feed"], outlets[1].hits["/school-solar"]) == ((), 2, 2)
    assert outlets[1].hits["/cinder-quay-battery"] == 1


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("reply", "error_class"),
    [
        (Reply(b"<html><body>Accept cookies</body></html>"), ErrorClass.DETERMINISTIC_VALIDATION),
        (Reply(status=429, headers={"Retry-After": "3600"}), ErrorClass.RATE_LIMIT),
        (Reply(status=302, headers={"Location": "file:///feed.xml"}), ErrorClass.POLICY_VIOLATION),
    ],
    ids=["not a feed", "come back in an hour", "not the web"],
)
async def test_what_another_attempt_cannot_mend_is_asked_for_once(room, outlets, reply, error_class):
    outlets[2].routes["/feed"] = reply
    draft = await room.draft()
    assert ([gap.error_class for gap in draft.gaps], outlets[2].hits["/feed"]) == ([error_class], 1)


@pytest.mark.thorough
async def test_a_missing_page_is_listed_and_not_cited(room, outlets):
    del outlets[0].routes["/tidal-array"]
    draft, url = await room.draft(), f"{outlets[0].url}/tidal-array"
    assert (kinds(draft), len(draft.topics)) == (["skipped_candidates"], 3)
    assert url in draft.gaps[0].detail
    assert url in [candidate.url for candidate in draft.candidates]
    assert url not in [cited for topic in draft.topics for cited in topic.urls]


@pytest.mark.thorough
async def test_a_quiet_day_ends_without_review_and_can_be_run_again(room, outlets, hook):
    for outlet in outlets:
        outlet.publish(room.today, [])
    quiet = await room.draft()
    assert (quiet.status, kinds(quiet)) == (RunStatus.COMPLETED_PARTIAL, ["nothing_new"])
    assert (quiet.reviews, quiet.effects, hook.received) == ((), (), [])
    outlets[0].publish(room.today)
    again = await room.draft()
    assert (again.run_id, len(again.topics)) == (f"{room.edition.id}.2", 3)


@pytest.mark.thorough
async def test_an_empty_day_with_a_failed_source_is_not_called_quiet(room, outlets):
    for outlet in outlets:
        outlet.publish(room.today, [])
    outlets[2].routes["/feed"] = Reply(status=410)
    assert kinds(await room.draft()) == ["source_failed", "no_topics"]


async def test_private_addresses_are_not_fetched_unless_allowed_and_that_is_a_failure(room, policy, outlets):
    policy.set(allow_private_hosts=False)
    run = await room.draft()
    assert (run.status, run.ending) == (RunStatus.FAILED, "no source could be read")
    assert all("allow_private_hosts" in source.error for source in run.sources)
    assert not any(outlet.requests for outlet in outlets)


async def test_feeds_that_answer_while_every_page_is_down_are_an_outage(room, outlets):
    for outlet in outlets:
        outlet.routes |= {
            path: Reply(status=429, headers={"Retry-After": "600"}) for path in outlet.routes if path != "/feed"
        }
    run = await room.draft()
    assert (run.status, run.ending) == (RunStatus.FAILED, "no article could be fetched")


async def test_too_many_candidates_fail_the_run_before_any_page_is_fetched(room, outlets, monkeypatch):
    monkeypatch.setattr("activities.edition.nodes.candidates.MAX_CANDIDATES", 2)
    run = await room.draft()
    assert run.status is RunStatus.FAILED
    assert "candidates are above the limit of 2: shorten lookback_hours" in run.ending
    assert "resolve_sources" not in [trace.node for trace in run.traces]


@pytest.mark.thorough
async def test_an_outage_never_overwrites_a_good_edition(room, outlets, hook):
    published = await room.approve(await room.draft())
    site = {path: path.read_bytes() for path in room.workspace.home.glob("site/coast/**/*.*")}
    for outlet in outlets:
        outlet.routes["/feed"] = Reply(status=404)
    assert (await room.draft()).run_id == published.run_id
    assert (await room.draft(room.today + timedelta(1))).status is RunStatus.FAILED
    assert {path: path.read_bytes() for path in room.workspace.home.glob("site/coast/**/*.*")} == site
    assert len(hook.received) == 1


async def test_a_policy_that_broke_after_the_trigger_fails_the_run_by_name(room, policy):
    policy.set(topcs=3)
    run = await room.draft()
    assert run.status is RunStatus.FAILED
    assert run.ending == "domains/coast/policy.yaml: topcs: unknown key (did you mean topics?)"


async def test_a_database_that_is_briefly_away_costs_only_time(room, monkeypatch, outlets):
    outages = fail_writes(monkeypatch, room.database, lambda: outlets[0].hits["/tidal-array"])
    draft = await room.draft()
    assert (len(outages), draft.status, draft.gaps) == (1, RunStatus.WAITING_FOR_HUMAN, ())
    assert attempts(draft, "resolve_sources") == [(2, "committed")]


@pytest.mark.thorough
async def test_an_attempt_that_the_database_cut_short_is_not_taken_from_a_sources_budget(room, monkeypatch, outlets):
    fail_writes(monkeypatch, room.database, lambda: outlets[0].hits["/feed"])
    outlets[2].routes["/feed"] = DOWN
    assert attempts(await room.draft(), "discover_candidates") == [(2, "retrying"), (3, "retrying"), (4, "committed")]


@pytest.mark.thorough
async def test_a_receipt_is_kept_through_a_brief_outage(room, monkeypatch, policy, hook):
    policy.set(targets=[policy.hook])
    outages = fail_writes(monkeypatch, room.database, lambda: hook.received)
    assert ((await room.approve(await room.draft())).status, len(outages)) == (RunStatus.COMPLETED, 1)


@pytest.mark.thorough
async def test_an_article_that_was_briefly_unreachable_is_considered_again_the_next_day(room, outlets):
    outlets[0].fail("/regatta", Reply(status=429, headers={"Retry-After": "600"}))
    del outlets[0].routes["/tidal-array"]
    await room.approve(await room.draft())
    next_day = await room.draft(room.today + timedelta(1))
    assert [candidate.url for candidate in next_day.candidates] == [f"{outlets[0].url}/regatta"]
