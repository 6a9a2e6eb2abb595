"""Back, a reload, a double tap and a colleague, in a real browser."""

from datetime import timedelta

import pytest
from playwright.async_api import expect

from briefing.run.status import RunStatus
from store import stops
from store.access import credentials, users
from tests.nightdesk.console.browsing import FIRST_SENTENCE, PHONE, fits, opened, press, signed_in, tap_twice, type_over
from tests.support.server import Reply
from tests.support.world import Hook
from tests.workflows.newsroom import effect, on_sqlite

pytestmark = on_sqlite

MOVED = "has changed since you saw it, so nothing was done"


@pytest.fixture
def admin(door, browser):
    async def at(name, path, **device):
        page = await signed_in(browser, await door.link(await door.add(name, "admin")), **device)
        await page.goto(door.url + path)
        return page

    return at


async def says(page, text, role="status"):
    await expect(page.get_by_role(role).filter(has_text=text)).to_be_visible()


async def unfold(page, summary):
    await page.locator("summary", has_text=summary).first.click()


async def correct(room, title):
    draft = await room.revise(reopen=True)
    return await room.edit(draft, draft.topics[0], title=title)


@pytest.mark.thorough
async def test_back_and_then_approve_saves_no_old_text_and_a_double_tap_saves_once(room, admin):
    here = f"/runs/{(await room.draft()).run_id}/review"
    kim, lee = await admin("kim", here), await admin("lee", here)
    await type_over(kim, FIRST_SENTENCE, "Kim's words.")
    await tap_twice(kim, "Save")
    await says(kim, "Your changes are saved.")
    assert (await room.rested()).revision == 2

    await lee.reload()
    await type_over(lee, FIRST_SENTENCE, "Lee's better words.")
    await press(lee, "Save")
    await room.rested()

    await kim.go_back()
    await expect(kim.locator(".words").first).to_have_text("Lee's better words.")
    await tap_twice(kim, "Approve and publish")
    await says(kim, "You have approved the edition.")
    published = await room.until(RunStatus.COMPLETED)
    assert (published.topics[0].sentences[0].text, len(published.versions)) == ("Lee's better words.", 1)


@pytest.mark.thorough
async def test_back_puts_no_text_into_the_sentence_that_has_taken_its_place(room, admin):
    kim = await admin("kim", f"/runs/{(await room.draft()).run_id}/review")
    await type_over(kim, FIRST_SENTENCE, "Kim's words.")
    await press(kim, "Save")
    draft = await room.rested()
    shorter = await room.edit(draft, draft.topics[0], sentence=1, drop=True)

    await kim.go_back()
    await press(kim, "Approve and publish")
    await says(kim, "You have approved the edition.")
    assert (await room.until(RunStatus.COMPLETED)).topics == shorter.topics


@pytest.mark.thorough
async def test_back_to_the_same_draft_keeps_what_was_typed(room, admin):
    kim = await admin("kim", f"/runs/{(await room.draft()).run_id}/review")
    await type_over(kim, FIRST_SENTENCE, "Half a thought")
    await kim.get_by_role("link", name="See the run").click()
    await kim.go_back()
    await expect(kim.locator(".sentence textarea").first).to_have_value("Half a thought")


@pytest.mark.thorough
async def test_send_it_again_answers_only_the_doubt_that_was_shown_and_goes_to_the_mended_address(
    room, admin, hook, policy
):
    hook.faults = ["lose the reply"] * 2
    await room.approve(await room.draft())
    kim, lee = await admin("kim", "/deliveries"), await admin("lee", "/deliveries")
    await tap_twice(kim, "Send it again")
    await says(kim, "It is set to be sent again.")
    assert (effect(await room.delivered()).status, len(hook.received)) == ("UNKNOWN", 2)

    await press(lee, "Send it again")
    await says(lee, f"{MOVED}. The last act on it was “answer for a delivery”, by kim", "alert")
    assert (effect(await room.delivered()).sends, len(hook.received)) == (2, 2)

    with Hook() as mended:
        policy.set(targets=[{"id": "hook", "kind": "webhook", "url": mended.url}])
        await lee.get_by_role("link", name="See how it stands now").click()
        await press(lee, "Send it again")
        await room.delivered()
        assert (len(hook.received), len(mended.received)) == (2, 1)


