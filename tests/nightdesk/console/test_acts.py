"""An act is done once, and only to the state that its author saw: through the API, and on both databases."""

import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import select

from briefing.failure import BadInput
from nightdesk.acts import accounts
from store import stops
from store.access import act_log, credentials, tables
from store.access.users import Role
from tests.activities.targets.weblog import Weblog
from tests.nightdesk.console.visitors import OPERATOR, tree, words
from tests.support.server import Reply
from tests.workflows.newsroom import effect, on_sqlite


async def seen(program, address):
    found = (await program.get(address)).json()
    return {"seen": (found[0] if isinstance(found, list) else found)["state"]}


@pytest.mark.thorough
async def test_a_rollback_needs_the_state_and_its_repeats_go_back_no_further(room, door):
    program, here = await door.program(await door.add("robot")), f"/runs/{room.edition.id}"
    await room.approve(await room.draft())
    first = await seen(program, here)
    for title in ("Second", "Third"):
        draft = await room.revise(reopen=True)
        await room.approve(await room.edit(draft, draft.topics[0], title=title))

    assert (await program.post(f"{here}/rollback")).status_code == 428
    assert (await program.post(f"{here}/rollback", params=first)).status_code == 409
    now = await seen(program, here)
    answers = await asyncio.gather(*(program.post(f"{here}/rollback", params=now) for _ in range(4)))
    assert {(each.status_code, each.json()["state"]) for each in answers} == {
        (200, (await seen(program, here))["seen"])
    }
    assert [each.restores for each in (await room.delivered()).versions] == [None, None, None, 2]
    done = await room.database.read(act_log.on_edition, room.edition)
    assert [bool(each.refused) for each in done] == [True, True, False]


@on_sqlite
@pytest.mark.thorough
async def test_a_repeated_resend_does_not_answer_the_next_doubt(room, door, hook):
    program, hook.faults = await door.program(await door.add("robot", "admin")), ["lose the reply"] * 2
    here = f"/domains/coast/effects/{effect(await room.approve(await room.draft())).key}"
    assert (await program.post(here, json={"answer": "resend"})).status_code == 428
    doubt = await seen(program, "/effects")
    for _ in range(2):
        assert (await program.post(here, json={"answer": "resend"}, params=doubt)).status_code == 200
        await room.delivered()
    assert (await program.post(here, json={"answer": "arrived"}, params=doubt)).status_code == 409
    assert (effect(await room.show()).status, len(hook.received)) == ("UNKNOWN", 2)


@on_sqlite
@pytest.mark.thorough
async def test_a_call_with_no_state_is_taken_unless_it_would_undo_the_work_of_another(room, door):
    program, here = await door.program(await door.add("robot", "admin")), f"/runs/{room.edition.id}"
    draft = await room.draft()
    draft = await room.edit(draft, draft.topics[0], title="An editor's title")
    refused = await program.post(f"{here}/cancel")
    assert (refused.status_code, "undoes work of editor" in refused.text) == (428, True)
    assert (await program.post(f"{here}/revise", json={"drop": [draft.topics[1].urls[-1]]})).status_code == 200

    await room.database.write(stops.place, "publish", "", "editor")
    await room.answer(await room.rested())
    assert (await program.post(f"{here}/revise", json={"drop": [draft.topics[0].urls[-1]]})).status_code == 428
    assert (await program.delete("/stops/publish")).status_code == 428
    assert (await program.post(f"{here}/cancel", params=await seen(program, here))).status_code == 200
    assert (await program.delete("/stops/publish", params=await seen(program, "/stops"))).status_code == 204
    assert ((await room.show()).status, await room.database.read(stops.in_force)) == ("CANCELLED", [])


@on_sqlite
async def test_a_repeated_answer_to_a_review_is_the_first_one_s_only_for_its_author(room, door):
    robot, other = [await door.program(await door.add(name)) for name in ("robot", "other")]
    draft = await room.draft()
    here, approval = f"/runs/{draft.run_id}/review", {"token": draft.review.token, "action": "approve"}
    answers = [(await each.post(here, json=approval)).status_code for each in (robot, robot, other, robot)]
    assert (answers, len((await room.show()).versions)) == ([200, 200, 409, 200], 1)


async def test_pausing_again_after_a_resume_is_no_repeat(door, database):
    admin = await door.signed_in(await door.add("kim", "admin"))
    for action, in_force in (("pause", 1), ("resume", 0), ("pause", 1)):
        await admin.submit("/stops", f"/stops/all/{action}")
        assert len(await database.read(stops.in_force)) == in_force


