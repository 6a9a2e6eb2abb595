"""Apprise's real plugins, each pointed at a server on loopback."""

import json
import logging
import re

import pytest
from apprise.manager_plugins import NotificationManager
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from activities.targets.base import NoAnswer, Receipt
from activities.targets.chat.markup import MARKUPS
from activities.targets.chat.target import divided
from activities.targets.outline import OutlineLine
from briefing.failure import BadInput
from tests.activities.targets.parcels import bilingual, parcel, topic, withdrawal
from tests.support.server import HANG_UP, Reply, Server

ADDRESSES = {
    "discord": f"discord://{'1' * 18}/{'hush' * 16}",
    "slack": "slack://T1/B2/hush",
    "telegram": "tgram://123456789:hush/100",
    "matrix": "matrix://hush@{host}/!room:example.org?mode=off",
    "mattermost": "mmost://{host}/hush",
    "json": "json://{host}/hush",
}
# What each service reads as the message, and in which language.
READERS = {
    "discord": (lambda post: post["content"], "markdown"),
    "slack": (lambda post: post["attachments"][0]["text"], "html"),
    "telegram": (lambda post: post["text"], "html"),
    "matrix": (lambda post: post["formatted_body"], "html"),
    "mattermost": (lambda post: post["text"], "markdown"),
    "json": (lambda post: post["message"], "text"),
}
HOSTILE = "- @everyone @room <!channel> <@123> <b>b</b> *a* _b_ `c` [d](trap) &amp; :tada: 碼頭"


class Room(Server):
    def __init__(self):
        super().__init__()
        self.posts, self.replies = [], []

    def answer(self, request):
        if "/_matrix/" in request.path and "/send/" not in request.path:
            return Reply(b'{"user_id": "@desk:example.org", "room_id": "!room:example.org"}')
        self.posts.append(json.loads(request.body))
        return self.replies.pop(0) if self.replies else Reply(b"ok" if "/slack/" in request.path else b"{}")


@pytest.fixture
def room(monkeypatch):
    with Room() as room:
        plugins = NotificationManager()
        for scheme, address in [("discord", "notify_url"), ("slack", "webhook_url"), ("tgram", "notify_url")]:
            monkeypatch.setattr(plugins[scheme], address, f"{room.url}/{scheme}/")
        monkeypatch.setattr(plugins["matrix"], "request_rate_per_sec", 0)
        yield room


@pytest.fixture
def chat(opened, room, monkeypatch):
    def chat(service, suffix="", **settings):
        monkeypatch.setenv("CHAT", ADDRESSES[service].format(host=f"127.0.0.1:{room.port}") + suffix)
        return opened(kind="chat", url_env="CHAT", **settings)

    return chat


async def send_all(target, edition):
    return [await target.send(edition, part) for part in target.parts(edition)]


def as_shown(text, language):
    if language == "markdown":
        text = MarkdownIt().render(text)
    shown = text if language == "text" else html.fromstring(f"<div>{text}</div>").text_content()
    return shown.replace("\N{ZERO WIDTH SPACE}", "")


@pytest.mark.parametrize("service", ADDRESSES)
async def test_each_service_shows_hostile_text_as_it_is_and_no_token_is_logged(chat, room, caplog, service):
    caplog.set_level(logging.DEBUG)
    edition = parcel(topic(HOSTILE, HOSTILE, url="https://gazette.example/@everyone_(a)"), version=2)

    (delivery,) = await send_all(chat(service), edition)

    read, language = READERS[service]
    (text,) = map(read, room.posts)
    assert isinstance(delivery, Receipt)
    assert as_shown(text, language).count(HOSTILE) == 2
    assert "This is version 2 of this edition" in text
    assert "https://gazette.example/%40everyone_%28a%29" in text
    assert not re.search(r"@\w|<[!@]", text)
    assert "hush" not in caplog.text + delivery.detail


async def test_the_address_may_choose_the_format(chat, room):
    await send_all(chat("matrix", "&format=text"), parcel())

    assert room.posts[0]["body"].startswith("Harbour Daily · 25 December 2026\n\nHarbour ferry goes electric\n")


async def test_a_withdrawal_is_a_short_notice(chat, room):
    await send_all(chat("discord"), withdrawal(language="zh-TW", name="港口日報"))

    assert [as_shown(post["content"], "markdown") for post in room.posts] == [
        "港口日報 · 2026年12月25日 · 已撤回\n本期已於2026年12月25日 10:30（UTC）撤回。\n"
    ]


async def test_a_long_edition_is_divided_between_topics_within_the_limit(chat, room):
    edition = parcel(*(topic(f"Berth {number}", ":a: " * 120) for number in range(4)))

    await send_all(chat("discord", "?overflow=split"), edition)

    texts = [post["content"] for post in room.posts]
    assert [re.findall(r"^\(\d/\d\)|Berth \d", text) for text in texts] == [
        ["(1/2)", "Berth 0", "Berth 1"],
        ["(2/2)", "Berth 2", "Berth 3"],
    ]
    assert max(map(len, texts)) <= 2000


