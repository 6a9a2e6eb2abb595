"""An unpublished event stays eligible from stored evidence, and is read again before it is used."""

from dataclasses import replace
from datetime import timedelta

import pytest

from activities.edition.nodes import subject
from briefing.run.status import RunStatus
from store.memory import backlog
from store.reports.explanations import explain
from store.runs import find_run
from store.upkeep import retention
from tests.support.server import Reply
from tests.workflows.newsroom import kinds, on_sqlite
from tests.workflows.test_recomputing import differences, replay  # noqa: F401 - a fixture

ENERGY = "Electricity, the grid, turbines, batteries, cables and solar panels"
TIDAL, BATTERY = "tidal-array", "battery-blackout"


def slugs(events):
    return [url.rpartition("/")[2] for each in events for url in each.urls]


def runners_up(run):
    return [each for each in run.left_out if each.runner_up]


@pytest.fixture
def outlet(outlets):
    return outlets[0]


@pytest.fixture
def earlier(policy, outlet, today):
    """Four days ago there were three stories, and one place."""
    day = today - timedelta(4)
    outlet.publish(day)
    policy.set(sources=[outlet.feed], topics=1, backlog_days=14)
    return day


@pytest.fixture
async def left_over(room, earlier, outlet, today):
    """The two stories that were not published, best first. The feed has none of them now."""
    first = await room.approve(await room.draft(earlier))
    outlet.publish(today, [])
    outlet.requests.clear()
    by_slug = {story.slug: story for story in outlet.stories}
    return [by_slug[slug] for slug in slugs(runners_up(first))]


def rewrite(outlet, story, today, **changes):
    outlet.publish(today, [replace(story, **changes)])
    outlet.publish(today, [])


@pytest.mark.thorough
async def test_a_runner_up_fills_a_quiet_day_with_its_age_and_only_it_is_read_again(
    room,
    left_over,
    outlet,
    earlier,
    hook,
    replay,  # noqa: F811
):
    best, other = left_over
    draft = await room.draft()
    (topic,) = draft.topics
    assert (slugs([topic]), slugs(runners_up(draft)), draft.flags, draft.gaps) == ([best.slug], [other.slug], (), ())
    assert (outlet.hits[f"/{best.slug}"], outlet.hits[f"/{other.slug}"]) == (1, 0)
    assert (draft.age_days, runners_up(draft)[0].age_days) == ({topic.id: 4}, 4)
    assert {each.carried_since for each in draft.candidates} == {earlier}
    why = await room.database.read(lambda tx: explain(tx, find_run(tx, draft.run_id), topic.urls[0]))
    assert "being 4 days old" in why.reason

    await room.approve(draft)
    assert hook.received[-1]["topics"][0]["sources"][0]["date"] == earlier.isoformat()
    assert slugs((await room.draft(room.today + timedelta(1))).topics) == [other.slug]
    assert differences(await replay(draft)) == {}


@on_sqlite
@pytest.mark.thorough
async def test_it_lasts_as_long_as_the_policy_says_and_goes_with_its_source(room, left_over, policy, outlets):
    policy.set(backlog_days=3)
    assert kinds(await room.draft()) == ["nothing_new"]
    outlets[1].publish(room.today, [])
    policy.set(backlog_days=4, sources=[outlets[1].feed])
    assert kinds(await room.draft()) == ["nothing_new"]
    policy.set(sources=[outlets[0].feed])
    assert slugs((await room.draft()).topics) == [left_over[0].slug]


@on_sqlite
@pytest.mark.parametrize("fate", ["gone", "retracted"])
@pytest.mark.thorough
async def test_what_is_gone_or_retracted_gives_way_for_good(room, left_over, outlet, today, fate):
    best, other = left_over
    if fate == "gone":
        outlet.routes[f"/{best.slug}"] = Reply(status=410)
    else:
        rewrite(outlet, best, today, paragraphs=["This article has been retracted.", *best.paragraphs])
    draft = await room.draft()
    assert (slugs(draft.topics), runners_up(draft), draft.flags) == ([other.slug], [], ())
    assert [note for note in draft.notes if best.title in note]

    tomorrow = await room.draft(today + timedelta(1))
    assert [each.title for each in tomorrow.candidates] == [other.title]
    assert outlet.hits[f"/{best.slug}"] == 1


@on_sqlite
async def test_with_no_lap_left_what_is_gone_is_still_no_topic(room, left_over, outlet, policy):
    policy.set(loops={"backlog": {"attempts": 0}})
    outlet.routes[f"/{left_over[0].slug}"] = Reply(status=404)
    assert (await room.draft()).topics == ()


@on_sqlite
async def test_a_new_text_and_headline_are_used_though_retention_has_pruned_the_old_page(
    room, left_over, outlet, today, earlier, clock
):
    best = left_over[0]
    clock.advance(days=2)
    assert [each.pages for each in retention.prune(room.database, "coast", 1)] == [2]
    lead = best.paragraphs[0].replace("on Monday", "on Friday").replace("on Tuesday", "on Friday")
    lead = lead.replace("on Sunday", "on Friday")
    title = best.title.replace(" the ", " all the ")
    rewrite(outlet, best, today, title=title, paragraphs=[lead, *best.paragraphs[1:]])
    (topic,) = (await room.draft()).topics
    assert (topic.title, topic.sources[0].date) == (title, earlier)
    assert "on Friday" in topic.sentences[0].quote


