"""A rewritten text that remembers where each of its parts came from."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from io import StringIO

Edit = tuple[int, int, str]
"""Start, end, and the text that replaces what lies between them."""


class _Moves:
    """The edits of one rewrite that changed the length. Arrays, because hostile text has millions."""

    def __init__(self) -> None:
        self.new_starts = array("I")
        self.new_ends = array("I")
        self.old_starts = array("I")
        self.old_ends = array("I")

    def source(self, offset: int) -> tuple[int, int]:
        """The span that became the character at `offset`."""
        index = bisect_right(self.new_starts, offset) - 1
        if index >= 0:
            if offset < self.new_ends[index]:
                return self.old_starts[index], self.old_ends[index]
            offset += self.old_ends[index] - self.new_ends[index]
        return offset, offset + 1


@dataclass(frozen=True, slots=True, repr=False)
class View:
    """A text with its disguises undone."""

    text: str
    _history: tuple[_Moves, ...] = ()
    halfway: tuple["View", ...] = ()
    """The text before each inner layer of base64 was decoded, for those who look for base64 itself, as in a JWT."""

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """The span of the input that `text[start:end]` came from. Any part of an encoded run maps to all of it."""
        for moves in reversed(self._history):
            first = moves.source(start)[0]
            start, end = first, moves.source(end - 1)[1] if end > start else first
        return start, end

    def edited(self, edits: Iterable[Edit]) -> "View":
        """Apply edits that are in order and do not overlap. Returns this very view if none changes anything."""
        text, position, shift = self.text, 0, 0
        output, moves = StringIO(newline=""), _Moves()
        for start, end, replacement in edits:
            if replacement == text[start:end]:
                continue
            output.write(text[position:start] + replacement)
            position = end
            if growth := len(replacement) - (end - start):
                moves.old_starts.append(start)
                moves.old_ends.append(end)
                moves.new_starts.append(start + shift)
                shift += growth
                moves.new_ends.append(end + shift)
        if not position:
            return self
        output.write(text[position:])
        return View(output.getvalue(), (*self._history, moves) if moves.new_starts else self._history)
