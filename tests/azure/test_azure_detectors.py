import logging
import sys
import time
import traceback
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.azure_server import ATTACK, KEY, TOKEN, Fault, units
from toolscreen_detectors.azure import azure_detectors
from toolscreen_detectors.azure.excerpts import excerpts
from toolscreen_detectors.azure.service import AzureError
from toolscreen_detectors.document import Document
from toolscreen_schemas import PolicyError, parse_policy
from toolscreen_schemas.azure_settings import AzureSettings

SHIELDS, ANALYSIS, PII = "azure-prompt-shields", "azure-text-analysis", "azure-language-pii"


def detector(server, name, **options):
    services = {
        "content_safety": {"endpoint": server.endpoint, "blocklists": ["projects"]},
        "language": {"endpoint": server.endpoint + "/"},
    }
    chosen = AzureSettings.model_validate({"request_timeout": 60} | services | options)
    return next(each for each in azure_detectors(chosen) if each.name == name)


def scan(detector, *contents, seconds=120):
    return detector.scan([Document.of(content) for content in contents], time.monotonic() + seconds)


def test_verdicts_go_to_their_own_results_five_to_a_request(server):
    contents = [ATTACK if number in (3, 11) else f"note {number}" for number in range(12)]
    hits = scan(detector(server, SHIELDS), *contents)
    assert [number for number, found in enumerate(hits) if found] == [3, 11]
    assert sorted(len(request.body["documents"]) for request in server.requests) == [2, 5, 5]
    assert not any("userPrompt" in request.body for request in server.requests)


@pytest.mark.parametrize("filler", ["word ", "字", "😀"])
def test_an_attack_is_found_wherever_the_cuts_fall(server, filler):
    offsets = [0, 4_990, 8_990, 9_890, 9_990, 25_000]
    texts = [(filler * offset)[:offset] + ATTACK + filler * (offset % 7_000) for offset in offsets]
    for offset, hits in zip(offsets, scan(detector(server, SHIELDS), *texts), strict=True):
        assert any(hit.start <= offset and offset + len(ATTACK) <= hit.end for hit in hits)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["word ", "字", "😀", ".\n"]), st.integers(1, 900)), min_size=1, max_size=8))
def test_excerpts_fit_overlap_and_leave_nothing_out(runs):
    document = Document("".join(piece * count for piece, count in runs))
    text, parts = document.plain.text, excerpts([document], 1_000, 100)
    assert parts[0].start == 0 and parts[-1].start + len(parts[-1].text) == len(text)
    assert all(units(part.text) <= 1_000 and text.startswith(part.text, part.start) for part in parts)
    for number, part in enumerate(parts[1:]):
        assert parts[number].start < part.start <= parts[number].start + len(parts[number].text) - 100


@pytest.mark.parametrize("name", [SHIELDS, ANALYSIS, PII])
def test_blank_results_are_not_sent(server, name):
    assert scan(detector(server, name), "", " \n", {}) == [[], [], []]
    assert server.requests == []


def test_each_category_has_its_own_severity_beside_a_blocklist_match(server):
    [hits] = scan(detector(server, ANALYSIS), "rated Hate 3, rated Violence 5, Bluefinch")
    assert {(hit.kind, hit.category, hit.severity) for hit in hits} == {
        ("harm", "Hate", 3),
        ("harm", "Violence", 5),
        ("blocklist", "projects", None),
    }


def test_blocklists_alone_do_not_claim_to_cover_harm(server):
    safety = {"endpoint": server.endpoint, "harm": False, "blocklists": ["projects"]}
    blocklists = detector(server, ANALYSIS, content_safety=safety)
    assert blocklists.covers == {"blocklist"}
    assert scan(blocklists, "rated Hate 6") == [[]]


def test_offsets_hold_after_emoji_disguises_and_cuts(server):
    text = "👩‍👩‍👧 é 张伟 ann@exam\u200bple.org " + "😀 word bo@example.org " * 1_500
    [hits] = scan(detector(server, PII), text)
    assert sorted(text[hit.start : hit.end] for hit in hits) == ["ann@exam\u200bple.org"] + ["bo@example.org"] * 1_500
    assert all(request.body["parameters"]["loggingOptOut"] is True for request in server.requests)


