"""Each button of the review and run pages, sent as a browser sends it."""

from unittest.mock import AsyncMock

import pytest

from briefing.edition import Citation, Sentence, Topic
from briefing.ids import Edition
from briefing.run.status import RunStatus
from nightdesk.acts import restores
from nightdesk.cli import terminal
from nightdesk.cli.commands.backup import restore
from nightdesk.console.changes import compare
from nightdesk.temporal.waker import Wake, Waker
from store.access import act_log
from store.upkeep import backup, recovery
from tests.nightdesk.console.visitors import tree, words
from tests.support.server import Reply
from tests.workflows.newsroom import effect, on_sqlite


@pytest.fixture
async def editor(room, door):
    return await door.signed_in(await door.add("editor", "admin", "coast"))


@pytest.fixture
def press(room, editor):
    async def press(button, page=None, **typed):
        here = f"/runs/{(await room.rested()).run_id}/review"
        return await editor.submit(page or here, here, do=button, **typed)

    return press


def ids(run):
    return [topic.id for topic in run.topics]


@pytest.mark.thorough
async def test_an_editor_rearranges_the_draft_and_what_was_typed_goes_along(room, editor, press):
    await editor.submit("/", "/domains/coast/runs")
    draft = await room.rested()
    (first, second, third), runner_up = ids(draft), draft.left_out[0]
    assert runner_up.reason in words(await editor.get(f"/runs/{draft.run_id}/review"))

    typed = {f"line:{first}:0:": " A new\r\ntitle ", f"line:{second}:2:": "A new sentence."}
    page = await press(f"down:{first}", **typed)
    moved = await room.rested()
    assert (ids(moved), moved.revision) == ([second, first, third], 3)
    assert (moved.topics[1].title, moved.topics[0].sentences[1].text) == ("A new title", "A new sentence.")

    await press(f"swap:{runner_up.id}", **{f"in-place-of:{runner_up.id}": third})
    await press(f"remove:{second}:1")
    await press(f"drop-source:{draft.topics[0].urls[-1]}")
    page = await press("more-evidence")
    last = await room.rested()
    assert (last.topics[0].sentences[0].text, last.topics[2].id) == ("A new sentence.", runner_up.id)
    assert draft.topics[0].urls[-1] not in last.topics[1].urls

    await press("save", url=draft.topics[0].urls[-1])
    assert (await room.rested()).topics[3].urls == draft.topics[0].urls[-1:]
    page = await press("reject", reason="Not today")
    assert "rejected by editor: Not today" in words(page)
    done = await room.database.read(act_log.on_edition, room.edition)
    assert {(each.by, each.via) for each in done} == {("editor", "console")}
    assert [each.act for each in done] == ["start", *["edit"] * 4, "more-evidence", "edit", "reject"]


@on_sqlite
@pytest.mark.thorough
async def test_typed_words_are_never_approved_unseen_nor_lost(room, editor, press):
    draft = await room.draft()
    title, sentence = (f"line:{draft.topics[0].id}:{number}:" for number in (0, 1))

    refused = await press("save", **{title: "Kept words", sentence: "Too long. " * 300})
    assert (refused.status_code, tree(refused).forms[0].fields[f"{title}@1"]) == (422, "Kept words")
    assert (await room.show()).review == draft.review

    page = await press("approve", **{title: "Kept words"})
    assert "saved first" in words(page)
    assert ((await room.rested()).topics[0].title, (await room.show()).versions) == ("Kept words", ())

    page = await editor.get(f"/runs/{draft.run_id}/review")
    editor.cookies.clear()
    signed_out = await press("save", page, **{title: "Words of a long night"})
    assert (signed_out.status_code, "Words of a long night" in words(signed_out)) == (401, True)


@on_sqlite
@pytest.mark.thorough
async def test_what_a_button_does_not_save_is_given_back(room, editor, press, monkeypatch):
    draft = await room.draft()
    here, title = f"/runs/{draft.run_id}", f"line:{draft.topics[0].id}:0:"

    # Enter in the reason's field presses Save.
    for button in ("save", f"hold:{draft.left_out[0].id}"):
        assert tree(await press(button, reason="Too thin")).forms[0].fields["reason"] == "Too thin"
    mistyped = await editor.submit(here, f"{here}/revise", drop="ferry", add="https://example.org/long-address")
    assert "https://example.org/long-address" in words(mistyped)

    with monkeypatch.context() as patch:
        patch.setattr("nightdesk.acts.editions.amend", lambda *_: 1 / 0)
        fault = await press("save", reason="Too thin", url="https://example.org/more", **{title: "My words"})
    assert (fault.status_code, "content-security-policy" in fault.headers) == (500, True)
    assert {"My words", "Too thin", "https://example.org/more"} <= {*tree(fault).xpath("//blockquote/text()")}

    await press(f"drop-source:{draft.topics[0].urls[-1]}", reason="A rumour")
    assert (await room.database.read(act_log.on_edition, room.edition))[-1].detail.endswith("A rumour")
    rejected = words(await press("reject", **{title: "Words for tomorrow"}))
    assert ("You have rejected" in rejected, "Words for tomorrow" in rejected, "stale" in rejected) == (
        True,
        True,
        False,
    )


