"""What a collector is sent of a run, and what it is never sent."""

import logging
from datetime import timedelta

import pytest

from activities.telemetry.exporting import exporting
from activities.telemetry.settings import SIGNALS, transport_of
from briefing.run.status import RunStatus
from nightdesk import logs
from store.delivery import withdrawals
from store.runs import find_run
from tests.support.collector import Collector
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.support.world import TIDAL
from tests.workflows.newsroom import on_sqlite


@pytest.fixture
def collector(monkeypatch, caplog):
    """Ask for it before `room`, whose worker reads the variables as it starts."""
    caplog.set_level(logging.INFO, "activities")
    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        yield collector


async def restart(room):
    """Stopping flushes."""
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
    await restart(room)
    assert [point.as_int for _, point in collector.points("nightdesk.reviews.open")] == [1]
    assert sum(point.as_double for _, point in collector.points("nightdesk.model.cost")) == pytest.approx(0.003)
    tokens = {labels["gen_ai.token.type"]: point.sum for labels, point in collector.points("gen_ai.client.token.usage")}
    assert tokens["input"] == 1500
    clock.advance(days=2)
    assert await room.answer(draft, reason="hush-reason") is None
    await room.until(RunStatus.COMPLETED)
    await restart(room)

    trace = collector.connected_trace()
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
    assert (sent.trace_id.hex(), sent.span_id.hex()) == (trace, collector.named("send hook")[1].id)
    everything = b"".join(request.body for request in collector.requests)
    for private in ("hush", TIDAL, draft.topics[0].title, draft.review.token, "127.0.0.1"):
        assert private.encode() not in everything


@on_sqlite
async def test_a_replay_a_reset_and_a_new_worker_repeat_no_span_and_a_withdrawal_joins_the_trace(collector, room):
    draft = await room.draft()
    await room.reset((await room.reset_points())[4])
    await room.idle()
    await restart(room)
    await room.approve(draft)
    await room.replay_what_ran()
    await restart(room)
    names = [span.name for span in collector.spans]
    assert ("run" in names, len(names)) == (True, len(set(names)))
    await room.act(withdrawals.withdraw, "editor")
    await restart(room)
    assert collector.connected_trace()
    assert [span.attributes["nightdesk.version.kind"] for span in collector.named("send hook")] == [
        "published",
        "withdrawn",
    ]
    assert len(collector.named("run")) == 1


@pytest.mark.thorough
@on_sqlite
async def test_a_root_that_was_refused_goes_with_a_later_span_even_of_a_run_that_no_worker_ended(collector, room):
    collector.refusing = True
    await room.draft()
    await room.stop_worker()
    assert (collector.hits["/v1/traces"] > 0, collector.spans) == (True, [])
    collector.refusing = False
    await room.cancel()
    await room.start_worker()
    await soon(lambda: collector.named("run"))
    assert collector.connected_trace()
    assert (collector.results("review"), collector.results("run")) == (["voided"], ["CANCELLED"])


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
        monkeypatch.setenv("OTEL_TRACES_SAMPLER", "parentbased_traceidratio")
        monkeypatch.setenv("OTEL_TRACES_SAMPLER_ARG", "0")
        await restart(room)
        await room.approve(draft)
        await restart(room)
    assert collector.connected_trace()
    assert {span.resource["service.name"] for span in collector.spans} == {"harbour"}
    assert collector.spans[-1].name == "node review_gate"


@on_sqlite
async def test_a_bad_setting_costs_only_the_export_and_the_log_still_names_the_run(room, monkeypatch, tmp_path, caplog):
    caplog.set_level(logging.INFO, "activities")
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
async def test_a_traceback_stays_on_the_host_even_where_it_is_part_of_the_message(collector, database):
    async with exporting(database):
        logging.getLogger("activities").error("a target raised\n  File /home/hush.py", exc_info=OSError("hush"))
    assert [each.body.string_value for each in collector.logs] == ["a target raised"]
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
    assert [transport_of(signal) for signal in SIGNALS] == transports
