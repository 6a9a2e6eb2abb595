"""A withdrawal reaches every address and recipient that got the text, or is left unfinished."""

import json
import shutil
import subprocess
from dataclasses import asdict

import pytest
from apprise.manager_plugins import NotificationManager
from sqlalchemy import update

from briefing.run.status import RunStatus
from nightdesk.acts import repairs
from settle.sql import effects_in, metadata
from store.delivery import outbox, withdrawals
from store.reports import deliveries
from tests.activities.targets.mailroom import Mailroom
from tests.activities.targets.test_chat import Room
from tests.support.server import Reply
from tests.support.world import Hook
from tests.workflows.newsroom import effect, kinds, on_sqlite

pytestmark = on_sqlite


@pytest.fixture
def tidal(outlets):
    return f"{outlets[0].url}/tidal-array"


@pytest.fixture
def other_hook():
    with Hook() as hook:
        yield hook


@pytest.fixture
def mailroom(tmp_path):
    with Mailroom(tmp_path / "authority.pem") as mailroom:
        yield mailroom


@pytest.fixture
def chats(policy, monkeypatch):
    """`chats.name(...)` gives the target's address those Telegram chats, and `chats.got()` says who was sent to."""

    class Chats(Room):
        def name(self, *ids):
            monkeypatch.setenv("CHAT_URL", f"tgram://123456789:hush/{'/'.join(map(str, ids))}")

        def got(self):
            return [post["chat_id"] for post in self.posts]

    policy.set(targets=[{"id": "chat", "kind": "chat", "url_env": "CHAT_URL"}])
    with Chats() as chats:
        monkeypatch.setattr(NotificationManager()["tgram"], "notify_url", f"{chats.url}/tgram/")
        yield chats


def folder(path):
    return [{"id": "site", "kind": "folder", "path": path}]


def mail(mailroom, *names):
    url, to = f"smtp://127.0.0.1:{mailroom.ports['plain']}", [f"{name}@example.org" for name in names]
    return [{"id": "list", "kind": "mail", "url": url, "starttls": False, "sender": "desk@example.org", "to": to}]


def mailed(mailroom):
    names = [each.rcpt_tos[0].partition("@")[0] for each in mailroom.envelopes]
    mailroom.envelopes.clear()
    return names


def has_text(room, path):
    return any("tidal" in each.read_text() for each in (room.workspace.home / path).rglob("*") if each.is_file())


def versions(hook):
    return [each["version"] for each in hook.received]


async def withdraw(room):
    """Returns why the text may be left anywhere."""
    await room.act(withdrawals.withdraw, "editor", outbox.present_destinations(room.workspace, "coast"))
    return [each.detail for each in await room.database.read(deliveries.unfinished_withdrawals, room.edition.id)]


async def answer(room, verdict):
    """Returns the part that a person is asked about next."""
    await room.database.write(repairs.resolve_effect, (await room.show()).effects[-1].key, verdict, "editor")
    await room.delivered()
    last = (await room.database.read(lambda tx: effects_in(tx.db, room.edition.id)))[-1]
    return last.part if last.status == "UNKNOWN" else None


def overwrite_effects(room, **columns):
    with room.database.writing() as tx:
        tx.db.execute(update(metadata.tables["settle_effects"]).values(columns))


@pytest.mark.thorough
async def test_a_correction_says_that_an_old_address_keeps_its_text_and_a_withdrawal_clears_both(room, policy, tidal):
    policy.set(targets=folder("old"))
    await room.approve(await room.draft())
    policy.set(targets=folder("new"))
    await room.approve(await room.revise(drop=[tidal], reload=True))
    assert await room.database.read(deliveries.left_behind, room.edition.id) == ["site"]
    assert [gap.kind for gap in (await room.show()).gaps] == ["old_address"]
    policy.path.write_text("a policy: [that is broken")

    assert await withdraw(room) == []

    assert (has_text(room, "old"), has_text(room, "new")) == (False, False)
    await room.act(withdrawals.roll_back, None, "editor")
    assert (has_text(room, "old"), has_text(room, "new")) == (False, True)


async def test_a_moved_folder_is_no_success_until_the_policy_says_where_it_is(room, policy):
    policy.set(targets=folder("old"))
    await room.approve(await room.draft())
    (room.workspace.home / "old").rename(room.workspace.home / "new")
    (why,) = await withdraw(room)
    assert ("moved or emptied" in why, len(await room.letters())) == (True, 1)

    policy.set(targets=folder("new"))

    assert (await withdraw(room), has_text(room, "new"), await room.letters()) == ([], False, [])
    assert not (room.workspace.home / "old").exists()