@on_sqlite
@pytest.mark.thorough
async def test_a_stale_page_holds_nothing_and_shows_all_that_readers_would_see_changed(room, editor, press, policy):
    draft = await room.draft()
    old = await editor.get(f"/runs/{draft.run_id}/review")
    await room.edit(draft, draft.topics[0], position=1)
    stale = await press(f"hold:{draft.left_out[0].id}", old)
    assert (stale.status_code, any(each.held for each in (await room.show()).left_out)) == (409, False)

    policy.set(about="All that the harbour needs")
    await room.revise(reload=True)
    stale = await press("approve", old)
    assert tree(stale).xpath("//ins/text()")[0] == "All that the harbour needs"
    assert tree(stale).xpath("//h1/following-sibling::p[1]/text()") == ["All that the harbour needs"]


@on_sqlite
@pytest.mark.thorough
async def test_the_page_after_an_answer_says_what_became_of_it(room, editor, press, policy, monkeypatch):
    policy.set(topics=1)
    draft = await room.draft()
    here = f"/runs/{draft.run_id}/review"
    old = await editor.get(here)
    redraft = await room.revise(drop=[url := draft.topics[0].urls[-1]])
    page = await press("approve", old)
    assert f"editor · dropped {url}" in words(page)

    title = {f"line:{redraft.topics[0].id}:0:": "My title"}
    with monkeypatch.context() as patch:
        patch.setattr(Waker, "wake", AsyncMock(return_value=Wake(heard=False)))
        unheard = words(await press("approve", page, **title))
    assert ("answer again" in unheard, "Temporal cannot be reached" in unheard) == (True, True)
    await room.wake()
    page = await press("save", page, reason="Said otherwise", **title)
    assert (page.status_code, "not saved yet" in words(page)) == (409, False)

    await editor.submit("/stops", "/domains/coast/pause")
    for _ in range(2):
        assert "You have approved" in words(await editor.submit(page, here, do="approve"))
    assert (await editor.submit(page, here, do="reject")).status_code == 409
    await editor.submit(f"/runs/{draft.run_id}", f"/runs/{draft.run_id}/cancel")
    too_late = await editor.submit(page, here, do="approve")
    assert (too_late.status_code, "cancelled by editor" in words(too_late)) == (409, True)


def test_a_changed_headline_or_quote_is_a_difference(today):
    def draft(headline, quote):
        source = Citation(url="u", title=headline, publisher="The Gull")
        sentence = Sentence(text="The case is over.", quote=quote, url="u")
        topic = Topic(id="1", title="The mayor", language="en", urls=["u"], sources=[source], sentences=[sentence])
        return recovery.no_text(Edition(domain="coast", day=today)).model_copy(update={"topics": (topic,)})

    (change,) = compare(draft("Mayor cleared", "It ended today."), draft("Mayor jailed", "It ended badly."))
    assert [text for line in change.lines for how, text in line if how == "new"] == ["jailed", "badly"]


@on_sqlite
async def test_an_edition_whose_text_a_restore_lost_can_be_withdrawn_and_all_is_on_record(
    door, database, workspace, policy, today, monkeypatch
):
    editor, here = await door.signed_in(await door.add("editor")), f"/runs/coast-{today}.1"
    monkeypatch.setenv("NIGHTDESK_HOME", str(workspace.home))
    backup.back_up(database, file := workspace.home / "backup.db")
    await restore(file, replace=True, json=True)
    said = restores.Holdings(domain="coast", target="hook", versions={today: 1})
    await restores.reconcile(workspace, database, said, "operator")

    page = await editor.submit(here, f"{here}/withdraw")
    assert ("Version 2 · withdrawn" in words(page), "Withdraw the edition" in words(page)) == (True, False)
    assert [(each.act, each.by) for each in await database.read(act_log.newest, None, 4)] == [
        ("withdraw", "editor"),
        *[("reconcile", "operator")] * 2,
        ("restore", terminal.login()),
    ]


@on_sqlite
async def test_a_reason_may_have_wide_spaces_and_joiners_and_a_needless_resume_is_on_record(door, database):
    admin, typed = await door.signed_in(await door.add("boss", "admin")), "查證\u3000中 🤷\u200d♂"
    for page, action, field in (("/stops", "/stops/all/pause", "reason"), ("/account", "/account/tokens", "label")):
        assert (await admin.submit(page, action, **{field: "a\x1b[2J"})).status_code == 422
        assert "查證 中 🤷\u200d♂" in (await admin.submit(page, action, **{field: typed})).text

    program = await door.program("boss")
    for _ in range(2):
        await program.delete("/stops/all")
    assert [each.refused for each in await database.read(act_log.newest, None, 2)] == ["there was no such pause", None]


