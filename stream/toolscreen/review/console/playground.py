"""Screens pasted text for every consumer. Nothing is stored or sent to Kafka."""

from contextlib import suppress
from typing import Any, NamedTuple

from toolscreen.admission import Admission, Incoming, Limits
from toolscreen.admission.envelope import read_envelope
from toolscreen.keys import Keyring
from toolscreen.review.excerpt import Excerpt, excerpt
from toolscreen.review.masking import Original
from toolscreen.settings import Settings
from toolscreen_schemas import Receipt
from toolscreen_schemas.exact_json import from_json, to_json


class Trial(NamedTuple):
    receipt: Receipt
    marked: Excerpt
    delivered: Excerpt


class Playground:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._admission: Admission | None = None

    def screen(self, text: str, tool: str) -> list[Trial]:
        """`text` is a ToolResult, or else the content of one."""
        admission = self._current()
        record: dict[str, Any] = {"call_id": "playground", "tool": tool, "execution": "succeeded", "content": text}
        with suppress(ValueError):
            value = from_json(text.encode())
            is_result = isinstance(value, dict) and value.keys() >= {"call_id", "content"}
            record = value if is_result else record | {"content": value}
        names = [] if record.get("consumers") else list(admission.policy.all_consumers)
        batch = [Incoming(to_json(record | {"consumers": [name]})) for name in names] or [Incoming(to_json(record))]
        content = read_envelope(batch[0], admission.limits).content
        return [
            Trial(
                routed.receipt,
                excerpt(Original(content, routed.receipt.findings, {}), str),
                excerpt(Original(from_json(routed.payload)["content"], [], {}), str),
            )
            for each in admission.screen(batch)
            for routed in each
        ]

    def _current(self) -> Admission:
        settings, policy = self._settings, self._settings.read_policy()
        if self._admission is None or self._admission.policy.digest != policy.digest:
            # With the real key, anyone here could test guesses at the value behind a placeholder.
            self._admission = Admission(policy, Keyring.temporary(), Limits.of(settings))
        return self._admission