async def test_a_withdrawal_that_went_to_a_mistyped_folder_still_goes_to_the_moved_one(room, policy):
    policy.set(targets=folder("old"))
    await room.approve(await room.draft())
    (room.workspace.home / "old").rename(room.workspace.home / "new")
    policy.set(targets=folder("nwe"))
    assert len(await withdraw(room)) == 1
    policy.set(targets=folder("new"))
    assert (await withdraw(room), has_text(room, "new")) == ([], False)


@pytest.mark.thorough
async def test_a_correction_follows_a_moved_folder_and_does_not_make_the_old_one_again(room, policy, tidal):
    policy.set(targets=folder("old"))
    await room.approve(await room.draft())
    (room.workspace.home / "old").rename(room.workspace.home / "new")
    policy.set(targets=folder("new"))
    run = await room.approve(await room.revise(drop=[tidal]))
    assert ("undelivered" in kinds(run), (room.workspace.home / "old").exists()) == (True, False)
    (to,) = outbox.present_destinations(room.workspace, "coast")

    await room.database.write(repairs.retry_effect, run.effects[-1].key, to, "editor")

    assert (await room.delivered()).effects[-1].status == "VERIFIED"
    assert (await room.database.read(deliveries.left_behind, room.edition.id), await withdraw(room)) == ([], [])


@pytest.mark.thorough
async def test_an_old_site_that_is_gone_is_asked_about_and_the_new_one_is_cleared(room, policy, tidal):
    policy.set(targets=folder("old"))
    await room.approve(await room.draft())
    policy.set(targets=folder("new"))
    await room.approve(await room.revise(drop=[tidal], reload=True))
    shutil.move(room.workspace.home / "old", room.workspace.home / "elsewhere")
    (why,) = await withdraw(room)
    assert ("at an earlier address" in why, has_text(room, "new")) == (True, False)


async def test_trouble_at_one_address_holds_up_no_other(room, policy, hook, other_hook):
    await room.approve(await room.draft())
    policy.set_hook(url=f"{other_hook.url}/hook")
    other_hook.faults = ["lose the reply"]
    assert (len(await withdraw(room)), versions(hook), versions(other_hook)) == (1, [1, 2], [2])


async def test_another_value_behind_the_variable_is_noticed_and_neither_is_stored_or_shown(
    room, policy, hook, other_hook, monkeypatch
):
    monkeypatch.setenv("HOOK_URL", f"{hook.url}/tulip")
    policy.set_hook(url=None, url_env="HOOK_URL")
    await room.approve(await room.draft())
    monkeypatch.setenv("HOOK_URL", f"{other_hook.url}/crocus")

    (why,) = await withdraw(room)

    assert ("another value of HOOK_URL" in why, versions(hook), versions(other_hook)) == (True, [1], [2])
    stored = await room.database.read(lambda tx: effects_in(tx.db, room.edition.id))
    (digest,) = [address.digest for each in stored if each.target == "hook" for address in each.held_at]
    assert "tulip" not in repr(stored)
    assert digest not in (await room.show()).model_dump_json() + repr(stored) + json.dumps(hook.received)
    monkeypatch.setenv("HOOK_URL", f"{hook.url}/tulip")
    assert (await withdraw(room), versions(hook), versions(other_hook)) == ([], [1, 2], [2])


@pytest.mark.thorough
async def test_a_new_password_is_no_new_address(room, policy, hook, monkeypatch):
    monkeypatch.setenv("HOOK_URL", hook.url.replace("//", "//desk:tulip@"))
    policy.set_hook(url=None, url_env="HOOK_URL")
    await room.approve(await room.draft())
    monkeypatch.setenv("HOOK_URL", hook.url.replace("//", "//desk:crocus@"))
    assert (await withdraw(room), versions(hook)) == ([], [1, 2])


@pytest.mark.thorough
async def test_an_address_that_refused_the_text_is_sent_no_withdrawal(room, policy, hook, other_hook):
    hook.faults = [Reply(status=404)] * 3
    run = await room.approve(await room.draft())
    policy.set_hook(url=f"{other_hook.url}/hook")
    to = outbox.present_destinations(room.workspace, "coast")[-1]
    await room.database.write(repairs.retry_effect, effect(run).key, to, "editor")
    await room.delivered()
    assert (await withdraw(room), len(hook.requests), versions(other_hook)) == ([], 3, [1, 2])