@on_sqlite
async def test_an_outage_leaves_the_stored_text_with_a_flag_until_more_evidence_is_asked_for(room, left_over, outlet):
    best = left_over[0]
    outlet.fail(f"/{best.slug}", *[Reply(status=503)] * 3)
    draft = await room.draft()
    (flag,) = draft.flags
    assert slugs(draft.topics) == [best.slug]
    assert "could not be read again" in flag

    assert await room.answer(draft, "more-evidence") is None
    again = await room.rested()
    assert (again.review.digest, again.flags) == (draft.review.digest, ())


@on_sqlite
async def test_a_rejected_topic_stays_a_runner_up_and_the_other_stories_of_its_day_are_used(room, earlier, outlet):
    rejected = await room.draft(earlier)
    assert await room.answer(rejected, "reject") is None
    outlet.requests.clear()
    draft = await room.draft()
    assert slugs(draft.topics) == slugs(runners_up(rejected))[:1]
    (back,) = [each for each in runners_up(draft) if each.urls == rejected.topics[0].urls]
    assert back.reason.startswith("Turned down before")
    # The feed still lists all three.
    assert [path for path in outlet.hits if path not in ("/feed", "/robots.txt")] == [f"/{slugs(draft.topics)[0]}"]


@on_sqlite
async def test_only_what_was_on_the_subject_and_not_dropped_is_carried(room, earlier, outlet, policy, today):
    policy.set(about=ENERGY)
    await room.draft(earlier)
    outlet.publish(today, [])
    draft = await room.draft(earlier + timedelta(1))
    assert sorted(each.url.rpartition("/")[2] for each in draft.candidates) == [BATTERY, TIDAL]

    room.edition = room.edition.model_copy(update={"day": draft.date})
    await room.revise(drop=[f"{outlet.url}/{TIDAL}"])
    assert [each.url for each in (await room.draft(today)).candidates] == [f"{outlet.url}/{BATTERY}"]


@on_sqlite
async def test_a_carried_article_joins_todays_report_which_is_quoted_and_fresh_news_leads(
    room, earlier, outlets, policy, today
):
    await room.draft(earlier)
    outlets[0].publish(today, [])
    outlets[1].publish(today, outlets[1].stories[1:])
    policy.set(sources=[each.feed for each in outlets[:2]], topics=3)
    draft = await room.draft()
    joined, fresh, old = draft.topics
    assert (sorted(slugs([joined])), slugs([fresh])) == ([BATTERY, "cinder-quay-battery"], ["school-solar"])
    assert {each.url for each in joined.sentences} == {f"{outlets[1].url}/cinder-quay-battery"}
    assert draft.age_days == {old.id: 4}


@pytest.mark.thorough
async def test_two_open_dates_cannot_both_publish_it(room, left_over, today):
    best, other = left_over
    one, two = await room.draft(today - timedelta(1)), await room.draft(today)
    assert slugs(one.topics) == slugs(two.topics) == [best.slug]
    await room.approve(one)
    assert await room.answer(two) is not None
    assert slugs((await room.rested(two.run_id)).topics) == [other.slug]


@on_sqlite
@pytest.mark.thorough
async def test_a_correction_keeps_its_backlog_and_reads_nothing_twice(room, left_over, outlets, policy, today, earlier):
    best, other = left_over
    policy.set(sources=[each.feed for each in outlets[:2]])
    outlets[0].publish(earlier, [best, replace(other, title=f"{other.title} again")])
    outlets[1].publish(today, [])
    published = await room.approve(await room.draft())
    # An earlier day is drafted late, and has leftovers of its own.
    outlets[1].publish(today - timedelta(1), outlets[1].stories[2:])
    await room.draft(today - timedelta(1))
    correction = await room.revise(drop=published.topics[0].urls)
    assert (correction.status, correction.corrects) == (RunStatus.WAITING_FOR_HUMAN, published.run_id)
    assert [each.title for each in correction.candidates] == [other.title]
    assert (outlets[0].hits[f"/{best.slug}"], list(correction.age_days.values())) == (1, [4])


@on_sqlite
async def test_the_gate_judges_the_day_as_if_there_were_no_backlog(room, earlier, outlets, policy, today, monkeypatch):
    policy.set(about=ENERGY)
    await room.draft(earlier)
    outlets[0].publish(today, [])
    outlets[1].publish(today, outlets[1].stories[2:])
    policy.set(sources=[each.feed for each in outlets[:2]], about="Batteries")
    judged, gate = [], subject.gate

    def watched(events, *given, **options):
        judged.append(sorted(slugs(events)))
        return gate(events, *given, **options)

    monkeypatch.setattr(subject, "gate", watched)
    draft = await room.draft()
    assert judged == [["school-solar"], [BATTERY, TIDAL]]
    # The subject has changed, and what is carried has to meet it.
    assert (slugs(draft.topics), runners_up(draft)) == ([BATTERY], [])


@on_sqlite
async def test_only_the_best_events_are_carried(room, left_over, monkeypatch):
    monkeypatch.setattr(backlog, "MOST_EVENTS", 1)
    assert [each.title for each in (await room.draft()).candidates] == [left_over[0].title]