@on_sqlite
@pytest.mark.thorough
async def test_a_model_s_sentence_and_its_translation_are_edited_together(room, press, policy, model):
    policy.set(languages=["en", "zh-TW"], topics=1)
    line = f"line:{(await room.draft()).topics[0].id}:1:"
    await press("approve", **{line: "The turbines are turning.", f"{line}zh-TW": "渦輪機正在轉動。"})
    await press("approve")
    first = (await room.until(RunStatus.COMPLETED)).topics[0].sentences[0]
    assert (first.text, first.translations) == ("The turbines are turning.", {"zh-TW": "渦輪機正在轉動。"})


@pytest.mark.thorough
@on_sqlite
async def test_a_missing_translation_can_be_written_on_the_page(room, editor, press, policy):
    policy.set(languages=["en", "zh-TW"], topics=1)
    page = await editor.get(f"/runs/{(await room.draft()).run_id}/review")
    fields = tree(page).xpath("//textarea[@lang='zh-TW']/@name")
    assert "Nothing was changed" in words(await press("save", page))

    await press("save", page, **{field: f"第 {number} 行" for number, field in enumerate(fields)})
    (topic,) = (await room.rested()).topics
    assert (topic.translations, topic.sentences[0].translations) == ({"zh-TW": "第 0 行"}, {"zh-TW": "第 1 行"})


@on_sqlite
async def test_a_run_that_no_worker_has_begun_has_its_pages(door):
    editor = await door.signed_in(await door.add("editor"))
    page = await editor.submit("/", "/domains/coast/runs")
    assert ("Temporal cannot be reached" in words(page), "refresh" in page.headers) == (True, True)
    here = page.url.path.removesuffix("/review")
    assert (await editor.get(f"{here}/audit.json")).status_code == 200
    assert "cancelled by editor" in words(await editor.submit(here, f"{here}/cancel"))


@pytest.mark.thorough
@on_sqlite
async def test_an_approval_that_has_to_wait_is_not_called_a_draft_in_the_making(room, editor, press):
    draft = await room.draft()
    await editor.submit("/stops", "/domains/coast/pause")
    page = await press("approve")
    assert (page.url.path, "You have approved" in words(page)) == (f"/runs/{draft.run_id}", True)


@pytest.mark.thorough
async def test_a_published_edition_is_corrected_and_rolled_back(room, editor, press):
    draft = await room.draft()
    await press("approve")
    await room.until(RunStatus.COMPLETED)
    await editor.submit(f"/runs/{draft.run_id}", f"/runs/{draft.run_id}/revise", reopen="true")
    await press("save", **{f"line:{draft.topics[0].id}:0:": "A corrected title"})
    await press("approve")
    here = f"/runs/{(await room.until(RunStatus.COMPLETED)).run_id}"
    assert "A corrected title" in room.site_text()

    await editor.submit(here, f"{here}/rollback")
    assert [each.kind for each in (await room.delivered()).versions] == ["published", "corrected", "restored"]
    assert "A corrected title" not in room.site_text()
    assert f"/workflows/{room.edition.id}" in (await editor.get(here)).text
    assert (await editor.get(f"{here}/audit.json")).json()["edition"] == room.edition.id


@on_sqlite
@pytest.mark.thorough
async def test_an_operator_sees_why_it_did_not_go_out_and_mends_it(room, editor, press, hook, outlets):
    outlets[2].routes["/feed"], hook.faults[:] = Reply(status=404), ["lose the reply"]
    await room.draft()
    await editor.submit("/stops", "/domains/coast/pause", reason="Checking")
    assert "coast is paused" in words(await editor.get("/"))
    await editor.submit("/stops", "/domains/coast/resume")
    await press("approve")
    unknown = effect(await room.until(RunStatus.COMPLETED_PARTIAL))

    assert f"Failing {outlets[2].feed}" in words(await editor.get("/sources"))
    assert "if it did arrive, it is delivered twice" in words(await editor.get("/deliveries"))
    await editor.submit("/deliveries", f"/domains/coast/effects/{unknown.key}", answer="arrived")
    (letter,) = await room.letters()
    before, dismiss = await editor.get("/deliveries"), f"/domains/coast/dead-letters/{letter.id}"
    assert "Every delivery is finished" in words(await editor.submit(before, dismiss, answer="dismiss"))
    assert "is dismissed" in words(await editor.submit(before, dismiss, answer="dismiss"))
    assert "“dismiss failed work”, by editor" in words(await editor.submit(before, dismiss, answer="retry"))
    assert "has changed" in (await room.database.read(act_log.on_edition, room.edition))[-1].refused
    assert (await room.letters(), len(hook.received)) == ([], 1)
    assert len(tree(await editor.get("/metrics")).xpath("//rect[@class='partial']")) == 1


@on_sqlite
async def test_the_metrics_say_so_when_there_is_no_data(door):
    page = await (await door.signed_in(await door.add("editor"))).get("/metrics")
    assert (words(page).count("No data"), "%" in words(page)) == (9, False)
