"""An edit of one date, after another has published some of the articles that it read."""

from datetime import timedelta

import pytest

from briefing.run.status import ENDED
from nightdesk.cli.commands.replay import recompute
from tests.workflows.newsroom import on_sqlite

pytestmark = on_sqlite


def urls(run):
    return {url for topic in run.topics for url in topic.urls}


def sent_twice(hook):
    sent = [url for each in hook.received for topic in each["topics"] for url in topic["urls"]]
    return sorted({url for url in sent if sent.count(url) > 1})


@pytest.fixture
async def apart(room, policy):
    """The same articles, and no topic in common. So publishing the first is no conflict for the second."""
    policy.set(topics=1)
    first, second = await room.draft(room.today + timedelta(1)), await room.draft()
    assert urls(first) == urls(second)
    other = next(each for each in second.left_out if urls(first).isdisjoint(each.urls))
    second = await room.edit(second, second.topics[0], swap=other.id)
    assert urls(first).isdisjoint(urls(second))
    await room.approve(first)
    assert (await room.show()).review.token == second.review.token
    return first, second


async def test_a_runner_up_that_another_date_has_since_published_is_not_published_again(room, hook, apart):
    first, second = apart
    taken = next(each for each in second.left_out if not urls(first).isdisjoint(each.urls))
    edited = await room.edit(second, promote=taken.id)
    await room.approve(edited)
    assert sent_twice(hook) == []


async def test_an_edit_after_another_date_has_published_replays_the_same(room, apart):
    _, second = apart
    edited = await room.edit(second, second.topics[0], title="The lights stayed on")
    await room.stop_worker()
    report = await recompute(room.workspace, room.database, edited.run_id, "run_init")
    assert {each.node: each.differences for each in report.nodes if each.result != "same"} == {}


@pytest.mark.parametrize("promoted", [False, True])
async def test_an_edit_that_comes_before_the_reopening_does_not_hide_the_conflict(room, hook, policy, promoted):
    policy.set(topics=1 if promoted else 3)
    first, second = await room.draft(room.today + timedelta(1)), await room.draft()
    if promoted:
        other = next(each for each in second.left_out if urls(first).isdisjoint(each.urls))
        assert await room.answer(first, "edit", edit={"topic": first.topics[0].id, "swap": other.id}) is None
        first, second = await room.rested(first.run_id), await room.edit(second, promote=other.id)
    assert await room.answer(first, wake=False) is None
    edited = await room.edit(second, second.topics[0], title="The lights stayed on")
    await room.wake(first.run_id)
    await room.until(*ENDED, run=first.run_id)
    if (edited := await room.rested()).review and edited.status not in ENDED:
        await room.approve(edited)
    assert sent_twice(hook) == []
