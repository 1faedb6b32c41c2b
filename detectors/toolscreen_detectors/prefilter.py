"""Many patterns in one pass, to find the few places that deserve a slower, exact look."""

import threading
from collections.abc import Sequence

import hyperscan


class Prefilter:
    """Patterns over ASCII, on Hyperscan. Any other character reads as `?`, so that offsets are code points.

    Every match calls back into Python: write patterns that are rare, and that do not match at each step of a run.
    """

    def __init__(self, patterns: Sequence[str]) -> None:
        self._database = hyperscan.Database()
        self._database.compile(expressions=[pattern.encode() for pattern in patterns])
        self._local = threading.local()  # Hyperscan's scratch space serves one scan at a time

    def ends(self, text: str) -> list[tuple[int, int]]:
        """For each match: the number of its pattern, and the offset where it ends."""
        if not hasattr(self._local, "scratch"):
            self._local.scratch = hyperscan.Scratch(self._database)
        matches: list[tuple[int, int]] = []
        self._database.scan(
            text.encode("ascii", "replace"),
            match_event_handler=lambda pattern, _start, end, _flags, _context: matches.append((pattern, end)),
            scratch=self._local.scratch,
        )
        return matches
