"""The run's page once there is something published: the link to it, its versions and its deliveries."""

from datetime import timedelta

import pytest

from store import stops, values
from store.delivery import outbox
from tests.activities.targets.site.test_own_words import EDITION
from tests.nightdesk.console.visitors import tree, words
from tests.workflows.newsroom import effect, on_sqlite

pytestmark = on_sqlite


def links(page):
    return tree(page).xpath("//a[@id='published']/@href")


async def correct(room, title):
    draft = await room.revise(reopen=True)
    return await room.edit(draft, draft.topics[0], title=title)


@pytest.mark.thorough
async def test_the_link_leads_to_what_readers_have_and_never_to_a_draft_or_to_what_was_withdrawn(room, door):
    editor, here = await door.signed_in(await door.add("kim")), f"/runs/{room.edition.id}"
    draft = await room.draft()
    assert links(await editor.get(here)) == []
    (link,) = links(await editor.submit(f"{here}/review", f"/runs/{draft.run_id}/review", do="approve"))

    correction = await correct(room, "A better title")
    page = await editor.get(link)
    assert (draft.topics[0].title in words(page), "A better title" in words(page)) == (True, False)
    assert page.headers["content-security-policy"].startswith("sandbox allow-same-origin; default-src 'none'")
    assert (await editor.get(page.url.join("style.css"))).headers["content-type"].startswith("text/css")
    assert (await editor.get(page.url.join("nothing.html"))).status_code == 404

    await room.approve(correction)
    shown = words(await editor.get(link))
    assert ("A better title" in shown, "This is version 2" in shown) == (True, True)

    page = await editor.submit(here, f"/runs/{correction.run_id}/withdraw")
    assert (links(page), (await editor.get(link)).status_code) == ([], 404)


@pytest.mark.thorough
async def test_a_page_opened_before_the_send_says_so_looks_again_and_then_links_to_the_public_site(room, door, policy):
    policy.set(site_url="https://example.org/coast/")
    editor, draft = await door.signed_in(await door.add("kim")), await room.draft()
    here = f"/runs/{draft.run_id}?done=approved"
    await room.stop_worker()
    await room.answer(draft, wake=False)

    early = await editor.get(here)
    assert ("Version 1 is on its way to readers." in words(early), links(early)) == (True, [])
    assert "refresh" not in (await editor.get(f"{here}&looks=10")).headers
    await room.database.write(stops.place, "publish", "", "lee")
    held = await editor.get(here)
    assert ("on its way to readers" in words(held), "refresh" in held.headers) == (False, False)

    await room.database.write(stops.lift, "publish", "")
    await room.start_worker()
    await room.wake()
    await room.until("COMPLETED")
    later = await editor.get(early.headers["refresh"].partition("url=")[2])
    assert (links(later), "refresh" in later.headers) == ([f"https://example.org/coast/{room.today}.html"], False)


@pytest.mark.thorough
async def test_each_version_shows_what_it_changed_and_a_rollback_what_it_restored(room, door):
    editor, here = await door.signed_in(await door.add("kim")), f"/runs/{room.edition.id}"
    title = (await room.approve(await room.draft())).topics[0].title
    run = await room.approve(await correct(room, "Quite another headline"))

    page = await editor.submit(here, f"/runs/{run.run_id}/rollback")

    third, second, first = tree(page).cssselect("article.card")
    assert "It restores the text of version 1." in third.text_content()
    changed = [
        [each.text for each in card.cssselect(".difference summary, del, ins")] for card in (third, second, first)
    ]
    assert changed == [
        ["What changed since version 2", "Quite another headline", title],
        ["What changed since version 1", title, "Quite another headline"],
        [],
    ]


async def test_a_delivery_in_doubt_gives_its_time_target_and_key(room, door, hook):
    hook.faults, before = ["lose the reply"], room.database.clock()
    run = await room.approve(await room.draft())
    viewer = await door.signed_in(await door.add("kim", "viewer"))

    for address in ("/deliveries", f"/runs/{run.run_id}"):
        page = await viewer.get(address)
        (line,) = tree(page).xpath("//p[starts-with(., 'Last sent to hook at ')]")
        assert before.isoformat() <= line.find("time").get("datetime") <= room.database.clock().isoformat()
        assert effect(run).key == hook.keys[0] == tree(page).find_class("secret")[0].text


@pytest.mark.thorough
async def test_a_version_shows_the_editors_own_words_as_theirs(room, door):
    def publish(locked):
        text = values.keep(locked.tx, EDITION.briefing.model_copy(update={"domain": "coast", "date": room.today}))
        version = locked.ledger.authorise("corrected", text, outbox.current_destinations(locked), by="kim")
        locked.ledger.plan(version.number, by="kim")

    await room.approve(await room.draft())
    await room.act(publish)

    page = await (await door.signed_in(await door.add("kim"))).get(f"/runs/{room.edition.id}")
    for each in (
        "Note on the correction It carries 300, not 30.",
        "Introduction Good morning. A short one today.",
        "We rode it. The editor’s words It carries 300 passengers. gazette.example",
        "Why it matters · Fares may fall. The editor’s words",
        "Office closed We are back on Monday. The editor’s words",
    ):
        assert each in words(page)


@pytest.mark.thorough
async def test_an_edition_that_waits_for_its_time_is_not_called_on_its_way_until_it_is_sent(room, door):
    editor, program = await door.signed_in(await door.add("kim")), await door.program("kim")
    draft = await room.draft()
    here, later = f"/runs/{draft.run_id}", room.database.clock() + timedelta(hours=5)
    await program.post(
        f"{here}/review", json={"token": draft.review.token, "action": "approve", "at": later.isoformat()}
    )
    await room.until("PUBLISHING")

    page = await editor.get(f"{here}?done=approved")
    assert ("Approved by kim. It goes out at" in words(page), "on its way" in words(page)) == (True, False)
    assert (tree(page).cssselect("h1 .badge")[0].text, "refresh" in page.headers) == (
        "Approved, and waiting for its time",
        False,
    )
    assert "The time is moved." in words(await editor.submit(page, f"{here}/reschedule"))

    await editor.submit(here, f"{here}/reschedule", at="now")
    await room.until("COMPLETED")
    assert len(links(await editor.get(here))) == 1
