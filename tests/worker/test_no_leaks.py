"""With the real detectors and the most talkative log, a planted value shows nowhere that it should not."""

import json

from support.worker import result
from toolscreen.cases import EMAIL, SECRET, SSN


def test_a_planted_value_is_in_no_output_key_header_or_log(kafka):
    worker = kafka.start_worker(log_level="DEBUG")
    published = 0
    for value in (SECRET, SSN, EMAIL):
        in_identifiers = [result("c") | {field: value} for field in ("call_id", "tool", "session_id", "agent")]
        records = [
            result("c", f"Note: {value}"),
            result("c", {value: 1}),
            result("c", consumers=[value]),
            result("c", classification=value),
            result("c", execution=value),
            result("c", other=value),
            json.dumps(result("c", value)).encode()[:-1],
            *in_identifiers,
        ]
        published += len(kafka.publish(*records, key=value, headers={value: value, "traceparent": value}))
    topics = kafka.topics
    kafka.read(topics.receipts, count=published)
    assert worker.stop() == 0

    outputs = list(kafka.messages(*topics.agent_topics(), topics.quarantined, topics.receipts, count=2 * published))
    assert "DEBUG" in worker.log
    everything = worker.log + "".join(repr((output.key(), output.headers(), output.value())) for output in outputs)
    assert [value for value in (SECRET, SSN, EMAIL, kafka.key) if value in everything] == []
