"""The webhook's request, and how each answer is read."""

import base64
import json
import logging
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
import standardwebhooks

from activities.targets.base import NoAnswer, NotDelivered, Receipt
from activities.targets.webhook import WebhookTarget
from briefing.edition import Topic
from tests.activities.targets.parcels import bilingual, parcel, topic, withdrawal, written
from tests.support.server import HANG_UP, Reply, Server

PATH = "/hook/private-path?token=private-token"
SECRET = "whsec_" + base64.b64encode(b"an invented signing key!").decode()


@pytest.fixture
def receiver():
    with Server({PATH: Reply()}) as server:
        yield server


def hook(origin, lookup_url=None, secret_env=None, timeout_seconds=10):
    return WebhookTarget(origin + PATH, lookup_url=lookup_url, secret_env=secret_env, seconds=timeout_seconds)


async def test_every_send_posts_the_same_body_under_the_same_key(receiver):
    edition = parcel(topic("電動渡輪啟航"))

    for _ in range(2):
        assert await hook(receiver.url).send(edition) == Receipt("the receiver answered 200 OK")

    first, second = receiver.requests
    assert (first.method, first.body) == ("POST", second.body)
    assert first.headers["Idempotency-Key"] == first.headers["webhook-id"] == edition.key
    assert (first.headers["Content-Type"], first.headers["webhook-signature"]) == ("application/json", None)
    assert json.loads(first.body) == {
        "type": "edition.published",
        "timestamp": "2026-12-25T09:30:00Z",
        "data": {
            "domain": "harbour",
            "date": "2026-12-25",
            "version": 1,
            "corrected": False,
            "digest": edition.digest,
            "topics": [edition.briefing.topics[0].model_dump(mode="json")],
        },
    }


async def test_a_receiver_gets_every_language_with_the_quotes_and_the_models_name(receiver):
    await hook(receiver.url).send(bilingual(written()))

    (sent,) = json.loads(receiver.requests[0].body)["data"]["topics"]
    assert Topic.model_validate(sent) == written()


async def test_a_withdrawal_has_the_next_version_and_no_topics(receiver):
    await hook(receiver.url).send(withdrawal())

    event = json.loads(receiver.requests[0].body)
    assert (event["type"], event["data"]["version"], event["data"]["topics"]) == ("edition.withdrawn", 2, [])


async def test_a_receiver_is_told_of_a_correction(receiver):
    await hook(receiver.url).send(parcel(version=2))

    assert json.loads(receiver.requests[0].body)["data"]["corrected"] is True


async def test_a_receiver_can_verify_the_signature(receiver, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", SECRET + "\n")

    await hook(receiver.url, secret_env="HOOK_SECRET").send(parcel(topic("電動渡輪啟航")))

    (request,) = receiver.requests
    assert standardwebhooks.Webhook(SECRET).verify(request.body, dict(request.headers))["data"]["version"] == 1


@pytest.mark.parametrize("secret", [None, "", "whsec_", "whsec_abcde", "open sesame, please", "密碼"])
async def test_without_a_usable_secret_nothing_is_sent(receiver, monkeypatch, secret):
    monkeypatch.delenv("HOOK_SECRET", raising=False)
    if secret is not None:
        monkeypatch.setenv("HOOK_SECRET", secret)

    assert await hook(receiver.url, secret_env="HOOK_SECRET").send(parcel()) == NotDelivered(
        "HOOK_SECRET is not a signing secret: it should be whsec_ followed by base64"
        if secret
        else "the signing secret is missing: set HOOK_SECRET in the worker's environment"
    )
    assert receiver.requests == []


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply(status=204), Receipt),
        (Reply(status=299), Receipt),
        (Reply(PATH.encode(), status=404), NotDelivered),
        (Reply(status=307, headers={"Location": PATH}), NoAnswer),
        (Reply(status=302, headers={"Location": "http://["}), NoAnswer),
        (Reply(status=503, headers={"Retry-After": "1"}), NoAnswer),
        (Reply(headers={f"not a header {PATH}": ""}), NoAnswer),
        (HANG_UP, NoAnswer),
    ],
)
async def test_each_answer_is_read_after_one_request_and_the_address_stays_secret(receiver, caplog, reply, outcome):
    receiver.routes[PATH] = reply

    with caplog.at_level(logging.INFO):
        delivery = await hook(receiver.url).send(parcel())

    assert type(delivery) is outcome
    assert len(receiver.requests) == 1
    assert "private" not in delivery.detail + caplog.text


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        ("9" * 400, float("inf")),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 0),
        ("Sun Nov  6 08:49:37 1994", 0),
        ("-1", None),
        ("nan", None),
        ("", None),
    ],
    ids=lambda value: str(value)[:12],
)
async def test_a_refusal_says_when_to_try_again(receiver, header, seconds):
    receiver.routes[PATH] = Reply(status=429, headers={"Retry-After": header})

    assert await hook(receiver.url).send(parcel()) == NotDelivered(
        "the receiver refused it with 429 Too Many Requests", seconds
    )


