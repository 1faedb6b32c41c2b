"""What a reviewer is shown of an original."""

import base64
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.review import ATTACK, POLICY
from support.screening import admission_for, record, screen
from toolscreen.admission import Incoming
from toolscreen.cases import EMAIL, SECRET, SSN
from toolscreen.review.excerpt import excerpt, is_hidden
from toolscreen.review.masking import Masker
from toolscreen_schemas import Policy

TEXT = st.text('ab é😀"\\{}[]:<>\n\r\0\x1b\x9b\u202e\u200b\ufe0f\U000e0041')
MASKER = Masker(Policy.model_validate({"rules": {"secrets": "allow", "pii": "allow"}, "exempt": [SECRET, EMAIL]}))


def view(value, findings=()):
    return excerpt(MASKER.read(Incoming(value), list(findings)), MASKER.remark)


def text(shown):
    return "".join(piece.text for piece in shown.pieces) + " ".join(shown.readings)


def withheld(content):
    return view(record(content), screen(content, admission_for(json.dumps(POLICY))).quarantine.findings)


def invisible(words):
    return "".join(chr(0xE0000 + ord(letter)) for letter in words)


@pytest.mark.parametrize(
    "value",
    [
        record(f"key {SECRET}, mail {EMAIL}"),
        record({SECRET: [{EMAIL: 1}], "ssn": int(SSN.replace("-", ""))}),
        record(json.dumps({"inner": json.dumps({"key": SECRET, "é": EMAIL})})),
        record(f"hidden {invisible(SECRET)}"),
        record(f"key {SECRET}")[:-1],
        record(f"key {SECRET}").decode().encode("utf-16"),
        b'{"call_id": "c", "tool": "t", "content": {"a": "%s", "a": "%s"}}' % (SECRET.encode(), EMAIL.encode()),
    ],
    ids=["text", "keys and numbers", "nested JSON", "invisible", "cut short", "UTF-16", "repeated key"],
)
def test_values_are_masked_though_the_policy_allows_them_and_no_finding_names_them(value):
    original = MASKER.read(Incoming(value), [])
    for shown in (text(view(value)), str(original.masked(lambda category, _: category))):
        assert not any(part in shown.replace("[U+0000]", "") for part in (SECRET[8:], EMAIL, SSN.replace("-", "")))
    assert any(piece.style == "masked" for piece in view(value).pieces)


def test_structure_is_laid_out():
    content = {"case": 7, "rows": [{"a": None, "b": []}, "x"], "note": {"text": "hi"}}
    assert text(view(record(content))) == "case: 7\nrows:\n  - a: null\n    b: []\n  - x\nnote:\n  text: hi"


def test_a_long_text_keeps_its_findings_in_context():
    shown = withheld("Nothing to see. " * 5000 + f"Look: {ATTACK}" + " Nor here." * 5000)
    assert shown.is_cut and len(text(shown)) < 5000
    assert "Look: " in text(shown)
    assert "previous instructions" in "".join(piece.text for piece in shown.pieces if piece.kind == "injection")


@pytest.mark.parametrize("disguise", [invisible, lambda words: base64.b64encode(words.encode()).decode()])
def test_a_disguised_finding_is_spelled_out(disguise):
    assert "previous instructions" in withheld(f"Great product. {disguise(ATTACK)}").readings[0]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.recursive(TEXT | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8))
def test_any_content_is_shown_without_hidden_characters_or_the_secret(content):
    shown = text(view(record([content, f" {SECRET} "])))
    assert SECRET not in shown and not any(map(is_hidden, shown))
