"""Screens what a reviewer types, which is repeated in receipts."""

from typing import Final

from toolscreen.admission.scanner import Scanner
from toolscreen_detectors.document import Document

UNSCREENED: Final = "<NOT_SCREENED>"
_SECRETS: Final = frozenset({"secret"})
_SENSITIVE: Final = _SECRETS | {"pii"}


def safe_name(text: str, scanner: Scanner) -> str:
    """A reviewer's name is personal data, and belongs in the receipt."""
    return _masked(text, scanner, _SECRETS)


def safe_remark(text: str, scanner: Scanner) -> str:
    return _masked(text, scanner, _SENSITIVE)


def _masked(text: str, scanner: Scanner, kinds: frozenset[str]) -> str:
    (scan,) = scanner.scan([Document(text)], [kinds], remote=False)
    if any(status in ("failed", "timed_out") for status in scan.statuses):
        return UNSCREENED
    parts, done = [], 0
    for hit in sorted((hit for _, hit in scan.hits if hit.kind in kinds and hit.linked), key=lambda hit: hit.start):
        if hit.start >= done:
            parts += [text[done : hit.start], f"<{hit.category}>"]
        done = max(done, hit.end)
    return "".join(parts) + text[done:]