@on_sqlite
@pytest.mark.thorough
async def test_a_letter_is_not_retried_over_an_approval_or_a_withdrawal(room, door, outlets):
    program, outlets[2].routes["/feed"] = await door.program(await door.add("robot", "admin")), Reply(status=404)
    draft = await room.draft()
    await room.answer(draft, wake=False)
    (letter,) = (await program.get("/dead-letters")).json()
    here = f"/domains/coast/dead-letters/{letter['id']}"
    refused = await program.post(here, json={"answer": "retry"})
    assert (letter["retry_plan"], refused.status_code, "is approved" in refused.text) == ("approved", 409, True)

    await room.wake()
    await room.rested()
    await program.post(f"/runs/{draft.run_id}/withdraw")
    refused = await program.post(here, json={"answer": "retry"})
    assert (refused.status_code, "is withdrawn" in refused.text, len(await room.runs())) == (409, True, 1)


@pytest.mark.thorough
async def test_a_letter_closes_when_a_later_edition_reads_its_feed_and_an_edit_does_not_raise_it_again(room, outlets):
    outlets[2].fail("/feed", Reply(status=404))
    draft = await room.draft()
    assert len(await room.letters()) == 1
    await room.draft(room.today + timedelta(days=1))
    assert await room.letters() == []
    await room.revise(drop=[draft.topics[0].urls[-1]])
    assert await room.letters() == []


@on_sqlite
@pytest.mark.thorough
async def test_an_unfinished_withdrawal_names_where_the_text_is_left(room, door, hook):
    editor, here = await door.signed_in(await door.add("kim", "admin")), f"/runs/{room.edition.id}.1"
    await room.approve(await room.draft())
    hook.faults = ["lose the reply"]
    await editor.submit(here, f"{here}/withdraw")
    await room.delivered()
    for address in ("/", here):
        assert "Not withdrawn everywhere The text may still be at: hook" in words(await editor.get(address))

    await editor.submit("/deliveries", f"/domains/coast/effects/{hook.keys[-1]}", answer="drop")
    assert "The text may still be at: hook" in words(await editor.get("/"))


@on_sqlite
@pytest.mark.thorough
async def test_a_withdrawal_can_be_sent_again_though_its_target_has_left_the_policy_or_that_is_broken(
    room, door, hook, policy
):
    editor, here = await door.signed_in(await door.add("kim", "admin")), f"/runs/{room.edition.id}.1"
    await room.approve(await room.draft())
    hook.faults = [*[Reply(status=400)] * 3, "lose the reply"]
    await editor.submit(here, f"{here}/withdraw")
    await room.delivered()
    answering = f"/domains/coast/effects/{(await room.letters())[0].subject}"

    policy.set(targets=[{"id": "site", "kind": "folder"}])
    assert (await editor.submit("/deliveries", answering, answer="retry")).status_code == 200
    await room.delivered()
    policy.path.write_text("sources: [")
    assert (await editor.submit("/deliveries", answering, answer="resend")).status_code == 200
    await room.delivered()
    assert "Not withdrawn everywhere" not in words(await editor.get("/"))


@on_sqlite
@pytest.mark.thorough
async def test_a_viewer_gets_no_token_from_any_page_or_answer(room, door, workspace):
    reviewer = await door.program(await door.add("robot"))
    first = await room.draft()
    here = f"/runs/{first.run_id}"
    edit = {"token": first.review.token, "action": "edit", "edit": {"topic": "1", "title": "New"}}
    await reviewer.post(f"{here}/review", json=edit)
    token = (await room.rested()).review.token
    # Refused, so it is on record and the token stays good.
    await reviewer.post(f"{here}/review", json=edit | {"token": token, "edit": {"topic": "9", "drop": True}})
    await door.add("viewer", "viewer")
    pages, program = await door.signed_in("viewer"), await door.program("viewer")

    shown = [await program.get(each) for each in ("/queue", "/runs", here, f"{here}/audit")]
    addresses = ("/", "/runs", here, f"{here}/review", f"{here}/audit.json", f"{here}/preview/{room.today}.html")
    shown += [await pages.get(each) for each in addresses]
    assert [each.url for each in shown if each.status_code != 200 or token in each.text] == []
    assert (await reviewer.get(here)).json()["review"]["token"] == token
    stored = await room.database.read(lambda tx: repr(tx.db.execute(select(tables.acts)).all()))
    assert (first.review.token in stored, token in stored) == (False, False)


