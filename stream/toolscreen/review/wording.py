"""How the commands and the console put a receipt into words."""

from typing import Final

from toolscreen_schemas import Receipt

TOOL_RAN: Final = {"succeeded": "yes", "failed": "yes, and failed", "not_run": "no", "unknown": "unknown"}
CONTENT_RELEASED: Final = {"admitted": "yes, unchanged", "redacted": "yes, redacted", "withheld": "no"}
SCAN_FINISHED: Final = {"complete": "yes", "incomplete": "no", "skipped": "not scanned"}

_NOT_APPLIED: Final = {
    "already_decided": "Nothing changed: another decision came first",
    "not_found": "Nothing changed: Kafka does not hold that quarantine record",
    "cannot_unseal": "Still open: the worker lacks the key that sealed it, or it is damaged",
    "consumer_removed": "Still open: the policy no longer sends this tool's results to this consumer",
    "scan_failed": "Still open: its scan crashed or hung",
}


def what_happened(receipt: Receipt) -> str:
    review = receipt.review
    if review is None:
        fate = "Quarantined" if receipt.outcome == "withheld" else receipt.outcome.capitalize()
        return fate if receipt.would_be == receipt.outcome else f"{fate}, and would be {receipt.would_be} if enforced"
    if review.status != "applied":
        return _NOT_APPLIED[review.status]
    if review.decision in ("dismiss", "reveal"):
        return "Dismissed" if review.decision == "dismiss" else "Shown unmasked to a reviewer"
    if receipt.outcome == "withheld":
        return f"Withheld again ({', '.join(receipt.reasons)})"
    return "Delivered with redactions" if receipt.outcome == "redacted" else "Delivered"


def took_effect(receipt: Receipt) -> bool:
    """Whether a review did what was asked."""
    review = receipt.review
    return bool(
        review and review.status == "applied" and (review.decision == "dismiss" or receipt.outcome != "withheld")
    )
