"""Detectors that crash, hang or go down, workers that are stopped, and input that is lost."""

import psutil
import pytest
from confluent_kafka import TopicPartition

from support.exactly_once import CONSUMERS, POLICY, numbered, violations
from support.kafka import wait_for
from support.worker import PATTERNS_ONLY, result


def outcomes(kafka, count):
    return [(r["outcome"], r["scan"]) for r in kafka.read(kafka.topics.receipts, count=count)]


CLEAN, UNSCANNED = ("admitted", "complete"), ("withheld", "incomplete")


@pytest.mark.parametrize("fault", ["[crash]", "[hang]", "[raise]"])
def test_a_record_that_breaks_a_detector_is_withheld_and_its_batch_mates_are_not(kafka, fault):
    kafka.create_topics()
    kafka.publish(result("before"), result("poison", f"{fault} private words"), result("after"))
    policy = PATTERNS_ONLY | {"detectors": {"built_in": [], "timeout": 0.5 if fault == "[hang]" else 30}}
    worker = kafka.start_worker(policy, faulty=True, log_level="DEBUG")
    assert outcomes(kafka, 3) == [CLEAN, UNSCANNED, CLEAN]
    assert len(kafka.read(kafka.topics.quarantined, kafka.topics.notices, count=2)) == 2
    assert "private words" not in worker.log
    assert "PAUSED" not in worker.log


@pytest.mark.parametrize("switch", ["outage", "crashing"])
def test_a_detector_that_is_down_pauses_the_worker_and_nothing_is_withheld_if_it_returns(kafka, switch):
    worker = kafka.start_worker(PATTERNS_ONLY, faulty=True)
    worker.switch(switch).touch()
    kafka.publish(result("first"), result("second"))
    worker.wait_for_log("PAUSED")
    assert outcomes(kafka, 0) == []
    worker.switch(switch).unlink()
    assert outcomes(kafka, 2) == [CLEAN, CLEAN]


@pytest.mark.parametrize("switch", ["outage", "crashing"])
def test_results_are_withheld_once_the_pause_is_over(kafka, switch):
    worker = kafka.start_worker(PATTERNS_ONLY, faulty=True, outage_pause_s=1)
    worker.switch(switch).touch()
    kafka.publish(result("first"))
    assert outcomes(kafka, 1) == [UNSCANNED]
    worker.switch(switch).unlink()
    kafka.publish(result("second"))
    assert outcomes(kafka, 2) == [UNSCANNED, CLEAN]
    worker.wait_for_log("The detectors work again")


@pytest.mark.parametrize("padding", [0, 2 << 20], ids=["slow", "large"])
def test_one_result_does_not_hold_up_other_partitions(kafka, padding):
    kafka.create_topics(partitions=2)
    worker = kafka.start_worker(PATTERNS_ONLY | {"detectors": {"built_in": [], "timeout": 200}}, faulty=True)
    kafka.publish(result("held", "[hang]" + " " * padding), partition=0)
    wait_for(worker.switch("hanging").exists)
    kafka.publish(result("other"), partition=1)
    assert [delivery["call_id"] for delivery in kafka.read(kafka.topics.admitted, count=1)] == ["other"]
    worker.switch("release").touch()
    assert outcomes(kafka, 2) == [CLEAN, CLEAN]


def test_sigterm_finishes_the_open_transaction_and_leaves_no_process(kafka):
    worker = kafka.start_worker(POLICY, faulty=True)
    children = psutil.Process(worker.process.pid).children()
    worker.arm("sent", "SIGTERM")
    kafka.publish(numbered(1))
    assert worker.process.wait(60) == 0
    wait_for(lambda: violations(kafka) == {}, "the commit's markers", timeout=20)
    wait_for(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    assert "Traceback" not in worker.log


def test_after_kill_9_in_mid_stream_a_restarted_worker_repeats_and_loses_nothing(kafka):
    kafka.create_topics(CONSUMERS, partitions=2)
    worker = kafka.start_worker(POLICY, faulty=True, session_timeout_s=2)
    children = worker.screening_processes()
    kafka.publish(*map(numbered, range(50)))
    kafka.read(kafka.topics.receipts, count=1)
    worker.arm("before_commit", "SIGKILL")
    kafka.publish(*map(numbered, range(50, 700)))
    worker.process.wait(60)
    wait_for(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    kafka.start_worker(POLICY)
    kafka.read(kafka.topics.receipts, count=800)
    wait_for(lambda: violations(kafka) == {}, "the last commit's markers", timeout=20)


def test_without_transactions_the_checker_finds_duplicates(kafka):
    kafka.create_topics(CONSUMERS)
    kafka.publish(*map(numbered, range(20)))
    assert violations(kafka).keys() == {"missing"}

    worker = kafka.start_worker(POLICY, faulty=True, wait=False, session_timeout_s=2)
    worker.switch("no_transactions").touch()
    worker.arm("before_commit", "SIGKILL")
    worker.process.wait()
    kafka.start_worker(POLICY)
    wait_for(lambda: violations(kafka).get("duplicate"), "duplicates")


def test_input_lost_to_retention_is_said_loudly(kafka):
    kafka.create_topics(CONSUMERS)
    kafka.publish(*map(numbered, range(10)))
    for deleted in kafka.admin.delete_records([TopicPartition(kafka.topics.results, 0, 4)]).values():
        deleted.result()
    worker = kafka.start_worker(POLICY)
    assert kafka.read(kafka.topics.receipts, count=7)[0]["call_id"] == "c4"
    worker.wait_for_log(f"ERROR toolscreen.worker.reader: INPUT LOST on {kafka.topics.results}[0]: offsets 0 to 3")
    wait_for(lambda: violations(kafka) == {})
