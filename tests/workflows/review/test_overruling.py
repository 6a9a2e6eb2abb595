"""An editor puts in what the rules left out, regroups articles, and changes nothing but what a change names."""

from datetime import timedelta

import pytest

from briefing.failure import BadInput
from briefing.run.status import RunStatus
from nightdesk.demo.outlets import Story
from store.memory import lessons
from store.reports import events
from store.runs import find_run
from tests.support.server import Reply
from tests.support.world import BATTERY, TIDAL
from tests.workflows.newsroom import on_sqlite, told

pytestmark = pytest.mark.thorough

BAKERY = """<!doctype html><html lang="en"><head><title>Mill Lane bakery wins county prize</title></head><body><article>
<h1>Mill Lane bakery wins county prize</h1>
<p>The Mill Lane bakery won the county prize for its rye bread on Monday, the judges said.</p>
<p>Forty shops had entered the contest, which has been held in the corn exchange every winter since 1951.</p>
<p>The winners get a silver cup and a grant, which they plan to spend on a second oven and two apprentices.</p>
<p>Queues formed outside before dawn, and the shelves were bare by nine in the morning.</p></article></body></html>"""


def ids(run):
    return [topic.id for topic in run.topics]


def text(topic):
    return topic.title, topic.sentences


def left_out(run, words):
    (found,) = [each for each in run.left_out if any(words in url for url in each.urls)]
    return found


@pytest.mark.parametrize(
    "rule", [{"exclude": ["battery"]}, {"about": "Tidal power and solar farms"}], ids=["excluded", "off the subject"]
)
async def test_an_event_that_a_rule_left_out_becomes_one_more_topic(room, policy, hook, rule):
    policy.set(topics=1, **rule)
    first = await room.draft()
    event = left_out(first, "battery")
    assert not event.runner_up

    draft = await room.edit(first, promote=event.id)
    assert [topic.urls for topic in draft.topics] == [first.topics[0].urls, event.urls]
    assert (draft.gaps, draft.flags, event.reason in draft.notes[0]) == ((), (), True)
    assert [each.verdict for each in await room.database.read(lessons.of_domain, "coast")] == ["wanted"]

    assert ids(await room.edit(draft, draft.topics[1], drop=True)) == ids(first)
    await room.approve(await room.edit(await room.show(), promote=event.urls[-1]))
    assert [tuple(topic["urls"]) for topic in hook.received[0]["topics"]] == [first.topics[0].urls, event.urls]


@on_sqlite
async def test_a_repeat_can_be_put_in_on_a_day_that_had_nothing_new_and_is_flagged(room, outlets, policy):
    policy.set(topics=9, review={"mode": "optional"})
    yesterday = room.today - timedelta(1)
    for outlet in outlets:
        outlet.publish(yesterday)
    await room.until(
        RunStatus.COMPLETED,
        RunStatus.COMPLETED_PARTIAL,
        RunStatus.WAITING_FOR_HUMAN,
        run=(await room.draft(yesterday)).run_id,
    )
    if (before := await room.show(f"coast-{yesterday}")).review:
        await room.approve(before)
    story = outlets[0].stories[0]
    outlets[0].publish(room.today, [Story("again", f"Again: {story.title}", story.paragraphs)])
    empty = await room.draft()
    assert (empty.status, empty.topics) == (RunStatus.COMPLETED_PARTIAL, ())

    draft = await room.edit_unreviewed(promote=empty.left_out[0].id)
    assert (draft.status, draft.topics[0].urls) == (RunStatus.WAITING_FOR_HUMAN, empty.left_out[0].urls)
    assert any("It repeats" in flag for flag in draft.flags)


@on_sqlite
async def test_any_article_is_put_in_by_its_address_wherever_that_leads(room, outlets, policy):
    policy.set(topics=1, about="Tidal power")
    first = await room.draft()
    outlets[0].routes["/bakery"] = Reply(BAKERY.encode(), headers={"Content-Type": "text/html"})
    outlets[0].routes["/short"] = Reply(status=301, headers={"Location": "/bakery"})

    draft = await room.edit(first, promote=f"{outlets[0].url}/short")
    assert [topic.urls for topic in draft.topics] == [first.topics[0].urls, (f"{outlets[0].url}/bakery",)]

    lost = await room.edit(draft, promote=f"{outlets[0].url}/missing")
    assert (ids(lost), "no text to quote" in lost.flags[0]) == (ids(draft), True)
    lost = await room.edit(lost, intro="Hello.")
    assert (ids(lost), lost.flags, lost.gaps) == (ids(draft), draft.flags, ())
    assert "already in" in (await room.answer(lost, "edit", edit={"promote": first.topics[0].urls[0]})).detail