async def test_a_date_to_try_again_becomes_a_wait(receiver):
    later = format_datetime(datetime.now(UTC) + timedelta(hours=5), usegmt=True)
    receiver.routes[PATH] = Reply(status=429, headers={"Retry-After": later})

    assert round((await hook(receiver.url).send(parcel())).retry_after / 3600) == 5


async def test_a_receipt_does_not_wait_for_a_body_that_never_ends(receiver):
    def endless():
        while not receiver.closing.wait(0.01):
            yield b"thanks"

    receiver.routes[PATH] = Reply(endless())

    assert isinstance(await hook(receiver.url, timeout_seconds=300).send(parcel()), Receipt)


async def test_silence_after_the_request_may_mean_that_it_arrived(receiver):
    await hook(receiver.url).send(parcel())  # The first send of a process also loads its certificates.
    receiver.routes[PATH] = lambda _: receiver.closing.wait() and HANG_UP

    assert await hook(receiver.url, timeout_seconds=1).send(parcel()) == NoAnswer("no answer within 1 s")


async def test_a_refused_connection_is_not_delivered(port):
    refusal = await hook(f"http://127.0.0.1:{port.getsockname()[1]}", timeout_seconds=2).send(parcel())

    assert isinstance(refusal, NotDelivered)
    assert refusal.detail.startswith("could not connect")
    assert "private" not in refusal.detail


async def test_a_handshake_that_never_finishes_is_not_delivered(port):
    port.listen()

    delivery = await hook(f"https://127.0.0.1:{port.getsockname()[1]}", timeout_seconds=0.3).send(parcel())

    assert delivery == NotDelivered("could not connect within 0.3 s")


async def test_a_proxy_that_refuses_the_tunnel_has_passed_nothing_on(receiver, port, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", receiver.url)  # It answers CONNECT with 501.

    assert await hook(f"https://127.0.0.1:{port.getsockname()[1]}").send(parcel()) == NotDelivered(
        "could not connect: check the address and any proxy settings (ProxyError)"
    )


async def test_a_user_and_password_in_the_address_are_sent_as_basic_authentication(receiver):
    await hook(receiver.url.replace("//", "//desk:p%40ss@")).send(parcel())

    assert receiver.requests[0].headers["Authorization"] == "Basic " + base64.b64encode(b"desk:p@ss").decode()


@pytest.mark.parametrize(
    ("reply", "arrived"),
    [(Reply(), True), (Reply(status=202), False), (Reply(status=404), False), (HANG_UP, False)],
)
async def test_only_a_200_from_the_look_up_address_means_arrived(receiver, reply, arrived):
    receiver.routes[f"/seen/{parcel().key}"] = reply

    assert await hook(receiver.url, lookup_url=receiver.url + "/seen/{key}").look_up(parcel()) is arrived
    assert [(request.method, request.path) for request in receiver.requests] == [("GET", "/seen/key-2026-12-25-1")]


async def test_without_a_look_up_address_nothing_is_asked(receiver):
    assert not await hook(receiver.url).look_up(parcel())
    assert receiver.requests == []
