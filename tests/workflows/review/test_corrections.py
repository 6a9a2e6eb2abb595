"""Changing an edition that has been published, and two dates that are open at once."""

import asyncio
from datetime import timedelta

import pytest

from briefing.run.status import ENDED, RunStatus
from nightdesk.demo.outlets import Story
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.support.world import BATTERY, SOLAR, TIDAL
from tests.workflows.newsroom import effect, kinds, told

HALTED = Story(
    "halted",
    "Regulator halts Skerry Sound tidal turbines after seal dies",
    [
        "The marine regulator halted the Skerry Sound tidal array on Thursday and fined Tidewright Energy 75,000 "
        "crowns after a seal was killed by one of its seabed turbines. The tidal turbines must stay switched off for "
        "90 days while the sonar is investigated. Tidewright Energy has appealed against the fine, and says that the "
        "array will lose 3 million crowns of electricity sales to the grid."
    ],
)


@pytest.fixture
def tidal(outlets):
    return f"{outlets[0].url}/tidal-array"


@pytest.mark.thorough
async def test_a_correction_starts_from_the_published_runs_evidence_and_edits(room, policy, outlets, hook, tidal):
    draft = await room.draft()
    published = await room.approve(await room.edit(draft, told(draft, SOLAR)[0], title="Solar for schools"))
    requests = [len(outlet.requests) for outlet in outlets]
    policy.set(topics=1)

    correction = await room.revise(drop=[tidal])

    assert (correction.corrects, len(hook.received)) == (published.run_id, 1)
    assert [len(outlet.requests) for outlet in outlets] == requests
    assert [told(correction, each) for each in (SOLAR, BATTERY)] == [told(published, each) for each in (SOLAR, BATTERY)]
    assert (await room.approve(correction)).status is RunStatus.COMPLETED
    assert [sent["version"] for sent in hook.received] == [1, 2]
    site = room.site_text()
    assert ("Corrected" in site, tidal in site) == (True, False)


async def test_a_correction_is_reviewed_even_where_review_is_optional(room, policy, tidal):
    policy.set(review={"mode": "optional"})
    assert (await room.draft()).status is RunStatus.COMPLETED
    assert (await room.revise(drop=[tidal])).review.reasons == ("a person has changed it",)


@pytest.mark.thorough
async def test_a_rejected_correction_is_discarded(room, outlets, hook, tidal):
    await room.approve(await room.draft())
    await room.answer(await room.revise(drop=[tidal]), "reject")
    assert ((await room.draft()).status, len(hook.received)) == (RunStatus.CANCELLED, 1)
    second = await room.revise(drop=[f"{outlets[1].url}/school-solar"])
    assert tidal in told(second, TIDAL)[0].urls


@pytest.mark.thorough
async def test_an_open_correction_holds_back_what_is_unsent_and_rejecting_it_releases_that(room, hook, tidal):
    hook.faults = [Reply(status=429, headers={"Retry-After": "3"})]
    first = await room.draft()
    await room.answer(first)
    await soon(lambda: hook.requests and room.site_pages())
    correction = await room.revise(drop=[tidal])
    await room.client.get_workflow_handle(f"publish/{room.edition.id}/hook").result()
    assert (effect(await room.show()).status, hook.received) == ("PLANNED", [])
    await room.answer(correction, "reject")
    assert (await soon(lambda: hook.received))[0]["digest"] == first.review.digest


@pytest.mark.thorough
async def test_a_correction_that_changes_nothing_makes_no_version_but_is_remembered(room, outlets, hook, tidal):
    await room.approve(await room.draft())
    regatta = f"{outlets[0].url}/regatta"
    unchanged = await room.revise(drop=[regatta])
    assert (unchanged.status, unchanged.reviews[0].outcome, len(hook.received)) == (RunStatus.COMPLETED, "unchanged", 1)
    assert regatta not in [candidate.url for candidate in (await room.revise(drop=[tidal])).candidates]


@pytest.mark.thorough
async def test_a_correction_that_leaves_nothing_says_that_the_published_version_stands(room, outlets, hook):
    await room.approve(await room.draft())
    run = await room.revise(drop=[outlet.feed for outlet in outlets])
    assert (run.status, kinds(run), len(hook.received)) == (RunStatus.COMPLETED_PARTIAL, ["nothing_left"], 1)


@pytest.mark.thorough
async def test_a_later_follow_up_does_not_take_an_event_out_of_its_own_correction(room, outlets, tidal):
    published = await room.approve(await room.draft())
    tomorrow = room.today + timedelta(1)
    outlets[0].publish(tomorrow, [HALTED])
    follow_up = await room.draft(tomorrow)
    earlier = f"“{told(published, TIDAL)[0].title}” of {room.today}"
    assert follow_up.flags == (f"“{HALTED.title}” follows {earlier}: check that it has new facts",)
    await room.approve(follow_up)
    assert {topic.id for topic in (await room.revise(drop=[tidal])).topics} == {topic.id for topic in published.topics}


@pytest.fixture
async def two_dates(room, outlets):
    """Both have the tidal story, from different outlets, and one story of their own."""
    yesterday = room.today - timedelta(1)
    tidal, battery, regatta = outlets[0].stories
    for outlet in outlets:
        outlet.publish(yesterday, [tidal, battery] if outlet is outlets[0] else [])
    first = await room.draft(yesterday)
    outlets[0].publish(room.today, [regatta])
    outlets[1].publish(room.today, [Story("syndicated", tidal.title, tidal.paragraphs)])
    second = await room.draft()
    assert (len(told(first, TIDAL)), len(told(second, TIDAL))) == (1, 1)
    return first, second


@pytest.mark.thorough
async def test_approving_one_date_reopens_the_other_without_their_shared_event(room, two_dates):
    first, second = two_dates
    await room.approve(first)
    reopened = await room.rested()
    assert (reopened.revision, reopened.topics) == (2, tuple(set(second.topics) - set(told(second, TIDAL))))
    assert (await room.answer(second)).reason == "stale_token"


@pytest.mark.thorough
async def test_racing_approvals_of_two_dates_publish_their_shared_event_once(room, hook, two_dates):
    refusals = await asyncio.gather(*(room.answer(draft) for draft in two_dates))
    assert sorted(refusal.reason if refusal else "" for refusal in refusals) == ["", "conflict"]
    loser, winner = two_dates if refusals[0] else reversed(two_dates)
    await room.approve(await room.rested(loser.run_id))
    await room.until(*ENDED, run=winner.run_id)
    assert sum(TIDAL in topic["title"] for sent in hook.received for topic in sent["topics"]) == 1
    assert len(hook.received) == 2


@pytest.mark.thorough
async def test_a_development_of_what_another_open_date_publishes_is_redrafted_as_a_follow_up(room, outlets):
    first = await room.draft()
    tomorrow = room.today + timedelta(1)
    for outlet in outlets:
        outlet.publish(tomorrow, [HALTED] if outlet is outlets[0] else [])
    second = await room.draft(tomorrow)
    await room.answer(first, wake=False)
    assert (second.flags, (await room.answer(second)).reason) == ((), "conflict")
    assert f"follows “{told(first, TIDAL)[0].title}” of {room.today}" in (await room.rested(second.run_id)).flags[0]


@pytest.mark.thorough
async def test_a_discarded_correction_leaves_nothing_behind_for_the_next(room, outlets, tidal):
    await room.approve(await room.draft())
    for reads in (2, 3):
        await room.answer(await room.revise(drop=[tidal]), "more-evidence")
        await room.rested()
        assert outlets[0].hits["/feed"] == reads
        await room.answer(await room.revise(drop=[outlets[0].feed]), "reject")
