"""Traces a stretch of a document's text back to the content it came from."""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import Final, NamedTuple

from toolscreen_detectors.document import Document, Field
from toolscreen_detectors.json_layout import Layer, Layout, Node

_STRING: Final = re.compile(r'"(?:[^"\\]++|\\.)*+')
_ESCAPE: Final = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.")
_PLAIN_KEY: Final = re.compile(r"[A-Za-z_][A-Za-z_-]{0,29}[0-9]{0,2}")
_LONGEST_PATH: Final = 200


class Spot(NamedTuple):
    path: str
    start: int
    end: int
    in_key: bool
    escapes: int | None


def is_plain_key(text: str) -> bool:
    """Too short and simple to hold an address, a number, a token or a sentence."""
    return _PLAIN_KEY.fullmatch(text) is not None


class Places:
    """`from_string` says that the content is a string. A path repeats only keys whose piece `may_name` accepts."""

    def __init__(self, document: Document, *, from_string: bool, may_name: Callable[[int], bool]) -> None:
        self._layout = document.layout
        self._from_string = from_string
        self._may_name = may_name
        self._escapes: dict[tuple[Layer, int], tuple[list[int], list[int]]] = {}
        self._paths: dict[Node, str] = {}

    def spot(self, field: Field, start: int, end: int) -> Spot:
        """Where a stretch within one field stands in the original string, key or number."""
        layout = self._layout
        if layout is None:
            return Spot("$", start, end, False, 0)
        node, in_blob = layout.nodes[field.piece], not layout.is_literal(field.piece)
        if self._from_string:
            return Spot("$", *self.in_layer(field, start, end, depth=1), False, None if in_blob else node.layer.depth)
        if node.layer.depth > 1:
            escapes = None if in_blob else node.layer.depth - 1
            while node.parent and node.parent.layer.depth > 1:
                node = node.parent
            return Spot(self._path_of(layout, node), *self.in_layer(field, start, end, depth=2), False, escapes)
        key = field.piece if field.is_key else field.piece - 1
        path = self._extend(layout, node, layout.positions[field.piece], key)
        if in_blob:
            first, last = self.in_layer(field, start, end, depth=1)
            return Spot(path, 0, last - first, False, None)
        return Spot(path, start - field.start, end - field.start, field.is_key, 0)

    def in_layer(self, field: Field, start: int, end: int, *, depth: int) -> tuple[int, int]:
        """The same stretch in the source of the enclosing layer at `depth`. In a blob it widens to the whole blob."""
        if self._layout is None:
            return start, end
        layer, token = self._layout.nodes[field.piece].layer, self._layout.tokens[field.piece]
        start, end = start - field.start, end - field.start
        if not self._layout.is_literal(field.piece):
            start, end = token + 1, _end_of_string(layer, token)
        elif layer.source[token] == '"':
            start, end = self._escaped(layer, token, start), self._escaped(layer, token, end)
        else:
            start, end = token + start, token + end
        while layer.outer and layer.depth > depth:
            layer, token = layer.outer, layer.token
            start, end = self._escaped(layer, token, start), self._escaped(layer, token, end)
        return start, end

    def _escaped(self, layer: Layer, token: int, offset: int) -> int:
        """From an offset in the string that starts at `token` to one in the layer's source."""
        if (layer, token) not in self._escapes:
            decoded, raw = [0], [token + 1]
            for escape in _ESCAPE.finditer(layer.source, token, _end_of_string(layer, token)):
                decoded.append(decoded[-1] + escape.start() - raw[-1] + 1)
                raw.append(escape.end())
            self._escapes[layer, token] = decoded, raw
        decoded, raw = self._escapes[layer, token]
        before = bisect_right(decoded, offset) - 1
        return raw[before] + offset - decoded[before]

    def _path_of(self, layout: Layout, node: Node) -> str:
        if node not in self._paths:
            self._paths[node] = self._extend(layout, node.parent, node.position, node.key) if node.parent else "$"
        return self._paths[node]

    def _extend(self, layout: Layout, node: Node, position: int, key: int) -> str:
        path = self._path_of(layout, node)
        if node.bracket != "{":
            return f"{path}[{position}]" if node.bracket else path
        name = layout.parts[2 * key]
        if len(path) < _LONGEST_PATH and is_plain_key(name) and self._may_name(key):
            return f"{path}.{name}"
        return f"{path}[#{position}]"


def _end_of_string(layer: Layer, token: int) -> int:
    return next(_STRING.finditer(layer.source, token)).end()
