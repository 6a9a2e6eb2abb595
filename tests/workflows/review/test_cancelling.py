"""Cancels and resets, at every point of a run."""

from datetime import timedelta
from functools import partial
from types import SimpleNamespace

import pytest
from temporalio.client import WorkflowExecutionStatus
from temporalio.exceptions import ApplicationError

from activities.delivery.activities import DeliveryActivities
from activities.services import Services
from briefing.messages import STORE_UNAVAILABLE, Route
from briefing.run.status import ENDED, RunStatus
from tests.support.outage import fail_writes
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.workflows.newsroom import effect


async def test_a_cancel_before_any_worker_has_seen_the_run(room, outlets):
    await room.stop_worker()
    await room.start()
    await room.workflow.cancel()
    await room.start_worker()
    assert await room.closed() is WorkflowExecutionStatus.CANCELED
    assert ((await room.show()).status, outlets[0].requests) == (RunStatus.CANCELLED, [])


async def test_a_cancel_in_the_middle_of_a_node_does_not_wait_for_it(room, outlets):
    outlets[0].hold("/tidal-array")
    await room.start()
    await soon(lambda: outlets[0].hits["/tidal-array"])
    await room.workflow.cancel()
    assert await room.closed() is WorkflowExecutionStatus.CANCELED
    run = await room.show()
    assert (run.status, run.ending) == (RunStatus.CANCELLED, "cancelled through Temporal")
    await room.keep_history("edition-cancelled")
    outlets[0].released.set()


async def test_a_result_that_comes_after_a_cancel_is_refused_and_recorded(room, outlets):
    outlets[0].hold("/feed")
    await room.start()
    await soon(lambda: outlets[0].hits["/feed"])
    await room.cancel()  # In SQL alone: the workflow is not told, and its activity runs on.
    outlets[0].released.set()
    await room.closed()
    run = await room.show()
    assert {(each.subject, each.reason) for each in run.refusals} == {("read_source", "revoked")}
    assert [each.node for each in run.checkpoints] == ["run_init", "load_domain_policy"]


@pytest.mark.thorough
async def test_a_cancelled_runs_token_approves_neither_it_nor_its_successor(room, hook):
    first = await room.draft()
    await room.workflow.cancel()
    await room.until(RunStatus.CANCELLED)
    second = await room.draft()
    assert (second.run_id, second.review.digest) == (f"{room.edition.id}.2", first.review.digest)
    assert (await room.answer(first)).reason == "stale_token"
    assert (await room.answer(second, token=first.review.token)).reason == "stale_token"
    await room.workflow.cancel()
    assert ((await room.until(*ENDED)).status, hook.received) == (RunStatus.CANCELLED, [])


@pytest.mark.thorough
async def test_a_new_run_that_meets_the_closing_workflow_is_not_lost(room):
    await room.draft()
    await room.idle()
    await room.stop_worker()
    await room.workflow.cancel()
    await room.cancel()
    second = await room.start()
    await room.start_worker()
    await room.until(RunStatus.WAITING_FOR_HUMAN, run=second)
    await room.workflow.cancel()
    assert (await room.until(*ENDED, run=second)).ending == "cancelled through Temporal"


@pytest.mark.thorough
async def test_a_cancel_beats_an_approval_that_no_worker_has_acted_on(room, hook):
    draft = await room.draft()
    await room.stop_worker()
    await room.answer(draft)
    await room.workflow.cancel()
    await room.start_worker()
    await room.closed()
    assert ((await room.show()).status, hook.received, room.site_pages()) == (RunStatus.CANCELLED, [], [])
    # Nothing can have arrived, so the events that the approval had reserved are free again.
    assert (await room.draft(room.today + timedelta(1))).topics == draft.topics


@pytest.mark.thorough
async def test_a_cancel_between_two_sends_stops_the_second(room, policy, hook):
    policy.set(targets=[policy.hook])
    hook.faults = [Reply(status=429, headers={"Retry-After": "3"})]
    await room.answer(await room.draft())
    await soon(lambda: hook.requests)
    await room.workflow.cancel()
    await room.client.get_workflow_handle(f"publish/{room.edition.id}/hook").result()
    run = await room.show()
    assert (run.status, effect(run).status, hook.methods) == (RunStatus.CANCELLED, "CANCELLED", ["POST"])


