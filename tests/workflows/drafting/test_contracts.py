"""A node gets what its contract declares and nothing else, and the graph does the routing."""

import json
from base64 import b64decode

import pytest
from temporalio.exceptions import ApplicationError

from activities.edition.attempt import NodeAttempt
from activities.edition.node import NodeCode, NodeReport
from activities.edition.nodes import NODES, _import_function
from briefing.failure import ErrorClass, StepError
from briefing.run.contract import FIRST_NODE, GATE_NODE, LAST_NODE, Permission
from briefing.run.graph import GRAPH, Graph
from briefing.run.state import BRIEFING, EDITS, EVENTS, FINDINGS, WANTED
from briefing.run.status import RunStatus
from tests.workflows.newsroom import HISTORIES, kinds


def test_the_graph_is_one_chain_whose_nodes_read_only_what_is_written():
    chain, written = [FIRST_NODE], {FINDINGS.name}
    while then := GRAPH[chain[-1]].then:
        chain.append(then)
    assert (chain, chain[-1]) == (list(NODES), LAST_NODE)
    assert GRAPH[GRAPH[GATE_NODE].then].needs_approval
    carried_by_loops = {node.loop.carries for node in GRAPH.values() if node.loop}
    for node in GRAPH.values():
        assert set(node.reads) <= written | carried_by_loops, node.name
        written |= set(node.writes)


def test_each_node_is_given_the_function_of_its_own_name():
    assert [_import_function(member).__name__ for member in Graph] == list(GRAPH)


def test_no_node_that_a_recorded_history_calls_has_been_renamed():
    events = json.loads((HISTORIES / "edition-approved-by-signal.json").read_text())["events"]
    scheduled = [each for event in events if (each := event.get("activityTaskScheduledEventAttributes"))]
    inputs = [each["input"]["payloads"][0]["data"] for each in scheduled if each["activityType"]["name"] == "run_node"]
    recorded = {json.loads(b64decode(each))["contract"]["name"] for each in inputs}
    assert (len(recorded), recorded - set(NODES)) == (14, set())


def test_only_a_gated_node_that_reads_no_text_may_publish():
    (publisher,) = [node for node in GRAPH.values() if Permission.PUBLISH in node.permissions or node.side_effect]
    assert (publisher.needs_approval, publisher.reads, publisher.permissions) == (True, (), (Permission.PUBLISH,))


async def reads_the_edits(node):
    await node.read(EDITS)


async def writes_a_draft(node):
    await node.write(BRIEFING, None)


async def fetches(node):
    await node.fetch("http://127.0.0.1/", allow_private=False, max_bytes=1)


async def recalls(node):
    await node.query(lambda tx: None)


async def records(node):
    node.record(lambda desk: None)


async def publishes(node):
    node.record_intent(lambda desk: None)


@pytest.mark.thorough
async def test_a_node_that_oversteps_its_contract_fails_the_run_at_once(room, monkeypatch):
    breaches = {
        reads_the_edits: "read edits",
        writes_a_draft: "write briefing",
        fetches: "use READ_WEB",
        recalls: "use READ_STORE",
        records: "use WRITE_STORE",
        publishes: "use PUBLISH",
    }
    for code, act in breaches.items():
        monkeypatch.setitem(NODES, "normalize_events", NodeCode(code))
        run = await room.draft()
        assert (run.status, run.ending) == (RunStatus.FAILED, f"the contract of normalize_events does not let it {act}")
        (trace,) = [each for each in run.traces if each.node == "normalize_events"]
        assert (trace.attempt, trace.error.error_class) == (1, ErrorClass.POLICY_VIOLATION)
        assert run.checkpoints[-1].node == LAST_NODE


async def test_a_node_has_to_write_what_it_declares(room, monkeypatch):
    async def idles(node):
        return NodeReport("did nothing")

    monkeypatch.setitem(NODES, "normalize_events", NodeCode(idles))
    assert (await room.draft()).ending == "normalize_events did not write events"


async def test_reading_a_slot_that_no_node_has_written_names_the_slot_and_the_cure(room, monkeypatch):
    async def reads_too_early(node):
        assert await node.read(WANTED, "the default") == "the default"
        await node.read(WANTED)

    monkeypatch.setitem(NODES, "discover_candidates", NodeCode(reads_too_early))
    assert "has written wanted: read it with a default" in (await room.draft()).ending


async def test_what_a_failed_node_had_written_is_dropped(room, monkeypatch):
    async def half_done(node):
        await node.write(EVENTS, ())
        raise StepError(ErrorClass.SEMANTIC_UNCERTAINTY, "cannot tell")

    monkeypatch.setitem(NODES, "normalize_events", NodeCode(half_done))
    run = await room.draft()
    assert (run.ending, EVENTS.name in run.checkpoints[-1].state.values) == ("cannot tell", False)


@pytest.mark.thorough
async def test_the_gate_holds_even_if_the_review_node_waves_the_run_through(room, monkeypatch, hook):
    async def asks_nobody(node):
        return NodeReport("fine by me")

    monkeypatch.setitem(NODES, "review_gate", NodeCode(asks_nobody))
    run = await room.draft()
    assert (run.status, run.ending) == (RunStatus.FAILED, "publish was reached with no approval")
    assert (run.effects, hook.received) == ((), [])


@pytest.mark.thorough
async def test_a_node_none_of_whose_attempts_comes_back_takes_the_failure_route(room, monkeypatch):
    run_attempt = NodeAttempt.run

    async def dies(attempt, code):
        if code is NODES["domain_gate"]:
            raise ApplicationError("out of memory", non_retryable=True)
        return await run_attempt(attempt, code)

    monkeypatch.setattr(NodeAttempt, "run", dies)
    run = await room.draft()
    assert (run.status, kinds(run)) == (RunStatus.FAILED, ["run_failed"])
    assert "out of memory" in run.ending
    assert [each.node for each in run.checkpoints[-2:]] == ["domain_gate", LAST_NODE]


@pytest.mark.thorough
async def test_every_activity_has_a_heartbeat_a_time_limit_and_a_last_attempt(room):
    await room.approve(await room.draft())
    scheduled = {
        json.loads(event.user_metadata.summary.data): event.activity_task_scheduled_event_attributes
        for event in (await room.workflow.fetch_history()).events
        if event.HasField("activity_task_scheduled_event_attributes")
    }
    assert all(each.heartbeat_timeout.seconds == 7 for each in scheduled.values())
    assert all(0 < each.retry_policy.maximum_attempts <= 10 for each in scheduled.values())
    assert all(scheduled[name].start_to_close_timeout.seconds == node.timeout_seconds for name, node in GRAPH.items())
