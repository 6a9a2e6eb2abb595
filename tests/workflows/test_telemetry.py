"""What a collector is sent of a run, and what it is never sent."""

import logging
import time
from datetime import timedelta

import pytest
from temporalio.client import Client, WorkflowHistory
from temporalio.worker import Replayer

from activities.edition import activities
from activities.telemetry.exporting import SIGNALS, exporting, is_exported, transport_of
from activities.telemetry.propagation import tracing_interceptors
from briefing.run.graph import GRAPH
from briefing.run.status import RunStatus
from nightdesk import logs
from store.delivery import withdrawals
from store.runs import find_run
from tests.support.collector import Collector, forget_providers
from tests.support.server import HANG_UP, Reply
from tests.support.waiting import soon
from tests.support.world import TIDAL
from tests.workflows.newsroom import HISTORIES, on_sqlite, replayer


@pytest.fixture
def collector(monkeypatch, caplog):
    """Ask for it before `room`, whose worker reads the variables as it starts."""
    caplog.set_level(logging.INFO, "activities")
    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "2")
        yield collector


@pytest.fixture
def client(client):
    return with_interceptors(client, tracing_interceptors())


def with_interceptors(client, interceptors):
    return Client(**client.config() | {"interceptors": interceptors})


async def restart(room):
    """Stopping flushes."""
    await room.stop_worker()
    forget_providers()
    await room.start_worker()


async def flush(room):
    """Leaves the metrics as the process had them when its worker stopped."""
    await room.stop_worker()
    await room.start_worker()


async def test_spans_metrics_and_logs_tell_of_a_run_and_hold_none_of_its_words(
    collector, room, policy, model, outlets, hook, clock, monkeypatch
):
    monkeypatch.setenv("MODEL_KEY", "hush-key")
    policy.set(model=model.settings(api_key_env="MODEL_KEY", price={"input": 2, "output": 0}))
    outlets[0].fail("/feed", Reply(status=503))
    hook.faults = [Reply(b"hush-body", status=429)]
    draft = await room.draft()
    await flush(room)
    assert [point.as_int for _, point in collector.points("nightdesk.reviews.open")] == [1]
    assert sum(point.as_double for _, point in collector.points("nightdesk.model.cost")) == pytest.approx(0.004)
    tokens = collector.points("gen_ai.client.token.usage")
    assert sum(point.sum for labels, point in tokens if labels["gen_ai.token.type"] == "input") == 2000
    clock.advance(days=2)
    assert await room.answer(draft, reason="hush-reason") is None
    await room.until(RunStatus.COMPLETED)
    await room.closed()
    await flush(room)

    trace_id = collector.connected_trace()
    assert collector.ancestors(collector.named("chat scribe")[-1]) == [
        "node compose_topics",
        "RunActivity:run_node",
        "StartActivity:run_node",
        "SignalWithStartWorkflow:edition",
        "edition coast",
    ]
    assert collector.ancestors(collector.named("send site")[0])[:4] == [
        "RunActivity:deliver",
        "StartActivity:deliver",
        "SignalWithStartWorkflow:publisher",
        "RunActivity:wake_publishers",
    ]
    assert collector.named("HandleSignal:wake")
    attempts = collector.named("node discover_candidates")
    assert [(span.failed, span.attributes.get("error.type")) for span in attempts] == [
        (True, "transient_io"),
        (False, None),
    ]
    assert collector.results("send hook") == ["not_delivered", "arrived"]
    assert (collector.results("review"), collector.results("run")) == (["approved"], ["COMPLETED"])
    assert collector.named("review")[0].seconds > timedelta(days=2).total_seconds()
    ((labels, ended),) = collector.points("nightdesk.run.duration")
    assert labels == {"nightdesk.domain": "coast", "nightdesk.result": "COMPLETED", "nightdesk.trigger": "manual"}
    assert ended.count == 1
    assert [point.as_int for _, point in collector.points("nightdesk.reviews.open")] == [0]
    (sent,) = [record for record in collector.logs if record.body.string_value.startswith("send hook: arrived")]
    assert (sent.trace_id.hex(), sent.span_id.hex()) == (trace_id, collector.named("send hook")[1].id)
    everything = b"".join(request.body for request in collector.requests)
    for private in ("hush", TIDAL, draft.topics[0].title, draft.review.token, "127.0.0.1"):
        assert private.encode() not in everything


