"""An OTLP receiver on loopback, over HTTP or gRPC, which decodes what it is sent with the protocol's own messages."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

from opentelemetry import trace
from opentelemetry.metrics import _internal as metrics
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.util._once import Once

from activities.telemetry import instruments, providers
from tests.support.server import Reply, Server

_MESSAGES = {
    "/v1/traces": ExportTraceServiceRequest,
    "/v1/metrics": ExportMetricsServiceRequest,
    "/v1/logs": ExportLogsServiceRequest,
}


def _attributes(carrier):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in carrier.attributes}


def forget_providers():
    """As a new process would have. OpenTelemetry has no public way to replace its global providers."""
    if providers.install.cache_info().currsize:
        for provider in providers.install():
            provider.shutdown()
    providers.install.cache_clear()
    logging.getLogger("activities").handlers.clear()
    trace._TRACER_PROVIDER, trace._TRACER_PROVIDER_SET_ONCE = None, Once()
    metrics._METER_PROVIDER, metrics._METER_PROVIDER_SET_ONCE = None, Once()
    instruments.tracer._tracer._real_tracer = None


class Collector(Server):
    def __init__(self):
        self.taken = []
        super().__init__()

    def __exit__(self, *error):
        forget_providers()
        return super().__exit__(*error)

    def answer(self, request):
        self.taken.append(_MESSAGES[request.path].FromString(request.body))
        return Reply(headers={"Content-Type": "application/x-protobuf"})

    @contextmanager
    def over_grpc(self):
        """For traces."""
        import grpc
        from opentelemetry.proto.collector.trace.v1.trace_service_pb2_grpc import add_TraceServiceServicer_to_server

        def export(request, context):
            self.taken.append(request)
            return ExportTraceServiceResponse()

        server = grpc.server(ThreadPoolExecutor(1))
        add_TraceServiceServicer_to_server(SimpleNamespace(Export=export), server)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            server.stop(None).wait()

    def _each(self, plural, items):
        for message in list(self.taken):
            for resource in getattr(message, f"resource_{plural}", ()):
                for scope in getattr(resource, f"scope_{plural}"):
                    yield from ((_attributes(resource.resource), item) for item in getattr(scope, items))

    @property
    def spans(self):
        return [
            SimpleNamespace(
                name=span.name,
                trace=span.trace_id.hex(),
                id=span.span_id.hex(),
                parent=span.parent_span_id.hex(),
                seconds=(span.end_time_unix_nano - span.start_time_unix_nano) / 1e9,
                failed=span.status.code == span.status.STATUS_CODE_ERROR,
                status=span.status.message,
                attributes=_attributes(span),
                resource=resource,
            )
            for resource, span in self._each("spans", "spans")
        ]

    @property
    def own_spans(self):
        """Without those of Temporal's interceptor."""
        return [span for span in self.spans if "nightdesk.run.id" in span.attributes]

    def named(self, name):
        return [span for span in self.spans if span.name == name]

    def results(self, name):
        return [span.attributes["nightdesk.result"] for span in self.named(name)]

    @property
    def logs(self):
        return [record for _, record in self._each("logs", "log_records")]

    def points(self, name):
        """Of the metric's last export, each with its attributes."""
        exports = [metric for _, metric in self._each("metrics", "metrics") if metric.name == name]
        points = getattr(exports[-1], exports[-1].WhichOneof("data")).data_points if exports else ()
        return [(_attributes(point), point) for point in points]

    def ancestors(self, span):
        """Their names, from its parent up to the root or to one whose own parent has not arrived."""
        by_id, names = {each.id: each for each in self.spans}, []
        while span := by_id.get(span.parent):
            names.append(span.name)
        return names

    def connected_trace(self, but_for=()):
        """The id of the only trace, which has one root, no span twice, and no span without its parent."""
        spans = self.spans
        ids = {span.id for span in spans}
        (root,) = [span for span in spans if not span.parent]
        assert (len(ids), {span.trace for span in spans}) == (len(spans), {root.trace})
        assert [span.name for span in spans if span.parent and span.parent not in ids] == list(but_for)
        return root.trace
