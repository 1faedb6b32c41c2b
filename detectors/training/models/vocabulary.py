"""Prunes the base model's vocabulary, and packs its embeddings into a byte per three numbers."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from sklearn.cluster import KMeans

from toolscreen_detectors.models.pieces import Pieces

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SIZE = 52_000
SPECIAL = 4


def base_weights() -> dict[str, np.ndarray]:
    return load_file(hf_hub_download(BASE, "model.safetensors"))


def definition(kept: Iterable[int] | None = None) -> dict:
    """Return the base tokenizer, with only the `kept` pieces. No text can spell a special token."""
    base = json.loads(Path(hf_hub_download(BASE, "tokenizer.json")).read_text(encoding="utf-8"))
    base.update(truncation=None, padding=None, post_processor=None, added_tokens=[])
    base["normalizer"] = {"type": "NFKC"}
    pieces = base["model"]["vocab"]
    pieces[:SPECIAL] = [[f"<SPECIAL {index}>", 0.0] for index in range(SPECIAL)]
    if kept is not None:
        base["model"]["vocab"] = [[pieces[i][0], round(pieces[i][1], 2)] for i in kept]
    return base


def build_vocabulary(texts: list[str], work: Path) -> None:
    """Keep the pieces that are most frequent in `texts` or in the base model's own languages."""
    full = definition()
    pieces = Pieces(json.dumps(full))
    counts = Counter(piece for text in texts for piece in set(pieces.ids(text)))
    total = counts.total()
    worth = np.zeros(len(full["model"]["vocab"]))
    for index, (piece, score) in enumerate(full["model"]["vocab"]):
        if piece == unicodedata.normalize("NFKC", piece).lower():
            worth[index] = np.exp(score) * (30 if len(piece) == 1 else 1) + 2 * counts[index] / total
    worth[:SPECIAL] = np.inf
    kept = np.sort(np.argsort(-worth)[:SIZE])
    pruned = json.dumps(definition(kept), ensure_ascii=False, separators=(",", ":"))
    (work / "tokenizer.json").write_text(pruned, encoding="utf-8")

    table = base_weights()["embeddings.word_embeddings.weight"][kept]
    centre = table.mean(0)
    scales = (table - centre).std(1, keepdims=True)
    triples = ((table - centre) / scales).reshape(-1, 3)
    book = KMeans(256, n_init=1, max_iter=30, random_state=0).fit(triples[::67])
    codes = book.predict(triples).astype(np.uint8).reshape(SIZE, -1)
    np.savez(work / "embeddings.npz", codes=codes, book=book.cluster_centers_, scales=scales, centre=centre)
