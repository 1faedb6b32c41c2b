"""Probes and gauges when a partition cannot move."""

import socket
import time
from types import SimpleNamespace

import pytest

from support.kafka import wait_for
from support.telemetry import Collector, Endpoints, attributes
from support.worker import NO_DETECTORS, PATTERNS_ONLY, result
from toolscreen.telemetry.health import why_not_alive, why_not_ready
from toolscreen.worker.handler import LaneState


@pytest.fixture(scope="module")
def endpoints():
    return Endpoints()


@pytest.fixture(scope="module")
def collector():
    with Collector() as server:
        yield server


@pytest.fixture(scope="module")
def worker(module_kafka, endpoints, collector):
    policy = PATTERNS_ONLY | {"detectors": {"built_in": [], "timeout": 200}}
    options = {"http_port": endpoints.port, "stuck_after_s": 0.3, "log_format": "json", "env": collector.env}
    return module_kafka.start_worker(policy, faulty=True, **options)


def test_a_hung_partition_fails_both_probes_and_counts_nothing_until_it_commits(module_kafka, worker, endpoints):
    module_kafka.publish(result("c", "[hang]", tool="slow"))
    wait_for(worker.switch("hanging").exists)

    wait_for(lambda: endpoints.get("/livez").status_code == 503)
    assert f"{module_kafka.topics.results}[0] has not moved" in endpoints.get("/readyz").text
    assert endpoints.total("toolscreen_lag") == 1
    assert endpoints.total("toolscreen_oldest_unscreened_age_seconds") > 1
    assert endpoints.total("toolscreen_stalled_seconds", topic=module_kafka.topics.results) > 1
    assert endpoints.total("toolscreen_results_total", tool="slow") == 0

    worker.switch("release").touch()
    wait_for(lambda: endpoints.total("toolscreen_results_total", tool="slow") == 1)
    wait_for(lambda: endpoints.get("/livez").status_code == 200)
    wait_for(lambda: endpoints.total("toolscreen_oldest_unscreened_age_seconds") == 0)


def test_a_paused_worker_is_alive_but_not_ready(module_kafka, worker, endpoints):
    worker.switch("outage").touch()
    module_kafka.publish(result("c", tool="waiting"))
    worker.wait_for_log("PAUSED")

    assert "waits for a failed detector" in endpoints.get("/readyz").text
    assert endpoints.get("/livez").status_code == 200
    assert endpoints.total("toolscreen_paused") == 1

    worker.switch("outage").unlink()
    wait_for(lambda: endpoints.total("toolscreen_results_total", tool="waiting", route="admitted") == 1)
    assert endpoints.total("toolscreen_paused") == 0


def test_an_incomplete_scan_is_counted_marked_and_logged_without_its_text(module_kafka, worker, endpoints, collector):
    [result_id] = module_kafka.publish(result("c", "[raise] private words"))

    span = wait_for(lambda: collector.span(result_id))

    assert attributes(span)["error.type"] == "scan_incomplete"
    assert endpoints.total("toolscreen_incomplete_scans_total") == 1
    assert '"message": "Detector tripwire failed with RuntimeError"' in worker.log  # from the screening process
    assert "private words" not in worker.log + str(span)


def test_a_batch_that_is_screened_twice_is_reported_once(module_kafka, worker, endpoints, collector):
    worker.switch("hanging").unlink(missing_ok=True)
    worker.switch("release").unlink(missing_ok=True)
    [result_id] = module_kafka.publish(result("c", "[hang]", tool="twice"))
    wait_for(worker.switch("hanging").exists)
    writer = f"{module_kafka.settings.worker_group}-{module_kafka.topics.results}-0"
    module_kafka.producer(**{"transactional.id": writer}).init_transactions(60)  # fences the worker
    worker.switch("release").touch()

    wait_for(lambda: collector.span(result_id))

    assert endpoints.total("toolscreen_partition_restarts_total") >= 1
    assert endpoints.total("toolscreen_results_total", tool="twice") == 1
    assert [attributes(span)["gen_ai.tool.name"] for span in collector.spans()].count("twice") == 1


def test_the_policy_gauges_follow_the_file(worker, endpoints):
    worker.set_policy("mode: sometimes")
    wait_for(lambda: endpoints.total("toolscreen_policy_refused") == 1)
    assert endpoints.total("toolscreen_enforcing") == 1

    worker.set_policy(PATTERNS_ONLY | {"mode": "observe"})
    wait_for(lambda: endpoints.total("toolscreen_enforcing") == 0)
    assert endpoints.total("toolscreen_policy_refused") == 0
    assert [s.labels["mode"] for s in endpoints.samples() if s.name == "toolscreen_in_force"] == ["observe"]


def test_a_partition_that_keeps_trying_is_alive_but_not_ready():
    lane = LaneState("results", 3, last_progress=time.time() - 3600, last_try=time.time())
    membership = SimpleNamespace(joined=True, lanes=[lane])

    assert why_not_ready(membership, 60) == ["results[3] is not being read"]
    assert why_not_alive(membership, 60) == []


def test_a_port_in_use_is_named(kafka):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        worker = kafka.start_worker(NO_DETECTORS, wait=False, http_port=taken.getsockname()[1])
        assert worker.process.wait(60) == 2
    assert "cannot listen on http_host and http_port" in worker.log
    assert "Traceback" not in worker.log