@pytest.mark.thorough
async def test_with_no_digest_a_repository_that_lacks_the_edition_shows_the_change(room, policy, monkeypatch, tmp_path):
    """As for an edition that was published before addresses had digests."""
    for name in ("old.git", "new.git"):
        subprocess.run(["git", "init", "-q", "--bare", tmp_path / name], check=True)  # noqa: ASYNC221
    monkeypatch.setenv("PAGES_URL", str(tmp_path / "old.git"))
    policy.set(targets=[{"id": "pages", "kind": "git", "url_env": "PAGES_URL"}])
    await room.approve(await room.draft())
    table = metadata.tables["settle_effects"]
    with room.database.writing() as tx:
        (row,) = tx.db.execute(table.select())
        tx.db.execute(update(table).values(held_at=[{"to": row.destination, "digest": ""}]))
    monkeypatch.setenv("PAGES_URL", str(tmp_path / "new.git"))
    assert len(await withdraw(room)) == 1
    monkeypatch.setenv("PAGES_URL", str(tmp_path / "old.git"))
    assert await withdraw(room) == []


@pytest.mark.thorough
async def test_a_dead_mailbox_is_a_gap_and_a_withdrawal_goes_to_the_readers_of_every_version(
    room, policy, mailroom, tidal
):
    mailroom.replies["gone@example.org"] = "550 no such user"
    policy.set(targets=mail(mailroom, "ann", "gone", "bob"))
    run = await room.approve(await room.draft())
    assert (run.status, mailed(mailroom)) == (RunStatus.COMPLETED_PARTIAL, ["ann", "bob"])
    assert "to gone@example.org: the server refused the recipient with 550" in run.gaps[-1].detail
    policy.set(targets=mail(mailroom, "bob", "cy"))
    await room.approve(await room.revise(drop=[tidal], reload=True))
    assert mailed(mailroom) == ["bob", "cy"]
    policy.set(targets=mail(mailroom, "dee"))
    assert (await withdraw(room), sorted(mailed(mailroom))) == ([], ["ann", "bob", "cy", "dee"])


async def test_a_greylisted_reader_gets_it_later_and_the_run_does_not_wait(room, policy, mailroom, clock):
    mailroom.replies["ann@example.org"] = "450 try again later"
    policy.set(targets=mail(mailroom, "ann", "bob"))
    run = await room.approve(await room.draft())
    assert (run.status, mailed(mailroom), await room.letters()) == (RunStatus.COMPLETED_PARTIAL, ["bob"], [])
    mailroom.replies.clear()
    clock.advance(minutes=10)
    assert (effect(await room.delivered(), "list").status, mailed(mailroom)) == ("COMMITTED", ["ann"])


async def test_parts_that_arrived_under_an_earlier_releases_names_are_not_sent_again_unasked(room, chats):
    chats.name(100, 200)
    chats.replies = [Reply(b"{}"), Reply(status=500)]
    await room.approve(await room.draft())
    arrived, in_doubt = (f"part 1 of 1 to recipient {number}" for number in (1, 2))
    overwrite_effects(room, parts_arrived=[arrived], parts_to_go=[in_doubt], recipients={}, recipients_reached=[])
    chats.posts.clear()

    assert (await answer(room, "resend"), chats.got()) == ("part 1 of 1 to 200", [])
    assert (await answer(room, "resend"), chats.got()) == ("part 1 of 1 to 100", [200])
    assert (await answer(room, "arrived"), chats.got()) == (None, [200])


async def test_a_chat_that_has_it_is_not_sent_it_again_when_a_bad_one_is_taken_out_of_the_address(room, chats):
    chats.name(100, 200)
    chats.replies = [Reply(b"{}"), Reply(status=400)]
    await room.approve(await room.draft())
    chats.name(100)
    assert (await answer(room, "resend"), chats.got()) == ("part 1 of 1 to recipient 1", [100, 200])


@pytest.mark.thorough
async def test_a_withdrawal_ends_when_each_value_of_a_chats_variable_has_had_it(room, chats, tidal):
    chats.name(100)
    await room.approve(await room.draft())
    chats.name(200)
    await room.approve(await room.revise(drop=[tidal]))
    assert len(await withdraw(room)) == 1
    chats.name(100)
    assert (await withdraw(room), chats.got()) == ([], [100, 200, 200, 100])


async def test_a_withdrawal_that_an_earlier_release_sent_to_one_address_can_be_repeated(room, policy, hook, other_hook):
    await room.approve(await room.draft())
    published = await room.database.read(lambda tx: effects_in(tx.db, room.edition.id))
    (missed,) = [asdict(address) for each in published if each.target == "hook" for address in each.held_at]
    policy.set_hook(url=f"{other_hook.url}/hook")
    overwrite_effects(room, held_at=[])
    assert (await withdraw(room), versions(hook)) == ([], [1])
    table = metadata.tables["settle_effects"]
    with room.database.writing() as tx:  # As the migration leaves it.
        tx.db.execute(update(table).filter_by(target="hook", version=1).values(held_at=[missed]))

    assert (await withdraw(room), await withdraw(room), versions(hook)) == ([], [], [1, 3])
