"""Sets up the OpenTelemetry SDK. Nothing that goes wrong with an export holds up an edition."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from importlib.metadata import version
from typing import Any

from opentelemetry import metrics, trace
from opentelemetry.context import Context
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import SERVICE_NAME, SERVICE_VERSION, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import Decision, Sampler, SamplingResult

from activities.telemetry.exporting import SIGNALS, is_exported, transport_of
from activities.telemetry.milestones import STARTING_ROOT
from activities.telemetry.propagation import CURRENT_RUN

Provider = TracerProvider | MeterProvider | LoggerProvider

_LAST_FLUSH_SECONDS = 5
_SEVERITIES = {"INFO": SeverityNumber.INFO, "WARNING": SeverityNumber.WARN, "ERROR": SeverityNumber.ERROR}

log = logging.getLogger(__name__)


@asynccontextmanager
async def flushed_at_exit() -> AsyncIterator[None]:
    providers = install()
    try:
        yield
    finally:
        await asyncio.to_thread(_flush, providers)


@cache
def install() -> list[Provider]:
    """Once in a process, as OpenTelemetry's global providers cannot be replaced."""
    ours = Resource.create({SERVICE_NAME: "nightdesk", SERVICE_VERSION: version("nightdesk")})
    resource = ours.merge(OTELResourceDetector().detect())
    installers = {"traces": _traces, "metrics": _metrics, "logs": _logs}
    providers = []
    for signal in filter(is_exported, SIGNALS):
        try:
            # By name, because gRPC is slow to import.
            providers.append(installers[signal](f"opentelemetry.exporter.otlp.proto.{transport_of(signal)}", resource))
        except (ValueError, OSError) as error:
            log.warning("no %s are exported: %s", signal, error)
    return providers


def _traces(package: str, resource: Resource) -> Provider:
    exporter = import_module(f"{package}.trace_exporter").OTLPSpanExporter()
    # The only events would be exceptions, with their messages.
    limits = SpanLimits(max_events=0)
    provider = TracerProvider(
        sampler=_RunSampler(), resource=resource, id_generator=_RootIds(), span_limits=limits, shutdown_on_exit=False
    )
    # Spans are few, and whatever waits in the queue dies with a killed worker.
    delay = None if os.environ.get("OTEL_BSP_SCHEDULE_DELAY") else 0
    provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=delay))
    trace.set_tracer_provider(provider)
    return provider


def _metrics(package: str, resource: Resource) -> Provider:
    reader = PeriodicExportingMetricReader(import_module(f"{package}.metric_exporter").OTLPMetricExporter())
    provider = MeterProvider([reader], resource, shutdown_on_exit=False)
    metrics.set_meter_provider(provider)
    return provider


def _logs(package: str, resource: Resource) -> Provider:
    exporter = import_module(f"{package}.log_exporter").OTLPLogExporter()
    provider = LoggerProvider(resource, shutdown_on_exit=False)
    provider.add_log_record_processor(BatchLogRecordProcessor(exporter))
    ours = logging.getLogger("activities")  # A library's records may quote anything, so they stay on the host.
    ours.setLevel(logging.INFO)
    ours.addHandler(_LogBridge(provider))
    return provider


def _flush(providers: list[Provider]) -> None:
    """In threads that can be left behind, as each exporter would go on trying a collector that is away."""
    threads = [threading.Thread(target=each.force_flush, daemon=True) for each in providers]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + _LAST_FLUSH_SECONDS
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))


class _RunSampler(Sampler):
    """Only a run starts a trace, so the sweep of each minute makes none. OTEL_TRACES_SAMPLER chooses among the runs."""

    def __init__(self) -> None:
        self._chosen = TracerProvider(shutdown_on_exit=False).sampler

    def should_sample(
        self, parent_context: Context | None, trace_id: int, name: str, *args: Any, **options: Any
    ) -> SamplingResult:
        parent = trace.get_current_span(parent_context).get_span_context()
        if not (parent.trace_flags.sampled or STARTING_ROOT.get()):
            return SamplingResult(Decision.DROP)
        # Asked as if for a root, so that a sampler by ratio gives every worker the same answer for a run.
        return self._chosen.should_sample(Context(), trace_id, name, *args, **options)

    def get_description(self) -> str:
        return f"Runs{{{self._chosen.get_description()}}}"


class _RootIds(RandomIdGenerator):
    """Gives a run's root span the ids that the run's other spans name as their parent's."""

    def generate_trace_id(self) -> int:
        root = STARTING_ROOT.get()
        return root.trace_id if root else super().generate_trace_id()

    def generate_span_id(self) -> int:
        root = STARTING_ROOT.get()
        return root.span_id if root else super().generate_span_id()


class _LogBridge(logging.Handler):
    """The handler of opentelemetry-instrumentation-logging would also send errors' messages and tracebacks."""

    def __init__(self, provider: LoggerProvider) -> None:
        super().__init__(logging.INFO)
        self._provider = provider

    def emit(self, record: logging.LogRecord) -> None:
        fields = getattr(record, "fields", {})
        attributes = {"nightdesk.run.id": run.id} if (run := CURRENT_RUN.get()) else {}
        if record.exc_info and record.exc_info[0]:
            attributes["exception.type"] = record.exc_info[0].__name__
        self._provider.get_logger(record.name).emit(
            timestamp=int(record.created * 1e9),
            severity_number=_SEVERITIES.get(record.levelname, SeverityNumber.FATAL),
            severity_text=record.levelname,
            # Only a measurement's arguments are known to quote nothing. Other lines go as their templates.
            body=record.getMessage() if fields else str(record.msg),
            attributes=attributes | fields,
        )