@pytest.mark.thorough
async def test_a_send_that_was_claimed_before_the_cancel_counts_as_published(room, hook):
    hook.faults = ["stall"]
    draft = await room.draft()
    await room.answer(draft)
    await soon(lambda: hook.received)
    await room.cancel()
    hook.released.set()
    await room.client.get_workflow_handle(f"publish/{room.edition.id}/hook").result()
    again = await room.draft()
    assert (again.run_id, effect(again).status, len(hook.received)) == (draft.run_id, "COMMITTED", 1)


@pytest.mark.thorough
async def test_a_reset_after_publishing_does_nothing_again(room, hook, outlets):
    draft = await room.draft()
    await room.workflow.signal("review", {"token": draft.review.token, "action": "approve"})
    published = await room.until(RunStatus.COMPLETED)
    await room.closed()
    await room.reset()
    await room.closed()
    assert ((await room.show()).checkpoints, len(hook.received)) == (published.checkpoints, 1)
    assert outlets[0].hits["/feed"] == 1


@pytest.mark.thorough
async def test_a_reset_while_waiting_keeps_the_same_request_open(room):
    draft = await room.draft()
    await room.reset()
    await room.idle()
    assert (await room.show()).checkpoints == draft.checkpoints
    assert (await room.approve(draft)).status is RunStatus.COMPLETED


@pytest.mark.thorough
async def test_a_cancel_while_no_worker_runs_beats_the_publishers_next_claim(room, policy, hook, clock):
    policy.set(targets=[policy.hook])
    hook.faults = [Reply(status=429, headers={"Retry-After": "14"})]
    await room.answer(await room.draft())
    await soon(lambda: hook.requests)
    await room.stop_worker()
    await room.workflow.cancel()
    clock.advance(seconds=15)
    # As if the publisher were the first to be resumed.
    services = Services(room.workspace, room.database, room.client, web=None, pool=None, searchable=False)
    await DeliveryActivities(services).deliver(Route(edition=room.edition, target="hook"))
    await room.start_worker()
    assert ((await room.show()).status, hook.methods) == (RunStatus.CANCELLED, ["POST"])


@pytest.fixture
def outage(room, monkeypatch):
    """While `outage.on`, the worker cannot write, and its activities run out of attempts at once."""
    outage = SimpleNamespace(on=False)
    final = partial(ApplicationError, "connection lost", type=STORE_UNAVAILABLE, non_retryable=True)
    outage.refused = fail_writes(monkeypatch, room.database, lambda: outage.on, once=False, error=final)
    return outage


@pytest.mark.thorough
async def test_a_cancel_outlasts_a_database_outage(room, outage, hook):
    draft = await room.draft()
    await room.idle()
    await room.answer(draft, wake=False)
    outage.on = True
    await room.workflow.cancel()
    await soon(lambda: outage.refused)
    outage.on = False
    assert await room.closed() is WorkflowExecutionStatus.CANCELED
    assert ((await room.show()).status, hook.received) == (RunStatus.CANCELLED, [])


@pytest.mark.thorough
async def test_an_answer_by_signal_outlasts_a_database_outage(room, outage):
    draft = await room.draft()
    await room.idle()
    outage.on = True
    await room.workflow.signal("review", {"token": draft.review.token, "action": "approve"})
    # This outage's error is no `StoreUnavailable`, so the activity tries a second write before it fails.
    await soon(lambda: len(outage.refused) > 1)
    outage.on = False
    assert (await room.until(*ENDED)).status is RunStatus.COMPLETED


async def test_the_sweeper_closes_the_workflow_of_a_run_that_was_cancelled_in_sql_alone(room):
    await room.draft()
    await room.idle()
    await room.cancel()
    await soon(room.sweep)
    assert await room.closed() is WorkflowExecutionStatus.COMPLETED
