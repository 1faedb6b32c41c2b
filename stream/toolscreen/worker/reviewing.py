"""From a reviewer's decision to the bytes for each topic. This runs in the screening processes."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from toolscreen.admission import Admission
from toolscreen.admission.receipts import MOST_IN_RECEIPT
from toolscreen.admission.remarks import UNSCREENED, safe_name, safe_remark
from toolscreen.admission.sealing import split, unseal
from toolscreen.admission.second_look import reopened
from toolscreen.keys import Keyring, KeyringError
from toolscreen.worker.handler import Output
from toolscreen.worker.routing import Destinations
from toolscreen.worker.sizes import batch_bytes
from toolscreen_schemas import QuarantineRecord, Receipt
from toolscreen_schemas.decisions import Decision
from toolscreen_schemas.records import About, Review, ReviewStatus
from toolscreen_schemas.rules import HARM_CATEGORIES


class Case(NamedTuple):
    decision: Decision
    decision_id: str
    record: QuarantineRecord | None
    is_late: bool  # another decision has used the record up

    @property
    def to_screen(self) -> QuarantineRecord | None:
        return self.record if self.decision.decision in ("release", "rescreen") and not self.is_late else None

    def __repr__(self) -> str:
        return f"<Case {self.decision_id}>"


def size_of(case: Case, keyring: Keyring) -> int:
    """The bytes that `apply` will scan, which set its deadline. Sealed, they are compressed."""
    with suppress(KeyringError):
        return len(unseal([case.to_screen], keyring).value or b"") if case.to_screen else 0
    return 0


def apply(admission: Admission, case: Case, to: Destinations) -> list[Output]:
    name = partial(safe_name, scanner=admission.scanner)
    review = _review(case, name(case.decision.reviewer), safe_remark(case.decision.reason, admission.scanner))
    if (record := case.to_screen) is None:
        return [_receipt(admission, case, review, to, name)]
    try:
        incoming = reopened(record, review, admission.keyring)
    except KeyringError:
        return _keep_open(admission, case, record, review, to, "cannot_unseal")
    if not (routed := admission.screen([incoming])[0]):
        return _keep_open(admission, case, record, review, to, "consumer_removed")
    screened = to.route(admission, incoming, routed, _partition(case))
    if screened.verdicts[0].route != "quarantined":
        return screened.outputs
    # The agent has had its notice.
    return [output for output in screened.outputs if output.topic in (to.quarantined, to.receipts)]


def apply_unscreened(admission: Admission, case: Case, to: Destinations) -> list[Output]:
    """For when the screening process crashed or hung. Who and why are then only in the decision itself."""
    review = _review(case, UNSCREENED, UNSCREENED)
    if record := case.to_screen:
        return _keep_open(admission, case, record, review, to, "scan_failed")
    return [_receipt(admission, case, review, to)]


def _review(case: Case, reviewer: str, reason: str) -> Review:
    return Review(
        decision=case.decision.decision,
        reviewer=reviewer,
        reason=reason,
        decision_id=case.decision_id,
        withheld_at=case.decision.withheld_at,
        status="not_found" if case.record is None else "already_decided" if case.is_late else "applied",
    )


def _keep_open(
    admission: Admission, case: Case, record: QuarantineRecord, review: Review, to: Destinations, why: ReviewStatus
) -> list[Output]:
    """The decision has used the record up, so a copy takes its place."""
    receipt = _receipt(admission, case, review.model_copy(update={"status": why}), to)
    copy = record.model_copy(update={"screened_at": datetime.now(UTC)})
    parts = split(copy, batch_bytes(to.limits.get(to.quarantined)))
    return [*(receipt._replace(topic=to.quarantined, value=part.model_dump_json().encode()) for part in parts), receipt]


def _receipt(
    admission: Admission,
    case: Case,
    review: Review,
    to: Destinations,
    safe: Callable[[str], str] = lambda _: UNSCREENED,
) -> Output:
    """For a decision that screens and delivers nothing."""
    record, entry, now = case.record, case.decision, datetime.now(UTC)
    about = record or About(
        result_id=safe(entry.result_id),
        consumer=safe(entry.consumer),
        call_id=None,
        tool=None,
        execution="unknown",
        reasons=[],
    )
    receipt = Receipt(
        **{name: getattr(about, name) for name in About.model_fields},
        receipt_id=f"{about.result_id}:{about.consumer}:review:{now.timestamp()}",
        stage="review",
        review=review,
        outcome="withheld",
        would_be="withheld",
        scan="skipped",
        mode="enforce",
        findings=record.findings[:MOST_IN_RECEIPT] if record else [],
        finding_count=record.finding_count if record else 0,
        harm=dict.fromkeys(HARM_CATEGORIES),
        detectors=[],
        policy_digest=admission.policy.digest,
        key_id=admission.keyring.digest_key_id,
        content_digest="",
        delivered_digest=None,
        published_at=None,
        screened_at=now,
    )
    key = receipt.session_id or receipt.call_id or receipt.result_id
    return Output(to.receipts, _partition(case), key.encode(), receipt.model_dump_json().encode())


def _partition(case: Case) -> int:
    return case.record.source.partition if case.record and case.record.source else case.decision.partition
