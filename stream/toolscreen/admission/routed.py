"""The records that come out of admission for one result and consumer."""

from dataclasses import dataclass, field
from typing import Any, Final

from toolscreen.admission.incoming import Incoming
from toolscreen.admission.sealing import seal
from toolscreen.keys import Keyring
from toolscreen_schemas.exact_json import to_json
from toolscreen_schemas.notices import notice
from toolscreen_schemas.records import About, Delivery, Finding, QuarantineRecord, Receipt, Redaction, Route

_ABOUT: Final = tuple(About.model_fields)


@dataclass(slots=True)
class Routed:
    """`payload` is the Delivery as JSON, its numbers exact: for a quarantined result, the notice."""

    route: Route
    payload: bytes = field(repr=False)
    receipt: Receipt
    quarantine: QuarantineRecord | None = None

    @property
    def consumer(self) -> str:
        """With the reason `unknown_consumer` it has no topics, and its notice goes nowhere."""
        return self.receipt.consumer

    @property
    def key(self) -> str:
        return self.receipt.session_id or self.receipt.call_id or self.receipt.result_id

    @property
    def delivery(self) -> Delivery:
        return Delivery.model_validate_json(self.payload)


def delivered(receipt: Receipt, content_json: bytes, redactions: list[Redaction]) -> Routed:
    route: Route = "redacted" if receipt.outcome == "redacted" else "admitted"
    return Routed(route, _payload(receipt, content_json, redactions), receipt)


def withheld(receipt: Receipt, findings: list[Finding], incoming: Incoming, keyring: Keyring) -> Routed:
    quarantine = QuarantineRecord(
        **_about(receipt),
        scan=receipt.scan,
        findings=findings,
        finding_count=receipt.finding_count,
        screened_at=receipt.screened_at,
        key_id=keyring.sealing_key_id,
        sealed=seal(incoming, keyring),
    )
    payload = _payload(receipt, to_json(notice(receipt.execution, receipt.reasons)), [])
    return Routed("quarantined", payload, receipt, quarantine)


def _about(receipt: Receipt) -> dict[str, Any]:
    fields = vars(receipt)
    return {name: fields[name] for name in _ABOUT}


def _payload(receipt: Receipt, content_json: bytes, redactions: list[Redaction]) -> bytes:
    delivery = Delivery(
        **_about(receipt),
        stage=receipt.stage,
        outcome=receipt.outcome,
        enforced=receipt.mode == "enforce" or receipt.outcome == "withheld",
        redactions=redactions,
        key_id=receipt.key_id,
        content=None,
    )
    # The content is the last field. It goes in as it is, since pydantic would round or quote exact numbers.
    return b"".join((delivery.model_dump_json().encode().removesuffix(b"null}"), content_json, b"}"))
