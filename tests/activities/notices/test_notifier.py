"""What is sent, to whom and how often. Dead sources stand for any notice here, as they need no run."""

import asyncio
import json
import logging
from dataclasses import replace
from datetime import timedelta
from typing import get_args
from zoneinfo import ZoneInfo

import pytest

from activities.notices import phrases
from activities.notices.notifier import Notifier
from activities.notices.recipients import recipients_of
from briefing.failure import BadInput
from briefing.notices import Notice
from briefing.policy import Policy
from briefing.policy.notices import NoticeKind
from briefing.sources import SourceRecord
from store import values
from store.memory import sources
from store.notices import log
from tests.activities.targets.mailroom import Mailroom
from tests.activities.targets.test_chat import ADDRESSES, HOSTILE, READERS, as_shown, room  # noqa: F401 - `room` is a fixture.
from tests.support.phones import SECRET, Phones
from tests.support.server import Reply
from tests.workflows.newsroom import on_sqlite

FEEDS = [f"https://outlet-{number}.example/feed" for number in range(40)]


@pytest.fixture
def phones(monkeypatch):
    with Phones(monkeypatch) as phones:
        yield phones


class Desk:
    def __init__(self, workspace, database):
        self.workspace, self.database = workspace, database
        workspace.policy_file("coast").parent.mkdir(parents=True)
        self.set(notify={"to": ["EDITOR"]})

    def set(self, **keys):
        self.workspace.policy_file("coast").write_text(json.dumps({"sources": FEEDS, **keys}))

    def read(self, *urls, failing_hours=0, failures=3):
        now = self.database.clock()
        facts = {"first_seen": now - timedelta(100), "last_seen": now, "last_ok": now - timedelta(hours=failing_hours)}
        facts |= {"failures_in_a_row": failures, "last_error": "HTTP 404"} if failing_hours else {}
        with self.database.writing() as tx:
            sources.note_visits(
                tx, [sources.Note(SourceRecord(domain="coast", url=url, **facts), None) for url in urls]
            )

    async def tell(self):
        return await Notifier(self.workspace, self.database).tell("coast")

    @property
    def entries(self):
        with self.database.reading() as tx:
            return log.listed(tx, "coast", 100)


@pytest.fixture
def desk(workspace, database, phones):
    return Desk(workspace, database)


async def test_many_dead_sources_and_many_workers_make_one_message_for_each_outage(desk, phones, clock):
    desk.read(*FEEDS[:30], "https://left-the-policy.example/", failing_hours=73)
    desk.read(FEEDS[30], failing_hours=71)
    desk.read(FEEDS[31], failing_hours=500, failures=1)
    assert sum(await asyncio.gather(*(desk.tell() for _ in range(6)))) == 1
    assert phones.titles() == ["A source has stayed dead"]
    assert (phones.last().count("HTTP 404"), phones.last().endswith("… and 25 more")) == (5, True)

    clock.advance(days=30)
    desk.read(FEEDS[0])
    assert await desk.tell() == 0
    clock.advance(days=4)
    desk.read(FEEDS[0], failing_hours=96)
    assert (await desk.tell(), FEEDS[0] in phones.last(), FEEDS[1] in phones.last()) == (1, True, False)


async def test_a_refusal_is_retried_for_that_address_alone_with_growing_pauses_that_end(desk, phones, clock):
    desk.set(notify={"to": ["EDITOR", "CHIEF"]})
    phones.faults["chief"] = [Reply(status=500)] * 99
    desk.read(FEEDS[0], failing_hours=80)
    for attempt, pause in enumerate([*log.PAUSES, timedelta(9), timedelta(9)], start=1):
        await desk.tell()
        clock.advance(seconds=pause.total_seconds() - 30)
        await desk.tell()
        assert phones.hits[f"/chief/{SECRET}"] == min(attempt, 8)
        clock.advance(seconds=30)
    assert [(each.recipient, each.status, each.attempts) for each in desk.entries] == [
        ("CHIEF", "failed", 8),
        ("EDITOR", "sent", 1),
    ]
    assert len(phones.titles()) == 1


async def test_a_sender_that_dies_after_its_claim_loses_nothing(desk, phones, clock):
    desk.read(FEEDS[0], failing_hours=80)
    assert await Notifier(desk.workspace, desk.database).has_news("coast", desk.workspace.read_policy("coast"))
    assert await desk.database.write(log.claim, "coast", "EDITOR", [desk.entries[0].key])
    assert await desk.tell() == 0
    clock.advance(minutes=1)
    assert (await desk.tell(), desk.entries[0].status, desk.entries[0].error) == (1, "sent", None)


@on_sqlite
@pytest.mark.parametrize(
    ("address", "error"),
    [("", "EDITOR is not set"), (SECRET, "should be an Apprise address"), (f"pigeon://{SECRET}", "Apprise cannot use")],
)
async def test_an_unusable_address_is_shown_and_the_notice_waits_for_it(desk, phones, monkeypatch, address, error):
    desk.read(FEEDS[0], failing_hours=80)
    with monkeypatch.context() as broken:
        broken.setenv("EDITOR", address)
        assert [await desk.tell() for _ in range(10)] == [0] * 10
    (entry,) = desk.entries
    assert (entry.status, entry.attempts, error in entry.error, SECRET in entry.error) == ("pending", 0, True, False)
    assert await desk.tell() == 1


