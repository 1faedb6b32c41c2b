"""Turns a quarantine record back into something to screen, with what a release waives."""

from dataclasses import replace

from toolscreen.admission.incoming import Incoming, SecondLook
from toolscreen.admission.sealing import unseal
from toolscreen.keys import Keyring
from toolscreen_schemas.records import Finding, QuarantineRecord, Review


def reopened(record: QuarantineRecord, review: Review, keyring: Keyring) -> Incoming:
    """A release waives just the findings that the record lists, each at its own place. Raises `KeyringError`."""
    releases = review.decision == "release"
    seen = {_identity(finding) for finding in record.findings if releases}
    look = SecondLook(
        record.consumer,
        review,
        waives=lambda finding: _identity(finding) in seen,
        waives_max_redacted=releases and "too_much_redacted" in record.reasons,
    )
    return replace(unseal([record], keyring), second_look=look)


def _identity(finding: Finding) -> tuple[object, ...]:
    return finding.kind, finding.category, finding.path, finding.in_key, finding.start, finding.end
