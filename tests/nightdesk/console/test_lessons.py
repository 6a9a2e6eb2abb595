"""What a domain has learned is seen and forgotten: in the console, by the API and by command."""

import asyncio

import pytest
from playwright.async_api import expect

from store.access import act_log
from tests.nightdesk.cli.conftest import Shell
from tests.nightdesk.console.browsing import PHONE, fits, press, signed_in
from tests.workflows.newsroom import on_sqlite

MARKUP = '<b id="planted">' + "x" * 80


@pytest.fixture
async def dropped(room, policy, outlets):
    """The title of the topic that was dropped. The two others are approved."""
    draft = await room.draft()
    await room.answer(draft, "edit", edit={"topic": "2", "drop": True}, reason=MARKUP)
    await room.approve(await room.rested())
    policy.set(examples=[f"Tides {MARKUP}", f"{outlets[0].url}/{'long' * 30}"])
    return draft.topics[1].title


async def forgettings(room):
    acts = await room.database.read(act_log.newest, ["coast"], 10)
    return [(each.by, each.via, each.detail) for each in acts if each.act == "forget" and not each.refused]


@on_sqlite
@pytest.mark.thorough
async def test_on_a_phone_with_no_script(room, door, dropped, browser):
    page = await signed_in(browser, door.first_link, PHONE, java_script_enabled=False)
    await page.get_by_role("link", name="What coast has learned").click()
    row = page.get_by_role("listitem").filter(has_text="Unwanted")
    await expect(row).to_contain_text(dropped)
    await expect(row).to_contain_text(MARKUP)
    await expect(page.locator("#examples")).to_contain_text("Not read yet")
    assert (await fits(page), await page.locator("#planted").count()) == (True, 0)

    await press(page, "Forget", within=row)
    await expect(page.locator("#lessons .badge")).to_have_text(["On the subject"] * 2)
    await page.get_by_text("Forget everything…").click()
    await press(page, "Forget everything")
    await expect(page.locator("#lessons")).to_have_text("There is no lesson here.")
    everything, one = await forgettings(room)
    assert (everything, dropped in one[2]) == (("admin", "console", "2 lessons"), True)


@pytest.mark.thorough
async def test_by_the_api_a_repeat_is_harmless_and_nothing_unseen_is_lost(room, door, dropped):
    program, here = await door.program(await door.add("boss", "admin")), "/domains/coast/lessons"
    before = (await program.get(here)).json()
    assert [each["teaches"] for each in before["lessons"]] == ["wanted", "wanted", "unwanted"]

    for _ in range(2):
        assert (await program.delete(f"{here}/{before['lessons'][2]['id']}")).status_code == 204
    assert (await program.delete(f"{here}/nothing")).json() == {"detail": "coast has no lesson 'nothing'"}
    assert (await program.delete(here)).status_code == 428
    assert (await program.delete(here, params={"seen": before["state"]})).status_code == 409
    after = (await program.get(here)).json()
    assert after["lessons"] == before["lessons"][:2]

    for _ in range(2):
        assert (await program.delete(here, params={"seen": after["state"]})).status_code == 204
    assert ((await program.get(here)).json()["lessons"], len(await forgettings(room))) == ([], 2)


@on_sqlite
async def test_by_command(room, dropped, monkeypatch):
    def use(shell):
        drop = shell.json("lessons", "list", "coast")["lessons"][-1]
        assert f"Unwanted\n  {drop['id']}" in shell("lessons", "list", "coast").stdout
        assert (drop["title"], drop["by"], drop["reason"]) == (dropped, "editor", MARKUP)
        for wrong in (["coast"], ["coast", ""], ["coast", drop["id"], "--all"], ["inland", "--all"]):
            shell("lessons", "forget", *wrong, status=2)
        assert shell.json("lessons", "forget", "coast", drop["id"]) == {"domain": "coast", "forgotten": [drop["id"]]}
        assert shell("lessons", "forget", "coast", "--all").stdout == "coast has forgotten 2 lessons.\n"

    monkeypatch.setenv("NIGHTDESK_HOME", str(room.workspace.home))
    await asyncio.to_thread(use, Shell(room.workspace.home))
    assert [via for _, via, _ in await forgettings(room)] == ["command", "command"]
