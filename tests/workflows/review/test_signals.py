"""What Temporal is told of a review, and what becomes of an answer that comes through it."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest
from temporalio.exceptions import ApplicationError
from temporalio.service import ConnectConfig, TLSConfig

from activities.edition import activities
from briefing.failure import BadInput
from briefing.run.status import ENDED, RunStatus
from nightdesk.acts import accounts
from store.access.act_log import Actor
from store.access.users import Role
from store.reports.audit import audit
from store.reviews import approval
from store.runs import find_run
from store.workspace import Workspace
from tests.support.histories import everything_in
from tests.support.outage import fail_writes
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite


def answer(draft, action="approve", **more):
    return {"token": draft.review.token, "action": action, "reviewer": "admin", **more}


async def known_to_temporal(room):
    await room.idle()
    queries = [await room.workflow.query(name) for name in ("review", "state", "__temporal_workflow_metadata")]
    return repr(queries).encode() + await everything_in(room.workflow)


async def refused(room, times):
    async def refusals():
        return len(found := (await room.workflow.query("state"))["refusals"]) == times and found

    return await soon(refusals)


async def test_temporal_has_the_proposal_and_the_refusals_but_not_the_token(room):
    draft = await room.draft()
    token = draft.review.token
    assert (await room.answer(draft, token=token[:-1])).reason == "wrong_token"

    assert [each["reason"] for each in await refused(room, 1)] == ["wrong_token"]
    assert len(bytes.fromhex(token)) == 16
    assert token[:16].encode() not in await known_to_temporal(room)
    record = await room.database.read(lambda tx: audit(tx, find_run(tx, draft.run_id)))
    assert token[:16] not in record.model_dump_json()
    assert (await room.workflow.query("review"))["proposed_topics"] == [
        {"id": topic.id, "title": topic.title, "sentences": [each.text for each in topic.sentences]}
        for topic in draft.topics
    ]


@on_sqlite
async def test_an_operator_can_have_the_token_shown_there(room):
    await room.stop_worker()
    room.workspace = room.workspace.model_copy(update={"show_tokens_in_temporal": True})
    await room.start_worker()
    draft = await room.draft()
    await room.idle()
    assert (await room.workflow.query("review"))["token"] == draft.review.token


@pytest.mark.parametrize(
    ("login", "setting", "shown"),
    [
        ({}, "", False),
        ({"tls": True}, "", False),
        ({"tls": TLSConfig(server_root_ca_cert=b"authority")}, "", False),
        ({"tls": TLSConfig(client_cert=b"ours", client_private_key=b"key")}, "", True),
        ({"api_key": "key"}, "", True),
        ({"api_key": "key"}, "false", False),
    ],
)
def test_by_default_it_is_shown_only_behind_a_login(monkeypatch, login, setting, shown):
    monkeypatch.setenv("NIGHTDESK_SHOW_TOKENS_IN_TEMPORAL", setting)
    client = SimpleNamespace(service_client=SimpleNamespace(config=ConnectConfig("temporal.test:7233", **login)))
    assert activities.shows_tokens(SimpleNamespace(workspace=Workspace(), client=client)) is shown


def test_a_setting_that_is_neither_true_nor_false_is_named(monkeypatch):
    monkeypatch.setenv("NIGHTDESK_SHOW_TOKENS_IN_TEMPORAL", "maybe")
    with pytest.raises(BadInput, match="NIGHTDESK_SHOW_TOKENS_IN_TEMPORAL is 'maybe'"):
        Workspace()


@pytest.mark.thorough
async def test_a_token_that_a_refused_signal_left_in_the_history_is_of_no_use(room, hook):
    other = await room.draft(room.today + timedelta(1))
    await room.draft()
    for mistake in ({"action": "aprove"}, {"reason": "x" * 40_000}, None):
        draft = await room.show() if mistake else other
        await room.workflow.signal("review", answer(draft) | (mistake or {}))

        async def replaced(draft=draft):
            return (await room.show(draft.run_id)).review.token != draft.review.token

        await soon(replaced)
        assert (await room.answer(draft)).reason == "wrong_token"
    assert hook.received == []
    await room.workflow.signal("review", answer(await room.show()))
    assert (await room.until(*ENDED)).status is RunStatus.COMPLETED


@on_sqlite
async def test_the_name_in_a_signal_is_on_record_as_unverified(room):
    draft = await room.draft()
    await room.workflow.signal("review", answer(draft, "edit", edit={"topic": "1", "title": "Retitled"}))

    async def redrafted():
        return (run := await room.show()).revision > draft.revision and run.review and run

    await room.workflow.signal("review", answer(await soon(redrafted)))
    run = await room.until(*ENDED)
    assert {run.revisions[-1].by, run.versions[0].authorised_by, run.reviews[-1].answered_by} == {"admin (unverified)"}
    assert "approved by admin (unverified)" in (await room.answer(draft, token=run.reviews[-1].token)).detail


async def test_a_token_is_replaced_when_someone_who_could_see_it_loses_the_role(room):
    known = [(await room.draft()).review.token]

    async def replaced_by(change, *arguments):
        await room.database.write(change, Actor(by="operator", via="command"), *arguments)
        known.append((await room.show()).review.token)
        return known[-1] != known[-2]

    assert not await replaced_by(accounts.add, "kim", Role.ADMIN, ["coast", "inland"])
    assert not await replaced_by(accounts.grant, "kim", None, ["inland"])
    assert not await replaced_by(accounts.grant, "kim", Role.REVIEWER, ["coast"])
    assert await replaced_by(accounts.grant, "kim", Role.VIEWER, ["coast"])
    assert not await replaced_by(accounts.add, "ann", Role.REVIEWER, [])
    assert not await replaced_by(accounts.remove, "kim")
    assert await replaced_by(accounts.remove, "ann")


def lost_attempt():
    """As when every attempt times out: it is not known to be the database's fault."""
    return ApplicationError("timed out", non_retryable=True)


