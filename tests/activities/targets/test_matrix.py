"""Apprise's Matrix plugin against a home server that keeps to the specification, and limits logins as Synapse does."""

import asyncio
import json
from urllib.parse import unquote

import pytest
from apprise.plugins.matrix import NotifyMatrix

from activities.targets.base import NoAnswer, NotDelivered, Receipt
from activities.targets.chat import matrix
from tests.activities.targets.parcels import parcel
from tests.support.models import as_json
from tests.support.server import HANG_UP, Server

LOGINS_IN_A_BURST = 5


class HomeServer(Server):
    def __init__(self):
        super().__init__()
        self.logins, self.tokens, self.messages, self.made = 0, {"own-token"}, {}, []
        self.loses_replies = False

    def answer(self, request):
        verb, *rest = unquote(request.path).partition("?")[0].removeprefix("/_matrix/client/v3/").split("/")
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if verb == "login":
            return self.log_in(json.loads(request.body))
        if verb == "register":
            self.made.append("account")
            return as_json({"access_token": "own-token", "user_id": "@dsek:example.org"})
        if token not in self.tokens:
            return as_json({"errcode": "M_UNKNOWN_TOKEN"}, 401)
        match verb, rest:
            case "logout", _:
                self.tokens.remove(token)
            case "createRoom", _:
                self.made.append("room")
            case "rooms", [_, "send", _, transaction]:
                self.messages.setdefault((token, transaction), json.loads(request.body))
                if self.loses_replies:
                    return HANG_UP
            case ("join" | "profile", [name]) if not name.startswith(("#desk:", "@kim:", "!")):
                return as_json({"errcode": "M_NOT_FOUND"}, 404)
        return as_json({"room_id": "!room:example.org", "user_id": "@desk:example.org"})

    def log_in(self, given):
        if (given["identifier"]["user"], given["password"]) != ("desk", "hush"):
            return as_json({"errcode": "M_FORBIDDEN"}, 403)
        if self.logins >= LOGINS_IN_A_BURST:
            return as_json({"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 330_000}, 429)
        self.logins += 1
        self.tokens.add(token := f"token-{self.logins}")
        return as_json({"access_token": token, "user_id": "@desk:example.org", "device_id": token})


@pytest.fixture
def home(monkeypatch):
    monkeypatch.setattr(NotifyMatrix, "request_rate_per_sec", 0)
    with HomeServer() as home:
        yield home
        matrix.log_out()


@pytest.fixture
def send(home, opened, monkeypatch):
    async def send(to="#desk", login="desk:hush", scheme="matrix"):
        monkeypatch.setenv("CHAT", f"{scheme}://{login}@127.0.0.1:{home.port}/{to}")
        target, edition = opened(kind="chat", url_env="CHAT"), parcel()
        return await target.send(edition, *target.parts(edition))

    return send


@pytest.mark.parametrize(
    ("mistake", "why"),
    [
        ({"to": "#dsek"}, "the room does not exist"),
        ({"to": "@kmi"}, "the user does not exist"),
        ({"login": "dsek:hush"}, "the login was refused"),
        ({"login": "wrong-token"}, "the login was refused"),
    ],
)
async def test_a_mistyped_address_is_not_delivered_and_makes_nothing(home, send, mistake, why):
    delivery = await send(**mistake)

    assert (type(delivery), home.made, home.messages) == (NotDelivered, [], {})
    assert (why in delivery.detail, delivery.recipient_only) == (True, "to" in mistake)


@pytest.mark.parametrize(("login", "logins"), [("desk:hush", 1), ("own-token", 0)])
async def test_many_messages_share_one_login_and_none_is_taken_for_a_repeat(home, send, login, logins):
    deliveries = await asyncio.gather(*(send(to, login) for to in ("#desk", "!room:example.org", "@kim") * 3))

    assert ({type(each) for each in deliveries}, len(home.messages), home.logins) == ({Receipt}, 9, logins)
    matrix.log_out()
    assert home.tokens == {"own-token"}


async def test_the_device_keeps_its_encryption_keys_from_one_message_to_the_next(home, send, monkeypatch):
    monkeypatch.setattr(NotifyMatrix, "base_url", home.url)  # Apprise encrypts only for an address with TLS.

    assert [type(await send(scheme="matrixs")) for _ in range(2)] == [Receipt, Receipt]

    uploads = [each for each in home.requests if each.path.endswith("/keys/upload") and b"device_keys" in each.body]
    assert (len(uploads), len({each["sender_key"] for each in home.messages.values()})) == (1, 1)
    assert len({each["session_id"] for each in home.messages.values()}) == 2


async def test_a_login_that_was_revoked_costs_one_attempt(home, send):
    await send()
    home.tokens.clear()

    assert [type(await send()) for _ in range(3)] == [NotDelivered, Receipt, Receipt]
    assert (home.logins, len(home.messages)) == (2, 3)


async def test_a_login_that_has_to_wait_is_certainly_not_a_delivery(home, send):
    home.logins = LOGINS_IN_A_BURST

    assert isinstance(await send(), NotDelivered)


async def test_a_message_whose_reply_is_lost_may_have_arrived(home, send):
    home.loses_replies = True

    assert (type(await send()), len(home.messages)) == (NoAnswer, 1)
