"""All the text of one tool result, as detectors read it."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self

from toolscreen_detectors.disguises import View, reveal
from toolscreen_detectors.json_layout import Layout, Node, is_json
from toolscreen_schemas.exact_json import to_json


class Field(NamedTuple):
    """One string, key or number. `keys` are those that it stands under, outermost first."""

    start: int
    end: int
    keys: tuple[str, ...]
    is_key: bool
    piece: int


class Document:
    """One text per result, so that a detector makes one pass and sees a value beside its key.

    A plain string is its own text. JSON, also inside a string, is laid out with escapes undone and no punctuation:
    `{"user": {"name": "Ann", "tags": ["a", 7]}}` reads `user:\\nname: Ann\\ntags:\\na\\n7\\n`.
    """

    def __init__(self, text: str, layout: Layout | None = None) -> None:
        self.text = text
        self.layout = layout

    @classmethod
    def of(cls, content: Any, *, omit_media: bool = False) -> Self:
        """`omit_media` spares detectors the megabytes of an image that will be removed whatever they find in it."""
        if isinstance(content, str) and not is_json(content):
            return cls(content)
        layout = Layout(content if isinstance(content, str) else to_json(content).decode(), omit_media=omit_media)
        return cls("".join(layout.parts), layout)

    @cached_property
    def plain(self) -> View:
        """The text with disguises undone. `plain.origin(start, end)` gives the stretch of `text` behind a span."""
        return reveal(self.text)

    def field_at(self, offset: int) -> Field:
        """The field at an offset of `text`, or the one just before it. A plain string is one field without keys."""
        if self.layout is None:
            return Field(0, len(self.text), (), False, 0)
        return self.field(min(bisect_right(self._bounds, offset), len(self._bounds) - 1) - 1 >> 1)

    def fields_in(self, start: int, end: int) -> Iterator[Field]:
        """The fields that share at least a character with a stretch of `text`."""
        first = self.field_at(start)
        if first.end > start:
            yield first
        piece = first.piece + 1
        while self.layout and self._bounds[2 * piece] < end:
            if (field := self.field(piece)).end > field.start:
                yield field
            piece += 1

    def field(self, piece: int) -> Field:
        """The fields are numbered in reading order: a member's key, then its value."""
        if self.layout is None:
            return self.field_at(0)
        parts, node = self.layout.parts, self.layout.nodes[piece]
        is_key = parts[2 * piece + 1] != "\n"
        keys = [parts[2 * piece - 2]] if node.bracket == "{" and not is_key else []
        above: Node | None = node
        while above:
            if above.key >= 0:
                keys.append(parts[2 * above.key])
            above = above.parent
        return Field(self._bounds[2 * piece], self._bounds[2 * piece + 1], tuple(reversed(keys)), is_key, piece)

    @cached_property
    def _bounds(self) -> "array[int]":
        return array("q", accumulate(map(len, self.layout.parts if self.layout else ()), initial=0))
