"""A change of input, at each point of a run: nothing stale is published, and nothing unchanged is redone."""

from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from briefing.failure import BadInput
from briefing.run.status import RunStatus
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.support.world import BATTERY, TIDAL
from tests.workflows.newsroom import told


def cited(run):
    return {url for topic in run.topics for url in topic.urls}


def quoted_paths(run):
    return {urlsplit(sentence.url).path for topic in run.topics for sentence in topic.sentences}


def fetched_twice(outlets):
    return {path for outlet in outlets for path, hits in outlet.hits.items() if hits > 1}


@pytest.fixture
def tidal(outlets):
    return f"{outlets[0].url}/tidal-array"


@pytest.mark.thorough
async def test_dropping_an_article_voids_the_review_and_redoes_only_its_topic(room, outlets, hook, tidal):
    first = await room.draft()
    assert [(each.steps_done, each.steps_reused) for each in first.traces if each.node == "extract_evidence"] == [
        (0, 9)
    ]
    second = await room.revise(drop=[f"{tidal}?utm_source=a-newsletter"])

    assert (second.revision, cited(first) - cited(second), fetched_twice(outlets)) == (2, {tidal}, set())
    assert {topic.id for topic in second.topics} == {topic.id for topic in first.topics}
    (revision,) = second.revisions
    assert (revision.by, revision.change) == ("editor", f"dropped {tidal}")
    assert {each.node: (each.steps_done, each.steps_reused) for each in revision.redone if each.steps_reused} == {
        "load_domain_policy": (0, 1),
        "discover_candidates": (0, 6),  # Three feeds, the horizon, the lessons and what is held.
        "resolve_sources": (0, 8),
        "extract_evidence": (0, 8),
        "compose_topics": (0, 2),  # No sentence quoted it, so its topic stands as it was shown.
    }
    assert (await room.answer(first)).reason == "stale_token"
    assert (await room.revise(drop=[tidal])).review == second.review
    await room.approve(second)
    assert [sent["digest"] for sent in hook.received] == [second.review.digest]


@pytest.mark.parametrize(("told_to_stop", "why"), [(True, "it was stopped"), (False, "a step of it finished after")])
async def test_work_in_flight_is_refused_on_record_whether_it_stops_or_not(room, outlets, tidal, told_to_stop, why):
    # Every page is held, or a step of one that was read could still be on its way to a commit.
    pages = [(outlet, path) for outlet in outlets for path in outlet.routes if path != "/feed"]
    for outlet, path in pages:
        outlet.hold(path)

    async def refused():
        return (await room.show()).revisions[0].refused

    await room.start()
    await soon(lambda: any(outlet.hits[path] for outlet, path in pages))
    await room.change(drop=[tidal], wake=told_to_stop)
    if told_to_stop:
        await soon(refused)
    for outlet in outlets:
        outlet.released.set()
    assert tidal not in cited(await room.rested())

    (late,) = await soon(refused)
    assert (late.node, late.why.startswith(why)) == ("resolve_sources", True)
    assert {each.reason for each in (await room.show()).refusals} == {"superseded"}


@pytest.mark.thorough
async def test_a_change_before_the_first_node(room, outlets, tidal):
    await room.stop_worker()
    await room.start()
    await room.change(drop=[tidal, outlets[2].feed])
    await room.start_worker()
    assert len((await room.rested()).sources) == 2
    assert (outlets[0].hits["/tidal-array"], outlets[2].requests) == (0, [])


@pytest.mark.thorough
async def test_a_change_after_approval_and_before_any_send_takes_the_approval_back(room, hook, tidal):
    first = await room.draft()
    await room.stop_worker()
    await room.answer(first)
    await room.change(drop=[tidal])
    await room.start_worker()
    second = await room.rested()
    assert (second.run_id, second.status, hook.received) == (first.run_id, RunStatus.WAITING_FOR_HUMAN, [])
    await room.approve(second)
    assert [sent["digest"] for sent in hook.received] == [second.review.digest]
    assert "Corrected" not in (room.workspace.home / "site/coast/index.html").read_text()


@pytest.mark.thorough
async def test_a_change_while_a_refused_send_waits_for_its_retry(room, policy, hook, tidal):
    policy.set(targets=[policy.hook])
    hook.faults = [Reply(status=429, headers={"Retry-After": "2"})]
    await room.answer(await room.draft())

    async def refused_once():
        return [(each.sends, each.status) for each in (await room.show()).effects] == [(1, "PLANNED")]

    await soon(refused_once)
    second = await room.revise(drop=[tidal])
    run = await room.approve(second)
    assert (run.status, [each.status for each in run.effects]) == (RunStatus.COMPLETED, ["CANCELLED", "COMMITTED"])
    assert [sent["digest"] for sent in hook.received] == [second.review.digest]


@pytest.mark.thorough
async def test_a_change_after_a_claim_becomes_the_next_version(room, policy, hook, tidal):
    # The reply is held for as long as the next draft takes.
    policy.set(targets=[{"id": "site", "kind": "folder"}, policy.hook | {"timeout_seconds": 60}])
    hook.faults = ["stall"]
    first = await room.draft()
    await room.answer(first)
    await soon(lambda: hook.received)
    second = await room.revise(drop=[tidal])
    hook.released.set()
    assert (await room.approve(second)).status is RunStatus.COMPLETED
    assert [(sent["version"], sent["digest"]) for sent in hook.received] == [
        (1, first.review.digest),
        (2, second.review.digest),
    ]


