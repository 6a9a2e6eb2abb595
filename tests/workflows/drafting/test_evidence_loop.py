"""An event that is short of evidence is looked for in the policy's own sources, and then on the web."""

from datetime import timedelta

import pytest

from briefing.run.loops import Exit
from store.reports.explanations import explain
from store.runs import find_run
from tests.support.models import SearchEngine
from tests.support.server import Reply
from tests.support.world import TIDAL
from tests.workflows.newsroom import kinds, on_sqlite


def ending(run):
    return run.loops["evidence"].attempts, run.loops["evidence"].exit


def result(outlet, index=0):
    story = outlet.stories[index]
    return {"url": f"{outlet.url}/{story.slug}", "title": story.title, "content": story.paragraphs[0]}


@pytest.fixture
def lone_report(policy, outlets, today):
    """The policy's only source has only the tidal story, and two reports are needed."""
    outlets[0].publish(today, outlets[0].stories[:1])
    policy.set(sources=[outlets[0].feed], topics=1, evidence={"articles": 2})


@pytest.fixture
def search(policy, lone_report):
    with SearchEngine() as search:
        policy.set(evidence={"articles": 2, "searxng_url": search.url})
        yield search


async def test_another_sources_older_report_is_read_before_any_search(room, policy, outlets, today, search):
    outlets[1].publish(today - timedelta(4))
    policy.set(sources=[outlets[0].feed, outlets[1].feed])
    draft = await room.draft()
    (topic,) = draft.topics
    assert (ending(draft), draft.gaps, search.queries) == ((1, Exit.GOAL), (), [])
    assert result(outlets[1])["url"] in topic.urls
    assert (outlets[1].hits["/feed"], outlets[1].hits["/school-solar"]) == (1, 0)


@pytest.mark.thorough
@on_sqlite
async def test_a_story_behind_a_paywall_is_told_from_a_report_that_search_finds(room, policy, outlets, search):
    policy.set(evidence={"searxng_url": search.url})
    outlets[0].routes["/tidal-array"] = Reply(status=402)
    search.pages = {1: [{"url": "magnet:?xt=1", "title": "Skerry Sound tidal array"}, result(outlets[2])]}
    draft = await room.draft()
    (topic,) = draft.topics
    assert (ending(draft), [query["q"] for query in search.queries]) == ((2, Exit.GOAL), [outlets[0].stories[0].title])
    assert (len(topic.urls), {each.url for each in topic.sentences}) == (2, {result(outlets[2])["url"]})
    assert "was found as more evidence" in draft.flags[0]


@pytest.mark.thorough
@on_sqlite
async def test_with_nowhere_to_search_a_summary_makes_no_topic_and_the_editor_is_told(
    room, policy, outlets, lone_report
):
    policy.set(evidence={})
    outlets[0].routes["/tidal-array"] = Reply(status=402)
    run = await room.draft()
    assert (ending(run), run.topics) == ((1, Exit.NOTHING_LEFT), ())
    assert TIDAL in run.notes[0]
    why = await room.database.read(lambda tx: explain(tx, find_run(tx, run.run_id), result(outlets[0])["url"]))
    assert "only summaries could be read" in why.reason


@pytest.mark.thorough
@on_sqlite
async def test_a_search_that_finds_another_story_gains_nothing_and_makes_no_topic(room, policy, outlets, search):
    policy.set(evidence={"searxng_url": search.url})
    outlets[0].routes["/tidal-array"] = Reply(status=402)
    search.pages = {1: [result(outlets[2]) | {"url": result(outlets[2], 2)["url"]}]}
    run = await room.draft()
    assert (ending(run), run.topics, outlets[2].hits["/wind-port"]) == ((2, Exit.NO_GAIN), (), 1)


@on_sqlite
async def test_a_walled_story_is_not_told_from_last_weeks_report_nor_from_tomorrows(
    room, policy, outlets, today, lone_report
):
    yesterday = today - timedelta(1)
    outlets[0].publish(yesterday, outlets[0].stories[:1])
    outlets[0].routes["/tidal-array"] = Reply(status=402)
    outlets[1].publish(yesterday - timedelta(5))
    policy.set(evidence={}, sources=[outlet.feed for outlet in outlets])
    run = await room.draft(yesterday)
    assert (ending(run), run.topics, len(run.candidates)) == ((1, Exit.NOTHING_LEFT), (), 1)


@on_sqlite
async def test_a_search_that_fails_is_a_gap_with_its_likely_cause(room, search):
    search.status = 403
    run = await room.draft()
    assert (kinds(run), len(search.queries)) == (["search_failed", "no_topics"], 1)
    assert "search.formats" in run.gaps[0].detail


@pytest.mark.thorough
@on_sqlite
@pytest.mark.parametrize(
    ("budget", "expected"),
    [
        ({}, (3, Exit.GOAL)),
        ({"attempts": 2}, (2, Exit.ATTEMPTS)),
        ({"seconds": 100}, (2, Exit.TIME)),
        ({"calls": 2}, (2, Exit.COST)),
    ],
    ids=str,
)
async def test_a_search_that_is_gaining_goes_on_until_its_budget_ends(
    room, policy, outlets, search, clock, budget, expected
):
    policy.set(evidence={"articles": 3, "searxng_url": search.url}, loops={"evidence": budget})
    search.pages = {1: [result(outlets[1])], 2: [result(outlets[2])]}
    page = outlets[1].routes["/skerry-sound-turbines"]
    outlets[1].routes["/skerry-sound-turbines"] = lambda _: clock.advance(seconds=120) or page
    run = await room.draft()
    assert (ending(run), len(run.topics)) == (expected, expected[1] is Exit.GOAL)