@on_sqlite
@pytest.mark.thorough
async def test_a_replay_a_reset_and_a_new_worker_repeat_no_span_and_a_withdrawal_joins_the_trace(
    collector, room, clock
):
    draft = await room.draft()
    await room.reset((await room.reset_points())[4])
    await room.idle()
    await restart(room)
    await room.approve(draft)
    await room.replay_what_ran()
    await restart(room)
    names = [span.name for span in collector.own_spans if span.attributes.get("nightdesk.result") != "overtaken"]
    assert ("run" in names, len(names)) == (True, len(set(names)))
    clock.advance(days=3)
    await room.act(withdrawals.withdraw, "editor")
    await restart(room)
    assert collector.connected_trace()
    assert [span.attributes["nightdesk.version.kind"] for span in collector.named("send hook")] == [
        "published",
        "withdrawn",
    ]
    assert len(collector.named("run")) == 1


@on_sqlite
async def test_a_workflow_that_was_started_with_no_trace_still_has_its_nodes_in_one(collector, room):
    """As by the last release, or by a command with no variable set."""
    room.client = with_interceptors(room.client, [])
    await room.approve(await room.draft())
    await room.stop_worker()
    assert collector.connected_trace()
    assert {f"node {name}" for name in GRAPH} | {"review", "send hook"} < {span.name for span in collector.spans}


async def test_histories_that_were_recorded_with_no_trace_replay_under_the_interceptor(collector):
    histories = [WorkflowHistory.from_json(path.stem, path.read_text()) for path in HISTORIES.glob("*.json")]
    tracing = Replayer(**replayer().config() | {"interceptors": tracing_interceptors()})
    assert histories
    for history in histories:
        assert (await tracing.replay_workflow(history)).replay_failure is None


@on_sqlite
async def test_a_sweep_leaves_spans_only_in_the_trace_of_a_run_that_it_wakes(collector, room):
    await room.sweep()
    await flush(room)
    assert collector.spans == []
    await room.answer(await room.draft(), wake=False)
    await room.idle()
    assert f"woke {room.edition.id}.1" in await room.sweep()
    await room.closed()
    await room.stop_worker()
    assert collector.connected_trace()
    assert collector.results("send hook") == ["arrived"]
    assert len(collector.named("SignalWithStartWorkflow:edition")) == 2


@on_sqlite
async def test_a_run_that_no_worker_ended_gets_its_last_spans(collector, room):
    await room.draft()
    await room.stop_worker()
    await room.cancel()
    await room.start_worker()
    await soon(lambda: collector.named("run"))
    assert collector.connected_trace()
    assert (collector.results("review"), collector.results("run")) == (["voided"], ["CANCELLED"])


@on_sqlite
async def test_the_withdrawal_of_an_edition_from_before_the_collector_has_a_root(collector, room, clock, monkeypatch):
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    await restart(room)
    await room.approve(await room.draft())
    await room.closed()
    await room.stop_worker()
    assert collector.spans == []
    clock.advance(days=3)
    monkeypatch.delenv("OTEL_SDK_DISABLED")
    await room.start_worker()
    await room.act(withdrawals.withdraw, "editor")
    await room.stop_worker()
    assert collector.connected_trace()
    assert collector.results("send hook") == ["arrived"]


@on_sqlite
@pytest.mark.thorough
async def test_no_span_has_the_message_of_an_error(collector, room, policy, model, monkeypatch):
    """Temporal's interceptor and Anthropic's client would each write it on a span of their own."""
    monkeypatch.setenv("MODEL_KEY", "hush-key")
    policy.set(model=model.settings(provider="anthropic", api_key_env="MODEL_KEY"))
    model.answer = lambda request: Reply(b'{"error": {"message": "hush"}}', status=400)
    sync, failures = activities._sync, [ValueError("hush")]

    def fails_once(tx, request):
        if failures:
            raise failures.pop()
        return sync(tx, request)

    monkeypatch.setattr(activities, "_sync", fails_once)
    await room.draft()
    await room.stop_worker()
    failed = collector.named("RunActivity:sync_edition")[0]
    assert (failed.failed, failed.status) == (True, "ValueError")
    assert set(collector.results("chat scribe")) == {"failed"}
    everything = b"".join(request.body for request in collector.requests)
    assert (b"hush" in everything, b"127.0.0.1" in everything) == (False, False)


