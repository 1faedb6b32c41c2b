"""Cuts text into units (words, ideographs, runs of punctuation) and hashes them, all in numpy."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

HASH_BITS = 20
LONGEST_UNIT = 16  # A longer run is cut, so that a window's size in characters is bounded.
STEM = 4

_SPACE, _WORD, _MARK, _ALONE = range(4)
# Thai, kana, ideographs and Hangul do not set words off by spaces: each character is a unit.
_UNSPACED = ((0x0E00, 0x0EFF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF))
_PLACES = np.cumprod(np.full(LONGEST_UNIT, 0x01000193, np.uint32), dtype=np.uint32)
_GOLDEN = np.uint32(0x9E3779B1)


@dataclass(frozen=True, slots=True)
class Units:
    """Where each unit stands, and its four hashes: word, stem, pair and script."""

    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    hashes: NDArray[np.uint32]

    def __len__(self) -> int:
        return len(self.starts)

    def cover(self, first: int, last: int, longest: int, shared: int) -> Iterator[tuple[int, int]]:
        """The fewest equal windows, as ranges of characters, over the units from `first` up to `last`."""
        advance = min(last, len(self)) - first - shared
        count = max(math.ceil(advance / (longest - shared)), 1)
        for index in range(count):
            begin, end = first + advance * index // count, first + shared + advance * (index + 1) // count
            yield int(self.starts[begin]), int(self.ends[end - 1])


def units_of(text: str) -> Units:
    """Return the units of `text`. Case and the values of digits make no difference."""
    folded, kinds = _alphabet()
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    kind = kinds.take(points, mode="clip")
    letters = folded.take(points, mode="clip")

    opens = np.ones(len(points) + 1, np.bool_)
    opens[1:-1] = (kind[1:] != kind[:-1]) | (kind[1:] == _ALONE)
    runs = opens.nonzero()[0]
    place = (np.arange(len(points)) - runs[:-1].repeat(runs[1:] - runs[:-1])) & (LONGEST_UNIT - 1)
    opens[:-1] = place == 0
    edges = opens.nonzero()[0]
    printed = kind.take(edges[:-1]).nonzero()[0]
    starts, ends = edges.take(printed), edges.take(printed + 1)

    sums = np.zeros(len(points) + 1, np.uint32)
    np.cumsum(letters * _PLACES.take(place), dtype=np.uint32, out=sums[1:])
    before = sums.take(starts)
    hashes = np.empty((4, len(starts)), np.uint32)
    hashes[0] = sums.take(ends) - before
    hashes[1] = sums.take(np.minimum(ends, starts + STEM)) - before + 1
    hashes[2] = hashes[0] + 2
    hashes[2, 1:] += (hashes[0, :-1] ^ (hashes[0, :-1] >> 15)) * _GOLDEN
    hashes[3] = (letters.take(starts) >> 7) + 3
    hashes ^= hashes >> 16
    hashes *= _GOLDEN
    hashes >>= 32 - HASH_BITS
    return Units(starts, ends, hashes)


@cache
def _alphabet() -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Return each character's folded form and kind. The last entry stands for all later planes."""
    folded = np.arange(0x10000, dtype=np.uint32)
    kinds = np.full(0x10000, _WORD, np.uint8)
    for point in (*range(0x1000), *range(0x1E00, 0x2C00), *range(0x3000, 0x3040), *range(0xFF00, 0xFFF0)):
        character = chr(point)
        folded[point] = ord("0" if character.isdecimal() else character.lower()[0])
        if character != "\n" and (character.isspace() or character == "_"):
            kinds[point] = _SPACE
        elif unicodedata.category(character)[0] in "PSC":
            kinds[point] = _MARK
    for first, last in _UNSPACED:
        kinds[first : last + 1] = _ALONE
    kinds[-1] = _MARK
    return folded, kinds