@on_sqlite
@pytest.mark.thorough
async def test_a_name_from_a_signal_is_called_unverified(room, door):
    editor, draft = await door.signed_in(await door.add("lee")), await room.draft()
    here = f"/runs/{draft.run_id}"
    old = await editor.get(f"{here}/review")
    await room.workflow.signal("review", {"token": draft.review.token, "action": "approve", "reviewer": "admin"})
    await room.until("COMPLETED")
    for page in (await editor.submit(old, f"{here}/review", do="reject"), await editor.get(here)):
        assert words(page).count("admin") == words(page).count("admin (unverified)") > 0


async def test_the_secrets_that_a_repeat_gets_again_are_not_stored(door, database):
    admin = await door.signed_in(await door.add("kim", "admin"))
    secrets = []
    for address, action in (("/account", "/account/tokens"), ("/users", "/users/links")):
        page = await admin.get(address)
        answers = await asyncio.gather(*(admin.submit(page, action, name="kim") for _ in range(3)))
        (secret,) = {tree(each).find_class("secret")[0].text for each in answers}
        secrets += [secret, tree(page).xpath("//input[@name='nonce']/@value")[0]]
    stored = await database.read(
        lambda tx: repr([tx.db.execute(select(each)).all() for each in tables.metadata.sorted_tables])
    )
    assert [each for each in secrets if each[-20:] in stored] == []
    assert sorted(each.kind for each in await database.read(credentials.listed, "kim")) == ["link", "session", "token"]


async def test_a_new_password_ends_tokens_and_links_and_its_repeat_is_no_failure(door, database, clock):
    kim = await door.signed_in(await door.add("kim"))
    await kim.submit("/account", "/account/password", password="the first long password")
    clock.advance(hours=1)
    program, link, others = await door.program("kim"), await door.link("kim"), await door.program(await door.add("lee"))
    page, change = await kim.get("/account"), {"current": "the first long password", "password": "the second long one"}
    for _ in range(2):
        assert "Your password is set" in words(await kim.submit(page, "/account/password", **change))

    assert [(await each.get("/me")).status_code for each in (program, others)] == [401, 200]
    assert (await (await door.stranger()).get(link)).status_code == 401


@pytest.mark.parametrize(
    ("has", "where", "role", "refusal"),
    [
        ({"*": "admin"}, "coast", "viewer", "admin in every domain"),
        ({"*": "viewer"}, "coast", None, "viewer in every domain"),
        ({"coast": "admin"}, "*", None, "Take away the one in coast"),
        ({"coast": "admin", "*": "reviewer"}, "coast", None, None),
        ({"*": "viewer"}, "coast", "reviewer", None),
    ],
)
@on_sqlite
def test_a_change_of_role_that_would_take_nothing_away_is_refused(database, has, where, role, refusal):
    with database.writing() as tx:
        accounts.add(tx, OPERATOR, "sam", Role(next(iter(has.values()))), [next(iter(has))])
        for domain, held in has.items():
            accounts.grant(tx, OPERATOR, "sam", Role(held), [domain])
        if refusal:
            with pytest.raises(BadInput, match=refusal):
                accounts.grant(tx, OPERATOR, "sam", role and Role(role), [where])
        else:
            assert accounts.grant(tx, OPERATOR, "sam", role and Role(role), [where]).roles.get(where) == role


@on_sqlite
@pytest.mark.thorough
async def test_an_edit_on_a_blog_is_overwritten_only_by_one_who_was_told_of_it(room, door, policy, monkeypatch):
    admin, program = (
        await door.signed_in(await door.add("kim", "admin")),
        await door.program(await door.add("robot", "admin")),
    )
    with Weblog(monkeypatch) as blog:
        policy.set(targets=[{"id": "blog", **blog.settings}])
        first = await room.approve(await room.draft())
        blog.edit("Puffin")
        run = await room.approve(await room.edit_unreviewed(topic=first.topics[0].id, title="Barnacle"))
        here, told = f"/domains/coast/effects/{run.effects[-1].key}", await seen(program, "/effects")
        assert "a person has edited the post there (post 1)" in words(await admin.get("/deliveries"))

        blog.edit("Skua")
        await admin.submit("/deliveries", here, answer="overwrite")
        assert (await room.delivered()).effects[-1].status == "FAILED"
        assert (await program.post(here, json={"answer": "overwrite"}, params=told)).status_code == 409
        assert "Skua" in blog.public()[0]

        await admin.submit("/deliveries", here, answer="overwrite")
        assert (await room.delivered()).effects[-1].status == "VERIFIED"
    assert ("Barnacle" in blog.public()[0], "Skua" in blog.public()[0]) == (True, False)
    done = await room.database.read(act_log.on_edition, room.edition)
    assert sum("overwrite" in each.detail and not each.refused for each in done) == 2
