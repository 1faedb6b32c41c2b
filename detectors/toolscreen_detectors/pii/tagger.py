"""A small tagger for people's names: a two-layer network that reads a word and four tokens on each side of it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from toolscreen_detectors.pii import words
from toolscreen_detectors.pii.rule import PERSON
from toolscreen_detectors.spans import Span

WEIGHTS = Path(__file__).with_name("names.npz")

# Scores are log-odds.
THRESHOLD = 0.0
THRESHOLD_BESIDE_A_NAME = -3.0
DOUBT_OF_LOWER_CASE = 1.5

_ROWS_PER_PRODUCT = 8  # OpenBLAS starts threads for larger products, and they spin for longer than the work takes
_NOT_A_CANDIDATE, _LOWER_CASE, _CAPITALISED = b"\0", b"\1", b"\2"
_WINDOW = np.arange(2 * words.REACH + 1)
_EDGE = ["\n"] * words.REACH
_INSIDE_A_NAME = frozenset(
    {"de", "da", "di", "du", "del", "della", "la", "le", "van", "von", "der", "den", "bin", "al"}
)
_TITLES = frozenset({"mr", "mrs", "ms", "mx", "miss", "dr", "prof", "sir", "herr", "frau"})

_CAPITALISED_WORD = re.compile(r"[A-ZÀ-ÖØ-ÞĀ-ſΆ-ΫЀ-Я](?<!\w\w)[^\W\d_]+")
_AROUND_A_WORD = 40


class SmallTagger:
    def __init__(self, weights: Path) -> None:
        with np.load(weights) as saved:
            self._keys = np.cumsum(saved["key_steps"], dtype=np.uint32).data
            self._lexicon = saved["lexicon"]
            self._plausible = np.unpackbits(saved["plausible"]).data
            common_words = saved["common_words"].tobytes().decode().split(" ")
            self._common_rows = {word: row for row, word in enumerate(common_words, 1)}
            self._common, self._fragments = saved["common"].astype(np.float32), saved["fragments"].astype(np.float32)
            self._shapes = [row.tobytes() for row in saved["shapes"]]
            self._hidden, self._hidden_bias = np.ascontiguousarray(saved["hidden"]), saved["hidden_bias"]
            self._out, self._out_bias = saved["out"], saved["out_bias"]
        self._unknown = bytes(4 * self._lexicon.shape[1])
        self._no_fragments = bytes(4 * self._fragments.shape[1])
        self._describe = lru_cache(maxsize=1 << 16)(self._description)
        self.may_be_name = lru_cache(maxsize=1 << 16)(self._may_be_name)
        self.is_name_alone = lru_cache(maxsize=1 << 14)(self._is_name_alone)

    def find(self, text: str) -> list[Span]:
        """Reads every word, those in lower case too."""
        parts = words.TOKEN.split(text)  # what lies between tokens, and the tokens, in turn
        runs: list[tuple[int, int, float]] = []
        for index, score in self._scores(parts[1::2]):
            part = 2 * index + 1
            if parts[part].lower() in _TITLES:
                continue
            if runs and _joins(parts, runs[-1][1], part):
                runs[-1] = (runs[-1][0], part, max(score, runs[-1][2]))
            else:
                runs.append((part, part, score))
        names = [run for run in runs if run[2] > THRESHOLD and (run[1] > run[0] or len(parts[run[0]]) > 1)]
        offsets = list(accumulate(map(len, parts), initial=0)) if names else []
        return [Span(offsets[first], offsets[last + 1], PERSON) for first, last, _ in names]

    def skim(self, text: str, already_read: set[str]) -> list[Span]:
        """Reads only around capitalised words that could be names, which is several times quicker."""
        anchors = [word.span() for word in _CAPITALISED_WORD.finditer(text) if self.may_be_name(word[0])]
        stretches: list[list[int]] = []
        for start, end in anchors:
            if stretches and start - _AROUND_A_WORD <= stretches[-1][1]:
                stretches[-1][1] = end + _AROUND_A_WORD
            else:
                stretches.append([max(0, start - _AROUND_A_WORD), end + _AROUND_A_WORD])
        unread = [(start, text[start:end]) for start, end in stretches if text[start:end] not in already_read]
        already_read.update(stretch for _, stretch in unread)
        gap = "".join(_EDGE)
        ends = list(accumulate((len(stretch) + len(gap) for _, stretch in unread), initial=0))
        names = []
        for start, end, _ in self.find(gap.join(stretch for _, stretch in unread)) if unread else ():
            index = bisect_left(ends, end) - 1
            shift = unread[index][0] - ends[index]
            anchor = bisect_left(anchors, (start + shift,))
            if anchor < len(anchors) and anchors[anchor][0] < end + shift:
                names.append(Span(start + shift, end + shift, PERSON))
        return names

    def _row(self, token: str) -> int | None:
        key = words.key(words.lexicon_form(token))
        row = bisect_left(self._keys, key)
        return row if row < len(self._keys) and self._keys[row] == key else None

    def _may_be_name(self, word: str) -> bool:
        row = self._row(word)
        if row is None:
            return words.shape(word) in (words.TITLE, words.PREFIXED)
        return bool(self._plausible[row]) and (len(word) > 3 or not word.isupper())

    def _is_name_alone(self, part_of_name: str) -> bool:
        """Whether it still means the person when it stands alone, as Garcia does and Will may not."""
        is_everyday = part_of_name.lower() in self._common_rows
        return not part_of_name.islower() and (not is_everyday or bool(self.find(f"{part_of_name} is")))

    def _description(self, token: str) -> bytes:
        """The token's vector, and after it four bytes that say what kind of candidate it is."""
        shape = words.shape(token)
        known, fragments, kind = self._unknown, self._no_fragments, _NOT_A_CANDIDATE
        common = self._common_rows.get(token.lower(), 0)
        if shape >= words.CODE and (row := self._row(token)) is not None:
            known = self._lexicon[row].astype(np.float32).tobytes()
            if shape == words.LOWER and not common and self._plausible[row]:
                kind = _LOWER_CASE
        if shape in words.CAPITALISED:
            buckets = words.fragments(token)
            fragments = (np.add.reduce(self._fragments.take(buckets, 0)) / len(buckets)).tobytes()
            kind = _CAPITALISED if token[0].isupper() or shape == words.PREFIXED else kind
        return b"".join((known, self._common[common].tobytes(), fragments, self._shapes[shape], kind * 4))

    def _scores(self, tokens: list[str]) -> Iterator[tuple[int, float]]:
        """The tokens that may be names, each with its score."""
        described = b"".join(map(self._describe, _EDGE + tokens + _EDGE))
        rows = np.frombuffer(described, np.float32).reshape(len(tokens) + 2 * words.REACH, -1)
        kinds = rows.view(np.uint8)[words.REACH : -words.REACH, -1]
        candidates = kinds.nonzero()[0]
        padded = np.zeros(-(-len(candidates) // _ROWS_PER_PRODUCT) * _ROWS_PER_PRODUCT, np.intp)
        padded[: len(candidates)] = candidates
        read = rows[:, :-1][padded[:, None] + _WINDOW].reshape(-1, _ROWS_PER_PRODUCT, len(self._hidden))
        scores = (np.maximum(read @ self._hidden + self._hidden_bias, 0) @ self._out).ravel()[: len(candidates)]
        scores = scores + self._out_bias - (kinds[candidates] == _LOWER_CASE[0]) * DOUBT_OF_LOWER_CASE
        likely = scores > THRESHOLD_BESIDE_A_NAME
        return zip(candidates[likely].tolist(), scores[likely].tolist(), strict=True)


def _joins(parts: list[str], last: int, following: int) -> bool:
    if following - last > 6:
        return False
    between = "".join(parts[last + 1 : following])
    if between == "+":  # a space in a URL
        return True
    if between in (". ", "."):
        return len(parts[last]) == 1
    words_between = between.split(" ")
    return (
        len(words_between) > 1 and between[0] == between[-1] == " " and _INSIDE_A_NAME.issuperset(words_between[1:-1])
    )
