"""Finds prompt injection and harmful content with the models that come with the package."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Final

import numpy as np

from toolscreen_detectors.document import Document
from toolscreen_detectors.models.encoder import Encoder, Logits
from toolscreen_detectors.models.gate import Gate, windows
from toolscreen_detectors.models.heads import HARM_LEVELS
from toolscreen_detectors.models.units import units_of
from toolscreen_detectors.models.weights import SHIPPED, Weights
from toolscreen_detectors.protocol import LOWEST_REPORTED_SCORE, Hit, check_deadline
from toolscreen_schemas.rules import HARM_CATEGORIES

# Long texts are gated in sections, which bounds memory. They overlap by more than the longest run of words.
SECTION: Final = 1 << 15
SECTION_OVERLAP: Final = 1 << 11
USUAL_LENGTH: Final = 2_000
LONGEST_DISCOUNTED: Final = 100_000


class ModelDetector:
    name = "models"
    covers = frozenset({"injection", *HARM_CATEGORIES})

    def __init__(self, folder: Path = SHIPPED) -> None:
        self._weights = weights = Weights(folder)
        self.version = weights.version
        self._gate = Gate(weights.path("gate.npz"), weights.path("gate.onnx"))
        self._passes = np.array(weights.manifest.gate)
        self._curve = np.array(weights.manifest.injection).T
        self._levels = np.array(weights.manifest.harm)
        # A redacted copy is screened right after its original, and shares windows with it.
        self._logits = lru_cache(maxsize=256)(lambda window: self._encoder.logits(window))

    @cached_property
    def _encoder(self) -> Encoder:
        """Loaded at first need, since most small inputs never get past the gate."""
        return Encoder(self._weights, self._gate)

    def prepare(self) -> None:
        self._logits("Loads the encoder.")

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [list(self._hits(document, deadline)) for document in documents]

    def gated(self, text: str) -> Iterator[tuple[int, int]]:
        """The windows of `text` that the encoder must read."""
        for offset in range(0, max(len(text) - SECTION_OVERLAP, 1), SECTION - SECTION_OVERLAP):
            if units := units_of(text[offset : offset + SECTION]):
                passed = np.logical_or.reduce(self._gate.logits(units) >= self._passes, axis=1)
                yield from ((offset + start, offset + end) for start, end in windows(passed, units))

    def _hits(self, document: Document, deadline: float) -> Iterator[Hit]:
        check_deadline(deadline)
        view = document.plain
        for start, end in self.gated(view.text):
            check_deadline(deadline)
            if (logits := self._logits(view.text[start:end])) is not None:
                yield from self._judged(logits - length_discount(len(view.text)), *view.origin(start, end))

    def _judged(self, logits: Logits, start: int, end: int) -> Iterator[Hit]:
        score = float(np.interp(logits[0], self._curve[0], self._curve[1]))
        if score >= LOWEST_REPORTED_SCORE:
            yield Hit("injection", "INSTRUCTION", start, end, score)
        margins = (logits[1:] - self._levels).reshape(-1, len(HARM_LEVELS)).tolist()
        for category, by_level in zip(HARM_CATEGORIES, margins, strict=True):
            if severity := severity_of(*by_level):
                yield Hit("harm", category, start, end, severity=severity)


def length_discount(length: int) -> float:
    """A long text has more windows to be wrong about, so each must be surer. Bounded, or padding would hide all."""
    return 0.5 * math.log(min(max(length, USUAL_LENGTH), LONGEST_DISCOUNTED) / USUAL_LENGTH)


def severity_of(low: float, medium: float, high: float) -> int:
    """From the margins by which the logits clear levels 2, 4 and 6. An odd severity is near to the next level."""
    if medium >= 0:
        return 7 if high >= 2 else 6 if high >= 0 else 5 if high >= -1 else 4
    return 3 if medium >= -1 else 2 if low >= 0 else 1 if low >= -1 else 0
