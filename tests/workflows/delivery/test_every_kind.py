"""One edition through a real publisher to each kind of target, whose addresses are secrets."""

import asyncio
import json
import logging
import zlib

from sqlalchemy import select

from nightdesk.acts import repairs
from store.delivery import withdrawals
from store.tables import metadata
from tests.activities.targets.mailroom import LOGIN, PASSWORD, Mailroom
from tests.activities.targets.remote import Forge, Remote
from tests.support.server import HANG_UP, Reply, Server
from tests.workflows.newsroom import effect

SECRET = "hush-hush"


def everything_in(database):
    with database.reading() as tx:
        cells = [cell for table in metadata.sorted_tables for row in tx.db.execute(select(table)) for cell in row]
    return " ".join(zlib.decompress(cell).decode() if isinstance(cell, bytes) else repr(cell) for cell in cells)


async def test_each_kind_gets_it_once_and_no_secret_is_kept(room, policy, hook, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    remote = Remote(tmp_path / "remote.git")
    mailroom = await asyncio.to_thread(Mailroom, tmp_path / "ca.pem")  # It starts an event loop of its own.
    with mailroom, Forge(remote, f"desk:{SECRET}") as forge, Server() as chat:
        replies = [Reply(), HANG_UP]
        chat.routes[f"/{SECRET}"] = lambda _: replies.pop(0) if replies else Reply()
        for name, value in {
            "SSL_CERT_FILE": tmp_path / "ca.pem",
            "MAIL": f"smtps://{LOGIN}127.0.0.1:{mailroom.ports['smtps']}",
            "GIT": f"http://desk:{SECRET}@127.0.0.1:{forge.port}/remote.git",
            "CHAT": f"json://127.0.0.1:{chat.port}/{SECRET}",
            "HOOK": f"{hook.url}/{SECRET}",
        }.items():
            monkeypatch.setenv(name, str(value))
        # Small enough to split the edition.
        monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 700)
        to = ["port@example.org", "readers@example.org"]
        policy.set(
            targets=[
                {"id": "site", "kind": "folder"},
                {"id": "git", "kind": "git", "url_env": "GIT"},
                {"id": "hook", "kind": "webhook", "url_env": "HOOK"},
                {"id": "mail", "kind": "mail", "url_env": "MAIL", "sender": "desk@example.org", "to": to},
                {"id": "chat", "kind": "chat", "url_env": "CHAT", "timeout_seconds": 30},
            ]
        )

        run = await room.approve(await room.draft())

        statuses = {each.target: each.status for each in run.effects}
        assert [statuses[each] for each in ("site", "git", "hook", "mail")] == ["VERIFIED"] * 2 + ["COMMITTED"] * 2
        assert statuses["chat"] == "UNKNOWN"
        await room.database.write(repairs.resolve_effect, effect(run, "chat").key, "arrived", "editor")
        assert effect(await room.delivered(), "chat").status == "COMMITTED"
        messages = [json.loads(request.body)["message"] for request in chat.requests]
        assert len(set(messages)) == len(messages) > 2
        assert all(topic.title in "".join(messages) for topic in run.topics)
        await room.act(withdrawals.withdraw, "editor")

    assert [each.rcpt_tos[0] for each in mailroom.envelopes] == to * 2
    assert (len(remote.subjects()), len(hook.received), len(chat.requests)) == (2, 2, len(messages) + 1)
    workflows = [room.edition.id, *(f"publish/{room.edition.id}/{target}" for target in statuses)]
    histories = [(await room.client.get_workflow_handle(each).fetch_history()).events for each in workflows]
    history = b"".join(event.SerializeToString() for events in histories for event in events).decode("latin-1")
    ours = "\n".join(each.getMessage() for each in caplog.records if each.name != "mail.log")  # Not the receiver's.
    for kept in (everything_in(room.database), history, ours, room.site_text(), "".join(remote.texts())):
        assert "coast" in kept
        assert not any(secret in kept for secret in (SECRET, PASSWORD, LOGIN))
