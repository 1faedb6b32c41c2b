"""The encoder: twelve layers in stages. Most windows are dismissed by the first layers."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from numpy.typing import NDArray

from toolscreen_detectors.models.heads import END, POOLED_TOKENS, START
from toolscreen_detectors.models.pieces import Pieces
from toolscreen_detectors.models.sessions import open_session
from toolscreen_detectors.models.weights import Weights

LONGEST: Final = 128
OVERLAP: Final = 32

Logits = NDArray[np.float32]


class Encoder:
    """Reads one window at a time: int8 scales are set per call, so in a batch one text would sway another's score."""

    def __init__(self, weights: Weights) -> None:
        self._pieces = Pieces(weights.read("tokenizer.json").decode())
        self._exits = np.array(weights.manifest.exits, np.float32)
        self._stages = [open_session(weights.read(f"stage{stage}.onnx")) for stage in range(len(self._exits) + 1)]

    def logits(self, window: str) -> Logits | None:
        """One logit for each output, or None if an early stage finds the window harmless."""
        found = [logits for part in self.parts(window) if (logits := self._last(part)) is not None]
        return np.max(found, axis=0) if found else None

    def parts(self, window: str) -> Iterator[list[int]]:
        """The window's tokens. Only a window of very rare words has more than one part."""
        ids = self._pieces.ids(window)
        for first in range(0, max(len(ids) - OVERLAP, 1), LONGEST - OVERLAP):
            yield [START, *ids[first : first + LONGEST], END]

    def stages(self, ids: list[int]) -> Iterator[Logits]:
        """Each stage's logits. A stage is run only when they are asked for."""
        states = np.array(ids, np.int64)
        for stage in self._stages:
            logits, states = stage.run(None, {"input": states})
            yield _pooled(logits)

    def _last(self, ids: list[int]) -> Logits | None:
        stages = self.stages(ids)
        dismissed = any((next(stages) < read_on).all() for read_on in self._exits)
        return None if dismissed else next(stages)


def _pooled(logits: Logits) -> Logits:
    pooled: Logits = np.sort(logits[0], axis=0)[-POOLED_TOKENS:].mean(axis=0)
    if not np.isfinite(pooled).all():
        raise ArithmeticError("the encoder's answer is not a number")
    return pooled
