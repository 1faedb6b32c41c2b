"""Runs detectors over a batch, so that one's failure on one text touches nothing else."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, get_args

from toolscreen_detectors.document import Document
from toolscreen_detectors.protocol import Detector, Hit, check_deadline
from toolscreen_schemas.records import DetectorStatus, Kind
from toolscreen_schemas.rules import HARM_CATEGORIES

logger = logging.getLogger(__name__)

_KINDS: Final = frozenset(get_args(Kind))
_MIB: Final = 1024 * 1024
_PROBE: Final = "The library opens at nine on weekdays."


@dataclass(slots=True)
class Scanned:
    """What each detector, by its number, said of a document."""

    document: Document
    hits: list[tuple[int, Hit]] = field(default_factory=list)
    statuses: list[DetectorStatus] = field(default_factory=list)


def kinds_of(detector: Detector) -> frozenset[str]:
    return frozenset("harm" if covered in HARM_CATEGORIES else covered for covered in detector.covers)


class Scanner:
    def __init__(self, local: Sequence[Detector], remote: Sequence[Detector] = (), *, timeout: float) -> None:
        self.detectors = [*local, *remote]
        self.kinds = [kinds_of(detector) for detector in self.detectors]
        self.covered: frozenset[str] = frozenset().union(*self.kinds)
        self.seconds = dict.fromkeys((detector.name for detector in self.detectors), 0.0)  # spent in each so far
        self._first_remote = len(local)
        self._timeout = timeout

    def scan(self, documents: Sequence[Document], wanted: Sequence[frozenset[str]], *, remote: bool) -> list[Scanned]:
        """Each document is read by the detectors that look for a kind that is `wanted` of it."""
        scans = [Scanned(document, [], ["skipped"] * len(self.detectors)) for document in documents]
        if remote and self._first_remote < len(self.detectors):
            wanted = [kinds | {"secret"} if kinds else kinds for kinds in wanted]
        for number, detector in enumerate(self.detectors if remote else self.detectors[: self._first_remote]):
            chosen = [scan for scan, kinds in zip(scans, wanted, strict=True) if kinds & self.kinds[number]]
            if number >= self._first_remote:
                for scan in chosen:
                    scan.statuses[number] = "failed"  # stays so for a text that may hold secrets unseen
                chosen = [scan for scan in chosen if self._secrets_known(scan)]
                texts = [_without_secrets(scan) for scan in chosen]
            else:
                texts = [scan.document for scan in chosen]
            for scan, (status, hits) in zip(chosen, self._isolating(detector, texts), strict=True):
                scan.statuses[number] = status
                if hits:
                    scan.hits += [(number, hit) for hit in hits]
        return scans

    def finished(self, scan: Scanned, kinds: frozenset[str]) -> bool:
        """Whether every detector that looks for one of these kinds read the whole document."""
        return all(
            status == "complete" or not kinds & own for status, own in zip(scan.statuses, self.kinds, strict=True)
        )

    def failing(self) -> list[str]:
        """The detectors that cannot read even a short, clean sentence: the fault is theirs and not a result's."""
        return [detector.name for detector in self.detectors if not self._works(detector)]

    def _secrets_known(self, scan: Scanned) -> bool:
        local = zip(scan.statuses[: self._first_remote], self.kinds, strict=False)
        return all(status == "complete" for status, kinds in local if "secret" in kinds)

    def _works(self, detector: Detector) -> bool:
        return self._attempt(detector, [Document(_PROBE)])[0][0] == "complete"

    def _isolating(self, detector: Detector, documents: list[Document]) -> list[tuple[DetectorStatus, list[Hit]]]:
        answers = self._attempt(detector, documents) if documents else []
        if len(documents) > 1 and answers[0][0] != "complete" and self._works(detector):
            half = len(documents) // 2
            return self._isolating(detector, documents[:half]) + self._isolating(detector, documents[half:])
        return answers

    def _attempt(self, detector: Detector, documents: list[Document]) -> list[tuple[DetectorStatus, list[Hit]]]:
        started = time.monotonic()
        deadline = started + self._timeout * (1 + sum(len(document.text) for document in documents) / _MIB)
        try:
            answer = detector.scan(documents, deadline)
            check_deadline(deadline)
            for document, hits in zip(documents, answer, strict=True):
                if not all(_is_sound(hit, document) for hit in hits):
                    raise ValueError("a hit is outside its text, or has no usable score")
        except Exception as error:
            # Only the class: an exception's message may quote the text.
            logger.warning("Detector %s failed with %s", detector.name, type(error).__name__)
            status: DetectorStatus = "timed_out" if isinstance(error, TimeoutError) else "failed"
            return [(status, [])] * len(documents)
        finally:
            self.seconds[detector.name] += time.monotonic() - started
        return [("complete", hits) for hits in answer]


def _is_sound(hit: Hit, document: Document) -> bool:
    rated = hit.kind != "harm" or (hit.category in HARM_CATEGORIES and hit.severity in range(8))
    return hit.kind in _KINDS and 0 <= hit.start < hit.end <= len(document.text) and 0 <= hit.score <= 1 and rated


def _without_secrets(scan: Scanned) -> Document:
    """The same length, so that offsets hold."""
    text, done = scan.document.text, 0
    parts: list[str] = []
    for start, end in sorted((hit.start, hit.end) for _, hit in scan.hits if hit.kind == "secret"):
        if end > done:
            parts += (text[done:start], " " * (end - max(start, done)))
            done = end
    return Document("".join(parts) + text[done:])
