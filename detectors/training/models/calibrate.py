"""Sets every threshold from ordinary `dev` results, and writes the manifest."""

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
from toolscreen_schemas.rules import HARM_CATEGORIES, INJECTION_THRESHOLDS
from training.models.fit_gate import open_gate
from training.models.network import EXITS
from training.models.seeds import read_rows

GATE_PASSES = (0.08, 0.035)  # The share of ordinary results in which the gate finds a window: injection, harm.
# For each early stage, the logits that keep a window: injection, harm.
READ_ON = ((-1.3, -1.8), (-1.3, -1.5), (-1.3, -1.3))
FALSE_ALARMS = {"strict": 0.012, "balanced": 0.0025, "lax": 0.001}
HARM_FALSE_ALARMS = 0.0035
LEAST_HARM_LOGIT = -0.6
SELF_HARM_MARGIN = 1.0  # Help-seeking and prevention advice score just above the common threshold.
HIGH_HARM_LOGIT = 1.0  # For severity 6. Higher than 0, since the gate's share lifts every level of a clear case.
MEDIUM, HIGH = slice(2, None, 3), slice(3, None, 3)  # The outputs for severities 4 and 6.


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


def calibrate(folder: Path, corpus: Path) -> None:
    rows = read_rows(corpus / "benign" / "dev.jsonl.gz")
    rows += [row for row in read_rows(corpus / "injection" / "dev.jsonl.gz") if row["label"] == "benign"]
    harmless = [Document.of(row["content"]).plain.text for row in rows]
    passes = gate_thresholds(folder, harmless)
    logits = read_through(folder, harmless, passes)

    worst = np.array(
        [
            found[:, -1].max(0, initial=-20) - length_discount(len(text))
            for text, found in zip(harmless, logits, strict=True)
        ]
    )
    curve = [(np.quantile(worst[:, 0], 1 - FALSE_ALARMS[name]), score) for name, score in INJECTION_THRESHOLDS.items()]
    curve = [(curve[0][0] - 4, 0), (curve[0][0] - 3, LOWEST_REPORTED_SCORE), *curve, (curve[-1][0] + 4, 1)]
    harm = np.zeros(OUTPUTS)
    harm[MEDIUM] = max(np.quantile(worst[:, MEDIUM].max(1), 1 - HARM_FALSE_ALARMS), LEAST_HARM_LOGIT)
    harm[MEDIUM][HARM_CATEGORIES.index("SelfHarm")] += SELF_HARM_MARGIN
    harm[HIGH] = HIGH_HARM_LOGIT
    exits = np.full((len(READ_ON), OUTPUTS), 99.0)  # The outputs for other severities keep no window.
    exits[:, 0], exits[:, MEDIUM] = np.array(READ_ON)[:, 0], np.array(READ_ON)[:, 1:]
    rounded = {"gate": passes, "exits": exits, "injection": curve, "harm": harm[1:]}
    write_manifest(folder, **{name: np.round(np.array(value, float), 3).tolist() for name, value in rounded.items()})
