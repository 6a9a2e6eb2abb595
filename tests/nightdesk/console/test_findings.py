"""What a recheck has found in a published edition is told, shown and answered: in the console and by the API."""

import pytest
from playwright.async_api import expect

from activities.notices.notifier import Notifier
from nightdesk.demo.outlets import Story
from tests.nightdesk.console.browsing import DESKTOP, PHONE, fits, press, signed_in, tap_twice
from tests.nightdesk.console.visitors import words
from tests.support.phones import Phones
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite
from tests.workflows.rechecks.desk import recheck

MARKUP = '<b id="planted">' + "x" * 60
TITLE = "Harbour board buys two electric ferries"
LEAD = "The harbour board agreed on Tuesday to buy two electric ferries for 45 million."
REST = [
    "The ferries will replace a diesel pair that has served the island since the last century.",
    "Islanders have complained for years about the noise and the smoke at the north pier.",
    "A yard in the estuary is to build the hulls, and the batteries will come from abroad.",
]
NEW_LEAD = LEAD.replace("45", "54")
CORRECTED = [NEW_LEAD, *REST, f"Correction: We gave the wrong price {MARKUP}."]
RETRACTED = [LEAD, *REST, "This story has been retracted."]


@pytest.fixture
async def draft(room, policy, outlets, today):
    outlets[0].publish(today, [Story("ferries", TITLE, [LEAD, *REST])])
    policy.set(sources=[{"url": outlets[0].feed}], topics=1)
    return await room.draft()


@pytest.fixture
async def publisher(room, draft, outlets, today):
    """Of an edition's only article, which is published. Call it to change the article and have that found."""
    await room.approve(draft)

    async def change(paragraphs):
        outlets[0].publish(today, [Story("ferries", TITLE, paragraphs)])
        await recheck(room)

    return change


@on_sqlite
@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
@pytest.mark.thorough
async def test_one_step_in_the_queue_leads_to_the_review_of_the_correction(
    room, door, publisher, browser, hook, device
):
    await publisher(CORRECTED)
    page = await signed_in(browser, door.first_link, device, java_script_enabled=False)
    card = page.locator("#findings article")
    await expect(card.locator("blockquote")).to_have_text([CORRECTED[-1], LEAD, NEW_LEAD])
    await expect(card.locator("del, ins")).to_have_text(["45", "54"])
    old, new = [await each.bounding_box() for each in await card.locator(".beside figure").all()]
    assert (old["y"] == new["y"]) == (device is DESKTOP)
    assert (await fits(page), await page.locator("#planted").count()) == (True, 0)

    await tap_twice(page, "Open the correction")
    correction = await room.rested()
    assert (len(await room.runs()), len(hook.received)) == (2, 1)
    assert page.url.startswith(f"{door.url}/runs/{correction.run_id}/review")
    await page.goto(door.url)
    await page.get_by_role("link", name="Review the correction").click()
    await press(page, "Approve and publish")

    await expect(card).to_contain_text("The edition no longer rests on that text.")
    await room.delivered()
    assert [each["topics"][0]["sentences"][0]["text"] for each in hook.received] == [LEAD, NEW_LEAD]
    await page.goto(door.url)
    await expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    assert page.faults == []


@on_sqlite
@pytest.mark.thorough
async def test_a_retraction_that_leaves_no_topic_leads_to_a_withdrawal(room, door, publisher, browser, hook):
    await publisher(RETRACTED)
    page = await signed_in(browser, door.first_link, PHONE, java_script_enabled=False)
    await press(page, "Open the correction")
    await room.rested()
    await page.goto(door.url)
    await expect(page.locator("#findings")).to_contain_text("Readers still have the old text.")
    assert len(hook.received) == 1

    await page.get_by_role("link", name="Withdraw the edition…").click()
    await page.locator("#withdraw summary").click()
    await press(page, "Withdraw the edition")
    await expect(page.locator("#findings")).to_contain_text("The edition no longer rests on that text.")
    assert LEAD not in room.site_text()


