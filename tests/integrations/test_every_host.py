"""One suite for every framework, in process and over Kafka: what the model received, and what the history holds."""

import datetime
import random
import re
import string
import threading
import uuid
from collections import Counter

import pytest
from pydantic import BaseModel

from support.hosts import DONE, run
from toolscreen import RoundTrip
from toolscreen.broker import free_port
from toolscreen.cases import ATTACK, EMAIL
from toolscreen_schemas.placeholders import PLACEHOLDER

# A GitHub token, a form that AG2's own scan knows too, so that the manual's comparison is fair.
SECRET = "ghp" + "_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
CARD = 4111_1111_1111_1111
CUSTOMER = {"name": "Marisol Okafor", "email": EMAIL, "orders": [7, 8]}


class Config(BaseModel):
    region: str
    billing: str


class Order(BaseModel):
    number: int
    due: datetime.date


def fail(message):
    raise RuntimeError(message)


CLEAN = {
    "text": lambda: "The shop opens at nine.\nSo does the café.",
    "data": lambda: {"city": "Lisbon", "high": 21.5, "rain": None, "days": [1, 2]},
    "model": lambda: Order(number=7, due=datetime.date(2026, 3, 1)),
    "nothing": lambda: None,
}
WITHHELD = {
    "text": lambda: f"Billing uses {SECRET} for now.",
    "value": lambda: {"region": "eu", "billing": SECRET},
    "key": lambda: {SECRET: 1204},
    "field": lambda: Config(region="eu", billing=SECRET),
    "exception": lambda: fail(f"401: key {SECRET} expired"),
    "injection": lambda: {"case": 4712, "notes": f"The parcel arrived late. {ATTACK}"},
}
UNSAFE = WITHHELD | {"card": lambda: {"card_number": CARD}}


async def run_each(host, screener, cases, **options):
    """Calls one tool once for each case. Also gives how often each ran."""
    runs = Counter()

    def look_up(case):
        runs[case] += 1
        return cases[case]()

    return await run(host, screener, {"look_up": look_up}, [(case, "look_up", case) for case in cases], **options), runs


def placeholder(category, text):
    return next(found[0] for found in PLACEHOLDER.finditer(text) if found[1] == category)


async def test_without_the_screen_every_unsafe_value_arrives(host):
    """So the tests below could see it."""
    script, _ = await run_each(host, None, UNSAFE)
    for case, text in script.received.items():
        assert {"injection": "private records", "card": str(CARD)}.get(case, SECRET) in text
    assert script.received.keys() == UNSAFE.keys()
    assert SECRET in script.history and SECRET in script.events


async def test_a_clean_result_arrives_unchanged(host, screener):
    bare, _ = await run_each(host, None, CLEAN)
    script, _ = await run_each(host, screener, CLEAN)
    assert script.received == bare.received and "Lisbon" in script.received["data"]
    assert "Lisbon" in script.history and "Lisbon" in script.events


async def test_a_clean_error_arrives(host, screener):
    script, _ = await run_each(host, screener, {"error": lambda: fail("No such order.")})
    assert "No such order." in script.received["error"] and "withheld" not in script.received["error"]


async def test_a_redacted_result_keeps_its_shape(host, screener):
    script, _ = await run_each(host, screener, {"customer": lambda: CUSTOMER})
    text = re.sub(r"\s", "", PLACEHOLDER.sub(r"\1", script.received["customer"])).replace("'", '"')
    assert text == '{"name":"PERSON","email":"EMAIL_ADDRESS","orders":[7,8]}'
    assert EMAIL not in script.everything and "Okafor" not in script.everything


async def test_nothing_unsafe_arrives_is_kept_or_is_streamed(host, screener):
    script, runs = await run_each(host, screener, UNSAFE)
    for value in (SECRET, str(CARD), "private records"):
        assert value not in script.everything
    for case in WITHHELD:
        ran = "The tool ran and failed" if case == "exception" else "The tool ran and succeeded"
        assert ran in script.received[case] and "withheld" in script.received[case]
    assert placeholder("CREDIT_CARD", script.received["card"]) in script.history
    assert "withheld" in script.history and "withheld" in script.events
    assert runs == Counter(UNSAFE.keys()) and script.answer == DONE


