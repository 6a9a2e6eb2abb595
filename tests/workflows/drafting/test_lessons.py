"""What editors do teaches later drafts, and never one that has begun."""

from datetime import timedelta

import pytest

from briefing.run.state import LESSONS
from briefing.run.status import RunStatus
from store.memory import held_over, lessons
from store.runs import checkpoints, find_run
from tests.workflows.newsroom import on_sqlite
from tests.workflows.test_recomputing import differences, replay  # noqa: F401 - a fixture

ENERGY = "Electricity, the grid, turbines, batteries, cables and solar panels"


def told(run, word):
    return [topic for topic in run.topics if any(word.lower() in url for url in topic.urls)]


def passed_over(run, word):
    (found,) = [each for each in run.left_out if any(word in url for url in each.urls)]
    return found


async def taught(room):
    """What each lesson about the battery teaches, newest first."""
    found = await room.database.read(lessons.of_domain, "coast")
    return [each.teaches for each in found if "battery" in " ".join(each.urls)]


async def edit(room, draft, word, reason=None, **change):
    (topic,) = told(draft, word)
    assert await room.answer(draft, "edit", edit={"topic": topic.id, **change}, reason=reason) is None
    return await room.rested(draft.run_id)


@pytest.fixture
def yesterday(policy, outlets, today):
    """One outlet has the tidal array and the battery. Today another has its own reports of both, and more."""
    day = today - timedelta(1)
    outlets[0].publish(day, outlets[0].stories[:2])
    policy.set(sources=[outlets[0].feed], topics=3)
    return day


@pytest.fixture
def next_day(room, policy, outlets):
    def draft(**keys):
        policy.set(sources=[outlets[1].feed], **keys)
        return room.draft()

    return draft


@pytest.mark.parametrize("about", [None, ENERGY], ids=["no subject", "a subject"])
@pytest.mark.thorough
async def test_a_dropped_story_is_not_picked_again_and_can_be_brought_back(room, policy, yesterday, next_day, about):
    policy.set(about=about)
    first = await room.draft(yesterday)
    (battery,) = told(first, "battery")
    await room.approve(await edit(room, first, "battery", "a press release", drop=True))

    draft = await next_day()
    assert (told(draft, "battery"), len(told(draft, "solar"))) == ([], 1)
    left_out = passed_over(draft, "battery")
    assert left_out.runner_up
    assert left_out.reason == (
        f"Turned down before: it is the story of “{battery.title}” of {yesterday}, "
        f"where editor dropped the topic “{battery.title}”, because: a press release."
    )

    back = await edit(room, draft, "solar", swap=left_out.id)
    assert len(told(back, "battery")) == 1
    assert await taught(room) == ["wanted", None]


@on_sqlite
async def test_a_forgotten_drop_no_longer_holds_its_story_back(room, yesterday, next_day):
    await room.approve(await edit(room, await room.draft(yesterday), "battery", drop=True))
    *_, drop = await room.database.read(lessons.of_domain, "coast")
    await room.database.write(lessons.forget, "coast", drop.id)
    draft = await next_day()
    assert (len(told(draft, "battery")), draft.flags) == (1, ())


@pytest.mark.thorough
@on_sqlite
async def test_a_story_that_is_dropped_and_held_runs_the_next_day(room, yesterday, next_day):
    draft = await edit(room, await room.draft(yesterday), "battery", drop=True)
    held = passed_over(draft, "battery")
    await room.database.write(lambda tx: held_over.hold(tx, find_run(tx, draft.run_id), held.id, "editor"))
    await room.approve(draft)
    assert len(told(await next_day(), "battery")) == 1


@pytest.mark.thorough
@on_sqlite
async def test_a_drop_that_is_undone_ends_with_the_later_act(room, yesterday, next_day):
    draft = await edit(room, await room.draft(yesterday), "battery", drop=True)
    await edit(room, draft, "tidal", swap=passed_over(draft, "battery").id)
    following = await next_day()
    assert (len(told(following, "battery")), told(following, "turbines")) == (1, [])
    assert "where editor swapped" in passed_over(following, "turbines").reason


@pytest.mark.thorough
async def test_edits_and_rejections_are_shown_with_their_reasons_when_a_like_topic_comes_up(room, yesterday, next_day):
    await edit(room, await room.draft(yesterday), "tidal", "too long", title="The tide makes power")
    draft = await next_day()
    (note,) = draft.notes
    assert note.endswith("as “The tide makes power”, because: too long")

    await room.answer(draft, "reject", reason="a thin day")
    await room.closed()
    again = await next_day(review={"mode": "optional"})
    assert (again.status, len(again.topics)) == (RunStatus.WAITING_FOR_HUMAN, 3)
    assert sum(flag.endswith("rejected the draft, because: a thin day") for flag in again.flags) == 3


