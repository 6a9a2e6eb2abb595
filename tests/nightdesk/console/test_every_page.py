"""Every page of a desk with a long history, on a phone: it is in plain words, it fits, and it keeps its place."""

import re

import pytest
from playwright.async_api import expect

from nightdesk.demo.outlets import Story
from store import stops
from store.access import credentials
from tests.nightdesk.console.browsing import PHONE, fits, press, signed_in
from tests.support.catalogues import COMMAND
from tests.support.server import Reply
from tests.workflows.newsroom import on_sqlite

pytestmark = [on_sqlite, pytest.mark.thorough]

LONG = "Llanfairpwllgwyngyll" * 4
TARGET = "the-newsroom-s-own-receiver-of-editions"
CODES = re.compile(
    r"""\{\s*" | \b[A-Za-z]+_[A-Za-z_]+\b | \b(?!UTC|API|JSON|OPML|RSS|HTTP|HTML|YAML|URL)[A-Z]{4,}\b"""
    r"""| \b(?=[a-f]*\d)[0-9a-f]{12,}\b | \b[A-Z][a-z]+Error\b | \b[a-z]+-(?:effect|letter|finding|user)\b""",
    re.VERBOSE | re.ASCII,
)
# Addresses and the policy's own keys are what the editor typed.
THEIRS = re.compile(r"https?://[!-~]+|`[a-z_.]+`")
# A delivery's key is there to be looked for elsewhere.
SHOWN = """() => {
    const page = document.body.cloneNode(true);
    page.querySelectorAll(".secret, textarea").forEach(each => each.remove());
    page.querySelectorAll("*").forEach(each => each.append(" "));
    return page.textContent;
}"""
NOT_THE_CONSOLE = re.compile(r"\.json$|/preview/|/published/")


@pytest.fixture
async def history(room, door, policy, outlets, hook, today):
    """A dead feed, edits, a stale answer, a correction, a withdrawal, a rollback in doubt, a refusal and a pause."""
    story = [f"The council of {LONG} met on Monday to discuss the new railway station and its very long sign."] * 3
    outlets[0].publish(today, [*outlets[0].source.stories, Story(LONG * 2, f"{LONG} gets a station", story)])
    outlets[2].routes["/feed"] = Reply(status=404)
    policy.set(targets=[{"id": "site", "kind": "folder"}, {"id": TARGET, "kind": "webhook", "url": hook.url}])
    admin, here = await door.signed_in(await door.add(LONG[:40], "admin")), f"/runs/{room.edition.id}"
    program = await door.program(await door.add("robot", "admin"))

    async def edit(draft, **changes):
        edit = {"token": draft.review.token, "action": "edit", "edit": {"topic": "1", **changes}}
        await program.post(f"{here}/review", json=edit)
        return await room.rested()

    first = await room.draft()
    await program.post(f"{here}/withdraw")
    draft = await edit(first, title=LONG)
    await edit(first, title="Too late")
    await room.approve(await room.revise(drop=[draft.topics[1].urls[-1]]))
    run = await room.approve(await edit(await room.revise(reopen=True), sentence=1, text=f"{LONG} is shorter."))
    await admin.submit(here, f"/runs/{run.run_id}/withdraw")
    await room.delivered()
    hook.faults = ["lose the reply"]
    await admin.submit(here, f"/runs/{run.run_id}/rollback", version="1")
    await room.delivered()
    await room.revise(reopen=True)
    await room.database.write(stops.place, "domain", "coast", "lee", LONG)
    return LONG[:40]


async def unfold(page):
    await page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


async def every_page(page, console):
    """One of each that links lead to, and some that are not there."""
    waiting, seen = [f"{console}{each}" for each in ("/", "/runs/coast-2020-01-01", "/nowhere", "/sign-in")], set()
    while waiting:
        address = waiting.pop()
        if (path := re.split("[?#]", address)[0]) in seen or NOT_THE_CONSOLE.search(path):
            continue
        seen.add(path)
        await page.goto(address)
        await unfold(page)
        yield path.removeprefix(console)
        links = await page.evaluate("[...document.links].map(each => each.href)")
        waiting += [each for each in links if each.startswith(f"{console}/")]


@pytest.mark.parametrize("locale", ["en", "zh-TW"])
async def test_no_page_has_json_a_code_or_a_command_or_scrolls_sideways(room, door, history, browser, locale):
    page = await signed_in(browser, await door.link(history), PHONE, locale=locale, user_agent=LONG)
    faults, walked = {}, set()
    names_of_sessions = "|".join(each.id for each in await room.database.read(credentials.listed))

    async for path in every_page(page, door.url):
        text = re.sub(names_of_sessions, " ", await page.evaluate(SHOWN))
        found = [*COMMAND.findall(text), *CODES.findall(THEIRS.sub(" ", text))]
        if found := found + ([] if await fits(page) else ["it scrolls sideways"]):
            faults[path] = found
        walked.add(path)

    assert faults == {}
    runs = {f"/runs/{each.id}" for each in await room.runs()}
    assert walked >= {*runs, "/deliveries", "/stops", "/metrics", "/users", "/account", "/domains/coast/lessons"}


async def test_after_a_save_the_message_is_in_sight_where_the_form_was(room, door, history, browser):
    page = await signed_in(browser, await door.link(history), PHONE | {"viewport": {"width": 360, "height": 300}})
    for path, button, message, beside in (
        ("/stops", "Resume", "You lifted a stop.", "coast"),
        ("/deliveries", "Dismiss", "The dead letter is dismissed", "Dead letters"),
        ("/deliveries", "It arrived", "It is recorded as delivered.", "Every delivery is finished."),
        ("/domains/coast/lessons", "Forget", "It is forgotten.", "Forget everything…"),
        ("/users", "Set the role", "The roles of robot are now", "Change robot"),
        (f"/runs/{room.edition.id}", "Withdraw the edition", "The withdrawal is recorded", "Version 5 · withdrawn"),
    ):
        await page.goto(door.url + path)
        await unfold(page)
        await press(page, button, page.locator("form", has=page.get_by_role("button", name=button, exact=True)).last)
        await expect(page.get_by_role("status")).to_contain_text(message)
        await expect(page.get_by_role("status")).to_be_in_viewport(ratio=0.95)
        await expect(page.get_by_text(beside).last).to_be_in_viewport()
        assert await page.evaluate("scrollY") > 0, path
