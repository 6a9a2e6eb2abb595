"""A model judges the short list. It can reorder it and set events aside, and the editor can overrule it."""

from datetime import timedelta

import pytest

from nightdesk.cli.commands.replay import recompute
from nightdesk.demo.outlets import Story
from store.memory import held_over
from store.runs import find_run
from tests.support.models import Ended, lying, opinions, truthful
from tests.support.world import BATTERY, SOLAR, TIDAL
from tests.workflows.newsroom import kinds, on_sqlite, told

OFF = {"verdict": "off_subject", "reason": "It is about a cable."}


def judging(**by_words):
    return lambda asked: opinions(asked, by_words)


def slugs(run):
    """Each topic by a word of its headlines."""
    words = ("idal", "attery", SOLAR, "regatta", "dock")
    return [next(word for word in words if word in topic.sources[0].title) for topic in run.topics]


def runner_up(run, word):
    (found,) = [each for each in run.left_out if word in each.title]
    assert found.runner_up
    return found


@pytest.mark.thorough
async def test_the_models_order_stands_and_what_it_turns_down_can_be_swapped_in(room, model, hook):
    model.judge = judging(attery=OFF, regatta={"importance": 5, "reason": "A rare win."})
    draft = await room.draft()
    assert (slugs(draft), draft.gaps, draft.flags) == (["regatta", "idal", SOLAR], (), ())
    battery = runner_up(draft, "attery")
    assert battery.reason == "The model finds it off the subject: “It is about a cable.”"

    draft = await room.edit(draft, draft.topics[0], title="Juniors win")
    draft = await room.edit(draft, draft.topics[2], swap=battery.id)
    assert slugs(draft) == ["regatta", "idal", "attery"]
    run = await room.approve(draft)
    assert (len(model.judged), [call.node for call in run.model_calls].count("rank_candidates")) == (1, 1)
    assert not any(
        reason in text for reason in ("A rare win", "about a cable") for text in (room.site_text(), str(hook.received))
    )


@on_sqlite
@pytest.mark.thorough
async def test_it_is_asked_once_through_repairs_a_reset_a_correction_and_a_replay(room, model, monkeypatch):
    model.judge = judging(dock={"importance": 5})
    model.script = lambda asked: (lying if asked.purpose == "write" else truthful)(asked)
    draft = await room.draft()
    assert (slugs(draft)[:2], draft.loops["repair"].attempts) == (["dock", "idal"], 1)
    model.judge = judging(regatta={"importance": 5})
    await room.reset()
    await room.approve(await room.rested())
    correction = await room.revise(reopen=True)
    assert (correction.run_id != draft.run_id, correction.topics) == (True, draft.topics)

    await room.stop_worker()
    report = await recompute(room.workspace, room.database, draft.run_id, "rank_candidates")
    assert (report.same, report.notes, len(model.judged)) == (True, (), 1)


@on_sqlite
async def test_a_correction_keeps_its_topics_though_the_model_has_changed_its_mind(room, model):
    model.judge = judging(dock={"importance": 5}, attery=OFF)
    published = await room.approve(await room.draft())
    model.judge = judging(regatta={"importance": 5}, dock=OFF)
    correction = await room.revise(drop=told(published, TIDAL)[0].urls[:1])
    assert (len(model.judged), set(slugs(correction))) == (2, {"dock", "idal", SOLAR})


@on_sqlite
@pytest.mark.thorough
async def test_an_article_that_does_not_belong_leaves_its_topic_and_can_have_its_own(room, model):
    model.judge = judging(idal={"strays": ["E1a", "E1c", "E2a", "E9z"]})
    draft = await room.draft()
    (stray,), (tidal,) = [each for each in draft.left_out if "not belong" in each.reason], told(draft, TIDAL)
    assert stray.reason.endswith(f"event {tidal.id}.")
    assert stray.title == model.judged[0].material["events"][0]["headlines"]["E1c"]
    assert ([len(topic.urls) for topic in draft.topics], stray.urls[0] in tidal.urls) == ([2, 2, 2], False)
    draft = await room.edit(draft, told(draft, BATTERY)[0], swap=stray.id)
    assert ({tidal.urls, stray.urls} < {topic.urls for topic in draft.topics}, draft.gaps) == (True, ())

    run = await room.approve(await room.edit(draft, tidal, merge=stray.id))
    assert {*tidal.urls, *stray.urls} in [set(topic.urls) for topic in run.topics]


