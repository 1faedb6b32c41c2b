"""Lays JSON out as `key: value` lines, and remembers where each piece came from."""

import binascii
import json
import re
from array import array
from dataclasses import dataclass
from typing import Final

import jiter

# JSON inside a string inside JSON, and so on. Deeper than this it is read as plain text, escapes and all.
MAX_LAYERS: Final = 5
BLOB_KEY: Final = "blob"  # MCP's name for a resource's bytes in base64

_TOKEN: Final = re.compile(r'"((?:[^"\\]++|\\.)*+)"(\s*+:)?|([\[{])|([\]}])|([\w.+-]++)')
_STRING, _KEY, _OPEN, _CLOSE = 1, 2, 3, 4
_LOOKS_LIKE_JSON: Final = re.compile(r"\s*+[\[{]").match


@dataclass(slots=True, eq=False)
class Layer:
    """A text that is JSON: the whole content, or the string that starts at `token` of an outer layer."""

    source: str
    outer: "Layer | None" = None
    token: int = 0
    depth: int = 1


@dataclass(slots=True, eq=False)
class Node:
    """An object, an array, or the top of a layer. It is member `position` of its parent, under piece `key`."""

    layer: Layer
    parent: "Node | None"
    position: int
    key: int
    bracket: str


class Layout:
    """Parallel lists with an entry per piece (a string, key or number), since a large result has a million."""

    def __init__(self, source: str) -> None:
        self.parts: list[str] = []  # each piece, then what follows it
        self.tokens = array("q")  # where it starts in its layer
        self.positions = array("q")
        self.nodes: list[Node] = []
        self.blobs: set[int] = set()  # the pieces that are shown decoded
        self._read(Node(Layer(source), None, 0, -1, ""))

    def _read(self, node: Node) -> None:
        parts, nodes, layer = self.parts, self.nodes, node.layer
        position = 0
        for token in _TOKEN.finditer(layer.source):
            group = token.lastindex
            if group == _OPEN:
                node, position = self._enter(node, position, layer, token[0]), 0
                continue
            if group == _CLOSE:
                node, position = node.parent or node, node.position + 1
                continue
            text = token[0] if token[_STRING] is None else token[_STRING]
            if "\\" in text:
                text = json.loads(f'"{text}"')
            if group == _STRING:
                if _LOOKS_LIKE_JSON(text) and layer.depth < MAX_LAYERS and is_json(text):
                    self._read(self._enter(node, position, Layer(text, layer, token.start(), layer.depth + 1), ""))
                    position += 1
                    continue
                if node.bracket == "{" and parts[-2] == BLOB_KEY and (decoded := _text_blob(text)):
                    text = decoded
                    self.blobs.add(len(nodes))
            parts += (text, ": " if group == _KEY else "\n")
            nodes.append(node)
            self.tokens.append(token.start())
            self.positions.append(position)
            position += group != _KEY

    def _enter(self, parent: Node, position: int, layer: Layer, bracket: str) -> Node:
        if parent.bracket != "{":
            return Node(layer, parent, position, -1, bracket)
        self.parts[-1] = ":\n"
        return Node(layer, parent, position, len(self.nodes) - 1, bracket)


def is_json(text: str) -> bool:
    """Whether a text is an object or array, or one on each line."""
    if not _LOOKS_LIKE_JSON(text):
        return False
    return _parses(text) or all(_parses(line) for line in text.strip().split("\n"))


def _parses(text: str) -> bool:
    try:
        jiter.from_json(text.encode(), cache_mode="none")
    except ValueError:
        return False
    return True


def _text_blob(encoded: str) -> str | None:
    try:
        text = binascii.a2b_base64(encoded, strict_mode=True).decode()
    except ValueError:
        return None
    # A short word that happens to decode is a word, and a text has no NUL.
    return text if len(encoded) >= 16 and "\0" not in text else None
