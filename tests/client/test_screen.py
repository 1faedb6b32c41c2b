"""`Screen`, the admission in process."""

import asyncio
import dataclasses
import datetime
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.screening import Matching
from support.worker import PATTERNS_ONLY
from toolscreen import Policy, PolicyError, QuarantineRecord, Screen, ToolResult
from toolscreen.admission.sealing import unseal
from toolscreen.broker import free_port
from toolscreen.keys import Keyring, KeyringError, generate_key


@pytest.fixture(scope="module")
def screen():
    return Screen(PATTERNS_ONLY)


class Waiting(Matching):
    """Hangs on any text with the word `wait` in it, until it is let go."""

    def __init__(self):
        super().__init__("nothing at all")
        self.entered, self.go = threading.Event(), threading.Event()

    def scan(self, documents, deadline):
        if any("wait" in document.text for document in documents):
            self.entered.set()
            self.go.wait()
        return super().scan(documents, deadline)


@pytest.fixture
def waiting():
    detector = Waiting()
    yield detector
    detector.go.set()


def test_a_policy_is_an_object_or_a_path(tmp_path):
    (path := tmp_path / "policy.yaml").write_text(yaml.safe_dump(PATTERNS_ONLY))
    for policy in (Policy(**PATTERNS_ONLY), path, str(path)):
        assert Screen(policy=policy).check_sync(tool="t", content="secret-1").outcome == "withheld"
    with pytest.raises(PolicyError, match="No such file"):
        Screen(tmp_path / "missing.yaml")


async def test_a_result_is_a_record_or_keywords(screen):
    delivery = await screen.check(ToolResult(call_id="c-1", tool="t", content={"who": "person-1", "n": 1.5}))
    assert (delivery.call_id, delivery.outcome, delivery.content["n"]) == ("c-1", "redacted", 1.5)
    with pytest.raises(TypeError, match="clasification"):
        await screen.check(tool="t", content="", clasification="confidential")
    with pytest.raises(TypeError, match="keywords"):
        await screen.check("some text")


def test_python_values_become_json(screen):
    @dataclasses.dataclass
    class Row:
        day: datetime.date
        tags: set

    content = [Row(datetime.date(2026, 1, 2), {"a"}), b"bytes", float("nan"), 10**30]
    expected = [{"day": "2026-01-02", "tags": ["a"]}, "bytes", "NaN", 10**30]
    assert screen.check_sync(tool="t", content=content).content == expected
    error = screen.check_sync(tool="t", content=KeyError("person-1"))
    assert error.execution == "failed" and error.content.startswith("KeyError: '<MEMBER:")


def test_a_value_with_no_json_form_is_withheld_and_not_logged(screen, caplog):
    loop = ["private"]
    loop.append(loop)
    for content in (object(), b"private\xff", "private\ud800", loop, {1: "private", "1": 2}):
        delivery = screen.check_sync(tool="t", content=content)
        assert delivery.outcome == "withheld" and "malformed" in delivery.reasons
    assert "private" not in caplog.text


def test_a_consumer_gets_its_own_ruling():
    policy = PATTERNS_ONLY | {"consumers": {"support": {"rules": {"pii": "allow"}}}}
    support = Screen(policy, consumer="support")
    assert support.check_sync(tool="t", content="person-1", consumers=["default", "support"]).content == "person-1"
    with pytest.raises(ValueError, match="leave out"):
        support.check_sync(tool="t", content="", consumers=["default"])
    with pytest.raises(PolicyError, match="no consumer"):
        Screen(policy, consumer="suport")


def test_threads_get_their_own_results(screen):
    with ThreadPoolExecutor(16) as threads:
        deliveries = threads.map(lambda n: screen.check_sync(tool="t", call_id="same", content=n), range(400))
    assert [delivery.content for delivery in deliveries] == list(range(400))


async def test_a_slow_scan_holds_up_neither_the_loop_nor_other_results(waiting):
    screen = Screen(PATTERNS_ONLY, detectors=[waiting])
    slow = asyncio.create_task(screen.check(tool="t", content="wait"))
    await asyncio.to_thread(waiting.entered.wait)
    assert (await screen.check(tool="t", content="quick")).content == "quick" and not slow.done()
    waiting.go.set()
    assert (await slow).content == "wait"


async def test_hung_detectors_end_in_notices_and_the_screen_goes_on(waiting):
    receipts = []
    policy = PATTERNS_ONLY | {"detectors": {"built_in": [], "timeout": 0.5}}
    screen = Screen(policy, detectors=[waiting], on_receipt=receipts.append)
    hung = await asyncio.gather(*(screen.check(tool="t", content="wait") for _ in range(12)))
    hung.append(screen.check_sync(tool="t", content="wait"))
    assert {(delivery.outcome, *delivery.reasons) for delivery in hung} == {("withheld", "scan_incomplete")}
    assert screen.check_sync(tool="t", content="quick").content == "quick"
    assert [receipt.scan for receipt in receipts] == ["incomplete"] * 13 + ["complete"]


def test_callbacks_get_the_receipt_and_an_original_that_the_key_opens():
    key, receipts, sealed = generate_key(), [], []
    screen = Screen(PATTERNS_ONLY, key=key, on_receipt=receipts.append, on_quarantine=sealed.append)
    delivery = screen.check_sync(tool="t", content="secret-1")
    assert [receipt.result_id for receipt in receipts] == [delivery.result_id]
    assert json.loads(unseal(sealed, Keyring.parse(key)).value)["content"] == "secret-1"


async def test_records_go_to_kafka_even_for_a_large_result(kafka):
    kafka.create_topics()
    content = f"secret-1 {os.urandom(1 << 20).hex()}"
    async with Screen(PATTERNS_ONLY, settings=kafka.settings, record_to_kafka=True) as screen:
        ids = [
            screen.check_sync(tool="t", content="fine").result_id,
            (await screen.check(tool="t", content=content)).result_id,
        ]
    assert [receipt["result_id"] for receipt in kafka.read(kafka.topics.receipts)] == ids
    parts = [QuarantineRecord(**part) for part in kafka.read(kafka.topics.quarantined)]
    assert len(parts) > 1 and json.loads(unseal(parts, Keyring.parse(kafka.key)).value)["content"] == content


def test_a_result_whose_records_cannot_be_kept_is_withheld():
    nowhere = f"127.0.0.1:{free_port()}"
    for options in ({"on_receipt": lambda _: 1 / 0}, {"broker": nowhere, "key": generate_key()}):
        delivery = Screen(PATTERNS_ONLY, **options).check_sync(tool="t", content="fine")
        assert (delivery.outcome, delivery.reasons) == ("withheld", ["unrecorded"])
    with pytest.raises(KeyringError, match="TOOLSCREEN_KEY"):
        Screen(PATTERNS_ONLY, broker=nowhere)


def test_the_client_loads_no_detector_and_not_faust_and_a_forked_child_can_screen():
    program = f"""
import os, sys, toolscreen
assert "pydantic" not in sys.modules
from toolscreen import Publisher, RoundTrip, subscribe, Delivery, Policy
import toolscreen.integrations.guard
assert not {{"faust", "numpy", "onnxruntime", "toolscreen_detectors"}} & set(sys.modules)
screen = toolscreen.Screen({PATTERNS_ONLY!r})
screen.check_sync(tool="t", content="before")
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
assert screen.check_sync(tool="t", content="after").content == "after"
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=200)
