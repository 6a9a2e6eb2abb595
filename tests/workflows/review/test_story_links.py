"""A follow-up's links to its story, and the address that a topic keeps through corrections."""

from datetime import timedelta

import pytest

from briefing.edition import Mention
from briefing.run.lineage import Lineage
from nightdesk.demo.outlets import Story
from store.delivery import withdrawals
from tests.support.server import Reply
from tests.support.world import TIDAL
from tests.workflows.newsroom import on_sqlite, told
from tests.workflows.review.test_corrections import HALTED
from tests.workflows.review.test_timing import approve_for_later
from tests.workflows.test_recomputing import replay  # noqa: F401 - a fixture

OVERTURNED = Story(
    "overturned",
    "Court overturns fine and lets Skerry Sound tidal turbines restart",
    [
        "An appeal court on Monday overturned the fine on Tidewright Energy and ruled that the Skerry Sound tidal "
        "turbines may restart within 12 days. Three judges found that a trawler had killed the seal, and ordered the "
        "marine regulator to pay 410,000 crowns in damages. Tidewright Energy said that divers would inspect the "
        "seabed turbines of the tidal array before they send electricity to the grid again."
    ],
)


async def follow_up(room, outlets, story, days=1):
    """Moves the room on to a later edition, whose only news is that story."""
    room.edition = room.edition.model_copy(update={"day": room.edition.day + timedelta(days)})
    outlets[0].publish(room.edition.day, [story])
    draft = await room.draft(room.edition.day)
    assert [topic.title for topic in draft.topics] == [story.title]
    return draft


def mention(run, event=TIDAL):
    return Mention(date=run.date, topic=told(run, event)[0].permanent_id)


def links(run):
    (topic,) = told(run, TIDAL)
    return topic.follows, topic.story


async def withdraw(room, run):
    now, room.edition = room.edition, room.edition.model_copy(update={"day": run.date})
    await room.act(withdrawals.withdraw, "editor")
    room.edition = now


async def corrected_to_no_effect(room):
    """The edition's versions, after a correction that changes nothing."""
    return len((await room.approve(await room.revise(reopen=True))).versions)


@pytest.mark.thorough
async def test_a_story_keeps_its_first_topic_after_that_has_left_the_memory(room, outlets, hook):
    first = await room.approve(await room.draft())
    second = await room.approve(await follow_up(room, outlets, HALTED, 60))
    third = await room.approve(await follow_up(room, outlets, OVERTURNED, 60))

    assert links(first) == (None, None)
    assert links(second) == (mention(first), mention(first))
    assert links(third) == (mention(second), mention(first))
    assert hook.received[-1]["topics"][0]["story"] == mention(first).model_dump(mode="json")
    assert await corrected_to_no_effect(room) == 1


@pytest.mark.thorough
async def test_a_story_from_before_there_were_links_is_traced_to_its_start(room, outlets, monkeypatch, replay):  # noqa: F811
    with monkeypatch.context() as before:
        before.setattr("activities.edition.nodes.links.lineage_of", lambda *_: Lineage())
        first = await room.approve(await room.draft())
        second = await room.approve(await follow_up(room, outlets, HALTED, 60))
    assert (links(second), await corrected_to_no_effect(room)) == ((None, None), 1)

    third = await follow_up(room, outlets, OVERTURNED, 60)

    assert links(third) == (mention(second), mention(first))
    assert [(await replay(each)).same for each in (second, third)] == [True, True]


@pytest.mark.thorough
async def test_a_withdrawn_topic_is_passed_over_and_is_no_reason_for_a_correction(room, outlets):
    first = await room.approve(await room.draft())
    second = await room.approve(await follow_up(room, outlets, HALTED))
    await room.approve(await follow_up(room, outlets, OVERTURNED))
    await withdraw(room, second)

    assert await corrected_to_no_effect(room) == 1
    correction = await room.edit_unreviewed(topic="1", title="The turbines may restart")
    assert links(correction) == (mention(first), mention(first))


@on_sqlite
@pytest.mark.thorough
async def test_a_link_that_dies_during_the_review_is_not_approved(room, outlets):
    first = await room.approve(await room.draft())
    draft = await follow_up(room, outlets, HALTED)
    await withdraw(room, first)

    assert (await room.answer(draft)).reason == "conflict"
    assert links(await room.approve(await room.rested())) == (None, None)


