"""The daily job in a real browser, against a real worker."""

import re

import pytest
from playwright.async_api import expect

from nightdesk.demo.outlets import Story
from tests.nightdesk.console.browsing import DESKTOP, FIRST_SENTENCE, PHONE, fits, press, signed_in, type_over
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite

pytestmark = on_sqlite


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
async def test_an_editor_signs_in_edits_approves_and_withdraws(room, door, browser, hook, device):
    draft = await room.draft()
    page = await signed_in(browser, door.first_link, device)
    await page.get_by_role("link", name=re.compile(str(draft.date))).first.click()
    await expect(page.locator("mark").first).to_have_text(draft.topics[0].sentences[0].quote)
    assert await fits(page)

    await type_over(page, FIRST_SENTENCE, "The editor put it better.")
    await press(page, "Save")
    await expect(page.locator("ins").first).to_contain_text("editor put it better")
    await press(page, "Approve and publish")

    await expect(page.get_by_role("status")).to_have_text("You have approved the edition.")
    await soon(lambda: "The editor put it better." in room.site_text() and hook.received)
    assert [each["topics"][0]["sentences"][0]["text"] for each in hook.received] == ["The editor put it better."]
    assert await fits(page)

    await page.get_by_text("Withdraw the edition…").click()
    await press(page, "Withdraw the edition")
    await expect(page.get_by_role("heading", name="Version 2 · withdrawn")).to_be_visible()
    await soon(lambda: "The editor put it better." not in room.site_text() and hook.received[1:])
    assert [len(each["topics"]) for each in hook.received] == [3, 0]
    assert [each.authorised_by for each in (await room.show()).versions] == ["admin", "admin"]
    assert page.faults == []


@pytest.mark.thorough
async def test_of_two_reviewers_the_slower_is_told_shown_the_difference_and_keeps_their_words(room, door, browser):
    draft = await room.draft()
    quick, slow = [await signed_in(browser, await door.link(await door.add(name))) for name in ("quick", "slow")]
    for page in (quick, slow):
        await page.goto(f"{door.url}/runs/{draft.run_id}/review")
    await type_over(slow, FIRST_SENTENCE, "Slow words.")
    await type_over(quick, "Title 2", "A quicker title")
    await press(quick, "Save")
    await room.rested()

    await press(slow, "Approve and publish")
    told = slow.get_by_role("alert")
    await expect(told).to_contain_text("gone stale")
    await expect(told).to_contain_text("edited. quick")
    await expect(told.locator("ins").first).to_contain_text("quicker")
    await expect(slow.get_by_role("textbox", name=FIRST_SENTENCE)).to_have_value("Slow words.")
    assert (await room.show()).versions == ()

    await press(quick, "Approve and publish")
    await press(slow, "Save")
    await expect(slow.get_by_role("alert")).to_contain_text("approved. quick")
    await expect(slow.get_by_text("Slow words.")).to_be_visible()
    assert [each.authorised_by for each in (await room.show()).versions] == ["quick"]
    assert "Slow words." not in room.site_text()


@pytest.mark.thorough
async def test_the_keyboard_alone_edits_and_enter_in_a_field_never_approves(room, door, browser):
    draft = await room.draft()
    page = await signed_in(browser, door.first_link)
    await page.goto(f"{door.url}/runs/{draft.run_id}/review")
    while FIRST_SENTENCE not in await page.evaluate("document.activeElement.closest('summary')?.textContent ?? ''"):
        await page.keyboard.press("Tab")
    for key in ("Enter", "Tab", "ControlOrMeta+a"):
        await page.keyboard.press(key)
    await page.keyboard.type("Typed by hand.")
    for _ in range(2):
        async with page.expect_navigation():
            await page.get_by_label("A reason, for the record").press("Enter")
        await room.rested()

    shown = await room.show()
    assert (shown.topics[0].sentences[0].text, shown.versions) == ("Typed by hand.", ())


@pytest.mark.thorough
async def test_markup_in_a_source_stays_text_on_every_page(room, door, browser, outlets, policy, today):
    attack = '<img src=x onerror=alert(1)><b id="planted">'
    paragraphs = [
        f"The harbour board said on Monday that its website had printed {attack} in the tide table for a week.",
        "The board has hired a firm to mend the website, and expects the work to be finished before the spring tides.",
        "Skippers were asked to use the printed tide table, which the harbour office gives out, until then.",
    ]
    outlets[0].publish(today, [Story("table", f"Tide table shows {attack} for a week", paragraphs)])
    policy.set(sources=[{"url": outlets[0].feed}], name=f"Coast {attack}", topics=1)
    draft = await room.draft()
    page = await signed_in(browser, door.first_link, PHONE)
    here = f"{door.url}/runs/{draft.run_id}"
    await page.goto(f"{here}/review")
    stored = await page.get_by_role("link", name="The stored text").first.get_attribute("href")
    await type_over(page, FIRST_SENTENCE, f"</textarea>{attack}")
    await press(page, "Save")

    async def look_at(*addresses):
        for address in addresses:
            await page.goto(address)
            assert attack in await page.locator("body").text_content(), address
            assert await page.locator("#planted, img").count() == 0, address
            assert await fits(page), address

    await look_at(door.url, f"{here}/review", door.url + stored, f"{here}/preview/{today}.html")
    await room.approve(await room.rested())
    await look_at(here)
    assert page.faults == []
