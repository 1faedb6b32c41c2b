"""Starting a worker, and changing its policy while it runs."""

import psutil

from support.worker import NO_DETECTORS, PATTERNS_ONLY, result


def refusal(worker):
    assert worker.process.wait(60) != 0
    assert "Traceback" not in worker.log
    return worker.log


def test_it_does_not_start_without_a_key_or_its_topics_or_its_detectors(kafka):
    options = {"wait": False, "create_topics": False}
    assert "toolscreen keygen" in refusal(kafka.start_worker(NO_DETECTORS, key="", **options))
    assert "toolscreen topics create" in refusal(kafka.start_worker(NO_DETECTORS, **options))
    assert "No detector looks for" in refusal(kafka.start_worker({"detectors": {"built_in": []}}, wait=False))


def test_it_listens_on_no_port_writes_no_file_and_says_when_it_does_not_enforce(kafka, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    worker = kafka.start_worker(NO_DETECTORS | {"mode": "observe"})
    processes = [psutil.Process(worker.process.pid), *worker.screening_processes()]
    assert not [c for process in processes for c in process.net_connections() if c.status == "LISTEN"]
    assert "NOT ENFORCING" in worker.log
    assert worker.stop() == 0
    assert not list(tmp_path.iterdir())


def test_a_changed_policy_takes_effect_and_a_bad_one_is_refused(kafka):
    worker = kafka.start_worker(NO_DETECTORS)
    sent = []

    def outcome(**fields):
        sent.extend(kafka.publish(result("c", "secret-1", **fields)))
        return kafka.read(kafka.topics.receipts, count=len(sent))[-1]["outcome"]

    assert outcome() == "admitted"
    worker.set_policy(PATTERNS_ONLY)
    worker.wait_for_log("is in force", 2)
    assert outcome() == "withheld"

    with_support = NO_DETECTORS | {"consumers": {"support": {}}}
    for policy, why in [
        ("mdoe: observe", "the nearest is 'mode'"),
        ({"detectors": {"built_in": []}}, "No detector looks for"),
        (with_support, f"no topic {kafka.topics.admitted}.support"),
    ]:
        worker.set_policy(policy)
        worker.wait_for_log(why)
        assert outcome() == "withheld"

    kafka.create_topics(["support"])
    worker.wait_for_log("is in force", 3)
    assert outcome(consumers=["support"]) == "admitted"
    assert len(worker.screening_processes()) == 1