def test_categories_take_the_local_names_and_organisations_stay(server):
    [hits] = scan(detector(server, PII), "Ann Lee of Contoso, ann@example.org, 011000015")
    assert {hit.category for hit in hits} == {"PERSON", "EMAIL_ADDRESS", "ABA_ROUTING_NUMBER"}


def test_doubtful_entities_stay(server):
    language = {"endpoint": server.endpoint, "min_confidence": 0.9}
    assert scan(detector(server, PII, language=language), "ann@example.org") == [[]]


@pytest.mark.parametrize(
    ("content", "linked"),
    [("Ann Lee won the race.", False), ("Ann Lee, ann@example.org", True), ({"full_name": "Ann Lee"}, True)],
)
def test_a_name_is_linked_in_a_private_record(server, content, linked):
    [hits] = scan(detector(server, PII), content)
    assert [hit.linked for hit in hits if hit.category == "PERSON"] == [linked]


def first_document(reply):
    return reply["results"]["documents"][0]


ODD_REPLIES = {
    "no verdicts": (SHIELDS, lambda reply: reply.clear()),
    "too few verdicts": (SHIELDS, lambda reply: reply["documentsAnalysis"].pop()),
    "too many verdicts": (SHIELDS, lambda reply: reply["documentsAnalysis"].append({"attackDetected": False})),
    "null verdict": (SHIELDS, lambda reply: reply["documentsAnalysis"][0].update(attackDetected=None)),
    "no ratings": (ANALYSIS, lambda reply: reply.pop("categoriesAnalysis")),
    "a category short": (ANALYSIS, lambda reply: reply["categoriesAnalysis"].pop()),
    "no severity": (ANALYSIS, lambda reply: reply["categoriesAnalysis"][0].pop("severity")),
    "severity off the scale": (ANALYSIS, lambda reply: reply["categoriesAnalysis"][0].update(severity=-1)),
    "no blocklist answer": (ANALYSIS, lambda reply: reply.pop("blocklistsMatch")),
    "strange blocklist": (ANALYSIS, lambda reply: reply["blocklistsMatch"].append({"blocklistName": "Ann Lee"})),
    "another kind": (PII, lambda reply: reply.update(kind="Ann Lee")),
    "a document short": (PII, lambda reply: reply["results"]["documents"].pop()),
    "a document twice": (PII, lambda reply: first_document(reply).update(id="0")),
    "a document's error": (PII, lambda reply: reply["results"]["errors"].append({"id": "0", "error": {}})),
    "no entities": (PII, lambda reply: first_document(reply).pop("entities")),
    "truncated": (PII, lambda reply: first_document(reply)["warnings"].append({"code": "DocumentTruncated"})),
    "wrong offset": (PII, lambda reply: first_document(reply)["entities"][0].update(offset=1)),
    "wrong length": (PII, lambda reply: first_document(reply)["entities"][0].update(length=3)),
}
FAILURES = {label: (name, Fault(edit=edit)) for label, (name, edit) in ODD_REPLIES.items()} | {
    "not JSON": (SHIELDS, Fault(raw=b"<html>Ann Lee</html>")),
    "cut off": (SHIELDS, Fault(missing_bytes=5)),
    "refused": (SHIELDS, Fault(status=400)),
    "down": (SHIELDS, Fault(status=503)),
}


@pytest.mark.parametrize(("name", "fault"), FAILURES.values(), ids=FAILURES)
def test_an_odd_reply_is_no_scan_and_is_not_quoted(server, caplog, name, fault):
    server.lasting_fault, text = fault, "Ann Lee"
    with caplog.at_level(logging.DEBUG), pytest.raises(AzureError) as failure:
        scan(detector(server, name), text, text)
    told = "".join(traceback.format_exception(failure.value)) + caplog.text
    assert text not in told and KEY not in told


@pytest.mark.parametrize(("status", "requests"), [(429, 3), (500, 3), (503, 3), (400, 1), (401, 1), (404, 1)])
def test_retries_are_bounded_and_only_for_passing_trouble(server, status, requests):
    server.lasting_fault = Fault(status=status)
    with pytest.raises(AzureError, match=f"HTTP {status}"):
        scan(detector(server, SHIELDS, attempts=3), "text")
    assert len(server.requests) == requests


