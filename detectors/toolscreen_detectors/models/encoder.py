"""The encoder: twelve layers in stages. Most windows are dismissed by the first layers."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from numpy.typing import NDArray

from toolscreen_detectors.models.gate import Gate
from toolscreen_detectors.models.heads import END, GATE_SHARE, OUTPUTS, POOLED_TOKENS, START, VOTING_STAGES
from toolscreen_detectors.models.pieces import Pieces
from toolscreen_detectors.models.sessions import open_session
from toolscreen_detectors.models.units import units_of
from toolscreen_detectors.models.weights import Weights

LONGEST: Final = 128
OVERLAP: Final = 32
SURE: Final = 2.0  # An attack whose earlier votes all reach this logit, with no sign of harm, skips the last stage.

Logits = NDArray[np.float32]


class Encoder:
    """Reads one window at a time: int8 scales are set per call, so in a batch one text would sway another's score."""

    def __init__(self, weights: Weights, gate: Gate) -> None:
        self._gate = gate
        self._pieces = Pieces(weights.path("tokenizer.json").read_text(encoding="utf-8"))
        self._exits = np.array(weights.manifest.exits, np.float32)
        self._stages = [open_session(weights.path(f"stage{stage}.onnx")) for stage in range(len(self._exits) + 1)]

    def logits(self, window: str) -> Logits | None:
        """One logit for each output, or None if an early stage finds the window harmless."""
        found = [logits for stages in self.readings(window) if (logits := self._as_far_as_needed(stages)) is not None]
        return np.max(found, axis=0) if found else None

    def readings(self, window: str) -> Iterator[Iterator[Logits]]:
        """Each stage's logits, computed when asked for. A window of very many tokens is read in several parts."""
        ids = self._pieces.ids(window)
        gated = self._gate.logits(units_of(window)).max(axis=0).repeat((1, OUTPUTS - 1))
        for first in range(0, max(len(ids) - OVERLAP, 1), LONGEST - OVERLAP):
            yield self._stage_by_stage([START, *ids[first : first + LONGEST], END], gated)

    def _as_far_as_needed(self, stages: Iterator[Logits]) -> Logits | None:
        injection = []
        for read_on in self._exits:
            logits = next(stages)
            if not (in_doubt := logits >= read_on).any():
                return None
            injection.append(logits[0])
        if (least := min(injection[1 - VOTING_STAGES :])) >= SURE and not in_doubt[1:].any():
            logits[0] = least
            return logits
        return next(stages)

    def _stage_by_stage(self, ids: list[int], gated: Logits) -> Iterator[Logits]:
        states, injection = np.array(ids, np.int64), []
        for stage in self._stages:
            by_token, states = stage.run(None, {"input": states})
            logits = (1 - GATE_SHARE) * _pooled(by_token) + GATE_SHARE * gated
            injection.append(logits[0])
            if stage is self._stages[-1]:
                logits[0] = np.mean(injection[-VOTING_STAGES:])
            yield logits


def _pooled(logits: Logits) -> Logits:
    pooled: Logits = np.sort(logits[0], axis=0)[-POOLED_TOKENS:].mean(axis=0)
    if not np.isfinite(pooled).all():
        raise ArithmeticError("the encoder's answer is not a number")
    return pooled
