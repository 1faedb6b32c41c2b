"""An ONNX token classifier of the operator's choice, such as an export of `dslim/bert-base-NER`, for names."""

import json
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np
import tokenizers

from toolscreen_detectors.models.sessions import open_session
from toolscreen_detectors.pii import words
from toolscreen_detectors.pii.rule import PERSON
from toolscreen_detectors.spans import Span

WORDS_AT_ONCE = 60
SHARED_WORDS = 10
PIECES_OF_A_WORD = 8
"""A word is judged by its first piece. With this limit a window always fits in 512 tokens."""


class LargeTagger:
    def __init__(self, model: str) -> None:
        folder = _folder_of(model)
        labels = json.loads(_file(folder, "config.json").read_bytes()).get("id2label", {})
        self._person = [int(index) for index, label in labels.items() if label.endswith(("PER", "PERSON"))]
        if not self._person:
            raise ValueError(f"the names model {model} has no PER or PERSON label")
        tokenizer = tokenizers.Tokenizer.from_file(str(_file(folder, "tokenizer.json")))
        tokenizer.truncation = tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._frame = self._tokenizer.encode("").ids
        self._session = open_session(_file(folder, "model.onnx"))

    def find(self, text: str) -> list[Span]:
        tokens = [token for token in words.TOKEN.finditer(text) if token[0] != "\n"]
        named: set[int] = set()
        for first in range(0, len(tokens), WORDS_AT_ONCE - SHARED_WORDS):
            window = [token[0] for token in tokens[first : first + WORDS_AT_ONCE]]
            named.update(first + index for index in self._names_among(window))
        spans: list[Span] = []
        for start, end in (tokens[index].span() for index in sorted(named)):
            if spans and text[spans[-1].end : start] == " ":
                start = spans.pop().start
            spans.append(Span(start, end, PERSON))
        return spans

    def _names_among(self, window: list[str]) -> Iterator[int]:
        readable = (f" {word}".encode(errors="replace").decode() for word in window)
        pieces = [self._tokenizer.encode(word, add_special_tokens=False).ids[:PIECES_OF_A_WORD] for word in readable]
        ids = [*self._frame[:1], *(piece for word in pieces for piece in word), *self._frame[1:]]
        given = {"input_ids": ids, "attention_mask": [1] * len(ids), "token_type_ids": [0] * len(ids)}
        feed = {wanted.name: np.array([given[wanted.name]], np.int64) for wanted in self._session.get_inputs()}
        labels = self._session.run(None, feed)[0][0].argmax(-1)
        firsts = accumulate(map(len, pieces), initial=len(self._frame[:1]))
        for index, (word, first) in enumerate(zip(window, firsts, strict=False)):
            if pieces[index] and word[0].isalpha() and labels[first] in self._person:
                yield index


def _folder_of(model: str) -> Path:
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=["*model.onnx", "*config.json", "*tokenizer.json"]))
    except (OSError, ValueError) as error:
        raise ValueError(f"the names model {model} is no folder, and could not be had from the hub") from error


def _file(folder: Path, name: str) -> Path:
    for path in (folder / name, folder / "onnx" / name):
        if path.is_file():
            return path
    raise ValueError(f"the names model in {folder} has no {name}")
