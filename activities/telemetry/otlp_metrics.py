"""Exports how long each kind of span takes, what models cost, and what is waiting for a person."""

from collections.abc import Callable, Iterable
from functools import partial

from opentelemetry.metrics import CallbackOptions, Observation
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

from activities.telemetry import otlp
from activities.telemetry.spans import Kind, Span
from store.database import Database, StoreUnavailable
from store.reports import telemetry
from store.reports.telemetry import Backlog

_SECONDS = (0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600)
_MINUTES_TO_DAYS = tuple(minutes * 60 for minutes in (1, 5, 15, 30, 60, 120, 240, 480, 1440, 4320))
_TOKENS = tuple(4**power for power in range(3, 10))

_DURATIONS: dict[Kind, tuple[str, str, tuple[float, ...]]] = {
    "run": ("nightdesk.run.duration", "From a run's trigger to its end", _MINUTES_TO_DAYS),
    "review": ("nightdesk.review.duration", "From a review's opening to its close", _MINUTES_TO_DAYS),
    "node": ("nightdesk.node.duration", "One attempt at a node", _SECONDS),
    "model": ("gen_ai.client.operation.duration", "One call to a model", _SECONDS),
    "delivery": ("nightdesk.delivery.duration", "One send to a target, or one look-up", _SECONDS),
}
_GAUGES: dict[str, tuple[str, str, Callable[[Backlog], float]]] = {
    "nightdesk.reviews.open": ("{review}", "Reviews that wait for an editor", lambda each: each.reviews),
    "nightdesk.reviews.longest_wait": ("s", "The age of the oldest of them", lambda each: each.longest_wait),
    "nightdesk.effects.unknown": ("{effect}", "Sends that may or may not have arrived", lambda each: each.unknown),
    "nightdesk.dead_letters.open": ("{letter}", "Dead letters that are not closed", lambda each: each.letters),
}
# Each of these has few values. An id would make a new series for every run.
_LABELS = {
    "nightdesk.domain",
    "nightdesk.result",
    "nightdesk.trigger",
    "nightdesk.node",
    "nightdesk.target",
    "nightdesk.move",
    "gen_ai.operation.name",
    "gen_ai.provider.name",
    "gen_ai.request.model",
    "error.type",
}


class Pipeline:
    def __init__(self, transport: str, database: Database) -> None:
        self._database = database
        reader = PeriodicExportingMetricReader(otlp.exporters(transport, "metric_exporter").OTLPMetricExporter())
        self._provider = MeterProvider([reader], otlp.resource(), shutdown_on_exit=False)
        meter = self._provider.get_meter(otlp.SCOPE)
        self._durations = {
            kind: meter.create_histogram(name, "s", description, explicit_bucket_boundaries_advisory=buckets)
            for kind, (name, description, buckets) in _DURATIONS.items()
        }
        self._tokens = meter.create_histogram(
            "gen_ai.client.token.usage", "{token}", "Tokens of one call", explicit_bucket_boundaries_advisory=_TOKENS
        )
        self._cost = meter.create_counter("nightdesk.model.cost", "{USD}", "What calls to models were charged")
        for name, (unit, description, value_of) in _GAUGES.items():
            meter.create_observable_gauge(name, [partial(self._observe, value_of)], unit, description)

    def take(self, span: Span) -> None:
        for each in span.with_descendants():
            labels = {name: value for name, value in each.described.items() if name in _LABELS}
            self._durations[each.kind].record(each.seconds, labels)
            if each.kind == "model":
                self._cost.add(float(each.described.get("nightdesk.usd", 0)), labels)
                for side in ("input", "output"):
                    if tokens := each.described.get(f"gen_ai.usage.{side}_tokens"):
                        self._tokens.record(int(tokens), labels | {"gen_ai.token.type": side})

    def close(self) -> None:
        self._provider.shutdown()

    def _observe(self, value_of: Callable[[Backlog], float], _: CallbackOptions) -> Iterable[Observation]:
        try:
            with self._database.reading() as tx:
                backlogs = telemetry.backlogs(tx)
        except StoreUnavailable:
            return []
        return [Observation(value_of(each), {"nightdesk.domain": domain}) for domain, each in backlogs.items()]
