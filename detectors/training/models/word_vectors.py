"""What the base model knows of single words, for the gate to start from.

A word's vector joins its pieces' embeddings with the model's states halfway up and at the top. The upper states place
a word beside its translations, which the embeddings alone do less well.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from toolscreen_detectors.models.heads import END, START
from toolscreen_detectors.models.pieces import Pieces
from toolscreen_detectors.models.units import HASH_BITS, LONGEST_UNIT, units_of
from training.models.network import WIDTH, Network
from training.models.vocabulary import base_weights, definition

WORDS, SIZE = 170_000, 512
_SPACED_WORD = re.compile(rf"\b[^\W\d_\u0e00-\u0eff\u3040-\ud7af]{{3,{LONGEST_UNIT}}}\b")


def word_vectors(texts: Iterable[str], work: Path) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Return which words each of the gate's buckets stands for, the words' vectors, and each bucket's frequency."""
    words, shares = zip(*_frequencies(texts).most_common(WORDS), strict=True)
    units = units_of(" ".join(words))
    owners = np.cumsum([len(word) + 1 for word in words]).searchsorted(units.starts, "right")
    counts, firsts = np.bincount(owners), owners.searchsorted(np.arange(len(words)))
    links = []
    for index, (count, first) in enumerate(zip(counts, firsts, strict=True)):
        if count == 1:  # The word, and its stem.
            links += [(units.hashes[kind, first], index) for kind in (0, 1)]
        elif count == 2:  # Two ideographs are a pair.
            links.append((units.hashes[2, first + 1], index))
    buckets, indices = np.array(links).T
    by_bucket = sparse.csr_array((np.array(shares)[indices], (buckets, indices)), (1 << HASH_BITS, len(words)))
    frequency = by_bucket.sum(1)
    by_bucket = (sparse.diags_array(1 / np.maximum(frequency, 1e-30)) @ by_bucket).astype(np.float32)
    return by_bucket, _condensed(_read(words, work)), frequency


def _frequencies(texts: Iterable[str]) -> Counter[str]:
    """The base vocabulary's whole words, and those of `texts`."""
    shares: Counter[str] = Counter()
    for piece, score in definition()["model"]["vocab"]:
        word = piece.lstrip("▁").lower()
        if word.isalpha() and len(word) <= LONGEST_UNIT and (piece[0] == "▁" or (word >= "\u3040" and len(word) <= 2)):
            shares[word] += math.exp(score)
    counts = Counter(word for text in texts for word in sorted(set(_SPACED_WORD.findall(text.lower()))))
    total = counts.total()
    shares.update({word: count / total for word, count in counts.items() if count >= 3})
    return shares


@torch.no_grad()
def _read(words: tuple[str, ...], work: Path) -> torch.Tensor:
    network, pieces = Network(work).eval().bfloat16(), Pieces(json.dumps(definition()))
    table = torch.from_numpy(base_weights()["embeddings.word_embeddings.weight"])
    network.table = table - torch.from_numpy(np.load(work / "embeddings.npz")["centre"])
    by_length = defaultdict(dict)
    for index, ids in enumerate(map(pieces.ids, words)):
        by_length[len(ids)][index] = [START, *ids, END]
    vectors = torch.zeros(len(words), 3, WIDTH)
    for rows in by_length.values():
        for indices, ids in zip(*(torch.tensor(list(part)).split(512) for part in (rows, rows.values())), strict=True):
            states = [network.embed(ids)]
            for layer in network.layers:
                states.append(layer(states[-1], torch.zeros((), dtype=torch.bfloat16)))
            parts = table[ids[:, 1:-1]], states[len(states) // 2][:, 1:-1], states[-1]
            vectors[indices] = torch.stack([part.float().mean(1) for part in parts], 1)
    return vectors


def _condensed(vectors: torch.Tensor) -> np.ndarray:
    """The three parts at equal weight, on their main axes."""
    joined = functional.normalize(vectors - vectors.mean(0), dim=-1).flatten(1) / math.sqrt(vectors.shape[1])
    return (joined @ torch.linalg.eigh(joined[::8].T @ joined[::8]).eigenvectors[:, -SIZE:]).numpy()
