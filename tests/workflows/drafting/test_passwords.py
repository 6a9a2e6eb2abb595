"""A password in a policy's address opens that address, and is neither stored nor shown."""

import json
import zlib
from base64 import b64encode
from contextlib import suppress

from sqlalchemy import select, update

from nightdesk.cli.commands import sources as commands
from store import tables
from store.memory.sources import recall_source
from store.migrations import old_passwords
from tests.support.models import SearchEngine
from tests.support.server import Reply
from tests.workflows.newsroom import kinds, on_sqlite

BASIC = "Basic " + b64encode(b"kim:tulip@77").decode()


def with_password(url):
    return url.replace("//", "//kim:tulip%4077@")


def lock(outlet):
    feed = outlet.routes["/feed"]
    outlet.routes["/feed"] = lambda request: feed if request.headers["Authorization"] == BASIC else Reply(status=401)


def everything_in(tx):
    cells = []
    for table in tables.metadata.sorted_tables:
        for cell in (cell for row in tx.db.execute(select(table)) for cell in row):
            with suppress(TypeError, zlib.error):
                cell = zlib.decompress(cell)
            cells.append(str(cell))
    return "\n".join(cells)


@on_sqlite
async def test_feeds_a_model_and_a_search_get_their_passwords_and_nothing_keeps_one(
    room, policy, outlets, model, caplog
):
    members, tokened, broken = outlets[:3]
    lock(members)
    tokened.routes["/feed?token=tulip"] = Reply(status=301, headers={"Location": "/new?token=tulip"})
    tokened.routes["/new?token=tulip"] = tokened.routes.pop("/feed")
    broken.routes["/feed"] = Reply(status=404)
    with SearchEngine() as search:
        policy.set(
            sources=[with_password(members.feed), f"{tokened.feed}?token=tulip", with_password(broken.feed)],
            model=model.settings(base_url=with_password(f"{model.url}/v1")),
            evidence={"articles": 2, "searxng_url": with_password(search.url)},
            topics=10,
        )
        run = await room.approve(await room.draft())

    assert [(each.url, each.health) for each in run.sources] == [
        (members.feed, "ok"),
        (f"{tokened.feed}?token=***", "ok"),
        (broken.feed, "error"),
    ]
    assert {request.headers["Authorization"] for request in model.requests} == {BASIC}
    assert {request.headers["Authorization"] for request in search.requests} == {BASIC}
    assert {request.headers["Authorization"] for request in members.requests if request.path != "/feed"} == {None}
    history = (await room.workflow.fetch_history()).to_json()
    assert "tulip" not in await room.database.read(everything_in) + room.site_text() + caplog.text + history


@on_sqlite
async def test_a_token_that_a_feed_repeats_in_its_links_is_not_published(room, policy, outlets):
    members = outlets[0]
    feed = members.routes.pop("/feed")
    with_tokens = feed.body.replace(b"utm_source=feed", b"token=tulip")
    members.routes["/feed?token=tulip"] = Reply(with_tokens, headers=feed.headers)
    members.routes |= {f"{path}?token=tulip": page for path, page in members.routes.items()}
    policy.set(sources=[f"{members.feed}?token=tulip"])

    run = await room.approve(await room.draft())

    assert run.topics
    assert "tulip" not in await room.database.read(everything_in) + room.site_text()


@on_sqlite
async def test_a_feed_whose_token_has_left_the_policy_file_is_not_asked_with_stars(room, policy, outlets):
    outlets[0].routes["/feed?token=tulip"] = outlets[0].routes["/feed"]
    policy.set(sources=[f"{outlets[0].feed}?token=tulip", outlets[1].feed])
    draft = await room.draft()

    policy.set(sources=[outlets[1].feed])
    await room.answer(draft, "more-evidence")

    assert "its password is not in the policy file" in (await room.rested()).sources[0].error
    assert [request.path for request in outlets[0].requests if "/feed" in request.path] == ["/feed?token=tulip"]


@on_sqlite
async def test_a_run_under_way_uses_a_password_that_has_been_mended(room, policy, outlets):
    lock(outlets[0])
    policy.set(sources=[outlets[0].feed.replace("//", "//kim:wrong@"), outlets[1].feed])
    draft = await room.draft()
    assert "source_failed" in kinds(draft)

    policy.set(sources=[with_password(outlets[0].feed), outlets[1].feed])
    await room.answer(draft, "more-evidence")

    assert "source_failed" not in kinds(await room.rested())


async def test_the_rows_of_an_earlier_release_lose_their_passwords_and_keep_their_sources(room, policy, outlets):
    good, broken = outlets[0].feed, outlets[1].feed
    outlets[1].routes["/feed"] = Reply(status=404)
    policy.set(sources=[good, broken])
    await room.draft()
    before = await room.database.read(recall_source, "coast", good)

    def as_it_was_stored(tx):
        row = tx.db.execute(select(tables.sources).filter_by(url=good)).one()._asdict()
        listing = zlib.decompress(row["listing"]).replace(f'"{good}"'.encode(), f'"{with_password(good)}"'.encode())
        old = {"url": with_password(good), "listing": zlib.compress(listing)}
        tx.db.execute(update(tables.sources).filter_by(url=good).values(old))
        earlier = {"url": good.replace("//", "//kim:tulip1@"), "last_seen": tx.now.replace(year=2020), "listing": None}
        tx.db.execute(tables.sources.insert().values(row | earlier))
        second_account = {"url": good.replace("//", "//lee:tulip@"), "publisher": "Lee's", "listing": None}
        tx.db.execute(tables.sources.insert().values(row | second_account))
        tx.db.execute(update(tables.dead_letters).values(subject=with_password(broken)))
        item = {"url": f"{good}/a", "source": with_password(good)}
        held = {"domain": "coast", "day": room.today, "key": "a", "item": item, "by": "kim", "at": tx.now}
        tx.db.execute(tables.held_over.insert().values(held))

    await room.database.write(as_it_was_stored)
    await room.database.write(lambda tx: old_passwords.remove(tx.db))

    assert "tulip" not in await room.database.read(everything_in)
    assert await room.database.read(recall_source, "coast", good) == before
    assert (await room.database.read(recall_source, "coast", f"{good}#2"))[0].publisher == "Lee's"
    assert [letter.subject for letter in await room.letters()] == [broken]


@on_sqlite
async def test_sources_check_takes_either_form_and_shows_the_public_one(
    workspace, policy, outlets, capsys, monkeypatch
):
    monkeypatch.setenv("NIGHTDESK_HOME", str(workspace.home))
    listed, unlisted = outlets[:2]
    lock(listed)
    lock(unlisted)
    policy.set(sources=[with_password(listed.feed)])

    status = await commands.check([listed.feed, with_password(listed.feed), with_password(unlisted.feed)], json=True)

    shown = capsys.readouterr()
    assert (status, [each["source"] for each in json.loads(shown.out)]) == (0, [listed.feed] * 2 + [unlisted.feed])
    assert "tulip" not in shown.out + shown.err
