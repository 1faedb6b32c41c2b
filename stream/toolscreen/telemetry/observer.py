"""Joins spans, metrics and endpoints to a worker. What is not asked for is not even imported."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from toolscreen.settings import Settings
from toolscreen.telemetry.exporters import exporters

if TYPE_CHECKING:
    from opentelemetry.sdk.resources import Resource

    from toolscreen.telemetry.metrics import Metrics
    from toolscreen.telemetry.spans import Spans
    from toolscreen.worker.handler import Output
    from toolscreen.worker.membership import Membership
    from toolscreen.worker.routing import Record, Screened
    from toolscreen.worker.screening import Screening

_FLUSH_TIMEOUT_S = 3


class Observer:
    def __init__(self, settings: Settings, screening: "Screening") -> None:
        self._settings = settings
        self._screening = screening
        self._metrics: Metrics | None = None
        self._spans: Spans | None = None

    @asynccontextmanager
    async def watching(self, membership: "Membership") -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            self._start_spans(stack)
            await self._start_metrics(stack, membership)
            yield

    def handled(
        self,
        records: Sequence["Record"],
        screened: Sequence["Screened"],
        detector_seconds: Mapping[str, float],
        started_ns: int,
        limits: Mapping[str, int],
    ) -> tuple[list["Output"], Callable[[], None]]:
        """A batch's outputs, and what to call once they are committed. Until then nothing is reported."""
        spans, outputs = [], []
        for record, one in zip(records, screened, strict=True):
            if self._spans:
                span, traced = self._spans.start(record, one, started_ns, limits)
                spans.append(span)
                outputs += traced
            else:
                outputs += one.outputs

        def committed() -> None:
            for span in spans:
                span.end()
            if self._metrics:
                self._metrics.count(records, screened, detector_seconds)

        return outputs, committed

    def _start_spans(self, stack: AsyncExitStack) -> None:
        if not (destinations := exporters("traces")):
            return
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        from toolscreen.telemetry.spans import Spans

        provider = TracerProvider(resource=_resource(), shutdown_on_exit=False)
        stack.push_async_callback(_flush, provider.shutdown)
        for exporter in destinations:
            provider.add_span_processor(BatchSpanProcessor(exporter))
        self._spans = Spans(provider.get_tracer("toolscreen"), self._screening, self._settings.worker_group)

    async def _start_metrics(self, stack: AsyncExitStack, membership: "Membership") -> None:
        if not (destinations := exporters("metrics")) and not self._settings.http_port:
            return
        from opentelemetry.sdk.metrics import MeterProvider
        from opentelemetry.sdk.metrics.export import MetricReader, PeriodicExportingMetricReader

        from toolscreen.telemetry.metrics import Metrics

        readers = [one if isinstance(one, MetricReader) else PeriodicExportingMetricReader(one) for one in destinations]
        if self._settings.http_port:
            from opentelemetry.exporter.prometheus import PrometheusMetricReader
            from prometheus_client import CollectorRegistry

            from toolscreen.telemetry.endpoints import serving

            registry = CollectorRegistry()
            readers.append(PrometheusMetricReader(scope_info_enabled=False, registry=registry))
        provider = MeterProvider(readers, _resource(), shutdown_on_exit=False)
        stack.push_async_callback(_flush, provider.shutdown)
        self._metrics = Metrics(provider.get_meter("toolscreen"), self._screening, lambda: membership.lanes)
        if self._settings.http_port:
            await stack.enter_async_context(serving(self._settings, membership, registry))


def _resource() -> "Resource":
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource

    ours = Resource.create({"service.name": "toolscreen", "service.version": version("toolscreen")})
    return ours.merge(OTELResourceDetector().detect())  # OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES win


async def _flush(shutdown: Callable[[], Any]) -> None:
    """A collector that is down must not hold up the worker's exit."""
    thread = threading.Thread(target=shutdown, daemon=True)
    thread.start()
    await asyncio.to_thread(thread.join, _FLUSH_TIMEOUT_S)
