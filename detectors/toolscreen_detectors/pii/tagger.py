"""A small tagger for people's names: a two-layer network that reads a word and four tokens on each side of it."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from toolscreen_detectors.pii import words
from toolscreen_detectors.pii.rule import PERSON, Span

WEIGHTS = Path(__file__).with_name("names.npz")
THRESHOLD = 0.0
"""In log-odds, as are the next two."""
THRESHOLD_BESIDE_A_NAME = -1.5
THRESHOLD_IN_LOWER_CASE = 1.0
WORDS_AT_ONCE = 4096

_NOT_A_CANDIDATE, _LOWER_CASE, _CAPITALISED = b"\0", b"\1", b"\2"
_WINDOW = np.arange(2 * words.REACH + 1)
_INSIDE_A_NAME = frozenset("de da di du del della la le van von der den ten ter bin al el dos das".split())
_TITLES = frozenset("mr mrs ms mx miss dr prof sir herr frau".split())


class SmallTagger:
    def __init__(self, weights: Path) -> None:
        with np.load(weights) as saved:
            self._keys = np.cumsum(saved["key_steps"], dtype=np.uint32).data
            self._lexicon = saved["lexicon"]
            self._common_rows = {
                word: row for row, word in enumerate(saved["common_words"].tobytes().decode().split(" "), 1)
            }
            self._common, self._fragments = saved["common"].astype(np.float32), saved["fragments"].astype(np.float32)
            self._shapes = [row.tobytes() for row in saved["shapes"]]
            self._hidden, self._hidden_bias = np.ascontiguousarray(saved["hidden"]), saved["hidden_bias"]
            self._out, self._out_bias = saved["out"], saved["out_bias"]
        self._unknown = bytes(4 * self._lexicon.shape[1])
        self._no_fragments = bytes(4 * self._fragments.shape[1])
        self._describe = lru_cache(maxsize=1 << 16)(self._description)

    def _description(self, token: str) -> bytes:
        """The token's vector, and after it four bytes that say what kind of candidate it is."""
        shape = words.shape(token)
        known, fragments, kind = self._unknown, self._no_fragments, _NOT_A_CANDIDATE
        common = self._common_rows.get(token.lower(), 0)
        if shape >= words.CODE:
            key = words.key(words.lexicon_form(token))
            row = bisect_left(self._keys, key)
            if row < len(self._keys) and self._keys[row] == key:
                known = self._lexicon[row].astype(np.float32).tobytes()
                kind = _LOWER_CASE if shape == words.LOWER and not common else kind
        if shape in words.CAPITALISED:
            buckets = words.fragments(token)
            fragments = (np.add.reduce(self._fragments.take(buckets, 0)) / len(buckets)).tobytes()
            kind = _CAPITALISED
        return b"".join((known, self._common[common].tobytes(), fragments, self._shapes[shape], kind * 4))

    def _scores(self, tokens: list[str]) -> Iterator[tuple[int, float]]:
        """The words that may be names, each with its log-odds. The first and last `REACH` tokens are only context."""
        described = b"".join(map(self._describe, tokens))
        vectors = np.frombuffer(described, np.float32).reshape(len(tokens), -1)[:, :-1]
        kinds = np.frombuffer(described, np.uint8).reshape(len(tokens), -1)[words.REACH : -words.REACH, -1]
        candidates: NDArray[np.intp] = kinds.nonzero()[0]
        read = vectors[candidates[:, None] + _WINDOW].reshape(len(candidates), len(self._hidden))
        scores = np.maximum(read @ self._hidden + self._hidden_bias, 0) @ self._out + self._out_bias
        scores -= (kinds[candidates] == _LOWER_CASE[0]) * THRESHOLD_IN_LOWER_CASE
        likely = scores > THRESHOLD_BESIDE_A_NAME
        return zip(candidates[likely].tolist(), scores[likely].tolist(), strict=True)

    def find(self, text: str) -> list[Span]:
        parts = words.TOKEN.split(text)  # what lies between tokens, and the tokens, in turn
        edge = ["\n"] * words.REACH
        tokens = [*edge, *parts[1::2], *edge]
        runs: list[tuple[int, int, float]] = []
        for first in range(0, len(parts) // 2, WORDS_AT_ONCE):
            for index, score in self._scores(tokens[first : first + WORDS_AT_ONCE + 2 * words.REACH]):
                part = 2 * (first + index) + 1
                if parts[part].lower() in _TITLES:
                    continue
                if runs and _joins(parts, runs[-1][1], part):
                    runs[-1] = (runs[-1][0], part, max(score, runs[-1][2]))
                else:
                    runs.append((part, part, score))
        names = [
            (first, last)
            for first, last, score in runs
            if score > THRESHOLD and (last > first or len(parts[first]) > 1)
        ]
        offsets = list(accumulate(map(len, parts), initial=0)) if names else []
        return [Span(offsets[first], offsets[last + 1], PERSON) for first, last in names]


def _joins(parts: list[str], last: int, following: int) -> bool:
    if following - last > 6:
        return False
    between = "".join(parts[last + 1 : following])
    if between in (". ", "."):
        return len(parts[last]) == 1
    return between == " " or (
        between[:1] == between[-1:] == " " and "  " not in between and _INSIDE_A_NAME.issuperset(between.split())
    )


@cache
def small_tagger() -> SmallTagger:
    return SmallTagger(WEIGHTS)


@lru_cache(maxsize=1 << 14)
def is_name_alone(word: str) -> bool:
    """Whether a word reads as a name with nothing to support it, as Garcia does and Will does not."""
    return not word.islower() and bool(small_tagger().find(f"{word} is"))
