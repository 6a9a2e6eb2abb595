"""Overruling, writing and undoing, from the console's pages, the API and the commands' reports."""

from datetime import UTC, datetime, timedelta

import pytest

from briefing.run.status import RunStatus
from tests.nightdesk.console.test_reviewing import editor, ids, press  # noqa: F401 - fixtures
from tests.nightdesk.console.visitors import tree, words
from tests.workflows.newsroom import on_sqlite

# ruff: noqa: F811
pytestmark = [pytest.mark.thorough, on_sqlite]


def lines(topic):
    return [each.text for each in topic.sentences]


async def test_all_that_is_typed_is_saved_at_once_and_the_page_keeps_its_place(room, editor, press):
    first = await room.draft()
    topic = first.topics[1]
    typed = {
        "line::intro:": "Hello.\r\n\r\nTwo <b>things</b>.",
        f"line:{topic.id}:1:": " ",
        f"line:{topic.id}:2:": "Reworded.",
        f"line:{topic.id}:add_text:": "Added.",
        f"line:{topic.id}:why:": "It matters.",
        "line::add_topic:": "Ours",
        "line::new_text:": "Our text.",
    }
    page = await press(f"save:{topic.id}", **typed)
    draft = await room.rested()
    assert (draft.masthead.intro.text, draft.topics[3].title) == ("Hello.\nTwo <b>things</b>.", "Ours")
    assert lines(draft.topics[1]) == ["Reworded.", *lines(topic)[2:], "Added.", "It matters."]
    assert page.history[0].headers["location"].endswith(f"#place-{topic.id}")
    assert tree(page).xpath(f"//*[@id='place-{topic.id}']//button/@value") == [f"undo:{draft.revision}"]
    assert "Nothing was changed" in words(await press("save", page))

    await press(
        f"remove:{topic.id}:1",
        **{f"line:{topic.id}:why:": "", f"line:{topic.id}:{len(lines(draft.topics[1])) - 1}:": ""},
    )
    assert lines((await room.rested()).topics[1]) == lines(topic)[2:]

    half = await press("save", **{"line::add_topic:": "No text yet"})
    assert (half.status_code, tree(half).xpath("//details[@open]//textarea/text()")) == (422, ["No text yet"])


async def test_undoing_a_button_keeps_what_was_typed_with_it(room, editor, press):
    one, two, _ = (first := await room.draft()).topics
    page = await press(
        f"remove:{two.id}", **{f"line:{one.id}:add_text:": "Mine.", f"line:{one.id}:why:": "It matters."}
    )
    await press(tree(page).xpath("//button[starts-with(@value, 'undo:')]/@value")[0])
    draft = await room.rested()
    assert (ids(draft), lines(draft.topics[0])[-2:]) == (ids(first), ["Mine.", "It matters."])


async def test_a_topic_goes_with_its_last_sentence_and_a_runner_up_leads_in_one_tap(room, editor, press):
    first = await room.draft()
    topic, runner_up = first.topics[1], first.left_out[0]
    emptied = {f"line:{topic.id}:{number}:": "" for number in range(1, len(topic.sentences) + 1)}
    await press(f"promote-to-lead:{runner_up.id}", **emptied)
    draft = await room.rested()
    assert (ids(draft), draft.gaps) == ([runner_up.id, first.topics[0].id, first.topics[2].id], ())
    assert "http" in tree(await press("save", url="ferry story")).xpath("string(//*[@role='alert'])")


async def test_a_sentence_is_tapped_in_its_article_and_what_was_typed_is_saved_on_the_way(room, editor, press):
    first = await room.draft()
    topic = first.topics[0]
    article = await press(f"choose:{topic.id}:1:{topic.sentences[0].url}", **{f"line:{topic.id}:0:": "My title"})
    await room.rested()
    article = await editor.get(article.url)
    button = tree(article).xpath("//button[@name='do']")[-1]
    for _ in range(2):
        await editor.submit(article, f"/runs/{first.run_id}/review", do=button.get("value"))

    draft = await room.rested()
    assert (draft.revision, draft.topics[0].title) == (3, "My title")
    assert (lines(draft.topics[0]), draft.topics[0].sentences[0].edited) == ([button.text, *lines(topic)[1:]], False)