@pytest.mark.thorough
async def test_an_added_article_is_read_and_titled_from_its_page(room, policy, outlets):
    policy.set(topics=9)  # On a full draft the topics keep their places.
    tidal, battery, regatta = outlets[0].stories
    outlets[0].publish(room.today, [tidal, regatta])
    url = f"{outlets[0].url}/{battery.slug}"
    assert url not in cited(await room.draft())
    (topic,) = told(await room.revise(add=[url]), BATTERY)
    assert (url, battery.title) in [(source.url, source.title) for source in topic.sources]
    assert fetched_twice(outlets) == set()


@pytest.mark.thorough
async def test_the_policy_changes_only_when_it_is_reloaded_and_then_reads_only_what_is_new(
    room, policy, outlets, tidal
):
    policy.set(sources=[outlet.feed for outlet in outlets[:2]])
    first = await room.draft()
    policy.set(sources=[outlet.feed for outlet in outlets], topics=2)
    assert len((await room.revise(drop=[tidal])).topics) == 3
    reloaded = await room.revise(reload=True)
    assert (len(reloaded.sources), len(reloaded.topics), fetched_twice(outlets)) == (3, 2, set())
    assert reloaded.manifest.domain_policy_version != first.manifest.domain_policy_version


@pytest.mark.thorough
async def test_more_evidence_reads_feeds_and_failed_and_quoted_pages_again_and_loses_nothing(room, outlets):
    tidal, battery, _ = outlets[0].stories
    outlets[0].publish(room.today, [tidal])
    outlets[1].fail("/school-solar", Reply(status=404))
    first = await room.draft()
    outlets[0].publish(room.today, [battery])
    outlets[2].routes["/feed"] = Reply(status=404)

    await room.answer(first, "more-evidence")

    second = await room.rested()
    read = {url for event in (*second.topics, *second.left_out) for url in event.urls}
    assert read >= {f"{outlets[0].url}/{battery.slug}", f"{outlets[1].url}/school-solar"}
    assert told(second, TIDAL) == told(first, TIDAL)
    assert (fetched_twice(outlets), [gap.kind for gap in second.gaps]) == (
        {"/feed", "/school-solar", *quoted_paths(first)},
        ["source_failed"],
    )


@pytest.mark.thorough
async def test_a_mistyped_address_changes_nothing(room, tidal):
    draft = await room.draft()
    with pytest.raises(BadInput, match="tidal-arrray is neither an article nor a feed"):
        await room.change(drop=[tidal, tidal.replace("array", "arrray")])
    assert (await room.show()).review == draft.review


async def test_a_run_that_ended_unpublished_cannot_be_revised(room, tidal):
    await room.answer(await room.draft(), "reject")
    assert (await room.change(drop=[tidal])).reason == "ended"


@pytest.mark.thorough
async def test_no_reset_forgets_a_change_revives_an_approval_or_publishes_again(room, hook, tidal):
    first = await room.draft()
    second = await room.revise(drop=[tidal])
    await room.workflow.signal("review", {"token": first.review.token, "action": "approve"})
    edit = {"topic": "1", "position": 3}
    await room.workflow.signal("review", {"token": second.review.token, "action": "edit", "edit": edit})

    async def edited():
        return (run := await room.show()).revision == 3 and run.review and run

    third = await soon(edited)
    await room.idle()
    original, points = (await room.workflow.describe()).run_id, await room.reset_points()
    for point in points[::3]:
        await room.reset(point, original)
        await room.idle()
        assert ((await room.show()).checkpoints, hook.received) == (third.checkpoints, [])

    await room.workflow.signal("review", {"token": third.review.token, "action": "approve"})
    published = await room.until(RunStatus.COMPLETED)
    await room.closed()
    last, points = (await room.workflow.describe()).run_id, await room.reset_points()
    for point in points[-8:]:
        await room.reset(point, last)
        await room.closed()
    assert (await room.show()).checkpoints == published.checkpoints
    assert [sent["digest"] for sent in hook.received] == [third.review.digest]


@pytest.mark.thorough
async def test_a_page_that_its_publisher_has_corrected_is_read_again_alone(room, policy, outlets):
    policy.set(topics=5)
    draft, url = await room.draft(), f"{outlets[0].url}/battery-blackout"
    page = outlets[0].routes["/battery-blackout"]
    assert (url in told(draft, BATTERY)[0].urls, b"48,000" in page.body) == (True, True)
    outlets[0].routes["/battery-blackout"] = replace(page, body=page.body.replace(b"48,000", b"4,800"))
    reread = await room.revise(reread=[url])
    assert fetched_twice(outlets) == {"/battery-blackout"}
    await room.answer(reread, "more-evidence")
    await room.rested()
    others = [each for each in told(draft, BATTERY)[0].urls if each != url]
    (topic,) = [each for each in (await room.revise(drop=others)).topics if url in each.urls]
    assert "4,800" in topic.sentences[0].text


@pytest.mark.thorough
async def test_an_unchanged_policy_changes_nothing_and_adding_a_dropped_feed_only_brings_it_back(room, outlets):
    draft = await room.draft()
    assert (await room.revise(reload=True)).review == draft.review
    await room.revise(drop=[outlets[0].feed])
    again = await room.revise(add=[outlets[0].feed])
    assert (again.gaps, again.candidates) == ((), draft.candidates)