@on_sqlite
async def test_a_signal_waits_for_a_sync_that_succeeds_whatever_failed_the_others(room, monkeypatch):
    draft = await room.draft()
    await room.idle()
    failing = [True]
    failures = fail_writes(monkeypatch, room.database, lambda: failing, once=False, error=lost_attempt)
    await room.workflow.signal("review", answer(draft))
    await soon(lambda: len(failures) > 3)
    failing.clear()
    run = await room.until(*ENDED)
    assert (run.status, run.refusals) == (RunStatus.COMPLETED, ())


async def test_a_signal_that_is_brought_again_is_neither_applied_nor_refused_again(room, monkeypatch):
    draft = await room.draft()
    await room.idle()
    sync, lost = activities._sync, []

    def lose_the_answer(tx, request):
        if request.signals and request.signals[-1].id not in lost:
            lost.append(request.signals[-1].id)
            raise lost_attempt()
        return sync(tx, request)

    monkeypatch.setattr(activities, "_sync", lose_the_answer)
    await room.workflow.signal("review", "yes")
    await room.workflow.signal("review", answer(draft))
    await room.closed()
    await room.reset()
    await room.closed()
    run = await room.show()
    assert (run.status, [each.reason for each in run.refusals]) == (RunStatus.COMPLETED, ["malformed"])
    assert lost


@on_sqlite
async def test_a_signal_that_breaks_the_code_is_refused_on_record_and_the_run_goes_on(room, monkeypatch):
    draft = await room.draft()
    with monkeypatch.context() as patch:
        patch.setattr(approval, "answer_review", lambda *_: json.loads("{"))
        await room.workflow.signal("review", answer(draft))
        assert [each["reason"] for each in await refused(room, 2)] == ["failed", "exposed"]
    assert (await room.approve(await room.show())).status is RunStatus.COMPLETED
