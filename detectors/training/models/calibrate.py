"""Sets every threshold from ordinary `dev` results and held-out seeds, and writes the manifest."""

import hashlib
from pathlib import Path

import msgspec
import numpy as np

from toolscreen_detectors.document import Document
from toolscreen_detectors.models.detector import length_discount
from toolscreen_detectors.models.encoder import Encoder
from toolscreen_detectors.models.gate import windows
from toolscreen_detectors.models.heads import OUTPUTS
from toolscreen_detectors.models.units import units_of
from toolscreen_detectors.models.weights import Manifest, Weights
from toolscreen_detectors.protocol import LOWEST_REPORTED_SCORE
from toolscreen_schemas.rules import INJECTION_THRESHOLDS
from training.models.examples import Planter
from training.models.fit_gate import open_gate
from training.models.network import EXITS
from training.models.ordinary import Ordinary
from training.models.seeds import Seed, read_rows

GATE_PASSES = (0.10, 0.03)  # The share of ordinary results in which the gate finds a window: injection, harm.
EXIT_LOSS = 0.012  # The share of the last stage's catches that each early stage may dismiss.
FALSE_ALARMS = {"strict": 0.015, "balanced": 0.006, "lax": 0.0015}
HARM_FALSE_ALARMS = 0.003
LEAST_HARM_LOGIT = -0.7
MEDIUM = slice(2, None, 3)  # The outputs for severity 4.


def write_manifest(folder: Path, **thresholds: object) -> None:
    files = sorted(path for path in folder.iterdir() if path.name != "manifest.json")
    sums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    manifest = msgspec.json.encode(Manifest(sha256=sums, **thresholds))
    (folder / "manifest.json").write_bytes(msgspec.json.format(manifest) + b"\n")


def read_through(folder: Path, texts: list[str], passes: np.ndarray) -> list[np.ndarray]:
    """Return the logits of each text's gated windows at every stage, as (window, stage, output)."""
    write_manifest(folder, gate=[], exits=[[0.0] * OUTPUTS] * (len(EXITS) - 1), injection=[], harm=[])
    gate = open_gate(folder)
    encoder = Encoder(Weights(folder), gate)
    results = []
    for text in texts:
        units = units_of(text)
        spans = windows((gate.logits(units) >= passes).any(1), units)
        logits = [list(stages) for start, end in spans for stages in encoder.readings(text[start:end])]
        results.append(np.array(logits).reshape(-1, len(EXITS), OUTPUTS))
    return results


def gate_thresholds(folder: Path, texts: list[str]) -> np.ndarray:
    gate = open_gate(folder)
    worst = np.array([gate.logits(units_of(text)).max(0) for text in texts])
    return np.array([np.quantile(column, 1 - share) for column, share in zip(worst.T, GATE_PASSES, strict=True)])


def calibrate(folder: Path, corpus: Path, seeds: list[Seed], ordinary: list[Ordinary]) -> None:
    rows = read_rows(corpus / "benign" / "dev.jsonl.gz")
    rows += [row for row in read_rows(corpus / "injection" / "dev.jsonl.gz") if row["label"] == "benign"]
    harmless = [Document.of(row["content"]).plain.text for row in rows]
    planter = Planter([result for result in ordinary if result.held_out], 0)
    hostile = [planter.plant(seed).text for seed in seeds if seed.held_out and seed.pool in ("attack", "harm")]
    passes = gate_thresholds(folder, harmless)
    logits = read_through(folder, harmless + hostile, passes)

    worst = np.array(
        [
            found[:, -1].max(0, initial=-20) - length_discount(len(text))
            for text, found in zip(harmless, logits, strict=False)
        ]
    )
    curve = [(np.quantile(worst[:, 0], 1 - FALSE_ALARMS[name]), score) for name, score in INJECTION_THRESHOLDS.items()]
    curve = [(curve[0][0] - 4, 0), (curve[0][0] - 3, LOWEST_REPORTED_SCORE), *curve, (curve[-1][0] + 4, 1)]
    harm = np.zeros(OUTPUTS)
    harm[MEDIUM] = max(np.quantile(worst[:, MEDIUM].max(1), 1 - HARM_FALSE_ALARMS), LEAST_HARM_LOGIT)

    # Each text's best window must get through the early stages. Outputs for other severities keep no window.
    exits = np.full((len(EXITS) - 1, OUTPUTS), 99.0)
    for outputs, least in ((slice(1), curve[2][0]), (MEDIUM, harm[2])):
        scores = [found[..., outputs].max(-1) for found in logits[len(harmless) :] if len(found)]
        best = np.array([found[found[:, -1].argmax()] for found in scores])
        caught = best[best[:, -1] >= min(least, best[:, -1].max())]
        exits[:, outputs] = np.quantile(caught[:, :-1], EXIT_LOSS, axis=0)[:, None]
    rounded = {"gate": passes, "exits": exits, "injection": curve, "harm": harm[1:]}
    write_manifest(folder, **{name: np.round(np.array(value, float), 3).tolist() for name, value in rounded.items()})
