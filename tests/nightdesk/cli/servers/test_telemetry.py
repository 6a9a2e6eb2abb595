"""Real worker processes export to a real OTLP receiver."""

import json
import subprocess
import sys
from collections import Counter

import pytest

from briefing.run.graph import GRAPH
from store.runs import find_run
from tests.nightdesk.cli.conftest import CHECKOUT
from tests.support.collector import Collector
from tests.support.models import LanguageModel
from tests.support.waiting import eventually


@pytest.mark.thorough
@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_an_edition_whose_worker_is_killed_midway_has_one_connected_trace(
    client, policy, edition, database, monkeypatch
):
    with Collector() as collector, LanguageModel() as model:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        monkeypatch.setenv("NIGHTDESK_LOG_FORMAT", "json")
        policy.set(model=model.settings(judge=False))
        answer, asked = model.answer, []

        def answers_only_the_first(request):
            asked.append(request)
            if request is not asked[0]:
                killed.wait()
            return answer(request)

        model.answer = answers_only_the_first
        killed = client.spawn("worker.py")
        client("run", "coast", "--no-wait")
        # One call's span has ended, inside a node's span that never will.
        eventually(
            lambda: "chat scribe: answered" in client.log.read_text() and collector.named("node rank_candidates")
        )
        killed.kill()
        killed.wait()
        survivor = client.spawn("worker.py")
        draft = client.until(edition, "WAITING_FOR_HUMAN")
        assert client.json("review", edition, "approve", "--token", draft["review"]["token"])["status"] == "COMPLETED"
        survivor.terminate()
        assert survivor.wait() == 0

    with database.reading() as tx:
        run = find_run(tx, edition)
    # The call was paid for, and its span says so though the attempt that made it never ended.
    assert collector.connected_trace(but_for=["chat scribe"]) == run.trace_id
    # The command had no provider, and passed the root on.
    assert collector.ancestors(collector.named("node publish")[0]) == [
        "RunActivity:run_node",
        "StartActivity:run_node",
        "edition coast",
    ]
    names = Counter(span.name for span in collector.own_spans if not span.name.startswith("chat"))
    assert names == Counter(
        ["edition coast", *(f"node {n}" for n in GRAPH), "review", "send site", "send hook", "run", "look_up site"]
    )
    (first,), (resumed,) = collector.named("node run_init"), collector.named("node compose_topics")
    assert first.resource["service.instance.id"] != resumed.resource["service.instance.id"]
    assert resumed.attributes["nightdesk.attempt"] == 2
    assert [span.parent for span in collector.named("chat scribe")[1:]] == [resumed.id] * 2

    lines = [json.loads(line) for line in client.log.read_text().splitlines() if line.startswith("{")]
    (logged,) = [line for line in lines if line.get("span_id") == resumed.id]
    assert (logged["run_id"], logged["trace_id"], logged["nightdesk.result"]) == (run.id, run.trace_id, "committed")


@pytest.mark.thorough
def test_commands_that_bring_their_own_workers_add_to_one_trace(embedded, policy, edition, monkeypatch):
    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        token = embedded.json("run", "coast")["review"]["token"]
        assert embedded.json("review", edition, "approve", "--token", token)["status"] == "COMPLETED"
    assert collector.connected_trace()
    assert [collector.results(name) for name in ("review", "send site", "run")] == [
        ["approved"],
        ["arrived"],
        ["COMPLETED"],
    ]
    assert not any(token.encode() in request.body for request in collector.requests)


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [("starter, nightdesk.logs, nightdesk.cli.follower", "opentelemetry"), ("worker", "opentelemetry.sdk")],
)
def test_with_no_variable_set_a_command_imports_no_opentelemetry_and_a_worker_no_sdk(modules, unwanted):
    program = f"""
import asyncio, sys, {modules}
from activities.telemetry import exporting, propagation
async def main():
    async with exporting.exporting(None):
        print(propagation.tracing_interceptors(), [name for name in sys.modules if name.startswith({unwanted!r})])
asyncio.run(main())
"""
    ran = subprocess.run([sys.executable, "-c", program], cwd=CHECKOUT, env={}, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("[] []\n", "")
