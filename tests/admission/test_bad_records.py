"""Bad input is quarantined with its cause, loses nothing, and touches no other record."""

import json
import random

import pytest

from support.screening import KEYRING, Matching, in_clear, record, with_only
from toolscreen.admission import Incoming
from toolscreen.admission.sealing import unseal

ADMISSION = with_only(Matching("«.»"))


def with_content(raw):
    return b'{"call_id":"c-1","tool":"t","content":' + raw + b"}"


BAD = {
    "tombstone": (None, "empty"),
    "empty": (b"", "empty"),
    "latin-1": (with_content(b'"planted caf\xe9"'), "invalid_utf8"),
    "utf-16": (record("planted").decode().encode("utf-16"), "invalid_utf8"),
    "cut short": (record("planted")[:-3], "invalid_json"),
    "array": (b'["planted"]', "not_an_object"),
    "no tool": (b'{"call_id":"c-1","content":"planted"}', "missing_tool"),
    "no content": (b'{"call_id":"c-1","tool":"t"}', "missing_content"),
    "repeated key": (with_content(b'{"planted":1,"planted":2}'), "duplicate_key"),
    "repeated content": (with_content(b'"planted","content":"clean"'), "duplicate_key"),
    "nan": (with_content(b"[NaN]"), "nan_or_infinity"),
    "infinity": (with_content(b"[-Infinity]"), "nan_or_infinity"),
    "surrogate": (with_content(b'"planted \\ud800"'), "lone_surrogate"),
    "surrogate in id": (b'{"call_id":"\\udc00","tool":"t","content":1}', "lone_surrogate"),
    "endless number": (with_content(b"9" * 5000), "number_out_of_range"),
    "65 levels": (with_content(b"[" * 65 + b"]" * 65), "too_deep"),
    "100,000 levels": (with_content(b"[" * 100_000 + b"]" * 100_000), "too_deep"),
    "over 8 MiB": (record("planted " * (1 << 20)), "too_large"),
    "no consumers": (record("planted", consumers=[]), "invalid_consumers"),
    "long id": (record("x", call_id="planted" * 40), "invalid_call_id"),
    "odd execution": (record("x", execution="planted"), "invalid_execution"),
    "later format": (record("planted", v=2), "invalid_v"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_record_is_quarantined_with_its_cause(name):
    value, cause = BAD[name]
    incoming = Incoming(value, [("bad\udcff", b"\xff")], key=b"planted")
    (before,), (routed,), (after,) = ADMISSION.screen([Incoming(record("a")), incoming, Incoming(record("b"))])
    assert (before.route, routed.route, after.route) == ("admitted", "quarantined", "admitted")
    assert routed.receipt.reasons == ["malformed", cause]
    assert "planted" not in in_clear(routed)
    original = unseal([routed.quarantine], KEYRING)
    assert (original.value, original.key, original.headers) == (value, b"planted", incoming.headers)


def test_the_notice_for_a_bad_record_still_names_its_call():
    (routed,) = ADMISSION.screen([Incoming(with_content(b"NaN"))])[0]
    assert (routed.delivery.call_id, routed.delivery.outcome) == ("c-1", "withheld")


@pytest.mark.parametrize("raw", [b"[" * 64 + b"]" * 64, b"null", b'""', b"{}", b'"[]"', b'{"":""}'])
def test_content_at_the_edges_is_admitted(raw):
    (routed,) = ADMISSION.screen([Incoming(b"\xef\xbb\xbf" + with_content(raw))])[0]
    assert (routed.route, routed.delivery.content) == ("admitted", json.loads(raw))


def test_no_damage_to_a_record_raises():
    chance = random.Random(1)
    whole = record({"a": ["«x»", 1.5, json.dumps({"k": "«y»\n"})]}, consumers=["default"], session_id="s")
    damaged = []
    for _ in range(3000):
        value = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            value[chance.randrange(len(value))] = chance.choice(b'{}[]",:\\0e-u \xff\x00')
        damaged.append(Incoming(bytes(value)))
    routes = {routed.route for outputs in ADMISSION.screen(damaged) for routed in outputs}
    assert {"redacted", "quarantined"} <= routes