@pytest.mark.parametrize(
    ("service", "suffix", "names", "field", "second"),
    [
        ("mattermost", "?to=quay,dock", ("dock", "quay"), "channel", "quay"),
        ("telegram", "/200", ("100", "200"), "chat_id", 200),
    ],
)
async def test_a_part_is_one_message_to_one_recipient(chat, room, service, suffix, names, field, second):
    target, edition = chat(service, suffix), parcel(topic("Tides", "High water. " * 400))
    assert target.parts(edition) == tuple(f"part {n} of 3 to {name}" for name in names for n in (1, 2, 3))
    assert {target.recipient(part) for part in target.parts(edition)} == set(names)

    await target.send(edition, f"part 2 of 3 to {names[1]}")

    assert [(post[field], post["text"][:5]) for post in room.posts] == [(second, "(2/3)")]


@pytest.mark.parametrize(
    "reply",
    [Reply(status=400), Reply(status=503), Reply(status=307, headers={"Location": "/hush"}), HANG_UP],
    ids=["400", "503", "307", "hang up"],
)
async def test_anything_but_success_is_a_doubt_after_one_request_whatever_the_address_asks(chat, room, reply):
    room.replies.append(reply)

    (delivery,) = await send_all(chat("json", "?retry=3&wait=0&optional=yes&redirect=yes"), parcel())

    assert (type(delivery), len(room.posts)) == (NoAnswer, 1)


@pytest.mark.parametrize("service", ["discord", "matrix"])
@pytest.mark.parametrize(("seconds", "outcome", "posts"), [(0, Receipt, 2), (600, NoAnswer, 1)])
async def test_a_plugins_own_resend_after_429_must_fit_in_the_timeout(chat, room, service, seconds, outcome, posts):
    body = json.dumps({"retry_after_ms": seconds * 1000}).encode()
    limits = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 0} if not seconds else {"Retry-After": seconds}
    room.replies.append(Reply(body, 429, limits))

    (delivery,) = await send_all(chat(service, timeout_seconds=300), parcel())

    assert (type(delivery), len(room.posts)) == (outcome, posts)


@pytest.mark.parametrize(
    ("address", "why"),
    [
        ("tgram://123456789:hush", "must name its chat"),
        ("tgram://123456789:hush/?detect=yes", "must name its chat"),
        ("tgram://123456789:hush/100/1oo", "is not a chat's"),
        ("matrix://desk:hush@example.org", "must name its room"),
        ("slack://xoxb-1234-hush", "must name its channel"),
        ("mmost://example.org/hush?mode=bot", "must name its channel"),
        ("mmost://example.org/hush?to=qu!ay", "is not a chat's"),
    ],
)
def test_an_address_that_leaves_apprise_to_pick_the_recipient_is_refused(opened, monkeypatch, address, why):
    monkeypatch.setenv("CHAT", address)

    with pytest.raises(BadInput, match=why) as raised:
        opened(kind="chat", url_env="CHAT")
    assert "hush" not in str(raised.value)


def test_a_recipient_keeps_its_parts_when_another_is_mended_and_a_secret_one_is_not_named(opened, monkeypatch):
    def parts(topics):
        monkeypatch.setenv("CHAT", f"ntfy://example.org/{topics}?mode=private")
        return set(opened(kind="chat", url_env="CHAT").parts(parcel()))

    mistyped, mended = parts("hush-quay/hush-xdock"), parts("hush-quay/hush-dock")

    assert (len(mistyped & mended), len(mistyped | mended)) == (1, 3)
    assert "hush" not in str(mistyped | mended)


async def test_no_message_is_long_enough_for_slack_to_cut(chat, room):
    await send_all(chat("slack"), parcel(*(topic(f"Berth {number}", "碼頭 & quay. " * 150) for number in range(8))))

    texts = [post["attachments"][0]["text"] for post in room.posts]
    assert max(len(text.encode()) for text in texts) < 8000
    assert "".join(texts).count("碼頭") == 8 * 150


async def test_discord_is_asked_to_confirm_only_what_it_has_saved(chat, room):
    await send_all(chat("discord", "?thread=7"), parcel())

    assert room.requests[0].path.endswith("?thread_id=7&wait=true")


@settings(max_examples=40, deadline=None)
@given(
    texts=st.lists(st.text("ab *<&@碼。🚢", min_size=1, max_size=150), min_size=1, max_size=3),
    language=st.sampled_from(list(MARKUPS)),
    limit=st.integers(40, 200),
)
def test_dividing_loses_no_text_and_breaks_no_markup(texts, language, limit):
    texts = [f"x{text}x" for text in texts]

    sent = divided([[OutlineLine(text)] for text in texts], MARKUPS[language], lambda text: len(text.encode()) <= limit)

    assert max(len(text.encode()) for text in sent) <= limit
    shown = "".join(as_shown(re.sub(r"^\(\d+/\d+\) ", "", text), language) for text in sent)
    assert "".join(shown.split()) == "".join("".join(texts).split())


async def test_a_channel_gets_its_own_language_with_the_original_beside_it(chat, room):
    await send_all(chat("json", language="zh-TW"), bilingual())

    (post,) = room.posts
    assert "渡輪啟航\n本則由語言模型譯自英文。\n渡輪於週五啟航。" in post["message"]
    assert post["message"].endswith("來源原文：「The ferry sailed on Friday.」")