@pytest.mark.thorough
@on_sqlite
async def test_a_rejected_topic_loses_a_close_contest(room, policy, outlets):
    policy.set(sources=[outlets[1].feed], topics=1)
    first = await room.draft()
    await room.answer(first, "reject")
    await room.closed()
    second = await room.draft()
    assert second.topics[0].urls != first.topics[0].urls
    assert "Turned down" not in passed_over(second, first.topics[0].urls[0]).reason


@pytest.mark.thorough
@on_sqlite
async def test_a_waiver_and_an_expired_review_teach_nothing(room, policy, clock, yesterday, next_day):
    policy.set(review={"mode": "optional"}, topics=2)
    assert (await room.draft(yesterday)).reviews[0].outcome == "waived"
    draft = await next_day(review={"mode": "required"})
    clock.set(draft.review.expires_at + timedelta(seconds=1))
    assert (await room.answer(draft)).reason == "stale_token"
    assert await room.database.read(lessons.of_domain, "coast") == []


@pytest.mark.thorough
async def test_a_drop_in_a_correction_counts_only_if_the_correction_is_approved(room):
    await room.approve(await room.draft())
    await room.answer(await edit(room, await room.revise(reopen=True), "battery", drop=True), "reject")
    await room.closed()
    assert await taught(room) == [None, "wanted"]

    await room.approve(await edit(room, await room.revise(reopen=True), "battery", drop=True))
    assert await taught(room) == ["unwanted", None, None]


@pytest.mark.thorough
async def test_nothing_that_is_learned_or_forgotten_moves_a_draft_or_its_correction(room, yesterday, next_day):
    async def seen(run):
        state = await room.database.read(checkpoints.newest_state, run.run_id)
        gate = [each for each in run.traces if each.node == "domain_gate"][-1]
        assert gate.input_refs[LESSONS.name] == state.values[LESSONS.name]
        return state.values[LESSONS.name], [topic.urls for topic in run.topics]

    other = await edit(room, await room.draft(yesterday), "battery", drop=True)
    draft = await next_day()
    before = await seen(draft)
    assert len(draft.topics) == 2

    await room.answer(other, "reject")
    await room.database.write(lessons.forget, "coast", None)
    draft = await edit(room, draft, "solar", title="Panels for schools")
    assert [each.result for each in draft.traces if each.node == "domain_gate"] == ["committed", "reused"]
    await room.answer(draft, "more-evidence")
    draft = await room.rested()
    assert await seen(draft) == before
    await room.approve(draft)
    assert await seen(await room.revise(reopen=True)) == before


@pytest.mark.thorough
@on_sqlite
async def test_a_replay_sees_the_lessons_and_examples_that_the_run_saw(room, outlets, yesterday, next_day, replay):  # noqa: F811
    await room.approve(await edit(room, await room.draft(yesterday), "battery", drop=True))
    page = next(path for path in outlets[2].routes if "solar" in path)
    draft = await next_day(about=ENERGY, examples=[outlets[2].url + page])
    assert told(draft, "battery") == []
    await room.database.write(lessons.forget, "coast", None)
    del outlets[2].routes[page]
    for reread in (False, True):
        report = await replay(draft, "run_init", reread=reread)
        assert (differences(report), report.replayed.digest) == ({}, draft.review.digest)


@pytest.mark.thorough
async def test_only_the_newest_lessons_are_kept_and_approvals_crowd_out_no_others(room, monkeypatch, clock):
    monkeypatch.setattr(lessons, "MOST_KEPT", 1)
    draft = await edit(room, await room.draft(), "solar", title="Panels for schools")
    await room.approve(await edit(room, draft, "battery", drop=True))
    assert [each.teaches for each in await room.database.read(lessons.of_domain, "coast")] == ["wanted", "unwanted"]

    clock.set(room.database.clock() + lessons.KEPT_FOR + timedelta(seconds=1))
    assert await room.database.read(lessons.of_domain, "coast") == []
    await room.database.write(lessons.trim, "coast")
    assert await room.database.read(lessons.ids_of, "coast") == []


@on_sqlite
@pytest.mark.thorough
async def test_adding_its_article_brings_back_a_story_that_was_turned_down(room, yesterday, next_day):
    await room.approve(await edit(room, await room.draft(yesterday), "battery", drop=True))
    url = passed_over(await next_day(), "battery").urls[0]
    assert any(url in topic.urls for topic in (await room.revise(add=[url])).topics)