async def test_an_article_is_split_off_and_merged_again(room, policy):
    policy.set(topics=2)
    first = await room.draft()
    topic = first.topics[0]
    url = next(url for url in topic.urls if url != topic.sentences[0].url)

    split = await room.edit(first, split=url)
    assert (ids(split), text(split.topics[0])) == (ids(first), text(topic))
    assert set(split.topics[0].urls) == set(topic.urls) - {url}
    (alone,) = [each for each in split.left_out if each.urls == (url,)]

    both = await room.edit(split, promote=alone.id)
    both = await room.edit(both, both.topics[2], add_text="Worth keeping.")
    merged = await room.edit(both, topic, merge="3")
    assert (ids(merged), merged.topics[0].urls, merged.gaps, merged.flags) == (ids(first), topic.urls, (), ())
    assert [each.text for each in merged.topics[0].sentences] == [*(s.text for s in topic.sentences), "Worth keeping."]


@on_sqlite
async def test_two_topics_that_are_merged_leave_a_place_empty_and_two_that_were_left_out_can_be_merged(room, policy):
    policy.set(topics=2)
    first = await room.draft()
    merged = await room.edit(first, first.topics[0], merge="2")
    assert [set(topic.urls) for topic in merged.topics] == [{*first.topics[0].urls, *first.topics[1].urls}]
    assert text(merged.topics[0]) == text(first.topics[0])

    one, other = merged.left_out[:2]
    after = await room.edit(merged, other, merge=one.id)
    assert {*one.urls, *other.urls} in [set(each.urls) for each in after.left_out]


@on_sqlite
async def test_dropping_an_article_changes_only_the_topic_that_rests_on_it(room):
    draft = first = await room.draft()
    for topic in first.topics:
        for url in set(topic.urls) - {each.url for each in topic.sentences}:
            draft = await room.revise(drop=[url])
            assert [each.sentences for each in draft.topics] == [each.sentences for each in first.topics]
    assert ids(draft) == ids(first)
    assert all(any(topic.title in each.title for each in topic.sources) for topic in draft.topics)

    draft = await room.revise(drop=draft.topics[0].urls)
    assert (ids(draft)[:2], len(draft.topics)) == (ids(first)[1:], 3)


@on_sqlite
async def test_a_reloaded_policy_takes_out_what_it_bars_and_moves_nothing_else(room, policy):
    first = await room.draft()
    policy.set(exclude=["battery"])
    draft = await room.revise(reload=True)
    others = [topic.id for topic in first.topics if topic not in told(first, BATTERY)]
    assert (ids(draft)[:2], told(draft, BATTERY)) == (others, [])


@on_sqlite
async def test_the_day_is_searched_and_an_event_reads_as_it_would_be_published(room, policy):
    policy.set(topics=1, exclude=["battery"])
    draft = await room.draft()

    async def search(words):
        return await room.database.read(lambda tx: events.search(tx, find_run(tx, draft.run_id), words))

    everything = await search("")
    assert [each.standing for each in everything.events[:2]] == ["topic", "runner_up"]
    assert (everything.found, (await search("battery zeppelin")).found) == (1 + len(draft.left_out), 0)
    assert ((await search("attery")).found, (await search("batter")).found > 0) == (0, True)
    (found,) = (await search("CINDER battery")).events
    assert (await room.edit(draft, promote=found.id)).topics[1] == found.topic


@on_sqlite
async def test_what_cannot_be_done_says_why_and_changes_nothing(room):
    draft = await room.draft()
    (tidal,) = told(draft, TIDAL)
    for edit, cause in [
        ({"promote": "abc"}, "no event 'abc' was left out"),
        ({"split": "https://example.org/other"}, "not an article"),
        ({"topic": "1", "merge": "1"}, "two different events"),
        ({"note": "We were wrong."}, "nothing has been published"),
        ({"topic": tidal.id, "quote": tidal.sentences[0].quote[:20]}, "whole sentence"),
        ({"topic": tidal.id, "quote": tidal.sentences[0].quote}, "already has"),
        ({"undo": 1}, "no change that can be undone"),
        ({"restore": draft.run_id}, "no discarded run"),
    ]:
        assert cause in (await room.answer(draft, "edit", edit=edit)).detail
    assert (await room.show()).review == draft.review
    await room.approve(draft)
    with pytest.raises(BadInput, match="no event"):
        await room.edit_unreviewed(promote="abc")
    assert len(await room.runs()) == 1
