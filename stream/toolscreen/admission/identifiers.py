"""Screens call ids, tool names and the like, which are repeated in every output."""

import re
from collections.abc import Iterable
from typing import Final

from toolscreen.admission.scanner import Scanned, Scanner
from toolscreen.keys import Keyring
from toolscreen_detectors.document import Document
from toolscreen_schemas.rules import INJECTION_THRESHOLDS

_SENSITIVE: Final = frozenset({"secret", "pii", "blocklist"})
_EVERYTHING: Final = _SENSITIVE | {"injection", "harm"}
_HARM_THRESHOLD: Final = 4
_MOST_REMEMBERED: Final = 10_000
_SEPARATORS: Final = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z][a-z]{2})")
_WORD: Final = re.compile(r"[A-Za-z][a-z]+|[A-Z]+")
_PLAIN_TOKEN: Final = re.compile(r"[\w.:/@=+#|-]+", re.ASCII)


class Identifiers:
    def __init__(self, keyring: Keyring, *, trusted: Iterable[str]) -> None:
        self._keyring = keyring
        self._trusted = {name: name for name in trusted}
        self._known = dict(self._trusted)

    def safe_forms(self, identifiers: set[str], scanner: Scanner | None) -> dict[str, str]:
        """Each identifier itself, or its digest if it is sensitive, is hostile, or could not be screened."""
        known = self._known
        forms = {identifier: known[identifier] for identifier in identifiers if identifier in known}
        new = sorted(identifiers - forms.keys())
        verdicts = _harmless(new, scanner) if scanner and new else dict.fromkeys(new)
        for identifier, harmless in verdicts.items():
            forms[identifier] = identifier if harmless else f"digest:{self._keyring.digest(identifier.encode())}"
            if harmless is not None:
                known[identifier] = forms[identifier]
        if len(known) > _MOST_REMEMBERED:
            self._known = dict(self._trusted)
        return forms


def _harmless(identifiers: list[str], scanner: Scanner) -> dict[str, bool | None]:
    """None where the scan did not finish."""
    wordy = {identifier: words for identifier in identifiers if (words := _as_sentence(identifier))}
    tokens = [identifier for identifier in identifiers if identifier not in wordy]
    verdicts: dict[str, bool | None] = {}
    # Nearly all are random tokens: read those as one text, and one by one only if that finds something.
    if tokens and _verdict(scanner.scan([Document("\n\n".join(tokens))], [_SENSITIVE], remote=False)[0]):
        verdicts, tokens = dict.fromkeys(tokens, True), []
    texts = [*tokens, *(f"{identifier}\n\n{words}" for identifier, words in wordy.items())]
    if texts:
        wanted = [_SENSITIVE] * len(tokens) + [_EVERYTHING] * len(wordy)
        scans = scanner.scan([Document(text) for text in texts], wanted, remote=False)
        verdicts |= zip([*tokens, *wordy], map(_verdict, scans), strict=True)
    return verdicts


def _as_sentence(identifier: str) -> str | None:
    """Its words, if it has enough to give an order. A tool may well be called `delete_all_files`."""
    if not _PLAIN_TOKEN.fullmatch(identifier):
        return identifier
    if len(identifier) < 24:
        return None
    words = _SEPARATORS.split(identifier)
    return " ".join(words) if sum(1 for word in words if _WORD.fullmatch(word)) >= 4 else None


def _verdict(scan: Scanned) -> bool | None:
    if any(status in ("failed", "timed_out") for status in scan.statuses):
        return None
    return not any(
        hit.score >= INJECTION_THRESHOLDS["lax"]
        if hit.kind == "injection"
        else hit.linked and (hit.severity is None or hit.severity >= _HARM_THRESHOLD)
        for _, hit in scan.hits
    )
