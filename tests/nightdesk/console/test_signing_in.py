import pytest
from sqlalchemy import select

from nightdesk.acts import accounts
from nightdesk.console.context import MAX_BODY_BYTES, REQUESTS_A_MINUTE, SIGN_INS_A_MINUTE
from store.access import act_log, credentials, tables, users
from tests.nightdesk.console.visitors import OPERATOR, tree, words
from tests.workflows.newsroom import on_sqlite

PASSWORD = "a long enough password"


async def with_password(door, name="editor"):
    visitor = await door.signed_in(await door.add(name))
    await visitor.submit("/account", "/account/password", password=PASSWORD)
    return visitor


async def sign_in(door, name="editor", password=PASSWORD, page="/sign-in"):
    return await (await door.stranger()).submit(page, "/sign-in", name=name, password=password)


async def is_in(visitor):
    return (await visitor.get("/")).url.path == "/"


@pytest.mark.thorough
async def test_the_first_link_survives_a_scanner_works_once_and_is_then_no_longer_offered(door, database):
    scanner, owner, latecomer = [await door.stranger() for _ in range(3)]
    await scanner.get(door.first_link)
    opened_earlier = await latecomer.get(door.first_link)
    await owner.follow_link(door.first_link)

    assert "has been used" in words(await latecomer.follow_link(opened_earlier))
    assert [await is_in(each) for each in (scanner, owner, latecomer)] == [False, True, False]
    assert await database.write(accounts.first_link) is None


async def test_no_secret_is_stored(door, database):
    visitor, program = await with_password(door), await door.program("editor")
    link = await door.link("editor")
    stored = await database.read(
        lambda tx: repr([tx.db.execute(select(each)).all() for each in tables.metadata.sorted_tables])
    )
    secrets = [PASSWORD, visitor.cookies["nightdesk_session"], program.headers["Authorization"], link]
    assert "argon2id" in stored
    assert [each for each in secrets if each[-20:] in stored] == []


async def test_sessions_and_tokens_end_when_revoked_or_expired_or_their_user_is_removed(door, database, clock):
    name = await door.add("editor")
    phone, laptop = await door.signed_in(name, **{"User-Agent": "phone"}), await door.signed_in(name)
    brief, lasting = await door.program(name, days=1), await door.program(name)

    (lost,) = [each for each in await database.read(credentials.listed) if each.label == "phone"]
    await laptop.submit("/account", f"/account/credentials/{lost.id}/revoke")
    assert (await is_in(phone), await is_in(laptop)) == (False, True)

    clock.advance(days=31)
    assert not await is_in(laptop)
    assert [(await each.get("/me")).status_code for each in (brief, lasting)] == [401, 200]
    await database.write(accounts.remove, OPERATOR, name)
    await door.add(name)
    assert (await lasting.get("/me")).status_code == 401


async def test_one_user_cannot_revoke_another_s_session(door, database):
    one, other = [await door.signed_in(await door.add(name)) for name in ("one", "other")]
    (theirs,) = await database.read(credentials.listed, "other")
    refused = await one.post(f"/account/credentials/{theirs.id}/revoke", data={"csrf": await one.csrf()})
    assert (refused.status_code, await is_in(other)) == (404, True)


async def test_guessing_locks_a_name_for_a_while(door, clock):
    await with_password(door)
    for _ in range(users.MOST_FAILURES):
        assert (await sign_in(door, password="a wrong password")).status_code == 401
    assert (await sign_in(door)).status_code == 401
    clock.advance(minutes=16)
    assert (await sign_in(door, " Ｅditor ")).url.path == "/"


@on_sqlite
async def test_a_new_password_needs_the_old_one_unless_just_signed_in_and_ends_other_sessions(door, clock):
    visitor, other = await with_password(door), await door.signed_in("editor")
    clock.advance(hours=1)
    refused = await visitor.submit("/account", "/account/password", current="no", password="another long password")
    assert ("not your current password" in words(refused), await is_in(other)) == (True, True)

    await visitor.submit("/account", "/account/password", current=PASSWORD, password="another long password")
    assert (await is_in(visitor), await is_in(other)) == (True, False)
    assert (await sign_in(door, password="another long password")).url.path == "/"


@on_sqlite
async def test_signing_in_leads_back_to_the_page_that_was_wanted_but_never_off_the_console(door):
    await with_password(door)
    assert (await sign_in(door, page="/runs?domain=coast")).url == f"{door.url}/runs?domain=coast"
    for elsewhere in ("//127.0.0.1:9", "/%5C127.0.0.1:9", "http://127.0.0.1:9"):
        assert (await sign_in(door, page=f"/sign-in?next={elsewhere}")).url == f"{door.url}/"


async def test_an_admin_adds_a_user_whose_role_then_changes_at_once_and_it_is_on_record(door, database):
    admin, newcomer = await door.stranger(), await door.stranger()
    await admin.follow_link(door.first_link)
    added = await admin.submit("/users", "/users", name="Night.Editor", role="viewer", where="coast")
    await newcomer.follow_link(tree(added).find_class("secret")[0].text)
    assert "Draft today's" not in words(await newcomer.get("/"))

    await admin.submit("/users", "/users/roles", name="night.editor", role="reviewer", where="coast")
    assert "Draft today's" in words(await newcomer.get("/"))
    assert "lock yourself out" in words(await admin.submit("/users", "/users/removals", name="admin"))
    newest = (await database.read(act_log.newest, None, 1))[0]
    assert (newest.by, newest.via, newest.detail) == ("admin", "console", "night.editor: reviewer in coast")


@pytest.mark.thorough
@on_sqlite
async def test_too_much_is_refused(door, clock):
    clock.set(clock().replace(second=0))
    program, stranger = await door.program(await door.add("editor")), await door.stranger()
    assert (await program.post("/domains/coast/runs", content=b" " * (MAX_BODY_BYTES + 1))).status_code == 413
    for ask, most in (
        (lambda: program.get("/me"), REQUESTS_A_MINUTE),
        (lambda: stranger.post("/sign-in"), SIGN_INS_A_MINUTE),
    ):
        for _ in range(most + 1):
            clock.set(clock().replace(second=0))
            answer = await ask()
        assert (answer.status_code, "retry-after" in answer.headers) == (429, True)


@pytest.mark.parametrize("text", ["a\x00b", "' OR 1=1 --", "長" * 300], ids=["nul", "quote", "long"])
async def test_odd_text_in_a_field_or_an_address_is_never_a_fault(door, text):
    admin, program = await door.signed_in(await door.add("boss", "admin")), await door.program("boss")
    fields = dict.fromkeys(["name", "password", "label", "reason", "language", "day", "where", "key"], text)
    answers = [
        await admin.post(action, data=fields | {"csrf": await admin.csrf(), "role": "viewer"})
        for action in (
            "/users",
            "/users/roles",
            "/users/links",
            "/account/tokens",
            "/account/language",
            "/stops/all/pause",
            "/domains/coast/runs",
        )
    ]
    answers += [await sign_in(door, text, text), await admin.get("/sign-in/link", params={"key": text})]
    answers += [await admin.get(page, params={"domain": text}) for page in ("/runs", "/sources", "/metrics")]
    part = text.replace("\x00", "%00")
    answers += [await program.get(f"/runs/{part}"), await program.delete(f"/domains/{part}/stop")]
    answers += [await program.post(f"/domains/coast/effects/{part}", json={"answer": "drop"})]
    answers += [await program.post("/domains/coast/events", json={"urls": [text]}, headers={"Idempotency-Key": "1"})]
    assert [each.url for each in answers if each.status_code >= 500] == []