@on_sqlite
async def test_of_two_events_that_are_one_the_lesser_is_a_runner_up(room, model):
    model.judge = judging(idal={"reason": "One project."}, attery={"same_as": "E1", "importance": 4})
    draft = await room.draft()
    assert (slugs(draft)[0], told(draft, TIDAL)) == ("attery", [])
    assert (
        runner_up(draft, "idal").reason == f"The model finds it the same as event {draft.topics[0].id}: “One project.”"
    )


@on_sqlite
async def test_an_include_rule_and_a_held_event_come_before_the_model(room, policy, model, outlets, today):
    yesterday = today - timedelta(1)
    for outlet in outlets:
        outlet.publish(yesterday, [story for story in outlet.stories if "attery" not in story.title])
    policy.set(topics=1)
    draft = await room.draft(yesterday)
    regatta = runner_up(draft, "regatta")
    await room.database.write(lambda tx: held_over.hold(tx, find_run(tx, draft.run_id), regatta.id, "editor"))
    await room.approve(draft)

    for outlet in outlets:
        outlet.publish(today, [story for story in outlet.stories if "attery" in story.title])
    policy.set(topics=2, include=[BATTERY], about="A junior crew's harbour regatta")
    model.judge = judging(attery=OFF, regatta=OFF)
    assert sorted(slugs(await room.draft())) == ["attery", "regatta"]


@on_sqlite
@pytest.mark.parametrize(
    "reply",
    [
        500,
        "GARBLED, sorry",
        Ended('{"events": [{"id": "GARBLED', "length"),
        {"events": [{"id": "E7", "reason": "GARBLED", "verdict": "news", "importance": 5}]},
    ],
    ids=["down", "prose", "cut off", "other ids"],
)
async def test_when_it_fails_the_rules_decide_and_a_gap_says_so(room, policy, model, reply):
    model.judge = lambda _: reply
    policy.set(review={"mode": "optional"})
    draft = await room.draft()
    assert (set(slugs(draft)), kinds(draft)) == ({"idal", "attery", SOLAR}, ["model_failed"])
    assert draft.gaps[0].detail.startswith("The rules ranked what the model was to judge")
    assert ("gap" in draft.review.reason_codes, "GARBLED" in draft.model_dump_json()) == (True, False)
    calls = len(model.judged)
    draft = await room.edit(draft, draft.topics[0], title="Power from the tide")
    assert (len(model.judged), calls) == (calls, 3 if reply == 500 else 1)

    model.judge = judging(attery=OFF)
    await room.answer(draft, "more-evidence")
    draft = await room.rested()
    assert (draft.gaps, len(told(draft, BATTERY))) == ((), 1)
    assert ["the model now turns it down" in flag for flag in draft.flags] == [True]


@pytest.fixture
async def retelling(room, outlets, today):
    """The battery story was published yesterday, and today another outlet tells it in its own words."""
    yesterday = today - timedelta(1)
    for outlet in outlets:
        outlet.publish(yesterday, outlet.stories[1:2] if outlet is outlets[1] else [])
    published = await room.approve(await room.draft(yesterday))
    outlets[0].publish(today, outlets[0].stories[1:])
    return published.topics[0]


@on_sqlite
@pytest.mark.thorough
async def test_without_a_model_a_doubtful_event_waits_for_the_editor_and_stays_in_a_correction(room, retelling):
    draft = await room.draft()
    doubtful = runner_up(draft, "attery")
    assert (slugs(draft), retelling.title in doubtful.reason) == (["regatta"], True)
    published = await room.approve(await room.edit(draft, draft.topics[0], swap=doubtful.id))
    assert (slugs(published), (await room.revise(reopen=True)).topics) == (["attery"], published.topics)


