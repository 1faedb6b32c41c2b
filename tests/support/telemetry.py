"""The other ends of a worker's telemetry: an OTLP collector on loopback, and a client for its endpoints."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from toolscreen.broker import free_port


class Collector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []  # (path, headers, body)
        self.env = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "OTEL_BSP_SCHEDULE_DELAY": "100",
            "OTEL_METRIC_EXPORT_INTERVAL": "300",
        }
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def bodies(self, signal):
        return [body for path, _, body in list(self.requests) if path == f"/v1/{signal}"]

    def span_groups(self):
        """Each with its resource."""
        requests = map(ExportTraceServiceRequest.FromString, self.bodies("traces"))
        return [group for request in requests for group in request.resource_spans]

    def spans(self):
        return [span for group in self.span_groups() for scope in group.scope_spans for span in scope.spans]

    def span(self, result_id):
        return next((s for s in self.spans() if attributes(s).get("messaging.message.id") == result_id), None)

    def metric_names(self):
        requests = map(ExportMetricsServiceRequest.FromString, self.bodies("metrics"))
        scopes = [scope for request in requests for group in request.resource_metrics for scope in group.scope_metrics]
        return {metric.name for scope in scopes for metric in scope.metrics}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


def attributes(owner):
    def plain(value):
        inner = getattr(value, value.WhichOneof("value"))
        return [plain(item) for item in inner.values] if value.HasField("array_value") else inner

    return {pair.key: plain(pair.value) for pair in owner.attributes}


class Endpoints:
    """Start a worker with `http_port=endpoints.port`."""

    def __init__(self):
        self.port = free_port()

    def get(self, path):
        return httpx.get(f"http://127.0.0.1:{self.port}{path}", timeout=30, trust_env=False)

    def samples(self):
        families = text_string_to_metric_families(self.get("/metrics").raise_for_status().text)
        return [sample for family in families for sample in family.samples]

    def total(self, name, **labels):
        return sum(s.value for s in self.samples() if s.name == name and labels.items() <= s.labels.items())
