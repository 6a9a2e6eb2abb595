"""What an imported archive does to drafts."""

from datetime import UTC, datetime, timedelta

import pytest

from activities.archive.documents import read_document
from activities.archive.stories import split_each
from activities.web.response import Response
from briefing.ids import Edition
from briefing.run.state import EXAMPLES, KNOWN, STORIES
from store import memory, values
from store.memory import archive
from store.runs import checkpoints
from tests.support.archives import Old, paragraphs, wxr
from tests.support.world import BATTERY, TIDAL
from tests.workflows.newsroom import on_sqlite, told
from tests.workflows.review.test_corrections import HALTED
from tests.workflows.test_recomputing import differences, replay  # noqa: F401


@pytest.fixture
def take(room):
    async def take(*posts):
        zone = room.workspace.read_policy("coast").zone
        written = read_document(Response("", "", wxr(posts).encode(), datetime.now(UTC)), zone).posts
        split = split_each(written, zone)
        arrivals = [archive.Arrival(post, [(a, values.pack(b)) for a, b in stories]) for post, stories in split]
        return await room.database.write(archive.add, "coast", arrivals, room.today)

    return take


@pytest.fixture
def tidal(outlets, today):
    story = outlets[0].stories[0]
    return Old(story.title, paragraphs(story), today - timedelta(10))


async def slot(room, run, name):
    return await room.database.read(lambda tx: values.load_slot(tx, checkpoints.newest_state(tx, run.run_id), name))


def reason(run, event):
    (found,) = [each.reason for each in run.left_out if event in each.title]
    return found


@pytest.mark.thorough
async def test_a_story_of_the_archive_is_held_back_and_a_new_one_is_not(room, take, tidal, replay):  # noqa: F811
    await take(tidal)
    draft = await room.draft()
    assert (told(draft, TIDAL), len(told(draft, BATTERY))) == ([], 1)
    assert f"“{tidal.title}” of {tidal.day}" in reason(draft, TIDAL)
    assert reason(draft, TIDAL).endswith("That is a post of the imported archive.")
    assert await room.database.read(memory.last_published_before, room.edition) is None

    await room.database.write(archive.forget, "coast", None)
    edited = await room.edit(draft, told(draft, BATTERY)[0], title="A battery")
    assert told(await room.approve(edited), TIDAL) == []
    assert "notes.example" not in room.site_text()
    assert differences(await replay(edited, "run_init")) == {}


@on_sqlite
async def test_an_import_changes_neither_a_draft_that_has_begun_nor_its_replay(room, policy, take, tidal, replay):  # noqa: F811
    policy.set(about="Tidal power, batteries and solar panels")
    draft = await room.draft()
    await take(tidal)
    edited = await room.edit(draft, told(draft, BATTERY)[0], title="A battery")
    assert len(told(await room.approve(edited), TIDAL)) == 1
    assert differences(await replay(edited, "run_init")) == {}


async def test_new_facts_are_a_follow_up_that_points_to_no_page_of_the_site(room, outlets, take, tidal):
    await take(tidal)
    for outlet, stories in zip(outlets, ([HALTED], [], []), strict=True):
        outlet.publish(room.today, stories)
    draft = await room.draft()
    (topic,) = draft.topics
    assert (topic.title, topic.follows, topic.story) == (HALTED.title, None, None)
    assert any(f"follows “{tidal.title}” of {tidal.day}" in each for each in draft.flags)
    assert [[each.title for each in story] for story in (await slot(room, draft, STORIES)).values()] == [[tidal.title]]
    await room.approve(draft)
    assert tidal.title not in room.site_text()


@on_sqlite
async def test_a_line_of_a_digest_in_another_language_has_told_the_article_that_it_links_to(room, outlets, take):
    source = f'<a href="{outlets[0].url}/tidal-array/?ref=notes.example">來源</a>'
    html = f"<h2>潮汐發電陣列今天啟用</h2><p>已併網。{source}</p><h2>港務局購入兩艘電動渡輪</h2><p>三年後啟航。</p>"
    await take(Old("週報", html, room.today))
    draft = await room.draft()
    assert (told(draft, TIDAL), len(told(draft, BATTERY))) == ([], 1)
    assert "“週報: 潮汐發電陣列今天啟用”" in reason(draft, TIDAL)


@on_sqlite
async def test_an_old_post_is_only_an_example_and_a_later_article_at_a_linked_address_is_new(
    room, policy, outlets, take, tidal
):
    policy.set(about="Tidal power, batteries and solar panels")
    old = Old(tidal.title, tidal.html, room.today - timedelta(91))
    await take(old, Old("Rowing", f'<a href="{outlets[0].url}/tidal-array">A regatta</a>', tidal.day))
    draft = await room.draft()
    assert (len(told(draft, TIDAL)), [each.title for each in await slot(room, draft, EXAMPLES)]) == (1, [old.title])


@on_sqlite
async def test_a_run_takes_only_the_newest_stories_and_no_subject_from_them(room, take, tidal, monkeypatch):
    monkeypatch.setattr(archive, "MOST_REMEMBERED", 2)
    await take(tidal, *(Old(f"Regatta {n}", "<p>Crews rowed.</p>", room.today - timedelta(n)) for n in range(3)))
    draft = await room.draft()
    assert (len(await slot(room, draft, KNOWN)), await slot(room, draft, EXAMPLES), len(told(draft, TIDAL))) == (
        2,
        (),
        1,
    )


@on_sqlite
async def test_nightdesks_own_posts_are_not_imported(room, take, tidal):
    published = await room.approve(await room.draft())
    html = "".join(f'<h2>{each.title}</h2><p><a href="{each.urls[0]}">Source</a></p>' for each in published.topics)
    assert await take(Old("Coast, today", html, room.today), tidal) == ["ours", "new"]
    later = Edition(domain="coast", day=room.today + timedelta(1))
    assert len(await room.database.read(memory.published_events, later)) == len(published.topics)
