"""Screens results in process, for tests."""

import re
from functools import cache

from toolscreen.admission import Admission, Incoming
from toolscreen.admission.scanner import kinds_of
from toolscreen.keys import Keyring
from toolscreen_detectors.protocol import Hit
from toolscreen_schemas import Policy, parse_policy
from toolscreen_schemas.exact_json import to_json

KEYRING = Keyring.temporary()


@cache
def admission_for(policy=""):
    return Admission(parse_policy(policy), KEYRING)


def record(content, **envelope):
    return to_json({"call_id": "c-1", "tool": "crm.get_case", "execution": "succeeded", "content": content} | envelope)


def screen_all(content, policy="", **envelope):
    """What each consumer gets. `policy` is YAML or an Admission."""
    admission = admission_for(policy) if isinstance(policy, str) else policy
    return admission.screen([Incoming(record(content, **envelope))])[0]


def screen(content, policy="", **envelope):
    (routed,) = screen_all(content, policy, **envelope)
    return routed


def in_clear(routed):
    """Everything that leaves admission for a result."""
    quarantine = routed.quarantine.model_dump_json() if routed.quarantine else ""
    return f"{routed.key} {routed.payload.decode()} {routed.receipt.model_dump_json()} {quarantine}"


class Matching:
    """A detector that reports a regular expression, for tests of what admission does with hits."""

    version = "1"

    def __init__(self, regex, kind="pii", category="MARK", **rating):
        self.name = f"matching-{category}"
        self.covers = frozenset({category if kind == "harm" else kind})
        self._regex = re.compile(regex, re.DOTALL)
        self._hit = lambda start, end: Hit(kind, category, start, end, **rating)

    def scan(self, documents, deadline):
        return [[self._hit(*found.span()) for found in self._regex.finditer(doc.text)] for doc in documents]


def with_only(*detectors, policy=""):
    """An Admission with just these detectors, and `allow` for each kind that they do not look for."""
    kinds = {"secrets" if kind == "secret" else kind for detector in detectors for kind in kinds_of(detector)}
    parsed = parse_policy(policy).model_dump(exclude_unset=True)
    allowed = dict.fromkeys({"injection", "secrets", "pii", "harm"} - kinds, "allow")
    parsed["rules"] = allowed | parsed.get("rules", {})
    parsed["detectors"] = {"built_in": []} | parsed.get("detectors", {})
    return Admission(Policy.model_validate(parsed), KEYRING, detectors=detectors)
