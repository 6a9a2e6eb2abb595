"""The console in the reader's language."""

import pytest

from briefing.phrases import Phrase
from briefing.run.status import RunStatus
from store.access import act_log
from tests.nightdesk.console.visitors import OPERATOR, tree, words
from tests.workflows.newsroom import on_sqlite

pytestmark = on_sqlite


async def test_the_reader_s_choice_comes_before_the_browser_s(door):
    reader = await door.signed_in(await door.add("editor"), **{"Accept-Language": "fr, zh-Hant;q=0.8, en;q=0.5"})
    assert tree(await reader.get("/")).get("lang") == "zh-TW"
    assert tree(await reader.submit("/account", "/account/language", language="en")).get("lang") == "en"


async def test_a_record_with_only_english_shows_as_that_and_a_parameter_stays_text(door, database):
    await database.write(act_log.record, OPERATOR, "revise", None, "reload the policy")
    await database.write(act_log.record, OPERATOR, "revise", None, Phrase("drop {url}", "<b>{url} %(x)s"))
    reader = await door.signed_in(await door.add("editor", "admin"), **{"Accept-Language": "zh-TW"})

    shown = words(await reader.get("/users"))
    assert "指令 · reload the policy" in shown
    assert "指令 · 剔除 <b>{url} %(x)s" in shown


@pytest.mark.thorough
async def test_a_name_from_a_signal_is_unverified_in_the_reader_s_language(room, door):
    draft = await room.draft()
    await room.workflow.signal("review", {"token": draft.review.token, "action": "approve", "reviewer": "編輯"})
    await room.until(RunStatus.COMPLETED)
    reader = await door.signed_in(await door.add("editor"), **{"Accept-Language": "zh-TW"})

    shown = words(await reader.get(f"/runs/{draft.run_id}"))
    assert ("編輯（未經驗證）" in shown, "unverified" in shown) == (True, False)


@pytest.mark.thorough
async def test_every_control_has_a_name(room, door):
    draft = await room.draft()
    reader = await door.signed_in(await door.add("editor", "admin"), **{"Accept-Language": "zh-TW"})
    here = f"/runs/{draft.run_id}"
    for address in (
        "/",
        "/runs",
        here,
        f"{here}/review",
        "/deliveries",
        "/sources",
        "/stops",
        "/metrics",
        "/users",
        "/account",
    ):
        page = tree(await reader.get(address))
        assert (page.get("lang"), len(page.xpath("//h1"))) == ("zh-TW", 1), address
        assert (
            page.xpath("(//input[not(@type='hidden' or @hidden)] | //select | //textarea)[not(ancestor::label)]") == []
        )
        assert page.xpath("(//button | //a | //summary)[not(normalize-space())]") == []
        ids = page.xpath("//@id")
        assert len(ids) == len({*ids, *page.xpath("//@aria-describedby | //@aria-labelledby")}), address


@pytest.mark.parametrize("fault", ["mistake", "missing"])
async def test_a_run_that_fails_on_its_policy_shows_an_editor_no_path_and_no_other_domain(
    room, door, policy, workspace, fault
):
    policy.set(topics=0)
    if fault == "missing":
        policy.path.parent.rename(workspace.policy_file("inland").parent)
    failed = await room.draft()
    on_record = failed.model_dump_json()
    assert (failed.status, "domains/coast/policy.yaml" in failed.ending) == (RunStatus.FAILED, True)
    assert (str(workspace.home) in on_record, "inland" in on_record) == (False, False)

    editor, here = await door.signed_in(await door.add("editor", "reviewer", "coast")), f"/runs/{failed.run_id}"
    for address in ("/", "/runs", here, f"{here}/review", "/deliveries"):
        shown = words(await editor.get(address))
        assert ("has a mistake" in shown, "policy.yaml" in shown, "inland" in shown) == (True, False, False), address
