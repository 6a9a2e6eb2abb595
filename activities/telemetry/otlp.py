"""What the three signals have in common."""

from importlib import import_module
from importlib.metadata import version
from typing import Any

from opentelemetry.sdk.resources import SERVICE_NAME, SERVICE_VERSION, OTELResourceDetector, Resource
from opentelemetry.trace import SpanContext, TraceFlags

SCOPE = "nightdesk"


def exporters(transport: str, module: str) -> Any:
    """gRPC is slow to import, so only those who use it do."""
    return import_module(f"opentelemetry.exporter.otlp.proto.{transport}.{module}")


def resource() -> Resource:
    ours = Resource.create({SERVICE_NAME: "nightdesk", SERVICE_VERSION: version("nightdesk")})
    return ours.merge(OTELResourceDetector().detect())


def context_of(trace_id: str, span_id: str) -> SpanContext:
    return SpanContext(int(trace_id, 16), int(span_id, 16), is_remote=False, trace_flags=TraceFlags(TraceFlags.SAMPLED))
