"""From an empty workspace to a first edition, on a phone, with no command but `nightdesk up`."""

import asyncio

import pytest
from playwright.async_api import expect

from store.workspace import Workspace
from tests.nightdesk.cli.conftest import shell  # noqa: F401 - a fixture
from tests.nightdesk.console.browsing import PHONE, fits, press, signed_in
from tests.support.server import Reply

pytestmark = pytest.mark.thorough

HOME_PAGE = b'<!doctype html><html><head><link rel="alternate" type="application/rss+xml" href="/feed"></head></html>'


@pytest.fixture
def first_link(shell, hub, monkeypatch):  # noqa: F811
    """The hub lacks the model that a new policy names, so the draft goes by words, and fetches nothing large."""
    monkeypatch.setenv("NIGHTDESK_NEW_DOMAINS_ALLOW_PRIVATE_HOSTS", "true")
    up = shell.spawn("starter.py", "up", "--console-port", 0, "--port", 0, "--ui-port", 0)
    yield shell.said(r"Sign in for the first time: (\S+)\n")
    up.terminate()
    assert up.wait(60) == 0
    assert "Traceback" not in shell.log.read_text()


async def first_draft(page, outlets):
    """Leaves the page at the review of the draft."""
    site, exported, other = outlets
    site.routes["/"] = Reply(HOME_PAGE, headers={"Content-Type": "text/html"})
    opml = f'<opml><body><outline xmlUrl="{exported.feed}"/><outline xmlUrl="{exported.url}/gone"/></body></opml>'

    await page.get_by_role("link", name="Set up a briefing").click()
    await page.get_by_label("Name").fill("Harbour Daily")
    await page.get_by_label("What it is about").fill("Tidal turbines, batteries, solar panels and offshore wind")
    await page.get_by_label("Addresses of sites").fill(f"{site.url}\n{other.feed}")
    await page.get_by_text("Import from a feed reader").click()
    upload = {"name": "feeds.opml", "mimeType": "text/x-opml", "buffer": opml.encode()}
    await page.get_by_label("Its OPML file").set_input_files(upload)
    assert await fits(page)
    await press(page, "Set it up")

    await expect(page.locator("#sources")).to_contain_text("Skerry Sound tidal array sends its first power")
    await expect(page.locator("#sources li", has_text="/gone")).to_contain_text("404")
    await page.locator("#sources li", has_text="/gone").get_by_text("Weigh, mute or remove").click()
    await press(page, "Remove")
    # The day's last minute, so that the schedule leaves the drafting to the button.
    await page.get_by_label("Draft each day at").fill("23:59")
    await press(page, "Save the times")
    await expect(page.locator("#times").get_by_role("status")).to_contain_text("It is saved, and holds")
    await expect(page.locator("#times h2")).to_be_in_viewport()
    assert await fits(page)

    await press(page, "Draft now")
    await expect(page.locator(".topic").first).to_be_visible(timeout=120_000)


async def test_a_new_admin_gets_a_first_edition_with_no_terminal(first_link, outlets, browser, shell):  # noqa: F811
    page = await signed_in(browser, first_link, PHONE)
    await first_draft(page, outlets)

    await expect(page.locator("main")).to_contain_text("Skerry Sound")
    await expect(page.get_by_role("button", name="Approve").first).to_be_visible()
    policy = await asyncio.to_thread(Workspace(home=shell.home).read_policy, "harbour-daily")
    assert (policy.name, policy.schedule) == ("Harbour Daily", "59 23 * * *")
    assert {source.url for source in policy.sources} == {outlet.feed for outlet in outlets}

    await page.get_by_text("Write an introduction").click()
    await page.get_by_role("textbox", name="Introduction").fill("Welcome to our first edition.")
    await press(page, "Save", page.locator("details[open]"))

    await page.get_by_label("Search all that the day brought").fill("regatta")
    await press(page, "Search")
    story = page.locator(".event")
    title = await story.get_by_role("heading").inner_text()
    assert await fits(page)
    await press(page, "Put it in", story)
    await expect(page.locator(".topic > h2").last).to_have_text(title)

    lead = page.locator(".topic").first
    await lead.get_by_text("and why it was chosen").click()
    articles = await lead.locator(".rows a").evaluate_all("links => links.map(link => link.href)")
    assert await fits(page)
    await press(page, "Split off", lead.locator(".rows li").last)
    await expect(page.locator(".place .banner")).to_be_in_viewport()

    await press(page, "Approve and publish")
    await page.goto(
        page.url.partition("/runs/")[0] + await page.get_by_role("link", name="published page").get_attribute("href")
    )
    for published in ("Welcome to our first edition.", title):
        await expect(page.locator("body")).to_contain_text(published)
    links = await page.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert (articles[0] in links, articles[-1] in links, await fits(page)) == (True, False, True)
    assert page.faults == []