@on_sqlite
@pytest.mark.thorough
async def test_a_topic_that_a_correction_dropped_is_linked_to_only_once_it_is_rolled_back(room, outlets):
    first = await room.approve(await room.draft())
    await room.approve(await room.edit_unreviewed(topic=mention(first).topic, drop=True))
    earlier, draft = room.edition, await follow_up(room, outlets, HALTED)
    assert links(draft) == (None, None)

    later, room.edition = room.edition, earlier
    await room.act(withdrawals.roll_back, None, "editor")
    room.edition = later
    assert links(await room.edit(draft, intro="Good morning.")) == (mention(first), mention(first))


@on_sqlite
@pytest.mark.parametrize("fate", ["waits for its time", "reached no target", "is of a later date"])
async def test_nothing_links_to_what_readers_had_not_got_before_that_date(room, policy, outlets, hook, fate):
    if fate == "waits for its time":
        await approve_for_later(room, await room.draft())
    else:
        if fate == "reached no target":
            policy.set(targets=[policy.hook])
            hook.faults = [Reply(status=400)] * 3
        await room.approve(await room.draft())

    draft = await follow_up(room, outlets, HALTED, -1 if fate == "is of a later date" else 1)

    assert any("follows" in flag for flag in draft.flags)
    assert links(draft) == (None, None)


@on_sqlite
@pytest.mark.thorough
async def test_a_link_that_was_taken_away_begins_a_new_story_and_can_be_brought_back(room, outlets):
    first = await room.approve(await room.draft())
    second = await follow_up(room, outlets, HALTED)
    second = await room.edit(second, second.topics[0], link=False)
    assert links(second) == (None, None)
    await room.approve(second)
    assert await corrected_to_no_effect(room) == 1

    its_own, third = room.edition, await follow_up(room, outlets, OVERTURNED)
    assert links(third)[0] == links(third)[1]

    room.edition = its_own
    assert links(await room.edit_unreviewed(undo=second.revision)) == (mention(first), mention(first))


@on_sqlite
@pytest.mark.thorough
async def test_a_topic_keeps_its_address_as_articles_come_and_go(room, outlets):
    first = await room.approve(await room.draft())
    (tidal,) = told(first, TIDAL)
    dropped = await room.approve(await room.revise(drop=[tidal.urls[0]]))
    assert (told(dropped, TIDAL)[0].urls, mention(dropped)) == (tidal.urls[1:], mention(first))

    await room.act(withdrawals.roll_back, None, "editor")
    split = await room.edit(await room.edit_unreviewed(split=tidal.urls[0]), promote=tidal.urls[0])
    addresses = {topic.urls: topic.permanent_id for topic in split.topics}
    assert (addresses[tidal.urls[1:]], len(set(addresses.values()))) == (tidal.id, len(first.topics) + 1)


@on_sqlite
@pytest.mark.thorough
async def test_a_topic_that_is_merged_into_a_new_one_leaves_it_its_address(room, policy):
    policy.set(topics=1)
    first = await room.approve(await room.draft())
    (published,) = first.topics
    other = next(each for each in first.left_out if each.runner_up)
    both = await room.edit_unreviewed(promote=other.id)
    await room.approve(merged := await room.edit(both, both.topics[1], merge=published.id))

    assert [(topic.id, topic.permanent_id) for topic in merged.topics] == [(other.id, published.id)]
    assert await corrected_to_no_effect(room) == 2
    again = await room.revise(drop=[published.urls[0]])
    assert [topic.permanent_id for topic in again.topics] == [published.id]


@on_sqlite
@pytest.mark.thorough
async def test_an_article_that_comes_back_alone_does_not_get_the_address_that_it_gave_a_topic(room, policy, outlets):
    policy.set(topics=10, sources=[outlets[0].feed])
    first = await room.draft()
    named, other = first.topics[:2]
    await room.edit(first, named, merge=other.id)
    await room.approve(await room.revise(drop=named.urls))

    back = await room.approve(await room.revise(add=named.urls))

    addresses = {topic.urls: topic.permanent_id for topic in back.topics}
    assert addresses[other.urls] == named.id != addresses[named.urls]
    assert await corrected_to_no_effect(room) == 2
