"""One real worker with everything on: OTLP, the endpoints, and JSON logs at DEBUG."""

import json
import secrets

import psutil
import pytest

from support.kafka import wait_for
from support.telemetry import Collector, Endpoints, attributes
from support.worker import PATTERNS_ONLY, result
from toolscreen.telemetry.labels import MOST_PAIRS, OTHER


@pytest.fixture(scope="module")
def collector():
    with Collector() as server:
        yield server


@pytest.fixture(scope="module")
def endpoints():
    return Endpoints()


@pytest.fixture(scope="module", autouse=True)
def worker(module_kafka, collector, endpoints):
    env = collector.env | {"OTEL_SERVICE_NAME": "screen-eu", "OTEL_EXPORTER_OTLP_HEADERS": "x-tenant=eu"}
    policy = PATTERNS_ONLY | {"consumers": {"support": {}}, "tools": {"listed.tool": {}}}
    return module_kafka.start_worker(policy, env=env, http_port=endpoints.port, log_level="DEBUG", log_format="json")


def delivery_headers(kafka, result_id):
    def find():
        messages = kafka.messages(*kafka.topics.agent_topics())
        return [message for message in messages if json.loads(message.value())["result_id"] == result_id]

    return wait_for(find)[0].headers()


def test_the_publishers_trace_continues_to_the_agent(module_kafka, collector):
    trace_id, parent_id = secrets.token_hex(16), secrets.token_hex(8)
    headers = {"traceparent": f"00-{trace_id}-{parent_id}-01"}
    [result_id] = module_kafka.publish(result("c", "ask person-1", consumers=["default", "support"]), headers=headers)

    span = wait_for(lambda: collector.span(result_id))

    assert (span.trace_id.hex(), span.parent_span_id.hex()) == (trace_id, parent_id)
    assert delivery_headers(module_kafka, result_id) == [
        ("traceparent", f"00-{trace_id}-{span.span_id.hex()}-01".encode())
    ]
    assert span.name == f"process {module_kafka.topics.results}"
    said = attributes(span)
    assert said["gen_ai.tool.name"] == "shop.hours"
    assert (said["toolscreen.consumers"], said["toolscreen.routes"]) == (["default", "support"], ["redacted"] * 2)
    assert said["toolscreen.reasons"] == ["pii"]


@pytest.mark.parametrize("traceparent", [None, "nonsense", f"00-{'0' * 32}-{'0' * 16}-01"])
def test_a_result_without_a_usable_trace_starts_one(module_kafka, collector, traceparent):
    [result_id] = module_kafka.publish(result("c"), headers={"traceparent": traceparent})

    span = wait_for(lambda: collector.span(result_id))

    assert not span.parent_span_id
    [(_, passed_on)] = delivery_headers(module_kafka, result_id)
    assert passed_on.decode().startswith(f"00-{span.trace_id.hex()}-{span.span_id.hex()}-")


def test_an_unsampled_trace_is_passed_on_without_a_span(module_kafka, collector):
    traceparent = f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-00".encode()
    [unsampled] = module_kafka.publish(result("c"), headers={"traceparent": traceparent})
    [later] = module_kafka.publish(result("c"))

    wait_for(lambda: collector.span(later))

    assert collector.span(unsampled) is None
    assert delivery_headers(module_kafka, unsampled) == [("traceparent", traceparent)]


def test_otlp_follows_the_standard_variables(module_kafka, collector):
    [result_id] = module_kafka.publish(result("c"))

    wait_for(lambda: collector.span(result_id) and "toolscreen.results" in collector.metric_names())

    assert attributes(collector.span_groups()[0].resource)["service.name"] == "screen-eu"
    assert {headers["x-tenant"] for _, headers, _ in collector.requests} == {"eu"}


