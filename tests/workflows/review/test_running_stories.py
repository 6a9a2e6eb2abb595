"""What a later edition is told of a story that was published, corrected, rolled back or withdrawn."""

from datetime import timedelta

import pytest

from briefing.ids import Edition
from briefing.run.state import STORIES
from settle.sql import versions_in
from store import memory, values
from store.delivery import withdrawals
from store.runs import checkpoints
from tests.support.world import TIDAL
from tests.workflows.newsroom import told
from tests.workflows.review.test_corrections import HALTED

CORRECTED = "Skerry Sound tidal array is switched on"


async def correct(room, outlets):
    """Gives the tidal topic another title, and its event another id."""
    correction = await room.revise(drop=[f"{outlets[0].url}/tidal-array"])
    await room.approve(await room.edit(correction, told(correction, TIDAL)[0], title=CORRECTED))


async def test_a_development_has_its_story_with_each_topic_once_as_it_now_stands(room, outlets):
    await room.approve(await room.draft())
    await correct(room, outlets)
    tomorrow = room.today + timedelta(1)
    outlets[0].publish(tomorrow, [HALTED])
    draft = await room.draft(tomorrow)

    stories = await room.database.read(
        lambda tx: values.load_slot(tx, checkpoints.newest(tx, draft.run_id).state, STORIES)
    )
    assert [topic.title for topic in draft.topics] == [HALTED.title]
    assert [[(each.day, each.title) for each in story] for story in stories.values()] == [[(room.today, CORRECTED)]]


@pytest.mark.thorough
async def test_the_memory_follows_a_rollback_outlasts_a_withdrawal_and_shows_a_replay_its_past(room, outlets):
    async def title(past=None):
        later = Edition(domain=room.edition.domain, day=room.today + timedelta(1))
        rows = await room.database.read(memory.published_topics, later, past)
        return {topic.id: topic.title for _, topic, _ in rows}.get(tidal.id)

    at_first = memory.Past(await room.database.read(lambda tx: tx.now) - timedelta(seconds=1), ())
    (tidal,) = told(await room.approve(await room.draft()), TIDAL)
    (first,) = await room.database.read(lambda tx: versions_in(tx.db, room.edition.id))
    await correct(room, outlets)
    assert await title() == CORRECTED
    assert await title(at_first) is None
    assert await title(memory.Past(first.authorised_at, ())) == tidal.title

    await room.act(withdrawals.roll_back, None, "editor")
    assert await title() == tidal.title
    await room.act(withdrawals.withdraw, "editor")
    assert await title() == tidal.title
