"""Telemetry is off until it is asked for, and never gets in the way."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import psutil
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc
from opentelemetry.sdk.trace import TracerProvider

from support.kafka import wait_for
from support.worker import NO_DETECTORS, result
from toolscreen.broker import free_port
from toolscreen.kafka import Topics
from toolscreen.settings import Settings, SettingsError
from toolscreen.telemetry.exporters import exporters
from toolscreen.telemetry.spans import Spans
from toolscreen.worker.handler import Output
from toolscreen.worker.routing import Record, Screened
from toolscreen_schemas import Policy

UNUSED = f"http://127.0.0.1:{free_port()}"


@pytest.mark.parametrize(
    ("variables", "traces", "metrics"),
    [
        ({}, [], []),
        ({"EXPORTER_OTLP_ENDPOINT": UNUSED}, ["OTLPSpanExporter"], ["OTLPMetricExporter"]),
        ({"EXPORTER_OTLP_TRACES_ENDPOINT": UNUSED}, ["OTLPSpanExporter"], []),
        ({"EXPORTER_OTLP_ENDPOINT": UNUSED, "TRACES_EXPORTER": "none"}, [], ["OTLPMetricExporter"]),
        ({"EXPORTER_OTLP_ENDPOINT": UNUSED, "SDK_DISABLED": "TRUE"}, [], []),
        ({"TRACES_EXPORTER": "console"}, ["ConsoleSpanExporter"], []),
    ],
)
def test_the_standard_variables_choose_the_exporters(monkeypatch, variables, traces, metrics):
    for name, value in variables.items():
        monkeypatch.setenv(f"OTEL_{name}", value)
    assert [type(exporter).__name__ for exporter in exporters("traces")] == traces
    assert [type(exporter).__name__ for exporter in exporters("metrics")] == metrics


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("TRACES_EXPORTER", "jaeger", "no traces exporter 'jaeger'"), ("EXPORTER_OTLP_PROTOCOL", "http", "http/protobuf")],
)
def test_an_unknown_exporter_or_protocol_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", UNUSED)
    monkeypatch.setenv(f"OTEL_{name}", value)
    with pytest.raises(SettingsError, match=message):
        exporters("traces")


def test_by_default_a_worker_listens_nowhere_and_imports_no_sdk(kafka):
    worker = kafka.start_worker(NO_DETECTORS, env={"PYTHONPROFILEIMPORTTIME": "1"})
    kafka.publish(result("c"))

    assert [message.headers() for message in kafka.messages(kafka.topics.admitted, count=1)] in ([None], [[]])
    assert not [one for one in psutil.Process(worker.process.pid).net_connections() if one.status == "LISTEN"]
    assert "aiokafka.client" in worker.log
    assert "opentelemetry.sdk" not in worker.log


def test_spans_go_by_grpc_and_a_collector_that_goes_away_stops_nothing(kafka):
    received = []

    class Traces(trace_service_pb2_grpc.TraceServiceServicer):
        def Export(self, request, context):
            received.append(request)
            return trace_service_pb2.ExportTraceServiceResponse()

    server = grpc.server(ThreadPoolExecutor(1))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(Traces(), server)
    endpoint = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    env = {
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": endpoint,
        "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc",
        "OTEL_EXPORTER_OTLP_TIMEOUT": "600",
        "OTEL_BSP_SCHEDULE_DELAY": "100",
    }
    try:
        worker = kafka.start_worker(NO_DETECTORS, env=env)
        [result_id] = kafka.publish(result("first"))
        wait_for(lambda: result_id in str(received))
    finally:
        server.stop(0).wait()

    kafka.publish(result("second"))
    assert len(kafka.read(kafka.topics.admitted, count=2)) == 2
    assert worker.stop() == 0


def test_a_trace_header_does_not_push_an_output_past_its_topics_limit():
    screening = SimpleNamespace(topics=Topics.of(Settings()), policy=Policy())
    spans = Spans(TracerProvider().get_tracer("test"), screening, "group")
    screened = Screened([Output("tight", 0, b"k", b"v"), Output("roomy", 0, b"k", b"v")], [])

    _, outputs = spans.start(Record("results", 0, 0, 0, None, b"", ()), screened, 1, {"tight": 102})

    assert [len(output.headers) for output in outputs] == [0, 1]


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_logged_error_keeps_its_message_out_of_the_log(form):
    program = f"""
import asyncio, logging, os
from toolscreen.telemetry.logs import start_logging
start_logging("DEBUG", "{form}")
logging.getLogger("some.library").info(os.environ["CONTENT"])
try:
    raise KeyError(os.environ["CONTENT"])
except KeyError as error:
    logging.getLogger("toolscreen.worker.lane").exception("Crashed reason=%r", error)
async def fail():
    raise KeyError(os.environ["CONTENT"])
async def forget():
    asyncio.create_task(fail())
    await asyncio.sleep(0)
asyncio.run(forget())
"""
    env = os.environ | {"CONTENT": "private words"}
    log = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True, check=True).stderr

    assert "Crashed reason='KeyError'" in log
    assert "Task exception was never retrieved" in log
    assert "private words" not in log
