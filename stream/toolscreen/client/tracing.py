"""Trace context in Kafka's headers. Without an OpenTelemetry SDK this does nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

Headers = Sequence[tuple[str, bytes]]

_TRACER = trace.get_tracer("toolscreen")
_W3C = TraceContextTextMapPropagator()


def current_headers() -> Headers:
    carrier: dict[str, str] = {}
    _W3C.inject(carrier)
    return [(name, value.encode()) for name, value in carrier.items()]


@contextmanager
def sending(topic: str) -> Iterator[trace.Span]:
    attributes = _attributes("send", topic)
    with _TRACER.start_as_current_span(
        f"send {topic}", kind=trace.SpanKind.PRODUCER, attributes=attributes, record_exception=False
    ) as span:
        yield span


def received(topic: str, headers: Headers, result_id: str) -> Context:
    """Records the arrival in the publisher's trace, and gives the context under it."""
    parent = _W3C.extract({name: value.decode(errors="replace") for name, value in headers if value}, Context())
    attributes = _attributes("receive", topic) | {"messaging.message.id": result_id}
    span = _TRACER.start_span(f"receive {topic}", parent, trace.SpanKind.CONSUMER, attributes)
    span.end()
    return trace.set_span_in_context(span, parent) if span.get_span_context().is_valid else parent


def _attributes(operation: str, topic: str) -> dict[str, str]:
    return {
        "messaging.system": "kafka",
        "messaging.operation.name": operation,
        "messaging.operation.type": operation,
        "messaging.destination.name": topic,
    }
