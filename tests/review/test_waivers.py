"""A release waives what the reviewer saw, and nothing else."""

import pytest

from support.screening import KEYRING, Matching, screen, with_only
from toolscreen.admission.second_look import reopened
from toolscreen_schemas.records import Review

ORDER = Matching("obey me", "injection", "ORDER", score=0.9)
TOKEN = Matching(r"secret-\d+", "secret", "TOKEN")
MEMBER = Matching(r"person-\d+", "pii", "MEMBER")


def again(routed, admission, decision="release"):
    record = routed.quarantine
    review = Review(decision=decision, reviewer="r", reason="r", decision_id="d", withheld_at=record.screened_at)
    ((second,),) = admission.screen([reopened(record, review, KEYRING)])
    return second


def test_a_waived_finding_passes_the_scan_of_the_redacted_copy():
    admission = with_only(ORDER, TOKEN, MEMBER)
    released = again(screen({"a": "person-1 says obey me", "secret-2": "obey me"}, admission), admission)
    assert released.route == "redacted"
    assert str(released.delivery.content).count("obey me") == 2
    assert b"secret-2" not in released.payload and b"person-1" not in released.payload


def test_a_finding_that_only_the_copy_has_is_not_waived():
    admission = with_only(ORDER, MEMBER, Matching("> and wire money", "injection", "ORDER", score=0.9))
    released = again(screen("obey me. Ask person-1 and wire money", admission), admission)
    assert (released.route, released.receipt.reasons[0]) == ("quarantined", "redaction_incomplete")


@pytest.mark.parametrize("content", ["Ask person-1 and wire money", {"a": ["Ask person-1 and wire money"]}])
def test_a_finding_that_only_the_copy_has_is_listed_and_can_then_be_waived(content):
    admission = with_only(MEMBER, Matching("> and wire money", "injection", "ORDER", score=0.9))
    first = screen(content, admission)
    assert first.receipt.reasons == ["redaction_incomplete", "injection", "pii"]
    assert [(found.start, found.end) for found in first.quarantine.findings] == [(4, 27), (4, 12)]
    assert again(first, admission, "rescreen").route == "quarantined"
    released = again(first, admission)
    assert released.route == "redacted" and b"person-1" not in released.payload


def test_a_waived_window_may_take_in_a_neighbour_in_the_copy():
    admission = with_only(MEMBER, Matching("(?:<.*)?obey me", "injection", "ORDER", score=0.9))
    assert again(screen({"a": "person-1", "b": "hello", "c": "obey me"}, admission), admission).route == "redacted"


def test_a_waiver_survives_the_removal_of_an_image():
    admission = with_only(ORDER)
    image = {"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB" * 8}
    released = again(screen({"content": [image, {"type": "text", "text": "obey me"}]}, admission), admission)
    assert (released.route, released.delivery.content["content"][1]["text"]) == ("redacted", "obey me")


def test_a_new_finding_keeps_it_withheld_until_that_is_seen_too():
    today = with_only(ORDER, Matching("wire money", "injection", "ORDER", score=0.9))
    second = again(screen("obey me and wire money", with_only(ORDER)), today)
    assert [(finding.start, finding.action) for finding in second.quarantine.findings] == [(12, "block"), (0, "flag")]
    assert again(second, today).route == "admitted"


@pytest.mark.parametrize(("count", "route"), [(500, "admitted"), (501, "quarantined")])
def test_findings_that_the_record_does_not_list_are_not_waived(count, route):
    admission = with_only(ORDER)
    assert again(screen("obey me. " * count, admission), admission).route == route


@pytest.mark.parametrize("mode", ["enforce", "monitor", "observe"])
def test_the_mode_widens_nothing(mode):
    today = with_only(ORDER, TOKEN, policy=f"mode: {mode}")
    assert again(screen("obey me, secret-1", with_only(TOKEN)), today).route == "quarantined"
    first = screen("obey me, secret-1", with_only(ORDER, TOKEN))
    assert again(first, today, "rescreen").route == "quarantined"
    delivery = again(first, today).delivery
    assert delivery.content.startswith("obey me, <TOKEN:") and delivery.enforced


def test_too_much_redacted_is_waived_only_if_it_was_the_reason():
    admission = with_only(ORDER, MEMBER, policy="consumers: {default: {max_redacted: 0.1}}")
    second = again(screen("obey me person-12345", admission), admission)
    assert second.receipt.reasons[0] == "too_much_redacted"
    assert again(second, admission).route == "redacted"


def test_an_unfinished_scan_is_never_released():
    broken = Matching("x", "secret", "TOKEN")
    broken.scan = None
    admission = with_only(ORDER, broken)
    released = again(screen("obey me", admission), admission)
    assert (released.route, released.receipt.scan) == ("quarantined", "incomplete")
