"""The worker's side: decisions written by another client, against a real Kafka."""

import secrets

from confluent_kafka.admin import NewPartitions

from support.kafka import PATIENCE_S, wait_for
from support.review import ATTACK, Quarantine
from support.screening import record
from support.worker import PATTERNS_ONLY
from toolscreen.admission import Admission, Incoming
from toolscreen.cases import EMAIL, SECRET
from toolscreen.keys import Keyring, generate_key
from toolscreen_schemas import Policy


def test_a_release_is_delivered_redacted_and_only_to_its_consumer(quarantine):
    result_id = quarantine.withhold(f"{ATTACK} Write to {EMAIL}. Key: {SECRET}", consumers=["default", "support"])
    forged = {"content": "injected", "consumers": ["default"], "waive": "all"}
    receipt = quarantine.decide("release", result_id, "support", reason=f"{SECRET} is revoked", **forged)

    (delivery,) = quarantine.deliveries(result_id, "support")
    assert delivery["content"].startswith(f"{ATTACK} Write to <EMAIL_ADDRESS:")
    assert SECRET not in delivery["content"] + str(receipt)
    assert quarantine.deliveries(result_id, "default") == []
    assert (receipt["outcome"], receipt["review"]["reviewer"]) == ("redacted", "reviewer-1")
    assert receipt["review"]["reason"].endswith("> is revoked")


def test_of_decisions_made_at_once_only_the_first_counts(quarantine):
    result_id = quarantine.withhold()
    release = quarantine.decision("release", result_id)
    sent = quarantine.send(release | {"decision": "reveal"}, release, release, release | {"decision": "dismiss"})
    quarantine.receipt(sent[-1])

    statuses = [receipt["review"]["status"] for receipt in quarantine.reviews(result_id)]
    assert statuses == ["applied", "applied", "already_decided", "already_decided"]
    assert [delivery["content"] for delivery in quarantine.deliveries(result_id)] == [ATTACK]


def test_clearance_holds_and_the_item_stays_open_without_a_second_notice(quarantine):
    result_id = quarantine.withhold(classification="confidential")
    receipt = quarantine.decide("release", result_id)

    assert (receipt["outcome"], receipt["reasons"][0]) == ("withheld", "clearance")
    assert quarantine.deliveries(result_id) == []
    assert len(quarantine.entries(result_id)) == 2
    assert [item["result_id"] for item in quarantine.listed()].count(result_id) == 1


def test_bad_decisions_stall_nothing_and_deliver_nothing(quarantine):
    seen, other = quarantine.withhold(), quarantine.withhold("Bluefinch", consumers=["support"])
    good = quarantine.decision("release", seen)
    wrong = [
        good | change
        for change in ({"consumer": "support"}, {"result_id": other}, {"offset": 10**9}, {"partition": 99})
    ]
    malformed = [None, b"\xff", b"[" * 5000, good | {"reason": "x" * 501}, good | {"decision": "all"}, good | {"v": 2}]
    sent = quarantine.send(*malformed, *wrong, good)

    assert quarantine.receipt(sent[-1])["outcome"] == "admitted"
    assert {quarantine.receipt(each)["review"]["status"] for each in sent[-5:-1]} == {"not_found"}
    assert len(quarantine.deliveries(seen)) == 1
    assert quarantine.deliveries(seen, "support") + quarantine.deliveries(other, "support") == []


def test_an_original_in_several_parts_is_released_whole(quarantine):
    content = f"{ATTACK} " + " ".join(f"{secrets.randbits(20):x}-z" for _ in range(200_000))
    result_id = quarantine.withhold(content)
    assert quarantine.entries(result_id)[0]["parts"] > 1
    quarantine.decide("release", result_id)
    assert [delivery["content"] for delivery in quarantine.deliveries(result_id)] == [content]


def test_a_record_that_lacks_a_part_can_be_dismissed(quarantine):
    whole, kafka = quarantine.entries(quarantine.withhold())[0], quarantine.kafka
    kafka.publish(whole | {"result_id": "local:cut-short", "parts": 2}, topic=kafka.topics.quarantined)
    assert "1 of the sealed original's 2" in quarantine.run("quarantine", "show", "local:cut-short", status=1).stderr
    assert quarantine.decide("dismiss", "local:cut-short")["review"]["status"] == "applied"


def test_a_local_result_is_released_even_if_the_decision_overtakes_its_record(quarantine):
    kafka = quarantine.kafka
    admission = Admission(Policy(), Keyring.parse(kafka.key))
    (routed,) = admission.withhold(Incoming(record("The shop opens at nine.")))
    sealed = routed.quarantine.model_dump(mode="json")
    (before,) = kafka.publish(sealed | {"result_id": "local:0"}, topic=kafka.topics.quarantined, partition=1)
    entry = {"result_id": sealed["result_id"], "consumer": "default", "withheld_at": sealed["screened_at"]}
    entry |= {"partition": 1, "offset": int(before.rpartition(":")[2]) + 1}
    (decision_id,) = quarantine.send({**entry, "decision": "release", "reviewer": "r", "reason": "outage"})
    kafka.publish(sealed, topic=kafka.topics.quarantined, partition=1)

    assert (sealed["scan"], quarantine.receipt(decision_id)["scan"]) == ("incomplete", "complete")
    (delivery,) = quarantine.deliveries(sealed["result_id"])
    assert (delivery["content"], delivery["source"]) == ("The shop opens at nine.", None)


def test_a_crash_a_missing_key_and_another_partition_still_deliver_once(kafka):
    kafka.create_topics()
    kafka.admin.create_partitions([NewPartitions(kafka.topics.decisions, 2)])[kafka.topics.decisions].result()
    quarantine, quick = Quarantine(kafka), {"session_timeout_s": 2}
    worker = kafka.start_worker(PATTERNS_ONLY, faulty=True, **quick)
    first, second = quarantine.withhold("secret-1"), quarantine.withhold("secret-2")
    release = quarantine.decision("release", first)
    quarantine.receipt(*quarantine.send(release, partition=0))
    worker.arm("before_commit", "SIGKILL")
    (decision_id,) = quarantine.send(quarantine.decision("release", second), partition=0)
    worker.process.wait(PATIENCE_S)

    worker = kafka.start_worker(PATTERNS_ONLY, key=generate_key(), **quick)
    assert quarantine.receipt(decision_id)["review"]["status"] == "cannot_unseal"
    worker.stop()

    kafka.start_worker(PATTERNS_ONLY, **quick)
    quarantine.send(release, quarantine.decision("release", second), partition=1)
    wait_for(lambda: len(quarantine.reviews()) == 4)
    assert [r["review"]["status"] for r in quarantine.reviews(first)] == ["applied", "already_decided"]
    assert [len(quarantine.deliveries(result_id)) for result_id in (first, second)] == [1, 1]
