"""Numbered results, and an independent check that each was routed once, in order, with nothing planted let through."""

import json
import re
from collections import Counter

from support.worker import PATTERNS_ONLY, result

CONSUMERS = ("default", "support")
POLICY = PATTERNS_ONLY | {"consumers": {"support": {}}}
_PLANTED = re.compile(rb"(secret|person)-\d")
_FILLER = "The order left the depot on Tuesday and is expected within three working days. "


def numbered(number, size=200):
    """One in ten holds a secret, one in ten personal data, and one in seven is for two consumers."""
    planted = {3: f"secret-{number}", 6: f"person-{number}"}.get(number % 10, "")
    content = {"number": number, "note": planted, "text": _FILLER * (size // len(_FILLER))}
    consumers = CONSUMERS if number % 7 == 0 else CONSUMERS[:1]
    return result(f"c{number}", content, session_id=f"s{number % 97}", consumers=consumers)


def violations(kafka):
    """Counts of what is wrong, by kind. The truth is the input topic as a read_committed client sees it."""
    topics, due, numbers = kafka.topics, Counter(), {}
    for message in kafka.messages(topics.results):
        published = json.loads(message.value())
        place = (message.partition(), message.offset())
        numbers[place] = number = published["content"]["number"]
        for consumer in published["consumers"]:
            kind = {3: "notices", 6: "redacted"}.get(number % 10, "admitted")
            for topic in (
                topics.agent_topic(kind, consumer),
                topics.receipts,
                *[topics.quarantined] * (kind == "notices"),
            ):
                due[topic, consumer, place] = 1

    wrong, latest = Counter(), {}
    for message in kafka.messages(*set(topics.all(CONSUMERS)) - {topics.results, topics.decisions}):
        record = json.loads(message.value())
        partition, offset = place = (record["source"]["partition"], record["source"]["offset"])
        item, stream = (message.topic(), record["consumer"], place), (message.topic(), record["consumer"], partition)
        if item not in due:
            wrong["misrouted"] += 1
            continue
        due[item] -= 1
        wrong["duplicate"] += due[item] < 0
        output_partition, last_offset = latest.get(stream, (message.partition(), -1))
        wrong["out of order"] += message.partition() != output_partition or offset < last_offset
        latest[stream] = (message.partition(), offset)
        wrong["leak"] += bool(_PLANTED.search(message.value() + message.key()))
        wrong["wrong call"] += record["call_id"] != f"c{numbers[place]}"
        if isinstance(record.get("content"), dict):
            wrong["wrong content"] += record["content"]["number"] != numbers[place]
    wrong["missing"] = sum(count > 0 for count in due.values())
    return dict(+wrong)
