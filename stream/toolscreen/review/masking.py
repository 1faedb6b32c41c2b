"""Finds what a reviewer need not see, whatever the policy lets agents see."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Final, NamedTuple

from toolscreen.admission import Admission, Incoming, Limits
from toolscreen.admission.envelope import read_envelope
from toolscreen.admission.remarks import safe_name, safe_remark
from toolscreen.keys import Keyring
from toolscreen_schemas import Finding, Policy
from toolscreen_schemas.exact_json import to_json
from toolscreen_schemas.placeholders import PATH_STEP

_MASKED_KINDS: Final = ("secret", "pii", "unreadable")
_NO_LIMITS: Final = Limits(max_bytes=1 << 30, max_depth=200)
_BINARY: Final = re.compile("[\0\ufffd]")  # detectors cannot read through another encoding, but a person can

Address = tuple[int, str | int | None, bool]  # the container's identity, the member, and whether it is the key
ROOT: Final[Address] = (0, None, False)


class Mask(NamedTuple):
    start: int
    end: int
    category: str


@dataclass(slots=True)
class Original:
    """A withheld result's content, or a malformed record as text. `masks` is None if no scan says what is safe."""

    content: Any = field(repr=False)
    findings: list[Finding]
    masks: dict[Address, list[Finding]] | None

    def masks_in(self, address: Address, text: str) -> list[Mask]:
        """In order, and not overlapping."""
        if self.masks is None:
            return [Mask(0, len(text), "NOT_SCREENED")] if text else []
        merged: list[Mask] = []
        for found in sorted(self.masks.get(address, ()), key=lambda found: (found.start, -found.end)):
            end = min(found.end, len(text))
            if merged and found.start < merged[-1].end:
                merged[-1] = merged[-1]._replace(end=max(merged[-1].end, end))
            elif found.start < end:
                merged.append(Mask(found.start, end, found.category))
        return merged

    def masked(self, placeholder: Callable[[str, str], str]) -> Any:
        """A copy of the content, with `placeholder(category, value)` for each sensitive value."""

        def copy(value: Any, address: Address) -> Any:
            if isinstance(value, dict):
                return {copy(key, (id(value), key, True)): copy(value[key], (id(value), key, False)) for key in value}
            if isinstance(value, list):
                return [copy(member, (id(value), number, False)) for number, member in enumerate(value)]
            text, parts, done = text_of(value), [], 0
            for start, end, category in self.masks_in(address, text):
                parts += [text[done:start], placeholder(category, text[start:end])]
                done = end
            return "".join(parts) + text[done:] if parts else value

        return copy(self.content, ROOT)


class Masker:
    """Scans with the built-in detectors and the policy's patterns, and with none of its exemptions."""

    def __init__(self, policy: Policy) -> None:
        names = "all" if any(rules.pii.names == "all" for rules in policy.possible_rules) else "linked"
        rules = dict.fromkeys(("injection", "harm", "blocklist"), "allow") | {"secrets": "flag", "unreadable": "flag"}
        own = Policy.model_validate(
            {
                "rules": rules | {"pii": {"action": "flag", "allow": [], "names": names}},
                "patterns": policy.patterns,
                "detectors": {"built_in": ["secrets", "pii"], "pii": policy.detectors.pii},
            }
        )
        self._admission = Admission(own, Keyring.temporary(), _NO_LIMITS)

    def name(self, text: str) -> str:
        return safe_name(text, self._admission.scanner)

    def remark(self, text: str) -> str:
        return safe_remark(text, self._admission.scanner)

    def read(self, incoming: Incoming, findings: list[Finding], *, reveal: bool = False) -> Original:
        envelope = read_envelope(incoming, _NO_LIMITS)
        content = (incoming.value or b"").decode(errors="replace") if envelope.problems else envelope.content
        if reveal:
            return Original(content, findings, {})
        record = to_json({"call_id": "-", "tool": "-", "content": content})
        (rulings,) = self._admission.rulings([Incoming(record)])
        if not rulings or rulings[0].scan != "complete" or (envelope.problems and _BINARY.search(content)):
            return Original(content, findings, None)
        found = [*rulings[0].findings(len(rulings[0].judged)), *findings]
        return Original(content, findings, by_address(content, (f for f in found if f.kind in _MASKED_KINDS)))


def by_address(content: Any, findings: Iterable[Finding]) -> dict[Address, list[Finding]]:
    keys: dict[int, list[str]] = {}

    @cache
    def locate(path: str) -> tuple[int, str | int | None]:
        value, place = content, ROOT[:2]
        for name, by_position, position in PATH_STEP.findall(path):
            if by_position and id(value) not in keys:
                keys[id(value)] = list(value)
            member = name or (keys[id(value)][int(position)] if by_position else int(position))
            value, place = value[member], (id(value), member)
        return place

    grouped = defaultdict(list)
    for finding in findings:
        grouped[(*locate(finding.path), finding.in_key)].append(finding)
    return grouped


def text_of(scalar: Any) -> str:
    return scalar if isinstance(scalar, str) else to_json(scalar).decode()