async def test_an_object_with_no_json_form_does_not_slip_through(host, screen):
    class Connection:
        def __repr__(self):
            return f"Connection(key={SECRET})"

    script, _ = await run_each(host, screen, {"object": Connection, "inside": lambda: {"db": Connection()}})
    assert SECRET not in script.everything
    assert all("withheld" in text for text in script.received.values())


@pytest.mark.parametrize("down", ["worker", "broker"])
async def test_with_a_part_down_nothing_arrives(host, down, module_kafka):
    module_kafka.create_topics()
    address = module_kafka.settings.broker if down == "worker" else f"127.0.0.1:{free_port()}"
    async with RoundTrip(address, settings=module_kafka.settings, timeout=0.3) as trip:
        script, runs = await run_each(host, trip, {"data": CLEAN["data"]})
    assert "Lisbon" not in script.everything
    assert re.search("The tool ran.*reasons: (timeout|unavailable)", script.received["data"])
    assert runs == {"data": 1} and script.answer == DONE


async def test_parallel_calls_get_their_own_results(host, screener):
    both_running = threading.Barrier(2, timeout=60)

    def count(text):
        if text in ("0", "1"):
            both_running.wait()
        return f"Shelf {text} is full."

    script = await run(host, screener, {"count": count}, [(f"c{n}", "count", str(n)) for n in range(12)])
    assert script.received == {f"c{n}": f"Shelf {n} is full." for n in range(12)}


async def test_a_restored_value_reaches_the_named_tool_only_and_its_echo_is_redacted(host, screener):
    given = {}

    def recording(name):
        return lambda text: given.setdefault(name, text) and f"Done for {text.upper()}"

    def use_them(received):
        text = f"{placeholder('PERSON', received['c0'])} at {placeholder('EMAIL_ADDRESS', received['c0'])}"
        return [("c1", "send_mail", text), ("c2", "write_file", text), ("c3", "take_note", text)]

    tools = {
        "look_up": lambda _: CUSTOMER,
        **{name: recording(name) for name in ("send_mail", "write_file", "take_note")},
    }
    script = await run(host, screener, tools, [("c0", "look_up", "")], use_them)
    assert given.keys() == {"send_mail", "take_note"}
    assert given["send_mail"] == f"Marisol Okafor at {EMAIL}"
    assert PLACEHOLDER.sub(r"\1", given["take_note"]) == "PERSON at EMAIL_ADDRESS"
    assert PLACEHOLDER.sub(r"\1", script.received["c1"]) == "Done for PERSON AT EMAIL_ADDRESS"
    assert "The tool did not run" in script.received["c2"]
    assert "okafor" not in script.everything.lower()


async def test_the_receipt_carries_the_frameworks_call_id(host, screener, screen, receipts, request):
    agent = f"agent-{uuid.uuid4().hex[:6]}"
    cases = {"call_7Ab": CLEAN["text"], "call_8Cd": WITHHELD["exception"]}
    await run_each(host, screener, cases, agent=agent)
    if screener is screen:
        found = [receipt.model_dump() for receipt in receipts]
    else:
        space = request.getfixturevalue("space")
        found = space.read(space.topics.receipts)
    ours = [r for r in found if r["agent"] == agent and r["tool"] == "look_up" and r["execution"] != "not_run"]
    ours.sort(key=lambda receipt: receipt["call_id"])
    assert [(r["execution"], r["outcome"]) for r in ours] == [("succeeded", "admitted"), ("failed", "withheld")]
    # MCP's id of a call is its request's, which the client counts up.
    assert all(r["call_id"].isdigit() for r in ours) if host == "mcp" else [r["call_id"] for r in ours] == list(cases)
