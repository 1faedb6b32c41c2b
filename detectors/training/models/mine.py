"""Finds the ordinary windows that a finished encoder gets wrong, so that the next round draws those."""

import json
from pathlib import Path

from scipy.special import expit

from toolscreen_detectors.models.encoder import Encoder
from toolscreen_detectors.models.weights import Weights
from training.models.calibrate import MEDIUM
from training.models.fit_encoder import gated_seeds, key_of
from training.models.fit_gate import open_gate
from training.models.ordinary import Ordinary


def mine(ordinary: list[Ordinary], finished: Path, work: Path) -> None:
    encoder = Encoder(Weights(finished), open_gate(finished))
    errors = []
    for seed in gated_seeds([result for result in ordinary if not result.held_out], open_gate(work)):
        logits = encoder.logits(seed.text)
        errors.append((key_of(seed), 0 if logits is None else float(expit(max(logits[0], *logits[MEDIUM])))))
    (work / "mined.json").write_text(json.dumps(errors))