@on_sqlite
async def test_a_notice_lapses_with_its_occasion_and_comes_back_with_it(desk, phones, clock):
    phones.faults["editor"] = [Reply(status=500)]
    desk.read(FEEDS[0], failing_hours=80)
    await desk.tell()
    clock.advance(minutes=1)
    desk.set(notify={"to": ["EDITOR"], "dead_source_hours": 0})
    assert (await desk.tell(), desk.entries[0].status) == (0, "lapsed")
    desk.set(notify={"to": ["EDITOR"]}, languages=["zh-TW"], timezone="Asia/Taipei")
    assert (await desk.tell(), phones.titles()) == (1, ["來源持續無法讀取"])
    assert "(Asia/Taipei) 起未曾讀取成功" in phones.last()


POLICY = Policy.model_validate({"sources": FEEDS, "notify": {"to": "CHAT"}})
VOICE = phrases.Voice("coast", HOSTILE, "en", ZoneInfo("UTC"), lambda path: f"https://desk.example{path}")


def waiting(*details):
    return Notice(kind="review_waiting", occasion="", subject="coast", path="/runs/coast.1/review", details=details)


@pytest.mark.parametrize("service", ADDRESSES)
async def test_a_sources_words_stay_text_in_each_service_and_the_link_always_fits(room, monkeypatch, caplog, service):  # noqa: F811
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("CHAT", ADDRESSES[service].format(host=f"127.0.0.1:{room.port}"))
    recipient = recipients_of(POLICY, "review_waiting")["CHAT"]
    assert await recipient.tell([waiting(HOSTILE.replace(" ", "\n"))], VOICE) is None
    assert await recipient.tell([waiting(*["碼" * 9_000] * 50)] * 50, VOICE) is None

    read, language = READERS[service]
    hostile, long = map(read, room.posts)
    assert as_shown(hostile, language).count(HOSTILE) == 2
    assert not any(mention in hostile for mention in ("@everyone", "@room", "<!channel>", "<@123>"))
    assert "A review is waiting" in json.dumps(room.posts[0])
    assert "https://desk.example/runs/coast.1/review" in long
    assert len(long) <= {"discord": 2_000, "telegram": 4_096, "mattermost": 4_000}.get(service, 32_768)
    assert SECRET not in caplog.text


def test_mail_has_a_subject_and_each_recipient_is_told_apart(monkeypatch, tmp_path):
    with Mailroom(tmp_path / "authority.pem") as mailroom:
        server = f"127.0.0.1:{mailroom.ports['plain']}"
        monkeypatch.setenv("CHAT", f"mailto://{server}?from=desk@example.org&to=editor@example.org,chief@example.org")
        recipients = recipients_of(POLICY, "review_waiting")
        assert list(recipients) == ["CHAT", "CHAT#2"]
        assert asyncio.run(recipients["CHAT#2"].tell([waiting("<script>")], VOICE)) is None
    (message,) = mailroom.messages
    assert (message["Subject"], message["To"]) == ("coast: A review is waiting", "editor@example.org")
    assert "&lt;\u200bscript&gt;" in mailroom.bodies("html")[0]


@pytest.mark.parametrize("kind", [*get_args(NoticeKind), "test"])
def test_every_kind_has_a_heading_in_each_language(kind):
    assert VOICE.title(kind).isascii()
    assert not any(map(str.isascii, replace(VOICE, language="zh-TW").title(kind).removeprefix("coast: ")))


@on_sqlite
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"notify": {"to": [f"tgram://{SECRET}/1"]}}, r"notify.to\[1\]: .* give the variable's name as url_env"),
        ({"notify": {"to": {"url": f"tgram://{SECRET}/1"}}}, "give the variable's name as url_env"),
        ({"notify": {"to": [{"url_env": "A", "only": ["failed"]}]}}, "should be 'review_waiting', "),
        ({"notify": {"escalate_to": [{"url_env": "A", "only": "source_dead"}]}}, "list it under `to`"),
        ({"notify": {"remind_hour": 1}}, "did you mean remind_hours"),
        ({"notify": {"remind_hours": -1}}, "greater than or equal to 0"),
        ({"heartbeat_url": f"monitor.example/{SECRET}"}, "heartbeat_url: should be an http"),
        ({"heartbeat_url": "https://monitor.example/", "heartbeat_url_env": "A"}, "not both"),
        ({"review": {"low_risk": {"allowed_gaps": ["source_faild"]}}}, "'source_failed'"),
    ],
)
def test_a_mistake_in_the_policy_is_named_and_no_address_is_repeated(desk, keys, message):
    desk.set(**keys)
    with pytest.raises(BadInput, match=message) as raised:
        desk.workspace.read_policy("coast")
    assert SECRET not in str(raised.value)


@on_sqlite
def test_the_heartbeats_address_is_not_stored_with_the_policy(desk, phones):
    desk.set(heartbeat_url=phones.monitor)
    policy = desk.workspace.read_policy("coast")
    with desk.database.writing() as tx:
        assert SECRET not in values.load_json(tx, values.keep(tx, policy)) + repr(policy)
    assert policy.heartbeat_url == phones.monitor
