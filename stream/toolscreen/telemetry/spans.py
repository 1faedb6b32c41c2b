"""A span for each result: a child of its publisher's, and the parent of its agents'."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from opentelemetry import trace
from opentelemetry.context import Context

from toolscreen.telemetry.labels import OTHER

if TYPE_CHECKING:
    from toolscreen.worker.handler import Headers, Output
    from toolscreen.worker.routing import Record, Screened
    from toolscreen.worker.screening import Screening


class Spans:
    def __init__(self, tracer: trace.Tracer, screening: "Screening", group: str) -> None:
        self._tracer = tracer
        self._screening = screening
        self._name = f"process {screening.topics.results}"
        self._constant = {
            "messaging.system": "kafka",
            "messaging.operation.name": "process",
            "messaging.operation.type": "process",
            "messaging.destination.name": screening.topics.results,
            "messaging.consumer.group.name": group,
        }

    def start(
        self, record: "Record", screened: "Screened", started_ns: int, limits: Mapping[str, int]
    ) -> tuple[trace.Span, list["Output"]]:
        """The span, to be ended on commit, and the outputs with it as their parent."""
        parent = _parent(screened.outputs[0].headers if screened.outputs else ())
        span = self._tracer.start_span(self._name, parent, trace.SpanKind.CONSUMER, start_time=started_ns)
        if not span.is_recording():
            return span, screened.outputs
        self._describe(span, record, screened)
        ids = span.get_span_context()
        headers = [("traceparent", b"00-%032x-%016x-%02x" % (ids.trace_id, ids.span_id, ids.trace_flags))]
        # An output that was measured against a limit must not grow.
        return span, [
            output._replace(headers=headers) if output.headers or output.topic not in limits else output
            for output in screened.outputs
        ]

    def _describe(self, span: trace.Span, record: "Record", screened: "Screened") -> None:
        """Call and session ids stay out: the message id leads to the receipt, which has them."""
        verdicts, known = screened.verdicts, self._screening.policy.all_consumers
        span.set_attributes(
            {
                **self._constant,
                "messaging.destination.partition.id": str(record.partition),
                "messaging.kafka.offset": record.offset,
                "messaging.message.id": repr(record),
                "gen_ai.tool.name": next((verdict.tool for verdict in verdicts if verdict.tool), OTHER),
                "toolscreen.consumers": [v.consumer if v.consumer in known else OTHER for v in verdicts],
                "toolscreen.routes": [verdict.route for verdict in verdicts],
                "toolscreen.reasons": sorted({reason for verdict in verdicts for reason in verdict.reasons}),
            }
        )
        if not screened.finished:
            span.set_attribute("error.type", "scan_incomplete")
            span.set_status(trace.StatusCode.ERROR)


def _parent(headers: "Headers") -> Context:
    """Reads an output's headers, which hold a well-formed `traceparent` or nothing, and never `tracestate`."""
    if not headers:
        return Context()
    _, trace_id, span_id, flags = (int(part, 16) for part in headers[0][1].split(b"-"))
    ids = trace.SpanContext(trace_id, span_id, is_remote=True, trace_flags=trace.TraceFlags(flags))
    return trace.set_span_in_context(trace.NonRecordingSpan(ids), Context())