def test_outcomes_are_counted_by_route_reason_tool_and_consumer(module_kafka, endpoints):
    contents = ["fine", "fine", "fine", "person-1", "secret-1", "secret-2"]
    module_kafka.publish(*(result("c", content, tool="crm.get", consumers=["support"]) for content in contents))

    def total(name, **labels):
        return endpoints.total(f"toolscreen_{name}_total", tool="crm.get", consumer="support", **labels)

    wait_for(lambda: total("results") == 6)
    assert [total("results", route=route) for route in ("admitted", "redacted", "quarantined")] == [3, 1, 2]
    assert (total("reasons", reason="pii"), total("reasons", reason="secret")) == (1, 2)
    assert endpoints.total("toolscreen_detector_time_seconds_total") > 0
    assert endpoints.total("toolscreen_incomplete_scans_total") == 0
    assert endpoints.total("toolscreen_enforcing") == 1
    wait_for(lambda: endpoints.total("toolscreen_lag") == 0)


def test_planted_values_reach_no_span_metric_or_log_line(module_kafka, collector, endpoints, worker):
    number = str(secrets.randbelow(10**15) + 10**15)
    found, unnoticed = f"secret-{number}", f"plain{number}"
    headers = {"traceparent": f"00-{'a' * 32}-{'b' * 16}-01", "tracestate": f"v={unnoticed}", unnoticed: unnoticed}
    results = [
        *(result("c", content) for text in (found, unnoticed) for content in (text, {text: 1}, [{"note": text}])),
        *(result("c", f"person-{number}", execution=execution) for execution in ("succeeded", "failed")),
        result(found, tool=found, session_id=found, agent=found, consumers=[found], classification=found),
        result(found, tool=found),
        result(unnoticed, session_id=unnoticed, agent=unnoticed, consumers=[unnoticed], classification=unnoticed),
        result("c", execution=unnoticed, **{unnoticed: unnoticed}),
        f'{{"{unnoticed}": '.encode(),
        b"\xff" + unnoticed.encode(),
    ]
    result_ids = module_kafka.publish(*results, key=unnoticed, headers=headers)

    wait_for(lambda: all(map(collector.span, result_ids)))
    exports = len(collector.bodies("metrics"))
    wait_for(lambda: len(collector.bodies("metrics")) > exports + 1)

    assert '"level": "DEBUG"' in worker.log
    sent = b"".join(body for _, _, body in collector.requests).decode("latin-1")
    assert "shop.hours" in sent  # so a value would be readable there too
    for told in (sent, endpoints.get("/metrics").text, worker.log):
        assert number not in told
        assert module_kafka.key not in told


def test_every_log_line_is_json(worker):
    lines = [json.loads(line) for line in worker.log.split("\n")[:-1]]

    assert all(line.keys() >= {"time", "level", "logger", "message"} for line in lines)
    assert any(line["message"].startswith("The worker is ready") for line in lines)


def test_a_healthy_worker_passes_its_probes_on_loopback_only(endpoints, worker):
    assert [endpoints.get(path).status_code for path in ("/livez", "/readyz", "/")] == [200, 200, 404]
    sockets = psutil.Process(worker.process.pid).net_connections()
    assert [tuple(one.laddr) for one in sockets if one.status == "LISTEN"] == [("127.0.0.1", endpoints.port)]


def test_labels_stay_bounded_and_no_result_goes_uncounted(module_kafka, endpoints):
    flood = [result("c", tool=f"tool.{n}", consumers=["default", f"team{n}"]) for n in range(2 * MOST_PAIRS)]
    module_kafka.publish(*flood, result("c", tool="listed.tool"))

    wait_for(lambda: endpoints.total("toolscreen_results_total", tool="listed.tool") == 1)

    labels = [sample.labels for sample in endpoints.samples() if sample.name == "toolscreen_results_total"]
    assert {label["consumer"] for label in labels} <= {"default", "support", OTHER}
    assert len({label["tool"] for label in labels}) <= MOST_PAIRS + 2
    assert endpoints.total("toolscreen_results_total") == len(module_kafka.read(module_kafka.topics.receipts))
