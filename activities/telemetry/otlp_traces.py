"""Exports spans so that none arrives without its parent.

A span and its children go in one request. So does their run's root, until SQL has it that a collector took it.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import cast

from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanKind, Status, StatusCode

from activities.telemetry import otlp
from activities.telemetry.milestones import root_of
from activities.telemetry.spans import Span
from store.database import Database, StoreUnavailable
from store.reports import telemetry

_EPOCH = datetime.fromtimestamp(0, UTC)


class Pipeline:
    def __init__(self, transport: str, database: Database) -> None:
        self._sampler = TracerProvider(shutdown_on_exit=False).sampler
        exporter = _Connecting(otlp.exporters(transport, "trace_exporter").OTLPSpanExporter(), database)
        # Spans are few, and whatever waits in the queue dies with a killed worker.
        delay = None if os.environ.get("OTEL_BSP_SCHEDULE_DELAY") else 0
        self._queue = BatchSpanProcessor(exporter, schedule_delay_millis=delay)

    def take(self, span: Span) -> None:
        # Asked about the root, so that a sampler by ratio gives every worker the same answer for a run.
        sampling = self._sampler.should_sample(None, int(span.run.trace_id, 16), root_of(span.run).name)
        if sampling.decision is Decision.RECORD_AND_SAMPLE:
            self._queue.on_end(_Family(span))

    def close(self) -> None:
        self._queue.shutdown()  # type: ignore[no-untyped-call]


class _Family(ReadableSpan):
    """A span and its children as one entry of the queue, which can then drop or batch them only together."""

    def __init__(self, head: Span) -> None:
        super().__init__(head.name, otlp.context_of(head.run.trace_id, head.id))
        self.head = head


class _Connecting(SpanExporter):
    def __init__(self, exporter: SpanExporter, database: Database) -> None:
        self._exporter, self._database, self._resource = exporter, database, otlp.resource()

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        heads = [(family.head, root_of(family.head.run)) for family in cast(Sequence[_Family], spans)]
        roots = {root.id: root for _, root in heads}
        with suppress(StoreUnavailable), self._database.reading() as tx:  # Better a root twice than never.
            for known in telemetry.exported(tx, roots):
                del roots[known]
        families = [*((root, None) for root in roots.values()), *heads]
        result = self._exporter.export([each for head, root in families for each in self._readable(head, root)])
        if roots and result is SpanExportResult.SUCCESS:
            with suppress(StoreUnavailable), self._database.writing() as tx:
                for root_id in sorted(roots):
                    telemetry.mark_exported(tx, root_id)
        return result

    def shutdown(self) -> None:
        self._exporter.shutdown()

    def _readable(self, span: Span, parent: Span | None) -> Iterator[ReadableSpan]:
        yield ReadableSpan(
            span.name,
            context=otlp.context_of(span.run.trace_id, span.id),
            parent=otlp.context_of(span.run.trace_id, parent.id) if parent else None,
            resource=self._resource,
            attributes=span.described,
            kind=SpanKind.CLIENT if span.kind in ("model", "delivery") else SpanKind.INTERNAL,
            status=Status(StatusCode.ERROR if span.error else StatusCode.UNSET),
            start_time=_nanoseconds(span.started_at),
            end_time=_nanoseconds(max(span.ended_at, span.started_at)),
            instrumentation_scope=InstrumentationScope(otlp.SCOPE),
        )
        for child in span.children:
            yield from self._readable(child, span)


def _nanoseconds(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(microseconds=1) * 1000
