"""Tags and story links, on the review page, in the settings and through the API."""

import pytest
from playwright.async_api import expect

from tests.nightdesk.console.browsing import PHONE, fits, press, signed_in, type_over
from tests.nightdesk.console.visitors import tree, words
from tests.support.world import TIDAL
from tests.workflows.newsroom import on_sqlite, told
from tests.workflows.review.test_corrections import HALTED
from tests.workflows.review.test_story_links import follow_up

pytestmark = on_sqlite
SETTINGS = "/domains/coast/settings"


@pytest.fixture(autouse=True)
def with_tags(policy):
    policy.set(tags=["Tidal power", {"Storage": "Batteries"}, {"name": "<b>精選</b>", "id": 'a:"b" @1'}])


def tidal_tags(run):
    return [tag.name for tag in told(run, TIDAL)[0].tags]


@pytest.mark.thorough
async def test_boxes_are_saved_with_typed_words_and_undone_without_them(room, door, browser):
    draft = await room.draft()
    (tidal,) = told(draft, TIDAL)
    page = await signed_in(browser, door.first_link, PHONE)
    await page.goto(f"{door.url}/runs/{draft.run_id}/review")
    topic = page.get_by_role("article", name=tidal.title)
    await topic.get_by_text("Change the tags").click()
    await topic.get_by_label("Tidal power", exact=True).uncheck()
    await topic.get_by_label("<b>精選</b>").check()
    await type_over(page, "Title 1", "A new title")
    assert await fits(page)

    await press(page, "Approve and publish")
    saved = await room.rested()
    assert (tidal_tags(saved), saved.topics[0].title, saved.versions) == (["<b>精選</b>"], "A new title", ())
    await expect(page.locator(".changes del", has_text="Tag: Tidal power")).to_be_visible()
    await expect(page.locator(".changes ins", has_text="Tag: <b>精選</b>")).to_be_visible()

    await press(page, "Undo")
    undone = await room.rested()
    assert (tidal_tags(undone), undone.topics[0].title) == (["Tidal power"], "A new title")
    await press(page, "Approve and publish")
    assert len((await room.show()).versions) == 1


@pytest.mark.thorough
async def test_a_stale_page_keeps_its_ticks_beside_those_made_through_the_api(room, door):
    draft = await room.draft()
    (tidal,), address = told(draft, TIDAL), f"/runs/{draft.run_id}/review"
    slow, program = await door.signed_in(await door.add("slow")), await door.program(await door.add("robot"))
    stale = await slow.get(address)
    edit = {"token": draft.review.token, "action": "edit", "edit": {"topic": tidal.id, "untag": ["tidal-power"]}}
    assert (await program.post(address[1:], json=edit)).is_success
    await room.rested()

    refused = await slow.submit(stale, address, **{f"line:{tidal.id}:tag:storage@{draft.revision}": "on"})
    assert (refused.status_code, tidal_tags(await room.show())) == (409, [])
    await slow.submit(refused, address, do="save")
    assert tidal_tags(await room.rested()) == ["Storage"]
    assert f"tagged “{tidal.title}” as “Storage”" in words(await slow.get(f"/runs/{draft.run_id}/history"))


@pytest.mark.thorough
async def test_the_editor_sees_a_link_and_takes_it_away(room, door, outlets):
    first = await room.approve(await room.draft())
    draft = await follow_up(room, outlets, HALTED)
    editor, address = await door.signed_in(await door.add("kim")), f"/runs/{draft.run_id}/review"
    shown = f"Readers get a link to the topic of {first.date}: {told(first, TIDAL)[0].title}"
    assert shown in words(await editor.get(address))

    page = await editor.submit(address, address, do=f"unlink:{draft.topics[0].id}")
    assert ((await room.rested()).topics[0].follows, shown in words(page)) == (None, False)
    assert [each.text for each in tree(page).iter("del")] == [f"A link to a topic of {first.date}"]
    assert shown in words(await editor.submit(page, address, do=f"link:{draft.topics[0].id}"))


async def test_the_settings_change_tags_and_the_address_to_subscribe_at(door, workspace, policy):
    policy.set(languages=["en", "zh-TW"])
    admin = await door.signed_in(await door.add("chief", "admin"))

    async def on_tag(tag, **fields):
        forms = (each for each in tree(await admin.get(SETTINGS)).forms if each.action.endswith("/tags#tags"))
        form = next(values for each in forms if (values := dict(each.form_values())).get("id") == tag)
        return await admin.post(f"{SETTINGS}/tags", data=form | fields)

    await on_tag("storage", name="Stores", **{"name:zh-TW": "儲能"})
    await on_tag("tidal-power", do="remove")
    await on_tag(None, name="Ferries", about="Boats that carry people")
    refused = await on_tag(None, name="ferries", about="Typed with care")
    assert (refused.status_code, "two tags have the name" in words(refused)) == (422, True)
    assert "Typed with care" in words(refused)
    subscribing = f"{SETTINGS}/subscribing#subscribing"
    assert (await admin.submit(SETTINGS, subscribing, subscribe_url="javascript:1")).status_code == 422
    await admin.submit(SETTINGS, subscribing, subscribe_url="https://example.org/join")

    saved = workspace.read_policy("coast")
    assert saved.subscribe_url == "https://example.org/join"
    assert [(tag.id, tag.names, tag.about) for tag in saved.tags[::2]] == [
        ("storage", ["Stores", "儲能"], "Batteries"),
        ("ferries", ["Ferries"], "Boats that carry people"),
    ]
