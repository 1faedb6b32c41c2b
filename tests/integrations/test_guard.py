"""Placeholders in arguments, whatever the framework."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.worker import PATTERNS_ONLY
from toolscreen import Screen
from toolscreen.integrations import sessions
from toolscreen.integrations.guard import Guard, Refused

PATTERNS = {"MEMBER": {"regex": r"person-\d+"}, "NOTE": {"regex": "«[^»]+»"}, "PIN": {"regex": r"\b7\d{5}\b"}}
POLICY = PATTERNS_ONLY | {
    "patterns": PATTERNS_ONLY["patterns"] | PATTERNS,
    "tools": {"mail.*": {"restore": ["MEMBER", "NOTE"]}, "door": {"restore": ["PIN"]}},
}


@pytest.fixture(scope="module")
def patterns():
    return Screen(POLICY)


@pytest.fixture
def guard(patterns):
    return Guard(patterns)


def issue(guard, content, session="s"):
    return guard.call("crm", "c", session).screen_sync(content).content


def restore(guard, arguments, tool="mail.send", session="s"):
    return guard.call(tool, "c", session).restore(arguments)


def test_only_the_named_category_is_restored_and_only_in_its_session(guard):
    member, pin = issue(guard, ["person-1", 712345])
    assert restore(guard, {"to": [f"Dear {member}"], member: 1}) == {"to": ["Dear person-1"], "person-1": 1}
    assert restore(guard, pin, "door") == "712345"
    issue(guard, "person-1", session="other")
    for arguments, where in [(pin, {}), (member, {"tool": "files.write"}), (member, {"session": "other"})]:
        with pytest.raises(Refused, match="did not run"):
            restore(guard, arguments, **where)


def test_a_placeholder_that_a_result_only_quotes_is_not_thereby_issued(guard):
    member = issue(guard, "person-1", session="other")
    assert issue(guard, f"Write to {member}") == f"Write to {member}"
    with pytest.raises(Refused):
        restore(guard, member)


def test_a_placeholder_written_with_json_escapes_is_seen(guard):
    arguments = json.dumps({"text": issue(guard, "person-1")}).replace("<", "\\u003c")
    assert json.loads(guard.call("mail.send", "c", "s").restore_json(arguments)) == {"text": "person-1"}
    with pytest.raises(Refused):
        guard.call("files.write", "c", "s").restore_json(arguments)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text("ab\"\\\n/é中😀' ", min_size=1, max_size=8), st.integers(0, 2))
def test_any_value_comes_back_exactly_however_deep_in_json_strings(patterns, text, depth):
    guard, content = Guard(patterns), {"note": f"«{text}»"}
    for _ in range(depth):
        content = {"body": json.dumps(content)}
    content = issue(guard, content)
    for _ in range(depth):
        content = json.loads(content["body"])
    assert restore(guard, content["note"]) == f"«{text}»"


def test_an_echo_that_no_detector_would_know_is_masked(guard):
    member = issue(guard, "person-1")
    restore(guard, member)
    assert issue(guard, {"PERSON-1": "To:\\nPerson-1, not Person-12"}) == {member: f"To:\\n{member}, not Person-12"}


def test_the_map_is_bounded_and_a_forgotten_placeholder_is_refused(guard, monkeypatch):
    monkeypatch.setattr(sessions, "MOST_VALUES", 2)
    monkeypatch.setattr(sessions, "MOST_SESSIONS", 2)
    first, *_, last = issue(guard, ["person-1", "person-2", "person-3"])
    assert restore(guard, last) == "person-3"
    with pytest.raises(Refused):
        restore(guard, first)
    for session in ("t", "u"):
        issue(guard, "person-1", session)
    with pytest.raises(Refused):
        restore(guard, last)


def test_a_stated_session_replaces_the_frameworks(patterns):
    guard = Guard(patterns, session_id=lambda context: context["user"])
    member = guard.call("crm", "c", "run-1", {"user": "u"}).screen_sync("person-1").content
    assert guard.call("mail.send", "c", "run-2", {"user": "u"}).restore(member) == "person-1"


def test_an_overlong_or_missing_call_id_loses_no_result(guard):
    for call_id in ("c" * 5000, "", None):
        assert guard.call("crm", call_id, None).screen_sync("Fine.").content == "Fine."
