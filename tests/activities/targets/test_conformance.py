"""The public conformance suite, on every built-in kind."""

import base64
import json
import logging
import threading

import pytest

from nightdesk.targets.conformance import Conformance, Receiver
from tests.activities.targets import mailroom as smtp
from tests.support.server import HANG_UP, Reply, Server

TOKEN = "private-token"


@pytest.fixture
def nowhere(port):
    return f"127.0.0.1:{port.getsockname()[1]}"


class TestFolder(Conformance):
    @pytest.fixture
    def receiver(self, desk, tmp_path):
        def texts(suffix=""):
            return [content.decode() for name, content in sorted(desk.files().items()) if name.endswith(suffix)]

        (tmp_path / "a-file").touch()
        return Receiver(
            settings={"kind": "folder"},
            unreachable={"path": "a-file"},
            read=texts,
            interprets={"html": lambda: texts(".html")},
        )


class TestGit(Conformance):
    @pytest.fixture(params=["html", "markdown"])
    def receiver(self, request, remote, nowhere, monkeypatch):
        monkeypatch.setenv("REMOTE", str(remote.path))
        monkeypatch.setenv("NOWHERE", f"http://desk:{TOKEN}@{nowhere}/{TOKEN}.git")
        languages, suffix = (["html"], ".html") if request.param == "html" else (["markdown", "templates"], ".md")
        return Receiver(
            settings={"kind": "git", "url_env": "REMOTE", "format": request.param, "branch": "gh-pages", "path": "a"},
            unreachable={"url_env": "NOWHERE"},
            read=remote.texts,
            interprets=dict.fromkeys(languages, lambda: remote.texts(suffix)),
            lose_replies=lambda: remote.hook("reference-transaction", '[ "$1" != committed ] || kill $PPID'),
            secrets=[TOKEN],
        )


class Inbox(Server):
    """Takes any POST, and keeps the promise of its guarantee."""

    def __init__(self, guarantee="plain"):
        super().__init__()
        self.guarantee, self.held, self.keys, self.reply = guarantee, {}, set(), Reply()
        self._lock = threading.Lock()

    def read(self):
        return [json.dumps(each, ensure_ascii=False) for each in self.held.values()]

    def lose_replies(self):
        self.reply = HANG_UP

    def answer(self, request):
        if request.method == "GET":
            return Reply(status=200 if request.path.rpartition("/")[2] in self.keys else 404)
        key, event = request.headers["Idempotency-Key"], json.loads(request.body)
        with self._lock:
            if self.guarantee == "fenced":
                date, version = event["data"]["date"], event["data"]["version"]
                if date in self.held and self.held[date]["data"]["version"] > version:
                    return Reply(status=409)
                self.held[date] = event
            else:
                self.held[key if self.guarantee == "keyed" else len(self.held)] = event
            self.keys.add(key)
        return self.reply


class TestWebhook(Conformance):
    @pytest.fixture(params=["plain", "keyed", "fenced"])
    def receiver(self, request, nowhere, monkeypatch):
        signing_key = base64.b64encode(b"an invented signing key!").decode()
        with Inbox(request.param) as inbox:
            monkeypatch.setenv("HOOK", f"{inbox.url}/{TOKEN}")
            monkeypatch.setenv("SEEN", f"{inbox.url}/{TOKEN}/{{key}}")
            monkeypatch.setenv("NOWHERE", f"http://{nowhere}/{TOKEN}/{{key}}")
            monkeypatch.setenv("SIGNING", f"whsec_{signing_key}")
            variables = {"url_env": "HOOK", "lookup_url_env": "SEEN", "secret_env": "SIGNING"}
            yield Receiver(
                settings={"kind": "webhook", "guarantee": request.param, **variables},
                unreachable={"url_env": "NOWHERE", "lookup_url_env": "NOWHERE"},
                read=inbox.read,
                lose_replies=inbox.lose_replies,
                secrets=[TOKEN, signing_key],
            )


class TestMail(Conformance):
    @pytest.fixture
    def receiver(self, mailroom, nowhere, monkeypatch):
        monkeypatch.setattr(logging.getLogger("mail.log"), "disabled", True)  # The server's own.
        monkeypatch.setenv("SMTP", f"smtp://{smtp.LOGIN}127.0.0.1:{mailroom.ports['starttls']}")
        monkeypatch.setenv("NOWHERE", f"smtp://{smtp.LOGIN}{nowhere}")
        return Receiver(
            settings={"kind": "mail", "url_env": "SMTP", "sender": "desk@example.org", "to": "readers@example.org"},
            unreachable={"url_env": "NOWHERE"},
            read=lambda: mailroom.bodies("plain"),
            interprets={"html": lambda: mailroom.bodies("html")},
            lose_replies=lambda: mailroom.replies.update(DATA=smtp.HANG_UP),
            secrets=["ss-of-the-desk"],
        )


class TestChat(Conformance):
    @pytest.fixture
    def receiver(self, nowhere, monkeypatch):
        with Inbox() as inbox:
            monkeypatch.setenv("CHAT", f"mmost://127.0.0.1:{inbox.port}/{TOKEN}?retry=3&optional=yes")
            monkeypatch.setenv("NOWHERE", f"mmost://{nowhere}/{TOKEN}?optional=yes")

            def read():
                return [post["text"] for post in inbox.held.values()]

            yield Receiver(
                settings={"kind": "chat", "url_env": "CHAT"},
                unreachable={"url_env": "NOWHERE"},
                read=read,
                interprets={"markdown": read, "mentions": read},
                lose_replies=inbox.lose_replies,
                secrets=[TOKEN],
            )
