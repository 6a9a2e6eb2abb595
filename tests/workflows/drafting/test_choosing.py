"""The diversity loop, and runners-up that are held over."""

from datetime import timedelta

import pytest

from briefing.editorial.subject import relevance
from briefing.failure import BadInput
from briefing.run.loops import Exit
from nightdesk.demo.outlets import Story
from store.memory import held_over
from store.runs import find_run
from tests.workflows.newsroom import on_sqlite
from tests.workflows.review.test_corrections import HALTED


def ferry_story(slug, title, news):
    """Different events, which have the company and its route in common."""
    company = "Westerly Ferries carries island passengers from Gullhaven pier to Skerry pier."
    return Story(slug, title, [f"{news} {company} Westerly Ferries runs the only Gullhaven crossing."])


FERRY = [
    ferry_story(
        "fares",
        "Higher fares in March anger commuters",
        "Commuters will pay higher fares from March, when a return ticket for a car goes up to 88 crowns. "
        "The rise is blamed on the price of diesel, and pensioners will keep their discount.",
    ),
    ferry_story(
        "captain",
        "Veteran captain retires after four decades",
        "A veteran captain retired on Sunday after four decades at the helm, and a brass band played her ashore. "
        "She joined as a deckhand at sixteen, and now plans to write a memoir.",
    ),
    ferry_story(
        "refit",
        "Shipyard wins order for autumn refit",
        "A shipyard has won the order for an autumn refit, in which both propeller shafts will be replaced. "
        "It beat two foreign bidders, and expects to hire twenty welders for the work.",
    ),
]


def ending(run):
    return run.loops["diversity"].attempts, run.loops["diversity"].exit


def titles(run):
    return " ".join(topic.title for topic in run.topics)


@pytest.fixture
def ferry_day(policy, outlets, today):
    """The two ferry stories outrank the regatta by a little."""
    outlets[0].publish(today, outlets[0].stories[2:])
    outlets[1].publish(today, FERRY[:1])
    outlets[2].publish(today, FERRY[1:2])
    weights = (1, 1.2, 1.1)
    policy.set(topics=2, sources=[{"url": each.feed, "weight": w} for each, w in zip(outlets, weights, strict=True)])


async def test_the_lesser_of_two_like_topics_gives_way_and_can_be_swapped_back(room, ferry_day):
    draft = await room.draft()
    (captain,) = draft.left_out
    assert (ending(draft), "captain" in captain.title, "regatta" in titles(draft)) == ((1, Exit.GOAL), True, True)
    assert f"much like event {draft.topics[0].id}" in captain.reason
    swapped = await room.edit(draft, draft.topics[1], swap=captain.id)
    assert ("fares" in titles(swapped), "captain" in titles(swapped)) == (True, True)


@on_sqlite
async def test_variety_is_not_bought_with_a_much_weaker_story(room, policy, outlets, ferry_day):
    policy.set(sources=[{"url": outlets[0].feed, "weight": 0.1}, outlets[1].feed, outlets[2].feed])
    draft = await room.draft()
    assert (ending(draft), "regatta" in titles(draft)) == ((0, Exit.NOTHING_LEFT), False)


@pytest.mark.thorough
@on_sqlite
@pytest.mark.parametrize(
    ("budget", "why"),
    [({"attempts": 0}, Exit.ATTEMPTS), ({"seconds": 0}, Exit.TIME), ({"calls": 0}, Exit.COST)],
    ids=str,
)
async def test_with_its_budget_spent_the_ranking_stands(room, policy, ferry_day, budget, why):
    policy.set(loops={"diversity": budget})
    draft = await room.draft()
    assert (ending(draft), "regatta" in titles(draft)) == ((0, why), False)


@pytest.mark.thorough
@on_sqlite
async def test_a_lap_that_gains_too_little_is_the_last(room, policy, outlets, today, ferry_day):
    outlets[0].publish(today, [outlets[0].stories[2], outlets[1].stories[2]])
    outlets[2].publish(today, FERRY[1:])
    policy.set(topics=3, loops={"diversity": {"min_gain": 0.9}})
    assert ending(await room.draft()) == (1, Exit.NO_GAIN)


@pytest.mark.thorough
async def test_a_held_runner_up_gets_a_place_in_the_next_edition_only(room, policy, outlets, today):
    first, second = today - timedelta(2), today - timedelta(1)
    for outlet in outlets:
        outlet.publish(first, [story for story in outlet.stories if "attery" not in story.title])
    policy.set(topics=1)
    draft = await room.draft(first)
    (regatta,) = [each for each in draft.left_out if "regatta" in each.title]
    with pytest.raises(BadInput, match="has no runner-up"):
        await room.database.write(
            lambda tx: held_over.hold(tx, find_run(tx, draft.run_id), draft.topics[0].id, "editor")
        )
    await room.database.write(lambda tx: held_over.hold(tx, find_run(tx, draft.run_id), regatta.id, "editor"))
    assert [each.id for each in (await room.show(draft.run_id)).left_out if each.held] == [regatta.id]
    await room.approve(draft)

    for outlet in outlets:  # The feeds have rolled over, and bring a bigger story.
        outlet.publish(second, [story for story in outlet.stories if "attery" in story.title])
    following = await room.draft(second)
    assert [topic.urls for topic in following.topics] == [regatta.urls]
    await room.approve(following)
    assert (await room.draft()).candidates == ()


@on_sqlite
async def test_a_correction_keeps_a_topic_that_has_slipped_below_the_gates_bar(room, policy, monkeypatch):
    policy.set(about="Tidal, wind and solar power, batteries and the electricity grid")
    published = await room.approve(await room.draft())
    monkeypatch.setattr(relevance, "relevances", lambda scores, *_: 0 * scores + 0.4)
    correction = await room.revise(drop=[published.left_out[-1].urls[0]])
    assert {topic.urls for topic in correction.topics} == {topic.urls for topic in published.topics}


@on_sqlite
async def test_a_topic_that_lost_an_excluded_article_is_still_part_of_its_story(room, policy, outlets):
    policy.set(exclude=[outlets[1].feed])
    published = await room.approve(await room.draft())
    tomorrow = room.today + timedelta(days=1)
    outlets[0].publish(tomorrow, [HALTED])
    (flag,) = (await room.draft(tomorrow)).flags
    assert any(topic.title in flag for topic in published.topics)
