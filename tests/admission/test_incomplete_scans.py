"""An unfinished scan is never clean."""

import logging
import time

import pytest

from support.screening import Matching, in_clear, record, screen, with_only
from toolscreen.admission import Admission, Incoming
from toolscreen.keys import Keyring
from toolscreen_detectors.protocol import Hit
from toolscreen_schemas import PolicyError, parse_policy


class Faulty:
    name, version, covers = "faulty", "1", frozenset({"injection"})

    def __init__(self, answer, trigger=""):
        self.answer, self.trigger, self.calls = answer, trigger, 0

    def scan(self, documents, deadline):
        self.calls += 1
        if any(self.trigger in document.text for document in documents):
            return self.answer(documents)
        return [[] for _ in documents]


def crash(documents):
    raise RuntimeError(documents[0].text)


def dawdle(documents):
    time.sleep(0.1)
    return [[] for _ in documents]


FAULTS = {
    "raises": (crash, "failed"),
    "late": (dawdle, "timed_out"),
    "short reply": (lambda documents: [], "failed"),
    "no reply": (lambda documents: None, "failed"),
    "hit outside": (lambda documents: [[Hit("injection", "X", 0, 999)]], "failed"),
    "nan score": (lambda documents: [[Hit("injection", "X", 0, 1, float("nan"))]], "failed"),
}


@pytest.mark.parametrize("mode", ["enforce", "monitor"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_detector_withholds(fault, mode, caplog):
    answer, status = FAULTS[fault]
    caplog.set_level(logging.DEBUG)
    routed = screen("planted", with_only(Faulty(answer), policy=f"mode: {mode}\ndetectors: {{timeout: 0.05}}"))
    receipt = routed.receipt
    assert (routed.route, receipt.scan, receipt.reasons) == ("quarantined", "incomplete", ["scan_incomplete"])
    assert receipt.detectors[-1].status == status
    assert "planted" not in in_clear(routed) + caplog.text


def test_only_the_result_that_breaks_a_detector_is_withheld():
    admission = with_only(Faulty(crash, "poison"))
    screened = admission.screen([Incoming(record("poison" if n == 5 else "fine")) for n in range(9)])
    assert [n for n, (routed,) in enumerate(screened) if routed.route != "admitted"] == [5]
    assert admission.scanner.failing() == []


def test_a_detector_that_is_down_is_not_tried_for_every_result():
    detector = Faulty(crash)
    admission = with_only(detector)
    screened = admission.screen([Incoming(record("fine")) for _ in range(100)])
    assert {routed.route for (routed,) in screened} == {"quarantined"}
    assert detector.calls == 2
    assert admission.scanner.failing() == ["faulty"]


def test_a_failure_on_the_redacted_copy_withholds():
    routed = screen("a «x»", with_only(Matching("«x»"), Faulty(crash, "<MARK")))
    assert (routed.route, routed.receipt.scan) == ("quarantined", "incomplete")


def test_a_detector_matters_only_to_consumers_who_need_it():
    policy = "consumers: {archive: {rules: {injection: allow}}}"
    admission = with_only(Faulty(crash), policy=policy)
    (outputs,) = admission.screen([Incoming(record("fine", consumers=["default", "archive"]))])
    assert [(r.route, r.receipt.scan) for r in outputs] == [("quarantined", "incomplete"), ("admitted", "complete")]


def test_a_rule_without_a_detector_is_refused_at_start():
    with pytest.raises(PolicyError, match="No detector looks for harm, injection"):
        _ = Admission(parse_policy("detectors: {built_in: [secrets, pii]}"), Keyring.temporary()).scanner


def test_harm_that_no_detector_covers_is_not_rated_zero():
    receipt = screen("fine", with_only(Matching("x", "harm", "Hate", severity=5))).receipt
    assert receipt.harm == {"Hate": 0, "Sexual": None, "SelfHarm": None, "Violence": None}
