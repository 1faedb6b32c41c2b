"""Redaction keeps the shape, whatever a detector reports."""

import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.screening import Matching, in_clear, screen, with_only
from toolscreen.admission import Incoming
from toolscreen_schemas.placeholders import PLACEHOLDER, redacted_value, text_at

MARKED = r"«[^«»]*»|\b777\d{9}\b"
MARKS = with_only(Matching(MARKED))

filler = st.text(st.sampled_from(list('ab \n\t"\\/é中😀,:\x00\u2028')), max_size=6)
texts = st.lists(filler | filler.map("«{}»".format), max_size=4).map("".join)
numbers = st.integers(-5, 5) | st.integers(777_000_000_000, 777_999_999_999) | st.sampled_from([0.5, None, True])


def containers(children):
    plain = st.lists(children, max_size=3) | st.dictionaries(texts, children, max_size=3)
    dumped = st.builds(json.dumps, plain, ensure_ascii=st.booleans(), indent=st.sampled_from([None, 1]))
    return plain | dumped


contents = st.recursive(texts | numbers, containers, max_leaves=8).filter(lambda c: "\\" * 32 not in json.dumps(c))


def normal(value, pattern):
    """The value with JSON strings opened and every match of the pattern blanked."""
    if isinstance(value, dict):
        return [(normal(key, pattern), normal(member, pattern)) for key, member in value.items()]
    if isinstance(value, list):
        return [normal(member, pattern) for member in value]
    if isinstance(value, str) and value.startswith(("[", "{")):
        return ("json", normal(json.loads(value), pattern))
    return re.sub(pattern, "#", str(value), flags=re.DOTALL)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(contents)
def test_values_go_and_all_else_stays(content):
    routed = screen(content, MARKS)
    delivery = routed.delivery
    assert normal(delivery.content, PLACEHOLDER.pattern) == normal(content, MARKED)
    assert (routed.route == "admitted") == (delivery.content == content)
    for redaction in delivery.redactions:
        assert re.fullmatch(MARKED, redacted_value(content, redaction), re.DOTALL)
    twice = screen(delivery.content, MARKS)
    assert (twice.route, twice.delivery.content) == ("admitted", delivery.content)


def test_offsets_are_code_points_in_the_original_string():
    content = {"rows": [{"note": "😀中文 «x» end"}]}
    (finding,) = screen(content, MARKS).receipt.findings
    assert (finding.path, finding.start, finding.end) == ("$.rows[0].note", 4, 7)
    assert text_at(content, finding)[4:7] == "«x»"


def test_json_inside_a_string_keeps_its_spacing_and_escapes():
    inner = '{ "a" :\t"\\u00e9\\ud83d\\ude00\\/ «x»", "n": 777123456789, "f": 1.50 }'
    delivered = screen({"body": inner}, MARKS).delivery.content["body"]
    assert PLACEHOLDER.sub("#", delivered) == inner.replace("«x»", "#").replace("777123456789", '"#"')


def test_json_lines_stay_json_lines():
    delivered = screen('{"n": 777123456789}\n{"n": 2}\n', MARKS).delivery.content
    assert [PLACEHOLDER.sub("#", str(json.loads(line)["n"])) for line in delivered.splitlines()] == ["#", "2"]


def test_csv_keeps_its_columns():
    delivered = screen('id,email,note\n1,ann@example.org,"late, again"\n').delivery.content
    row = list(csv.reader(io.StringIO(delivered)))[1]
    assert [PLACEHOLDER.sub("#", cell) for cell in row] == ["1", "#", "late, again"]


@pytest.mark.parametrize("extra", [b"", b',"m":"\\u00abx\\u00bb"'])
def test_numbers_keep_their_value_and_keys_their_order(extra):
    numbers = b'{"z":0.1234567890123456789012345,"a":123456789012345678901234567890,"p":1.10'
    value = b'{"call_id":"c","tool":"t","content":' + numbers + extra + b"}}"
    assert numbers in MARKS.screen([Incoming(value)])[0][0].payload


def test_overlapping_findings_leave_no_fragment():
    admission = with_only(Matching("abcd", category="ONE"), Matching("cdef", category="TWO"))
    assert PLACEHOLDER.sub("#", screen("_abcdef_", admission).delivery.content) == "_#_"


def test_redacted_keys_stay_apart_and_out_of_paths():
    routed = screen({"«a»": {"x": "«c»"}, "«b»": 2}, MARKS)
    assert len(routed.delivery.content) == 2
    places = [(finding.path, finding.in_key) for finding in routed.receipt.findings]
    assert places == [("$[#0]", True), ("$[#0].x", False), ("$[#1]", True)]
    assert "«" not in in_clear(routed)


def test_a_flagged_key_that_looks_plain_is_not_in_a_path():
    routed = screen({"okafor": {"x": "okafor"}}, with_only(Matching("okafor")))
    assert "okafor" not in in_clear(routed)


def test_a_forged_placeholder_cannot_overwrite_a_redacted_key():
    placeholder = screen("«a»", MARKS).delivery.content
    routed = screen({"«a»": "real", placeholder: "forged"}, MARKS)
    assert (routed.route, routed.receipt.reasons[0]) == ("quarantined", "redaction_incomplete")


def test_placeholders_hold_within_a_session_only():
    def placeholder(value, **envelope):
        return screen(value, with_only(Matching(MARKED)), **envelope).delivery.content

    first = placeholder("«a»", session_id="s-1", call_id="1")
    assert first == placeholder("«a»", session_id="s-1", call_id="2")
    assert first != placeholder("«a»", session_id="s-2", call_id="1")
    assert first != placeholder("«b»", session_id="s-1", call_id="1")


def test_a_copy_that_still_fails_is_withheld():
    routed = screen("«a» tail", with_only(Matching(MARKED), Matching(r"(?<=> )tail", category="UNCOVERED")))
    assert (routed.route, routed.receipt.reasons) == ("quarantined", ["redaction_incomplete", "pii"])


def test_a_pattern_that_matches_inside_our_placeholder_is_no_failure():
    assert screen("a MARK b", with_only(Matching("MARK"))).route == "redacted"


def test_a_receipt_stays_small_however_many_findings():
    routed = screen(["«x»"] * 5000, MARKS)
    assert (routed.receipt.finding_count, len(routed.delivery.redactions)) == (5000, 5000)
    assert len(routed.receipt.model_dump_json()) < 16_000


@pytest.mark.parametrize(("rule", "reasons"), [("redact", ["unreadable"]), ("flag", ["pii", "unreadable"])])
def test_a_large_image_is_read_as_text_whenever_it_is_delivered(rule, reasons):
    block = {"type": "image", "mimeType": "image/png", "data": "A" * 5000 + '"«x»'}
    routed = screen({"content": [block]}, with_only(Matching(MARKED), policy=f"rules: {{unreadable: {rule}}}"))
    assert (routed.route, routed.receipt.reasons) == ("redacted", reasons)
    assert "«" not in in_clear(routed)
