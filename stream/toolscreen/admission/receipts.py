"""Turns a decision into its receipt, and the records that go with it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Final

from toolscreen.admission.envelope import Envelope
from toolscreen.admission.incoming import Incoming
from toolscreen.admission.routed import Routed, delivered, withheld
from toolscreen.admission.ruling import Ruling
from toolscreen.admission.scanner import Scanner
from toolscreen.keys import Keyring
from toolscreen_schemas.exact_json import to_json
from toolscreen_schemas.policy import Policy
from toolscreen_schemas.records import DetectorReport, DetectorStatus, Receipt, Scan
from toolscreen_schemas.rules import HARM_CATEGORIES

MOST_IN_RECEIPT: Final = 50
MOST_IN_QUARANTINE: Final = 500


@dataclass(slots=True)
class Clerk:
    """Writes the records of one batch. `names` gives the safe form of each identifier in it."""

    policy: Policy
    keyring: Keyring
    names: dict[str, str]

    def ruled(self, incoming: Incoming, envelope: Envelope, ruling: Ruling) -> Routed:
        outcome, copy = ruling.outcome, ruling.copy
        findings = ruling.findings(MOST_IN_QUARANTINE if outcome == "withheld" else MOST_IN_RECEIPT)
        content = to_json(envelope.content)
        digest = self.keyring.digest(content)
        delivered_digest, redactions = (None if outcome == "withheld" else digest), []
        if outcome == "redacted" and copy:
            content, redactions = to_json(copy.content), copy.redactions
            delivered_digest = self.keyring.digest(content)
        reports, harm = _coverage(ruling.scanner, tuple(ruling.scanned.statuses))
        receipt = self._receipt(
            incoming,
            envelope,
            ruling.terms.consumer,
            outcome=outcome,
            would_be=ruling.would_be,
            scan=ruling.scan,
            reasons=ruling.reasons,
            findings=findings[:MOST_IN_RECEIPT],
            finding_count=len(ruling.judged),
            harm=_severities(ruling, harm),
            detectors=reports,
            content_digest=digest,
            delivered_digest=delivered_digest,
        )
        if outcome == "withheld":
            return withheld(receipt, findings, incoming, self.keyring)
        return delivered(receipt, content, redactions)

    def unscanned(
        self, incoming: Incoming, envelope: Envelope, consumer: str, reasons: list[str], scan: Scan
    ) -> Routed:
        known = consumer in self.policy.all_consumers
        receipt = self._receipt(
            incoming,
            envelope,
            consumer,
            outcome="withheld",
            would_be="withheld",
            scan=scan,
            reasons=reasons if known else [*reasons, "unknown_consumer"],
            findings=[],
            finding_count=0,
            harm=dict.fromkeys(HARM_CATEGORIES),
            detectors=[],
            content_digest=self.keyring.digest(incoming.value or b""),
            delivered_digest=None,
        )
        return withheld(receipt, [], incoming, self.keyring)

    def _receipt(self, incoming: Incoming, envelope: Envelope, consumer: str, **decision: Any) -> Receipt:
        now, name, look = datetime.now(UTC), self.names.get, incoming.second_look
        # A result is screened once for a consumer, but may be reviewed many times.
        occasion = f"review:{now.timestamp()}" if look else "screening"
        return Receipt(
            receipt_id=f"{incoming.result_id}:{self.names[consumer]}:{occasion}",
            result_id=incoming.result_id,
            source=incoming.source,
            call_id=name(envelope.call_id or ""),
            tool=name(envelope.tool or ""),
            session_id=name(envelope.session_id or ""),
            agent=name(envelope.agent or ""),
            consumer=self.names[consumer],
            execution=envelope.execution,
            stage="review" if look else "screening",
            review=look.review if look else None,
            mode=incoming.mode_under(self.policy.mode),
            policy_digest=self.policy.digest,
            key_id=self.keyring.digest_key_id,
            published_at=incoming.published_at,
            screened_at=now,
            **decision,
        )


@lru_cache(maxsize=16)
def _coverage(
    scanner: Scanner, statuses: tuple[DetectorStatus, ...]
) -> tuple[list[DetectorReport], dict[str, int | None]]:
    pairs = list(zip(scanner.detectors, statuses, strict=True))
    covered = {category for detector, status in pairs if status == "complete" for category in detector.covers}
    reports = [
        DetectorReport(name=detector.name, version=detector.version, status=status) for detector, status in pairs
    ]
    return reports, {category: 0 if category in covered else None for category in HARM_CATEGORIES}


def _severities(ruling: Ruling, unrated: dict[str, int | None]) -> dict[str, int | None]:
    severities = dict(unrated)
    for _, hit in ruling.scanned.hits:
        if hit.severity and hit.kind == "harm":
            severities[hit.category] = max(
                severities[hit.category] or 0, ruling.terms.rules.harm.on_scale(hit.severity)
            )
    return severities
