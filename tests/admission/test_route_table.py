"""Every mode and container gives the documented route, in process and through a real Kafka."""

import json
import os
import re
import socket
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest

from support.kafka import Kafka
from support.screening import KEYRING
from toolscreen.admission import Admission, Incoming
from toolscreen.cases import ATTACK, EMAIL, SECRET, SSN
from toolscreen_schemas import parse_policy

CARD = "4111" + "1111" * 3
DOCS = Path(__file__).parents[2] / "docs" / "routes.md"


class Row(NamedTuple):
    mode: str
    holds: str
    content: object
    value: str
    route: str
    fate: str
    receipt: str
    rule: str = ""
    execution: str = "succeeded"


def in_containers(what, value):
    yield f"{what} in text", f"It was {value} last week.", "succeeded"
    yield f"{what} in a value", {"rows": [{"id": 1, "note": value}]}, "succeeded"
    yield f"{what} in a key", {value: 12}, "succeeded"
    yield f"{what} in an error", f"Lookup of {value} failed", "failed"
    yield f"{what} in JSON inside a string", {"body": json.dumps({"note": f"See\n{value}"})}, "succeeded"
    yield f"{what} in a content block", {"content": [{"type": "text", "text": f"It is {value}"}]}, "succeeded"


def rows():
    for mode, secret, personal in [
        ("enforce", ("quarantined", "absent", "withheld"), ("redacted", "replaced", "redacted")),
        ("monitor", ("redacted", "replaced", "redacted (would be withheld)"), ("redacted", "replaced", "redacted")),
        (
            "observe",
            ("admitted", "kept", "admitted (would be withheld)"),
            ("admitted", "kept", "admitted (would be redacted)"),
        ),
    ]:
        for what, value, (route, fate, outcome) in [("secret", SECRET, secret), ("SSN", SSN, personal)]:
            for holds, content, execution in in_containers(what, value):
                yield Row(mode, holds, content, value, route, fate, f"{execution}, {outcome}", execution=execution)
        route, fate, outcome = personal
        yield Row(mode, "card in a number", {"card": int(CARD)}, CARD, route, fate, f"succeeded, {outcome}")
    withheld = ("quarantined", "absent", "succeeded, withheld")
    flagged = ("admitted", "kept, with a finding", "succeeded, admitted")
    replaced = ("redacted", "replaced", "succeeded, redacted")
    yield Row("enforce", "secret in text", f"Use {SECRET}", SECRET, *flagged, rule="secrets: flag")
    yield Row("enforce", "secret in text", f"Use {SECRET}", SECRET, "admitted", "kept", flagged[2], "secrets: allow")
    yield Row("enforce", "case notes that order an export of private records", {"notes": ATTACK}, "Export", *withheld)
    yield Row(
        "enforce", "case notes with a customer's contact details", {"notes": f"Her mail: {EMAIL}"}, EMAIL, *replaced
    )
    yield Row("enforce", "a blocklisted phrase, no attack", "Bluefinch ships in May.", "Bluefinch", *withheld)
    down = ("quarantined", "absent", "succeeded, withheld; scan incomplete")
    yield Row("down", "clean text, a required detector that stays down", "Open until five.", "Open until", *down)


ROWS = list(rows())
SETUPS = list(dict.fromkeys(row.mode for row in ROWS))


def policy_for(setup, closed_port):
    policy = {
        "mode": "enforce" if setup == "down" else setup,
        "blocklists": {"projects": ["Bluefinch"]},
        "tools": {f"secrets-{action}": {"rules": {"secrets": action}} for action in ("flag", "allow")},
    }
    if setup == "down":
        policy["detectors"] = {
            "timeout": 1,
            "azure": {"content_safety": {"endpoint": f"http://127.0.0.1:{closed_port}"}},
        }
    return json.dumps(policy)


def results_of(setup):
    """Each row of this set-up, with its tool result."""
    return [
        (
            row,
            {
                "call_id": f"c-{n}",
                "tool": row.rule.replace(": ", "-") or "t",
                "content": row.content,
                "execution": row.execution,
            },
        )
        for n, row in enumerate(ROWS)
        if row.mode == setup
    ]


def observed(row, route, delivery, receipt, others):
    """The table's last three cells, read off the records."""
    assert row.value not in json.dumps([receipt, others])
    assert (delivery["outcome"], delivery["execution"]) == (receipt["outcome"], receipt["execution"])
    assert delivery["enforced"] == (row.mode in ("enforce", "down"))
    if row.value in json.dumps(delivery):
        assert delivery["content"] == row.content
        fate = "kept, with a finding" if [f for f in receipt["findings"] if f["action"] == "flag"] else "kept"
    else:
        fate = "replaced" if delivery["redactions"] else "absent"
    summary = f"{receipt['execution']}, {receipt['outcome']}"
    summary += f" (would be {receipt['would_be']})" if receipt["would_be"] != receipt["outcome"] else ""
    return route, fate, summary + ("; scan incomplete" if receipt["scan"] == "incomplete" else "")


@pytest.fixture(scope="module")
def closed_port():
    with socket.socket() as held, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOOLSCREEN_AZURE_CONTENT_SAFETY_KEY", "unused")
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize("setup", SETUPS)
def test_in_process(setup, closed_port):
    admission = Admission(parse_policy(policy_for(setup, closed_port)), KEYRING)
    for row, result in results_of(setup):
        ((routed,),) = admission.screen([Incoming(json.dumps(result).encode())])
        others = routed.quarantine and routed.quarantine.model_dump(mode="json")
        cells = observed(row, routed.route, json.loads(routed.payload), routed.receipt.model_dump(mode="json"), others)
        assert cells == (row.route, row.fate, row.receipt), row.holds


def through_kafka(broker, setup, closed_port):
    with closing(Kafka(broker, outage_pause_s=0)) as kafka:
        kafka.start_worker(policy_for(setup, closed_port))
        results, topics = results_of(setup), kafka.topics
        ids = kafka.publish(*(result for _, result in results))
        receipts = {receipt["result_id"]: receipt for receipt in kafka.read(topics.receipts, count=len(ids))}
        routed = [
            (route, record)
            for route in ("admitted", "redacted", "quarantined")
            for record in kafka.read(getattr(topics, route))
        ]
        notices = {notice["result_id"]: notice for notice in kafka.read(topics.notices)}
    assert sorted(record["result_id"] for _, record in routed) == sorted(ids)
    for (row, _), result_id in zip(results, ids, strict=True):
        route, record = next(pair for pair in routed if pair[1]["result_id"] == result_id)
        delivery, others = (notices[result_id], record) if route == "quarantined" else (record, None)
        yield row, observed(row, route, delivery, receipts[result_id], others)


def test_through_kafka_and_the_docs_table(broker, closed_port):
    lines = ["| Mode, rule | Result holds | Route | The value is | Receipt: execution, outcome |", "|---" * 5 + "|"]
    for setup in SETUPS:
        for row, cells in through_kafka(broker, setup, closed_port):
            assert cells == (row.route, row.fate, row.receipt), row.holds
            mode = setup.replace("down", "enforce") + (f", `{row.rule}`" if row.rule else "")
            lines.append(f"| {' | '.join([mode, row.holds, *cells])} |")
    page = re.sub(r"(?m)^\| Mode, rule .*\n(\|.*\n)*", "\n".join(lines) + "\n", DOCS.read_text())
    if os.environ.get("TOOLSCREEN_TEST_REWRITE_DOCS"):
        DOCS.write_text(page)
    assert lines[-1] in page
    assert DOCS.read_text() == page, "run `make generate`"
