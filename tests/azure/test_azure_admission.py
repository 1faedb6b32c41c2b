"""Azure's detectors behind the whole admission."""

import base64
import json
import random
import string

import pytest

from support.azure_server import ATTACK, Fault
from toolscreen.admission import Admission, Incoming
from toolscreen.keys import Keyring
from toolscreen_schemas import Policy


def screen(server, *contents, rules=None):
    azure = {
        "content_safety": {"endpoint": server.endpoint, "blocklists": ["projects"]},
        "language": {"endpoint": server.endpoint},
        "attempts": 2,
        "request_timeout": 60,
    }
    policy = Policy.model_validate({"rules": rules, "detectors": {"built_in": ["secrets"], "azure": azure}})
    records = [json.dumps({"call_id": "c-1", "tool": "crm.get", "content": content}) for content in contents]
    screened = Admission(policy, Keyring.temporary()).screen([Incoming(record.encode()) for record in records])
    return [routed for [routed] in screened]


def test_azure_can_stand_in_for_the_local_detectors(server):
    contents = ["All is well.", {"notes": ATTACK}, {"to": "😀 ann@example.org"}, "rated Hate 6", "Bluefinch"]
    routed = screen(server, *contents)
    assert [(each.route, each.receipt.reasons) for each in routed] == [
        ("admitted", []),
        ("quarantined", ["injection"]),
        ("redacted", ["pii"]),
        ("quarantined", ["harm"]),
        ("quarantined", ["blocklist"]),
    ]
    assert routed[2].delivery.content["to"].startswith("😀 <EMAIL_ADDRESS:")
    assert "Bluefinch" not in routed[4].receipt.model_dump_json()


@pytest.mark.parametrize(("levels", "severity", "route"), [(8, 5, "quarantined"), (4, 4, "admitted")])
def test_both_scales(server, levels, severity, route):
    [routed] = screen(server, "rated Violence 5", rules={"harm": {"levels": levels, "thresholds": {"Violence": 5}}})
    assert routed.route == route
    assert routed.receipt.harm == {"Hate": 0, "Sexual": 0, "SelfHarm": 0, "Violence": severity}


@pytest.mark.parametrize("action", ["block", "redact", "flag", "allow"])
def test_a_secret_found_locally_is_never_sent(server, action):
    body = "".join(random.Random(4).choices(string.ascii_letters + string.digits, k=36))
    token = "ghp" + "_" + body
    wrapped = base64.b64encode(f"the token is {token}".encode()).decode()
    contents = [f"Deployed with {token} today", {"env": json.dumps({"GITHUB_TOKEN": token})}, f"Deployed {wrapped}"]
    screen(server, *contents, rules={"secrets": action})
    sent = json.dumps([request.body for request in server.requests])
    assert "Deployed" in sent and body[:8] not in sent and body[-8:] not in sent and wrapped[20:40] not in sent


@pytest.mark.parametrize("fault", [Fault(status=503), Fault(status=401), Fault(raw=b"{}")], ids=["down", "key", "odd"])
def test_clean_text_is_withheld_while_azure_does_not_answer(server, fault):
    server.lasting_fault = fault
    for routed in screen(server, "All is well.", "So is this."):
        assert (routed.route, routed.receipt.scan) == ("quarantined", "incomplete")
        assert routed.receipt.reasons == ["scan_incomplete"]


def test_a_passing_fault_costs_nothing(server):
    server.faults = [Fault(status=429, headers={"Retry-After": "0"})]
    assert screen(server, "All is well.")[0].route == "admitted"