@pytest.mark.thorough
async def test_an_old_run_page_undoes_nothing_that_it_did_not_show(room, admin, door):
    await room.approve(await room.draft())
    second = await room.approve(await correct(room, "The second title"))
    kim = await admin("kim", f"/runs/{second.run_id}", device=PHONE)
    await room.approve(await correct(room, "The third title"))

    await unfold(kim, "Roll back to this version")
    await press(kim, "Roll back to version 1")
    await says(kim, MOVED, "alert")
    assert "The third title" in room.site_text()

    await kim.goto(f"{door.url}/runs/{room.edition.id}")
    await correct(room, "A saved correction")
    await unfold(kim, "Withdraw the edition")
    await press(kim, "Withdraw the edition")
    await says(kim, MOVED, "alert")
    assert (await room.show()).status is RunStatus.WAITING_FOR_HUMAN

    await kim.goto(f"{door.url}/runs/{room.edition.id}")
    await unfold(kim, "Roll back to this version")
    warning = kim.locator("details[open] form")
    await expect(warning).to_contain_text("replaces version 3")
    await expect(warning).to_contain_text("A saved correction")
    assert await fits(kim)
    await tap_twice(kim, "Roll back to version 2")
    await says(kim, "The rollback is recorded")
    assert [each.restores for each in (await room.delivered()).versions] == [None, None, None, 2]


@pytest.mark.thorough
async def test_try_again_reads_the_mended_policy(room, admin, outlets, policy):
    good = [{"url": each.feed} for each in outlets]
    policy.set(sources=[*good[:2], {"url": f"{outlets[2].url}/mistyped"}])
    await room.draft()
    kim = await admin("kim", "/deliveries")
    await expect(kim.get_by_text("replaces the draft that waits for review")).to_be_visible()

    policy.set(sources=good)
    await tap_twice(kim, "Try again")
    await says(kim, "The edition is drafted again")
    again = await room.rested()
    assert ([each.health for each in again.sources], again.revision, await room.letters()) == (["ok"] * 3, 2, [])


@pytest.mark.thorough
async def test_try_again_neither_cancels_an_approval_nor_reopens_a_withdrawn_edition(room, admin, outlets, door):
    outlets[2].routes["/feed"] = Reply(status=404)
    draft = await room.draft()
    kim, lee = await admin("kim", "/deliveries"), await admin("lee", f"/runs/{draft.run_id}/review")
    await room.database.write(stops.place, "publish", "", "operator")
    await press(lee, "Approve and publish")

    await press(kim, "Try again")
    await says(kim, MOVED, "alert")
    await kim.go_back()
    await expect(kim.get_by_text("would cancel its approval")).to_be_visible()
    await expect(kim.get_by_role("button", name="Try again")).to_be_disabled()

    await room.database.write(stops.lift, "publish")
    await room.delivered()
    await room.until(RunStatus.COMPLETED_PARTIAL)
    await lee.reload()
    await unfold(lee, "Withdraw the edition")
    await press(lee, "Withdraw the edition")
    await kim.reload()
    await expect(kim.get_by_text("trying again would reopen it")).to_be_visible()
    await expect(kim.get_by_role("button", name="Try again")).to_be_disabled()
    assert [(each.kind, each.revoked) for each in (await room.show()).versions] == [
        ("published", False),
        ("withdrawn", False),
    ]


@pytest.mark.thorough
async def test_a_letter_leaves_the_page_when_its_feed_has_recovered(room, admin, outlets, today):
    outlets[2].fail("/feed", Reply(status=404))
    await room.draft()
    kim = await admin("kim", "/deliveries")
    await expect(kim.get_by_text(outlets[2].feed, exact=True)).to_be_visible()
    await room.draft(today + timedelta(days=1))
    await kim.reload()
    await expect(kim.get_by_text("There are none.")).to_be_visible()


@pytest.mark.thorough
async def test_the_queue_says_what_readers_have(room, admin, door):
    first = await room.draft()
    kim = await admin("kim", "/")
    row = kim.locator("li", has=kim.locator("#domain-coast"))
    await expect(row.locator(".badge")).to_have_text(["Not published", "Waiting for review"])

    await room.approve(first)
    await room.answer(await correct(room, "A needless correction"), "reject")
    await kim.reload()
    await expect(row.locator(".badge")).to_have_text(["Published"])
    await expect(row.get_by_role("button")).to_have_count(0)

    await row.get_by_role("link").first.click()
    await unfold(kim, "Withdraw the edition")
    await tap_twice(kim, "Withdraw the edition")
    await says(kim, "The withdrawal is recorded")
    await room.delivered()
    await kim.goto(door.url)
    await expect(row.locator(".badge")).to_have_text(["Withdrawn"])


