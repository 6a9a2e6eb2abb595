"""Text that fails its checks is repaired, within a budget, and then gives way to quoted sentences."""

import pytest

from briefing.editorial.topics.quoted import compose
from briefing.run.loops import Exit
from briefing.run.status import RunStatus
from tests.support.models import lying, truthful
from tests.support.world import BATTERY, TIDAL
from tests.workflows.newsroom import kinds, on_sqlite, told


def ending(run):
    return run.loops["repair"].attempts, run.loops["repair"].exit


async def test_an_invented_figure_is_named_to_the_model_and_repaired(room, model):
    model.script = lambda asked: (lying if asked.purpose == "write" and asked.is_about(TIDAL) else truthful)(asked)
    draft = await room.draft()
    assert (ending(draft), draft.gaps, model.purposes) == ((1, Exit.GOAL), (), ["repair", "write", "write", "write"])
    assert "977" in model.asked[-1].material["faults"][0]
    assert "977" in model.asked[-1].material["last_answer"]["sentences"][0]["text"]
    assert not any("\n" in each["text"] for each in model.asked[-1].material["evidence"])
    assert all("977 million" not in each.text for topic in draft.topics for each in topic.sentences)
    assert (await room.approve(draft)).status is RunStatus.COMPLETED


@pytest.mark.thorough
@on_sqlite
async def test_a_model_that_mends_nothing_is_not_asked_a_third_time(room, model):
    model.script = lying
    draft = await room.draft()
    assert (ending(draft), kinds(draft), len(model.asked)) == ((1, Exit.NO_GAIN), ["model_text_refused"] * 3, 6)
    assert all(each.text == each.quote for topic in draft.topics for each in topic.sentences)


@pytest.mark.thorough
@on_sqlite
@pytest.mark.parametrize(
    ("budget", "why"),
    [
        ({"attempts": 1}, Exit.ATTEMPTS),
        ({"seconds": 100}, Exit.TIME),
        ({"calls": 3}, Exit.COST),
        ({"usd": 0.25}, Exit.COST),
    ],
    ids=str,
)
async def test_a_loop_that_is_gaining_still_ends_at_its_budget(room, policy, model, clock, budget, why):
    def mends_all_but_one(asked):
        if asked.purpose == "repair":
            clock.advance(seconds=40)
        return lying(asked) if asked.purpose == "write" or asked.is_about(BATTERY) else truthful(asked)

    model.script = mends_all_but_one
    priced = model.settings(max_tokens=200, price={"input": 0, "output": 1000}, timeout_seconds=900)
    policy.set(model=priced, loops={"repair": budget})
    draft = await room.draft()
    assert (ending(draft), kinds(draft)) == ((1, why), ["model_text_refused"])
    assert [topic for topic in draft.topics if not topic.written_by] == told(draft, BATTERY)
    spent = draft.loops["repair"]
    assert (spent.calls, spent.usd, spent.gain) == (3, pytest.approx(0.3), pytest.approx(2 / 3))
    edited = await room.edit(draft, draft.topics[0], title="The tide makes power")
    assert (ending(edited), edited.topics[1:], len(model.asked)) == ((1, why), draft.topics[1:], 6)


@pytest.fixture
def misquote(monkeypatch):
    """Makes the rules invent a quote in each topic for which `when(topic)` holds."""

    def misquote(when):
        def inventing(*given):
            topic = compose(*given)
            invented = topic.sentences[0].model_copy(update={"quote": "Nobody wrote this."})
            return topic.model_copy(update={"sentences": (invented,)}) if when(topic) else topic

        monkeypatch.setattr("activities.edition.nodes.topics.compose", inventing)

    return misquote


@on_sqlite
async def test_an_event_of_which_no_topic_can_be_made_gives_way_to_a_runner_up(room, misquote):
    misquote(lambda topic: TIDAL in topic.title)
    draft = await room.draft()
    assert (len(draft.topics), draft.gaps, ending(draft), told(draft, TIDAL)) == (3, (), (1, Exit.GOAL), [])
    second_pass = [trace for trace in draft.traces if trace.node == "compose_topics"][1]
    assert (second_pass.steps_reused, second_pass.steps_done) == (2, 1)


@pytest.mark.thorough
async def test_runners_up_are_not_tried_for_ever(room, policy, misquote):
    policy.set(topics=1)
    misquote(lambda topic: True)
    run = await room.draft()
    assert (run.status, run.topics, run.reviews) == (RunStatus.COMPLETED_PARTIAL, (), ())
    assert (ending(run), kinds(run)) == ((3, Exit.ATTEMPTS), ["unfit_topics", "no_topics"])
    assert [letter.subject for letter in await room.letters()] == ["the repair loop"]
