"""Exports the activities' own log. Libraries' messages and tracebacks may quote anything, so they stay on the host."""

import logging

from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.trace import NonRecordingSpan, set_span_in_context

from activities.telemetry import otlp
from activities.telemetry.spans import CURRENT, Span
from store.database import Database

_OURS = logging.getLogger("activities")
_SEVERITIES = {"INFO": SeverityNumber.INFO, "WARNING": SeverityNumber.WARN, "ERROR": SeverityNumber.ERROR}


class Pipeline:
    def __init__(self, transport: str, database: Database) -> None:
        processor = BatchLogRecordProcessor(otlp.exporters(transport, "log_exporter").OTLPLogExporter())
        self._provider = LoggerProvider(otlp.resource(), shutdown_on_exit=False)
        self._provider.add_log_record_processor(processor)
        self._handler = _Handler(self._provider)
        _OURS.setLevel(logging.INFO)
        _OURS.addHandler(self._handler)

    def take(self, span: Span) -> None:
        """Its line has come through the log."""

    def close(self) -> None:
        _OURS.removeHandler(self._handler)
        self._provider.shutdown()


class _Handler(logging.Handler):
    def __init__(self, provider: LoggerProvider) -> None:
        super().__init__(logging.INFO)
        self._provider = provider

    def emit(self, record: logging.LogRecord) -> None:
        span = CURRENT.get()
        attributes = {"nightdesk.run.id": span.run.id} if span else {}
        if record.exc_info and record.exc_info[0]:
            attributes["exception.type"] = record.exc_info[0].__name__
        self._provider.get_logger(record.name).emit(
            timestamp=int(record.created * 1e9),
            context=set_span_in_context(NonRecordingSpan(otlp.context_of(span.run.trace_id, span.id)))
            if span
            else None,
            severity_number=_SEVERITIES.get(record.levelname, SeverityNumber.FATAL),
            severity_text=record.levelname,
            body=record.getMessage().partition("\n")[0],  # Any further lines are a traceback.
            attributes=attributes | getattr(record, "fields", {}),
        )
