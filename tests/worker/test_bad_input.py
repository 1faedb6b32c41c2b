"""Whatever is published, it gets one receipt, and the next result on its partition still flows."""

import base64
import json
import random

import pytest
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource

from support.kafka import wait_for
from support.worker import PATTERNS_ONLY, result
from toolscreen.admission.sealing import unseal
from toolscreen.keys import Keyring
from toolscreen_schemas import QuarantineRecord


def holding(content):
    return b'{"call_id": "c", "tool": "t", "content": %b}' % content


def noise(size):
    """Text that does not compress."""
    return base64.b32encode(random.Random(size).randbytes(size * 5 // 8)).decode()


BAD = {
    "invalid_utf8": holding(b'"\xff"'),
    "invalid_json": b'{"call_id": ',
    "empty": b"",
    "missing_tool": b'{"call_id": "c", "content": 1}',
    "not_an_object": b"null",
    "duplicate_key": holding(b'{"a": "secret-1", "a": 2}'),
    "nan_or_infinity": holding(b"NaN"),
    "lone_surrogate": holding(rb'"\ud800"'),
    "too_deep": holding(b"[" * 100_000 + b"]" * 100_000),
    "too_large": holding(b'"%b"' % (b"x" * (8 << 20))),
}


@pytest.fixture(scope="module")
def running(module_kafka):
    worker = module_kafka.start_worker(PATTERNS_ONLY)
    yield module_kafka
    assert worker.stop() == 0


def about(kafka, topic, result_id):
    return wait_for(lambda: [record for record in kafka.read(topic) if record["result_id"] == result_id])


def original(kafka, result_id):
    parts = [QuarantineRecord(**part) for part in about(kafka, kafka.topics.quarantined, result_id)]
    return unseal(parts, Keyring.parse(kafka.key)).value


def set_limit(kafka, topic, size):
    entry = ConfigEntry("max.message.bytes", str(size), incremental_operation=AlterConfigOpType.SET)
    for change in kafka.admin.incremental_alter_configs(
        [ConfigResource("topic", topic, incremental_configs=[entry])]
    ).values():
        change.result()


@pytest.mark.parametrize(("cause", "value"), [*BAD.items(), ("empty", None)], ids=[*BAD, "tombstone"])
def test_a_bad_record_is_quarantined_whole_with_its_cause(running, cause, value):
    bad, good = running.publish(value, result("next"))
    assert about(running, running.topics.admitted, good)
    (receipt,) = about(running, running.topics.receipts, bad)
    assert (receipt["outcome"], receipt["reasons"]) == ("withheld", ["malformed", cause])
    assert original(running, bad) == value


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_compressed_batches_are_read(running, codec):
    (sent,) = running.publish(result(codec, "again and " * 100), config={"compression.type": codec})
    assert about(running, running.topics.admitted, sent)[0]["content"] == "again and " * 100


async def test_a_header_that_is_not_utf8_is_no_obstacle(running):
    await running.publish_with_header_key(b"\xff", json.dumps(result("odd-header")).encode())
    wait_for(lambda: any(record["call_id"] == "odd-header" for record in running.read(running.topics.admitted)))


def test_a_receipt_tells_when_its_result_was_published(running):
    (sent,) = running.publish(result("early"), timestamp=1)
    assert about(running, running.topics.receipts, sent)[0]["published_at"].startswith("1970")


def test_numbers_keep_their_value_and_keys_their_order(running):
    content = b'{"z":0.10000000000000000000001,"a":123456789012345678901234567890,"m":"%b"}'
    for value, topic in ((b"", running.topics.admitted), (b"person-1", running.topics.redacted)):
        (sent,) = running.publish(holding(content % value))
        about(running, topic, sent)
        assert content.partition(b"%b")[0] in list(running.messages(topic))[-1].value()


def test_only_a_well_formed_traceparent_is_passed_on(running):
    parent = f"00-{'a1' * 16}-{'b2' * 8}-01"
    headers = {"tracestate": "x=secret-1", "other": "secret-2", "traceparent": parent}
    sent = running.publish(result("traced", session_id="s-1"), headers=headers, key="secret-3")
    sent += running.publish(result("untraced"), headers={"traceparent": "secret-4"})
    about(running, running.topics.admitted, sent[1])
    traced, untraced = list(running.messages(running.topics.admitted))[-2:]
    ((name, value),) = traced.headers()
    assert (traced.key(), name, value[:35]) == (b"s-1", "traceparent", parent[:35].encode())
    assert (untraced.key(), untraced.headers()) == (b"untraced", None)


def test_an_unknown_consumer_is_withheld_and_the_others_served(running):
    (sent,) = running.publish(result("two", consumers=["default", "stranger"]))
    assert [r["reasons"] for r in about(running, running.topics.receipts, sent)] == [[], ["unknown_consumer"]]


def test_outputs_past_their_topics_limits_lose_nothing(kafka):
    kafka.create_topics()
    for topic in (kafka.topics.admitted, kafka.topics.quarantined, kafka.topics.receipts):
        set_limit(kafka, topic, 100_000)
    small = [result(f"small-{number}", noise(20_000 + number)) for number in range(8)]
    large = json.dumps(result("large", noise(300_000))).encode()
    sent = kafka.publish(*small, large, result("near", noise(95_000)))
    kafka.start_worker(PATTERNS_ONLY)

    receipts = kafka.read(kafka.topics.receipts, count=10)
    assert [receipt["reasons"] for receipt in receipts] == [[]] * 8 + [["undeliverable"], []]
    assert [delivery["result_id"] for delivery in kafka.read(kafka.topics.admitted, count=9)] == sent[:8] + sent[9:]
    assert about(kafka, kafka.topics.notices, sent[8])[0]["outcome"] == "withheld"
    assert original(kafka, sent[8]) == large