async def test_a_day_with_nothing_to_review_is_searched_and_a_story_put_in(room, editor, policy):
    policy.set(about="Medieval pottery")
    empty = await room.draft()
    here = f"/runs/{empty.run_id}"
    assert f"{here}/events" in tree(await editor.get(f"{here}/review")).xpath("//a/@href")

    found = await editor.get(f"{here}/events", params={"q": "cinder battery"})
    (button,) = tree(found).xpath("//button[starts-with(@value, 'promote:')]/@value")
    for _ in range(2):
        await editor.submit(found, f"{here}/edit", do=button)
    draft = await room.rested()
    assert (draft.status, len(draft.topics), len(await room.runs())) == (RunStatus.WAITING_FOR_HUMAN, 1, 2)
    assert set(lines(draft.topics[0])) == set(tree(found).xpath("//p[@class='told']/span/text()"))


async def test_a_swap_with_no_topic_chosen_is_answered_on_its_own_page(room, editor, press):
    first = await room.draft()
    here, swap = f"/runs/{first.run_id}", f"swap:{first.left_out[0].id}"
    found = await editor.get(f"{here}/events", params={"q": first.left_out[0].title})

    pages = [await press(swap), again := await editor.submit(found, f"{here}/edit", do=swap)]
    for page in pages:
        assert (page.status_code, tree(page).xpath("string(//*[@role='alert'])")) == (422, "choose the topic first")
        assert swap in tree(page).xpath("//button/@value")
    assert tree(again).xpath("//input[@type='search']/@value") == [first.left_out[0].title]

    await editor.submit(again, f"{here}/edit", do=swap, **{swap.replace("swap", "in-place-of"): first.topics[0].id})
    assert ids(await room.rested())[0] == first.left_out[0].id


async def test_a_discarded_correction_is_read_and_brought_back_and_previewed_as_the_next_version(room, editor, press):
    first = await room.draft()
    await room.approve(first)
    await room.revise(reopen=True)
    await press("save", **{"line::note:": "The title was wrong.", f"line:{first.topics[0].id}:0:": "The right title"})
    await press("reject")
    here = f"/runs/{(await room.rested()).run_id}"

    history = await editor.get(f"{here}/history")
    assert {"The title was wrong.", "The right title"} <= set(tree(history).xpath("//ins/text()"))
    (button,) = tree(history).xpath("//button[@name='do']/@value")
    await editor.submit(history, f"{here}/edit", do=button)
    again = await room.rested()
    preview = words(await editor.get(f"/runs/{again.run_id}/preview/{room.today}.html"))
    assert all(each in preview for each in ("version 2", "The title was wrong.", "The right title"))


async def test_the_review_page_approves_for_a_time(room, editor, press, hook):
    await room.draft()
    assert (await press("approve:")).status_code == 422
    due = (datetime.now(UTC) + timedelta(hours=3)).replace(second=0, microsecond=0)
    await press("approve:", at=f"{due:%Y-%m-%dT%H:%M}")
    assert ((await room.show()).publish_at, hook.received) == (due, [])


async def test_a_program_searches_edits_and_undoes(room, door):
    first = await room.draft()
    await room.approve(first)
    program, here = await door.program(await door.add("robot")), f"/runs/{room.edition.id}"
    (event,) = (await program.get(f"{here}/events", params={"skip": 3, "limit": 1})).json()["events"]
    assert (await program.post(f"{here}/edit", json={"promote": event["id"]})).status_code == 428

    seen = {"seen": (await program.get(here)).json()["state"]}
    assert (await program.post(f"{here}/edit", params=seen, json={"promote": "x", "title": "y"})).status_code == 422
    await program.post(f"{here}/edit", params=seen, json={"promote": event["id"]})
    correction = await room.rested()
    assert (correction.corrects, ids(correction)) == (first.run_id, [*ids(first), event["id"]])

    (change,) = (await program.get(f"{here}/history")).json()["changes"]
    answer = {"token": correction.review.token, "action": "edit", "edit": {"undo": change["revision"]}}
    await program.post(f"{here}/review", json=answer)
    assert (await room.rested()).review.digest == first.review.digest
