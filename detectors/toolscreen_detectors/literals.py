"""Finds any number of fixed strings in one pass, with next to no time spent on building."""

import re
from collections.abc import Iterator, Sequence

from ahocorasick_rs import AhoCorasick, Implementation

from toolscreen_detectors.protocol import check_deadline

_CHUNK = 1 << 16  # bounds the list of matches, and the time between two looks at the deadline
_SURROGATE = re.compile("[\ud800-\udfff]")


def lowered(text: str) -> str:
    """Lower case with every offset kept: a dotted capital I is the one letter that would grow."""
    return text.replace("İ", "i").lower()


class Literals:
    def __init__(self, words: Sequence[str]) -> None:
        self._longest = max(map(len, words), default=0)
        table = Implementation.DFA if len(words) < 1000 else Implementation.ContiguousNFA
        self._automaton = AhoCorasick(map(encodable, words), store_patterns=False, implementation=table)

    def find(self, text: str, deadline: float) -> Iterator[tuple[int, int, int]]:
        """Each word's number, start and end, overlaps included, in the order of the ends."""
        for offset in range(0, len(text), _CHUNK):
            check_deadline(deadline)
            base = max(0, offset - self._longest)
            chunk = encodable(text[base : offset + _CHUNK])
            for word, start, end in self._automaton.find_matches_as_indexes(chunk, overlapping=True):
                if base + end > offset:
                    yield word, base + start, base + end


def encodable(text: str) -> str:
    """The text with any lone surrogate replaced, since native libraries want UTF-8."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text
