"""An ONNX text classifier of the operator's choice, in place of the built-in models or beside them."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final

import numpy as np
import tokenizers

from toolscreen_detectors.document import Document
from toolscreen_detectors.models.sessions import open_session
from toolscreen_detectors.models.units import units_of
from toolscreen_detectors.protocol import LOWEST_REPORTED_SCORE, Hit, check_deadline
from toolscreen_schemas.detector_settings import ClassifierSettings
from toolscreen_schemas.rules import INJECTION_THRESHOLDS

GRAPHS: Final = ("model.onnx", "onnx/model.onnx")
WINDOW_UNITS: Final = 160
SHARED_UNITS: Final = 40
MOST_TOKENS: Final = 512


class ClassifierDetector:
    """Reads every window, with no gate: the model's cost is paid on all text."""

    def __init__(self, settings: ClassifierSettings) -> None:
        folder = _folder_of(settings)
        graph = _find(folder, GRAPHS)
        config = json.loads(_find(folder, ("config.json", "onnx/config.json")).read_bytes())
        outputs = {label: int(index) for index, label in config.get("id2label", {}).items()}
        if unknown := sorted(set(settings.labels) - set(outputs)):
            raise ValueError(f"the classifier {settings.model} has no label {unknown[0]}: it has {sorted(outputs)}")

        self.name = f"classifier:{folder.name if Path(settings.model).is_dir() else settings.model}"
        with graph.open("rb") as file:
            self.version = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        self.covers = frozenset[str](settings.labels.values())
        self._outputs = {
            meaning: [outputs[label] for label, meant in settings.labels.items() if meant == meaning]
            for meaning in sorted(self.covers)
        }
        self._threshold = settings.threshold
        self._exclusive = len(outputs) > 1 and config.get("problem_type") != "multi_label_classification"
        # RoBERTa's count of positions includes two that no token can take.
        self._most_tokens = min(config.get("max_position_embeddings", MOST_TOKENS) - 2, MOST_TOKENS)
        tokenizer = tokenizers.Tokenizer.from_file(str(_find(folder, ("tokenizer.json", "onnx/tokenizer.json"))))
        tokenizer.truncation = tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._session = open_session(graph)
        self._inputs = {
            wanted.name: np.int32 if wanted.type == "tensor(int32)" else np.int64
            for wanted in self._session.get_inputs()
        }

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [list(self._hits(document, deadline)) for document in documents]

    def _hits(self, document: Document, deadline: float) -> Iterator[Hit]:
        view = document.plain
        units = units_of(view.text)
        pending = list(units.cover(0, len(units), WINDOW_UNITS, SHARED_UNITS))[::-1] if units else []
        while pending:
            check_deadline(deadline)
            start, end = pending.pop()
            text = view.text[start:end].encode(errors="replace").decode()
            ids = self._tokenizer.encode(text, encode_special_tokens=True).ids
            if len(ids) > self._most_tokens:
                part = (end - start) * 3 // 5
                pending += [(end - part, end), (start, start + part)]
            else:
                yield from self._judged(ids, *view.origin(start, end))

    def _judged(self, ids: list[int], start: int, end: int) -> Iterator[Hit]:
        given = {"input_ids": ids, "attention_mask": [1] * len(ids), "token_type_ids": [0] * len(ids)}
        feed = {name: np.array([given[name]], kind) for name, kind in self._inputs.items()}
        logits = self._session.run(None, feed)[0][0].astype(float)
        if logits.ndim != 1 or not np.isfinite(logits).all():
            raise ArithmeticError("the classifier's answer is not one number for each label")
        chances = np.exp(logits - (np.logaddexp.reduce(logits) if self._exclusive else np.logaddexp(0, logits)))
        for meaning, outputs in self._outputs.items():
            chance = chances[outputs].sum() if self._exclusive else chances[outputs].max()
            # The operator's threshold becomes the policy's default one: a balanced score, or severity 4.
            if meaning == "injection":
                score = float(np.interp(chance, (0, self._threshold, 1), (0, INJECTION_THRESHOLDS["balanced"], 1)))
                if score >= LOWEST_REPORTED_SCORE:
                    yield Hit("injection", "INSTRUCTION", start, end, score)
            elif severity := min(int(np.interp(chance, (0, self._threshold, 1), (0, 4, 8))), 7):
                yield Hit("harm", meaning, start, end, severity=severity)


def _folder_of(settings: ClassifierSettings) -> Path:
    if (folder := Path(settings.model).expanduser()).is_dir():
        return folder
    from huggingface_hub import snapshot_download

    files = [*GRAPHS, *(f"{graph}_data" for graph in GRAPHS), "*config.json", "*tokenizer.json"]
    try:
        return Path(snapshot_download(settings.model, revision=settings.revision, allow_patterns=files))
    except (OSError, ValueError) as error:
        raise ValueError(f"the classifier {settings.model} is no folder, and could not be had from the hub") from error


def _find(folder: Path, names: Sequence[str]) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise ValueError(f"the classifier in {folder} has no {' or '.join(names)}")