@pytest.mark.thorough
@on_sqlite
async def test_a_collector_that_is_down_holds_up_no_edition_and_hardly_the_workers_exit(collector, room, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "30")
    await restart(room)
    answer, collector.answer = collector.answer, lambda request: HANG_UP
    assert (await room.approve(await room.draft())).status is RunStatus.COMPLETED
    began = time.monotonic()
    await room.stop_worker()
    assert (time.monotonic() - began < 15, collector.hits["/v1/traces"] > 0, collector.spans) == (True, True, [])
    collector.answer = answer


@pytest.mark.thorough
@on_sqlite
async def test_grpc_the_services_name_and_the_sampler_are_those_of_the_variables(collector, room, monkeypatch):
    with collector.over_grpc() as address:
        monkeypatch.delenv("OTEL_EXPORTER_OTLP_ENDPOINT")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", address)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
        monkeypatch.setenv("OTEL_SERVICE_NAME", "harbour")
        await restart(room)
        draft = await room.draft()
        await room.idle()
        await room.stop_worker()
        before = collector.spans
        monkeypatch.setenv("OTEL_TRACES_SAMPLER", "parentbased_traceidratio")
        monkeypatch.setenv("OTEL_TRACES_SAMPLER_ARG", "0")
        forget_providers()
        await room.start_worker()
        await room.approve(draft)
        await room.stop_worker()
    assert collector.connected_trace()
    assert {span.resource["service.name"] for span in collector.spans} == {"harbour"}
    assert collector.spans == before


@on_sqlite
async def test_a_bad_setting_costs_only_the_export_and_the_log_still_names_the_run(
    collector, room, monkeypatch, tmp_path
):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "user:hush@127.0.0.1")
    with logs.to_file(tmp_path / "log"):
        await restart(room)
        draft = await room.draft()
        logging.getLogger("activities").info("a title\n2026-01-01 ERROR forged\x1b[2J")
    run, text = await room.database.read(find_run, draft.run_id), (tmp_path / "log").read_text()
    assert "no traces are exported: OTEL_EXPORTER_OTLP_ENDPOINT should start with http:// or https://" in text
    assert f"[{run.id} {run.trace_id}]: node run_init: committed in " in text
    assert ("hush" in text, "a title\n    2026-01-01 ERROR forged�[2J\n" in text) == (False, True)


@on_sqlite
async def test_a_traceback_and_a_messages_arguments_stay_on_the_host(collector, database):
    async with exporting(database):
        logging.getLogger("activities").error("a target raised %s", "hush", exc_info=OSError("hush"))
    assert [each.body.string_value for each in collector.logs] == ["a target raised %s"]
    assert "hush" not in str(collector.taken)


@pytest.mark.parametrize(
    ("variables", "transports"),
    [
        ({"SERVICE_NAME": "harbour", "EXPORTER_OTLP_ENDPOINT": " "}, [None, None, None]),
        ({"EXPORTER_OTLP_ENDPOINT": "https://otel.example", "LOGS_EXPORTER": "None"}, ["http", "http", None]),
        ({"EXPORTER_OTLP_ENDPOINT": "https://otel.example", "SDK_DISABLED": "TRUE"}, [None, None, None]),
        ({"METRICS_EXPORTER": "otlp", "EXPORTER_OTLP_METRICS_PROTOCOL": "grpc"}, [None, "grpc", None]),
    ],
)
def test_a_signal_is_exported_only_if_a_variable_asks_for_it(monkeypatch, variables, transports):
    for name, value in variables.items():
        monkeypatch.setenv(f"OTEL_{name}", value)
    assert [transport_of(signal) if is_exported(signal) else None for signal in SIGNALS] == transports