@on_sqlite
@pytest.mark.thorough
async def test_a_doubtful_event_that_it_takes_for_a_development_is_a_topic_with_a_flag(room, model, retelling):
    draft = await room.draft()
    (story,) = [event["published"] for event in model.judged[-1].material["events"] if "published" in event]
    assert [told.startswith(retelling.title) for told in story] == [True]
    assert set(slugs(draft)) == {"attery", "regatta"}
    assert sum("only on the model's word" in flag for flag in draft.flags) == 1
    await room.approve(draft)
    assert ((await room.revise(reopen=True)).topics, len(model.judged)) == (draft.topics, 2)


@on_sqlite
async def test_a_policy_can_keep_its_model_to_writing(room, policy, model):
    policy.set(model=model.settings(judge=False), topics=1)
    assert ((await room.draft()).topics[0].written_by, model.judged) == ("scribe", [])


@on_sqlite
async def test_a_near_miss_that_it_lets_in_never_goes_out_unreviewed(room, policy, model, hook):
    # Words alone cannot match this line to English news, so that each event is a near miss.
    policy.set(about="潮汐發電", topics=1, review={"mode": "optional", "low_risk": {"allowed_gaps": ["model_failed"]}})
    model.script = lambda _: 400  # A model's text would be held for review in any case.
    model.judge = lambda asked: opinions(asked, {"": OFF, "idal": {"verdict": "news", "reason": "Tidal power."}})
    draft = await room.draft()
    assert (slugs(draft), draft.review.reason_codes, hook.received) == (["idal"], ("flag",), [])
    assert draft.advice == {draft.topics[0].id: "The model would run it: “Tidal power.”"}
    assert [(each.runner_up, bool(each.remedy)) for each in draft.left_out] == [(False, True)] * 4


@on_sqlite
async def test_it_is_not_shown_what_a_rule_or_too_little_evidence_kept_out(room, policy, model):
    policy.set(about="潮汐發電", exclude=[BATTERY], evidence={"articles": 2})
    draft = await room.draft()
    assert (set(slugs(draft)), len(model.judged[0].material["events"])) == ({"idal", SOLAR}, 2)


@on_sqlite
async def test_when_it_turns_down_everything_the_editor_can_still_have_a_topic(room, model):
    model.judge = lambda asked: opinions(asked, {"": OFF})
    empty = await room.draft()
    assert (empty.topics, empty.review, len(empty.near_misses)) == ((), None, 5)
    assert slugs(await room.revise(add=runner_up(empty, "regatta").urls)) == ["regatta"]


def many_stories(number):
    """Each in words of its own, so that no two are one event."""
    for each in range(number):
        words = [
            f"{'bcdfghjklmnpqrstvwxz'[each % 20]}{'aeiou'[each // 20]}{end}" for end in ("lor", "mek", "dun", "fip")
        ]
        sentence = "The {} said that the {} and the {} had moved to the {} on day {}."
        text = " ".join(sentence.format(*words[n % 4 :], *words[: n % 4], n) for n in range(6))
        yield Story(f"story-{each}", " ".join(words).capitalize(), [text])


@on_sqlite
async def test_it_is_shown_more_while_it_approves_too_few_but_only_three_times(room, model, outlets, today):
    for outlet in outlets:
        outlet.publish(today, list(many_stories(34)) if outlet is outlets[0] else [])

    def likes_only_the_last_of_its_second_list(asked):
        answer = judging(**{"": {"verdict": "not_news"}})(asked)
        if len(model.judged) == 2:
            answer["events"][-1]["verdict"] = "news"
        return answer

    model.judge = likes_only_the_last_of_its_second_list
    draft = await room.draft()
    assert [len(asked.material["events"]) for asked in model.judged] == [10, 10, 10]
    assert [topic.title for topic in draft.topics] == list(model.judged[1].material["events"][-1]["headlines"].values())
    assert (len(draft.left_out), sum("was not shown it" in each.reason for each in draft.left_out)) == (33, 4)