@on_sqlite
@pytest.mark.thorough
async def test_a_viewer_only_looks_and_the_slower_of_two_reviewers_changes_nothing(room, door, publisher):
    await publisher(CORRECTED)
    viewer = await door.signed_in(await door.add("viewer", "viewer"))
    quick, slow = [await door.signed_in(await door.add(name)) for name in ("quick", "slow")]
    (finding,) = (await (await door.program("viewer")).get("/findings")).json()
    here, seen = f"/runs/{room.edition.id}/findings/{finding['id']}", await slow.get("/")
    assert (NEW_LEAD in words(shown := await viewer.get("/")), here in shown.text) == (True, False)

    dismissed = await quick.submit("/", f"{here}/dismiss")
    assert (dismissed.url.path, NEW_LEAD in words(dismissed)) == ("/", False)
    assert (await slow.submit(seen, f"{here}/correct")).status_code == 409
    assert len(await room.runs()) == 1
    assert "quick dismissed it." in words(await viewer.get(f"/runs/{room.edition.id}"))


@pytest.mark.thorough
async def test_by_the_api(room, door, publisher):
    await publisher(CORRECTED)
    program = await door.program(await door.add("robot", "reviewer", "coast"))
    outsider = await door.program(await door.add("outsider", "admin", "inland"))
    (finding,) = (await program.get("/findings")).json()
    here = f"/runs/{finding['edition']}/findings"
    assert (finding["kind"], finding["correction"], finding["topics"]) == ("corrected", "not_begun", [TITLE])
    assert finding["passages"] == [{"old": "", "new": CORRECTED[-1]}, {"old": LEAD, "new": NEW_LEAD}]
    assert (await outsider.get("/findings")).json() == []
    dismissal = {"answer": "dismiss"}
    assert (
        await outsider.post(f"/runs/inland-{room.today}/findings/{finding['id']}", json=dismissal)
    ).status_code == 404
    assert (await program.post(f"{here}/unknown", json=dismissal)).status_code == 404

    seen = {"seen": finding["state"]}
    answers = [await program.post(f"{here}/{finding['id']}", json={"answer": "correct"}, params=seen) for _ in range(2)]
    assert {each.json()["run_id"] for each in answers} == {(await room.rested()).run_id}
    assert [each["correction"] for each in (await program.get("/findings")).json()] == ["under_way"]
    assert (await program.post(f"{here}/{finding['id']}", json=dismissal, params=seen)).status_code == 409

    assert (await program.post(f"{here}/{finding['id']}", json=dismissal)).status_code == 200
    assert (await program.get("/findings")).json() == []
    assert [(each["outcome"], each["closed_by"]) for each in (await program.get(here)).json()] == [
        ("dismissed", "robot")
    ]


@on_sqlite
async def test_a_finding_is_told_once_with_a_link_to_it(room, door, publisher, policy, monkeypatch):
    with Phones(monkeypatch) as phones:
        policy.set(notify={"to": [{"url_env": "EDITOR", "only": "article_changed"}]})
        for _ in range(2):
            await publisher(CORRECTED)
            await soon(phones.titles)
        assert await Notifier(room.workspace, room.database).tell("coast") == 0

        assert phones.titles() == ["A quoted article has changed"]
        assert f"Was: {LEAD}\nNow: {NEW_LEAD}" in phones.last()
        assert f"/runs/{room.edition.id}" in phones.last()
    editor = await door.signed_in(await door.add("editor"))
    assert NEW_LEAD in words(await editor.get(f"/runs/{room.edition.id}"))


@on_sqlite
@pytest.mark.thorough
async def test_a_draft_that_a_retraction_leaves_empty_is_told_of(room, draft, policy, outlets, today, monkeypatch):
    with Phones(monkeypatch) as phones:
        policy.set(notify={"to": [{"url_env": "EDITOR", "only": ["article_changed", "nothing_new"]}]})
        outlets[0].publish(today, [Story("ferries", TITLE, RETRACTED)])
        await recheck(room)
        await room.rested()
        await Notifier(room.workspace, room.database).tell("coast")

        assert await soon(phones.titles) == ["No edition: nothing new"]
        assert "The publisher has retracted the article." in phones.last()
