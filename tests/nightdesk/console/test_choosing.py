"""What an editor is shown of how topics were chosen and quoted, and of what nearly became one."""

import asyncio
from datetime import timedelta

import pytest

from tests.nightdesk.cli.conftest import Shell
from tests.nightdesk.console.visitors import tree, words
from tests.support.models import opinions
from tests.support.world import TIDAL
from tests.workflows.drafting.test_marks import STORY
from tests.workflows.newsroom import on_sqlite, told
from tests.workflows.review.test_corrections import HALTED

pytestmark = on_sqlite

REMEDY = "Write `about` in its language too, or set `local_models.embeddings` to compare meaning."


@pytest.fixture
async def editor(room, door):
    return await door.signed_in(await door.add("editor"))


def texts(page, path):
    return [" ".join(each.text_content().split()) for each in tree(page).xpath(path)]


@pytest.mark.parametrize(("include", "topics"), [([TIDAL], 1), ([], 0)], ids=["short", "empty"])
async def test_a_day_that_lacks_topics_shows_its_near_misses(room, editor, policy, monkeypatch, include, topics):
    # Words alone cannot match this line to English news, so each of the five events is included or a near miss.
    policy.set(about="潮汐發電", include=include)
    run = await room.draft()
    assert (len(run.topics), [each.remedy for each in run.near_misses]) == (topics, [REMEDY] * (5 - topics))
    wanted = [f"{each.title} {each.reason} {each.remedy}" for each in run.near_misses]

    for address in (f"/runs/{run.run_id}", f"/runs/{run.run_id}/review"):
        misses = texts(await editor.get(address), "//ul[@id='near-misses']/li")
        assert ["in another language" in each and "`" not in each for each in misses] == [True] * len(wanted)

    monkeypatch.setenv("NIGHTDESK_HOME", str(room.workspace.home))
    shell = Shell(room.workspace.home)
    printed = await asyncio.to_thread(shell, "show", run.run_id)
    section = " ".join(printed.stdout.partition("Near misses")[2].split())
    assert [each for each in wanted if each not in section] == []
    given = await asyncio.to_thread(shell.json, "show", run.run_id)
    assert ["{title} {reason} {remedy}".format(**each) for each in given["near_misses"]] == wanted


async def test_a_full_day_shows_no_near_misses(room, editor, policy):
    policy.set(about="潮汐發電", include=[TIDAL], topics=1)
    run = await room.draft()
    assert (run.near_misses, [each.remedy for each in run.left_out]) == (None, [REMEDY] * 4)
    for address in (f"/runs/{run.run_id}", f"/runs/{run.run_id}/review"):
        assert "Near misses" not in words(await editor.get(address))


async def test_each_quote_has_its_sources_date_and_a_skip_is_marked_where_it_is(room, editor, outlets):
    yesterday = room.today - timedelta(1)
    for outlet in outlets:
        outlet.publish(yesterday, [STORY])
    draft = await room.draft()
    await room.edit(draft, draft.topics[0], sentence=2, drop=True)
    page = await editor.get(f"/runs/{draft.run_id}/review")
    assert [f"· {yesterday} ·" in each for each in texts(page, "//figcaption")] == [True] * 3
    assert [each.startswith("[…]") for each in texts(page, "//div[@class='sentence']")] == [False, True, False]


@pytest.mark.thorough
async def test_a_development_shows_the_story_so_far(room, editor, outlets):
    first = await room.draft()
    assert "The story so far" not in words(await editor.get(f"/runs/{first.run_id}/review"))
    (earlier,) = told(await room.approve(first), TIDAL)
    tomorrow = room.today + timedelta(1)
    outlets[0].publish(tomorrow, [HALTED])
    page = await editor.get(f"/runs/{(await room.draft(tomorrow)).run_id}/review")
    assert texts(page, "//details[summary='The story so far']/p") == [
        f"{room.today} {earlier.title}",
        " ".join(each.text for each in earlier.sentences),
    ]


@pytest.mark.thorough
async def test_a_models_reasons_are_shown_as_text_for_a_topic_and_a_runner_up(room, editor, model):
    kept, refused = {"importance": 5, "reason": "A <b>rare</b> win."}, {"verdict": "off_subject", "reason": "A cable."}
    model.judge = lambda asked: opinions(asked, {"regatta": kept, "attery": refused})
    page = await editor.get(f"/runs/{(await room.draft()).run_id}/review")
    assert "The model would run it: “A <b>rare</b> win.”" in texts(page, "//article")[0]
    assert "The model finds it off the subject: “A cable.”" in words(page).partition("Runners-up")[2]