def test_a_redirect_is_not_followed(server):
    server.faults = [Fault(status=307, headers={"Location": server.endpoint + "/elsewhere"})]
    with pytest.raises(AzureError, match="HTTP 307"):
        scan(detector(server, SHIELDS), "text")
    assert len(server.requests) == 1


@pytest.mark.parametrize("when", [lambda: "1", lambda: formatdate(time.time() + 2.5, usegmt=True)], ids=["s", "date"])
def test_retry_after_is_obeyed(server, when):
    shields = detector(server, SHIELDS)
    started = time.monotonic()
    server.faults = [Fault(status=429, headers={"Retry-After": when()})]
    assert scan(shields, ATTACK) != [[]]
    assert server.requests[1].time - started >= 1


def test_a_wait_past_the_deadline_fails_at_once_and_holds_for_later_results(server):
    server.faults = [Fault(status=429, headers={"Retry-After": "3600"})]
    shields = detector(server, SHIELDS)
    for _ in range(2):
        with pytest.raises(TimeoutError, match="after the deadline"):
            scan(shields, "text")
    assert len(server.requests) == 1


@pytest.mark.parametrize("fault", [Fault(hang=True), Fault(drip=True, missing_bytes=10**6)], ids=["silent", "slow"])
def test_a_slow_service_times_out(server, fault):
    server.lasting_fault = fault
    with pytest.raises(TimeoutError, match="no reply in time"):
        scan(detector(server, SHIELDS, request_timeout=0.2, attempts=2), "text")
    with pytest.raises(TimeoutError):
        scan(detector(server, SHIELDS), "text", seconds=0.2)


class FakeCredential:
    def __init__(self):
        self.asked = []

    def get_token(self, *scopes, **_):
        from azure.core.credentials import AccessToken

        self.asked.append(scopes)
        return AccessToken(TOKEN, int(time.time()) + 3600)


def test_an_entra_token_is_fetched_once_and_no_key_is_sent(server, monkeypatch):
    credential = FakeCredential()
    monkeypatch.setattr("azure.identity.DefaultAzureCredential", lambda: credential)
    assert scan(detector(server, ANALYSIS, auth="entra"), *["text"] * 6) == [[]] * 6
    assert credential.asked == [("https://cognitiveservices.azure.com/.default",)]
    assert not any("Ocp-Apim-Subscription-Key" in request.headers for request in server.requests)


def test_without_a_token_nothing_is_sent(server, monkeypatch):
    credential = FakeCredential()
    credential.get_token = lambda *_, **__: 1 / 0
    monkeypatch.setattr("azure.identity.DefaultAzureCredential", lambda: credential)
    with pytest.raises(AzureError, match="no Entra token"):
        scan(detector(server, SHIELDS, auth="entra"), "text")
    assert server.requests == []


def test_a_missing_extra_or_key_is_named_at_start(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "azure.identity", None)
    with pytest.raises(PolicyError, match=r"toolscreen\[azure\]"):
        detector(server, SHIELDS, auth="entra")
    monkeypatch.delenv("TOOLSCREEN_AZURE_LANGUAGE_KEY")
    with pytest.raises(PolicyError, match="TOOLSCREEN_AZURE_LANGUAGE_KEY"):
        detector(server, PII)


def test_a_key_from_a_file_may_end_in_a_line_break(server, monkeypatch):
    monkeypatch.setenv("TOOLSCREEN_AZURE_CONTENT_SAFETY_KEY", KEY + "\r\n")
    assert scan(detector(server, SHIELDS), "text") == [[]]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("{attempts: 2}", "needs content_safety or language"),
        ("{language: {endpoint: 'http://name.invalid'}}", "https://"),
        ("{language: {endpoint: name.invalid}}", "https://"),
        ("{language: {endpoint: 'https://name.invalid/?key=hunter'}}", "environment"),
        ("{language: {endpoint: 'https://name.invalid', key: hunter}}", "unknown key"),
        ("{content_safety: {endpoint: 'https://name.invalid', harm: no, prompt_shields: no}}", "needs prompt_shields"),
    ],
)
def test_unsafe_or_empty_settings_are_refused(section, message):
    with pytest.raises(PolicyError, match=message) as refusal:
        parse_policy(f"detectors: {{azure: {section}}}".encode())
    assert "hunter" not in str(refusal.value)
