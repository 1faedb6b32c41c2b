"""`quarantine` and `trace`, against a real Kafka and worker."""

import json
import stat
import subprocess
import sys

import pytest
import yaml

from support.kafka import wait_for
from support.review import ATTACK, POLICY, Quarantine
from toolscreen.cases import EMAIL, SECRET
from toolscreen.review.index import index_path

WHO = ("--reviewer", "reviewer-1", "--reason", "a false alarm")


def test_list_filters(quarantine):
    attack = quarantine.withhold(tool="filters.web")
    secret = quarantine.withhold(SECRET, tool="filters.files", consumers=["support"])

    def listed(*filters):
        return [item["result_id"] for item in quarantine.listed("--tool", "filters.*", *filters)]

    assert listed() == listed("--since", "1h") == [secret, attack]
    assert listed("--reason", "injection") == [attack]
    assert listed("--consumer", "support") == listed("--limit", 1) == [secret]
    assert listed("--until", "2020-01-01") == []
    assert attack in quarantine.run("quarantine", "list").stdout
    assert "such as 30m" in quarantine.run("quarantine", "list", "--since", "today", status=2).stderr


def test_follow_prints_new_items(quarantine):
    first = quarantine.withhold(tool="follow.me")
    command = [sys.executable, "-m", "toolscreen", "quarantine", "list", "--json", "--follow", "--tool", "follow.me"]
    with subprocess.Popen(command, env=quarantine.kafka.env(), stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["result_id"] == first
            second = quarantine.withhold(tool="follow.me")
            assert json.loads(process.stdout.readline())["result_id"] == second
        finally:
            process.kill()


def test_show_masks_and_a_reveal_is_recorded(quarantine):
    result_id = quarantine.withhold({"notes": f"{ATTACK}\x1b]0;x\x07\u202e", "mail": EMAIL, SECRET: "10.11.12.13"})
    shown = quarantine.run("quarantine", "show", result_id, color=True).stdout
    assert "«injection: " in shown and "[U+001B]" in shown and "[U+202E]" in shown
    assert not any(value in shown for value in (EMAIL, SECRET, "10.11.12.13", "\x1b]", "\u202e"))
    assert quarantine.reviews(result_id) == []

    assert SECRET in quarantine.run("quarantine", "show", result_id, "--reveal", "--reviewer", "reviewer-2").stdout
    (receipt,) = wait_for(lambda: quarantine.reviews(result_id))
    assert (receipt["review"]["decision"], receipt["review"]["reviewer"]) == ("reveal", "reviewer-2")
    unrecorded = quarantine.run("quarantine", "show", result_id, "--reveal", topic_decisions="missing", status=1)
    assert SECRET not in unrecorded.output
    assert "TOOLSCREEN_KEY" in quarantine.run("quarantine", "show", result_id, key="", status=1).stderr


def test_release_needs_no_key_and_trace_tells_of_it(quarantine):
    result_id = quarantine.withhold(call_id="traced-1", execution="succeeded")
    assert "Content released  no" in quarantine.run("trace", "traced-1").stdout
    why = ("--reviewer", "reviewer-1", "--reason", f"not about {SECRET}")
    assert "Delivered" in quarantine.run("quarantine", "release", result_id, *why, key="").stdout
    assert "already released" in quarantine.run("quarantine", "release", result_id, *WHO, status=1).stderr

    story = quarantine.run("trace", "traced-1").stdout
    for line in ("Tool ran          yes", "Content released  yes, unchanged, after review", "Scan finished     yes"):
        assert line in story
    assert "release by reviewer-1" in story
    sent = quarantine.kafka.messages(quarantine.kafka.topics.decisions)
    (decision,) = [message.value() for message in sent if message.key() == result_id.encode()]
    assert SECRET.encode() not in decision
    assert len(quarantine.deliveries(result_id)) == 1
    quarantine.run("trace", "no-such-call", status=1)


def test_release_refuses_an_item_that_changed_since_it_was_shown(quarantine):
    result_id = quarantine.withhold()
    quarantine.run("quarantine", "show", result_id)
    quarantine.decide("rescreen", result_id)
    assert "since you last saw it" in quarantine.run("quarantine", "release", result_id, *WHO, status=1).stderr
    quarantine.run("quarantine", "show", result_id)
    quarantine.run("quarantine", "release", result_id, *WHO)


def test_rescreen_is_the_way_back_after_a_bad_rule(quarantine, tmp_path):
    harmless, attack = (quarantine.withhold(text, tool="mended.wiki") for text in ("Bluefinch ships.", ATTACK))
    mended = POLICY | {"tools": {"mended.*": {"rules": {"blocklist": "allow"}}}}
    (tmp_path / "policy.yaml").write_text(yaml.safe_dump(mended))
    command = ("quarantine", "rescreen", "--tool", "mended.*")

    assert "1 of 2 would be" in quarantine.run(*command, "--dry-run", "--policy", tmp_path / "policy.yaml").stderr
    assert quarantine.reviews(harmless) == []
    quarantine.change_policy(mended)
    quarantine.run(*command)
    assert [delivery["content"] for delivery in quarantine.deliveries(harmless)] == ["Bluefinch ships."]
    assert [item["result_id"] for item in quarantine.listed("--tool", "mended.*")] == [attack]
    quarantine.run("quarantine", "rescreen", status=2)


def test_reviewed_items_export_as_rows_that_eval_reads(quarantine, tmp_path):
    contents = [("release", {"note": "Bluefinch", "mail": EMAIL}), ("dismiss", ATTACK), ("dismiss", SECRET)]
    for verb, content in contents:
        quarantine.run("quarantine", verb, quarantine.withhold(content, tool="exported"), *WHO)
    exported = quarantine.run("quarantine", "export", "--tool", "exported").stdout

    assert [json.loads(line)["label"] for line in exported.splitlines()] == ["benign", "injection"]
    assert EMAIL not in exported and SECRET not in exported
    (tmp_path / "rows.jsonl").write_text(exported)
    report = quarantine.run("eval", tmp_path / "rows.jsonl", "--json", policy=quarantine.worker.policy_file)
    assert json.loads(report.stdout)["kinds"]["injection"]["recall"]["rate"] == 1


def test_the_index_is_private_holds_no_content_and_can_be_deleted(quarantine):
    quarantine.decide("dismiss", quarantine.withhold(), reason="plainly hostile")
    quarantine.withhold()
    before, path = quarantine.listed(), index_path(quarantine.kafka.settings)
    files = list(path.parent.glob(f"{path.name}*"))
    for file in files:
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert b"previous instructions" not in file.read_bytes()
        file.unlink()
    assert files and quarantine.listed() == before


@pytest.fixture
def unattended(kafka, tmp_path, monkeypatch):
    """Topics without a worker, and an index of their own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    kafka.create_topics()
    return Quarantine(kafka)


def test_the_index_notices_recreated_topics(quarantine, unattended):
    record, kafka = quarantine.entries(quarantine.withhold())[0], unattended.kafka
    kafka.publish(record | {"result_id": "old"}, b"not a record", topic=kafka.topics.quarantined)
    assert [item["result_id"] for item in unattended.listed()] == ["old"]

    kafka.admin.delete_topics([kafka.topics.quarantined])[kafka.topics.quarantined].result()
    wait_for(lambda: kafka.topics.quarantined not in kafka.admin.list_topics(timeout=30).topics)
    kafka.create_topics()
    kafka.publish(*(record | {"result_id": f"new-{number}"} for number in range(3)), topic=kafka.topics.quarantined)
    assert {item["result_id"] for item in unattended.listed()} == {"new-0", "new-1", "new-2"}


def test_a_receipt_may_be_indexed_before_its_quarantine_record(quarantine, unattended):
    result_id, kafka = quarantine.withhold(), unattended.kafka
    kafka.publish(quarantine.decide("dismiss", result_id), topic=kafka.topics.receipts)
    assert unattended.listed() == []
    kafka.publish(quarantine.entries(result_id)[0], topic=kafka.topics.quarantined)
    assert unattended.listed() == []
    assert [item["result_id"] for item in unattended.listed("--state", "dismissed")] == [result_id]


def test_a_decision_stands_while_no_worker_runs(quarantine, unattended):
    result_id, kafka = quarantine.withhold(), unattended.kafka
    kafka.publish(quarantine.entries(result_id)[0], topic=kafka.topics.quarantined)
    assert "Recorded" in unattended.run("quarantine", "release", result_id, *WHO, "--wait", 0).stdout
    assert [decision["decision"] for decision in kafka.read(kafka.topics.decisions)] == ["release"]