@pytest.mark.thorough
async def test_stops_says_what_is_paused_and_an_old_page_lifts_no_newer_stop(admin, database):
    kim, lee = await admin("kim", "/stops", device=PHONE), await admin("lee", "/stops")
    await expect(kim.locator("#in-force")).to_have_text("Nothing is paused.")
    await expect(kim.locator(".badge")).to_have_text(["Not paused"] * 3)

    await tap_twice(kim, "Pause", kim.locator("li", has_text="Everything"))
    await says(kim, "You placed a stop.")
    await expect(kim.locator(".badge")).to_have_text(["Held by a wider stop", "Paused", "Held by a wider stop"])
    assert await fits(kim)

    await lee.reload()
    await press(lee, "Resume")
    await press(lee, "Pause", lee.locator("li", has_text="Everything"))
    await press(kim, "Resume")
    await says(kim, f"{MOVED}. The last act on it was “pause”, by lee", "alert")
    assert [each.by for each in await database.read(stops.in_force)] == ["lee"]

    await database.write(stops.lift, "all")
    await database.write(stops.place, "copy", "", "Nightdesk")
    await lee.reload()
    await expect(lee.locator("#in-force")).to_contain_text("This workspace is a copy.")
    await expect(lee.locator(".badge")).to_have_text(["Held by a wider stop"] * 3)


@pytest.mark.thorough
async def test_a_double_tap_on_a_link_signs_in_and_a_reload_makes_no_second_token(door, browser, database):
    kim = await opened(browser, link := await door.link(await door.add("kim")))
    await tap_twice(kim, "Sign in as kim")
    await expect(kim.get_by_role("heading", name="Waiting for review")).to_be_visible()
    await says(await opened(browser, link), "This link has been used", "alert")

    await kim.goto(f"{door.url}/account")
    await press(kim, "Make a token")
    secret = await kim.locator(".secret").text_content()
    await kim.reload()
    await expect(kim.locator(".secret")).to_have_text(secret)
    assert sorted(each.kind for each in await database.read(credentials.listed, "kim")) == ["session", "token"]

    other_tab = await kim.context.new_page()
    await other_tab.goto(f"{door.url}/account")
    await tap_twice(other_tab, "Revoke", other_tab.locator("li", has_text="API token"))
    await says(other_tab, "It is revoked.")
    await kim.reload()
    await says(kim, "has since been used or revoked", "alert")
    assert await database.read(credentials.presented, "token", secret) is None

    await tap_twice(other_tab, "Sign out")
    await says(other_tab, "You have signed out.")


@pytest.mark.parametrize("path", ["/account", "/users"])
async def test_a_double_tap_that_revokes_this_very_session_is_no_failure(admin, database, path):
    kim = await admin("kim", path)
    await tap_twice(kim, "Revoke", kim.locator("li", has_text="This one"))
    await says(kim, "You have signed out.")
    assert await database.read(credentials.listed, "kim") == []


@pytest.mark.thorough
async def test_a_refused_name_keeps_its_role_and_a_reload_keeps_the_link_just_made(admin, browser, database):
    kim = await admin("kim", "/users")
    adding = kim.locator("form[action='/users']")
    await adding.get_by_label("Name").fill("night editor")
    await adding.get_by_label("Role").select_option("viewer")
    await adding.get_by_label("Domain").select_option("*")
    await press(kim, "Add")
    await says(kim, "is not a user name", "alert")
    await adding.get_by_label("Name").fill("night.editor")
    await tap_twice(kim, "Add")
    assert (await database.read(users.named, "night.editor")).roles == {"*": "viewer"}

    await unfold(kim, "Change night.editor")
    await press(kim, "Make a sign-in link")
    link = await kim.locator(".secret").text_content()
    await kim.reload()
    await expect(kim.locator(".secret")).to_have_text(link)
    await expect((await signed_in(browser, link)).get_by_role("link", name="night.editor")).to_be_visible()


@pytest.mark.thorough
async def test_lowering_a_role_for_every_domain_takes_effect_or_says_why_not(admin, door, database):
    await door.add("sam", "admin")
    lee, kim = await admin("lee", "/users"), await admin("kim", "/users")

    async def set_role(page, role, where=None):
        await unfold(page, "Change sam")
        form = page.locator("details[open]")
        await form.get_by_label("Role").select_option(role)
        if where:
            await form.get_by_label("Domain").select_option(where)
        await press(page, "Set the role")

    await set_role(kim, "viewer", "coast")
    await says(kim, "sam is admin in every domain, which counts in coast too", "alert")
    await kim.get_by_role("link", name="See how it stands now").click()
    await lee.reload()
    await set_role(kim, "viewer")
    await says(kim, "The roles of sam are now: viewer: every domain")

    await set_role(lee, "reviewer")
    await says(lee, f"{MOVED}. The last act on it was “set a role”, by kim", "alert")
    assert (await database.read(users.named, "sam")).roles == {"*": "viewer"}
