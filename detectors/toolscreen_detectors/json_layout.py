"""Lays JSON out as `key: value` lines, and remembers where each piece came from."""

import json
import re
from array import array
from dataclasses import dataclass
from typing import Final

import jiter

from toolscreen_detectors import media

# JSON inside a string inside JSON, and so on. Deeper than this it is read as plain text, escapes and all.
MAX_LAYERS: Final = 5
_SMALL_FILE: Final = 4096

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

    def __init__(self, source: str, *, omit_media: bool = False) -> None:
        self.source = source
        self.parts: list[str] = []  # each piece, then what follows it
        self.tokens = array("q")  # where it starts in its layer
        self.positions = array("q")
        self.nodes: list[Node] = []
        self.blobs: dict[int, str] = {}  # base64 that is shown decoded, and the head of its data URL if it has one
        self.media: dict[int, str] = {}  # the pieces that no detector can read, and their categories
        self._blocks: dict[Node, dict[str, list[int]]] = {}  # objects that may carry a file, and their members' pieces
        self._read(Node(Layer(source), None, 0, -1, ""))
        if self._blocks:
            self._collect_members()
            for node, members in self._blocks.items():
                self._open_files(node, members)
        self.omitted = {piece for piece in self.media if omit_media and len(self.parts[2 * piece]) > _SMALL_FILE}
        for piece in self.omitted:
            self.parts[2 * piece] = f"({len(self.parts[2 * piece]):,} characters)"

    def is_literal(self, piece: int) -> bool:
        """Whether a piece is shown as it stands, so that offsets in it mean something in the source."""
        return piece not in self.blobs and piece not in self.omitted

    def is_quoted(self, piece: int) -> bool:
        return self.nodes[piece].layer.source[self.tokens[piece]] == '"'

    def _read(self, node: Node) -> None:
        parts, nodes, layer = self.parts, self.nodes, node.layer
        position = 0
        keys: dict[str, str] = {}  # rows repeat their keys, and one copy of each will do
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
                if node.bracket == "{" and (
                    parts[-2] in media.UNTYPED_KEYS or (parts[-2] == "type" and text in media.CATEGORIES)
                ):
                    self._blocks[node] = {}
            parts += (keys.setdefault(text, text), ": ") if group == _KEY else (text, "\n")
            nodes.append(node)
            self.tokens.append(token.start())
            self.positions.append(position)
            position += group != _KEY

    def _enter(self, parent: Node, position: int, layer: Layer, bracket: str) -> Node:
        if parent.bracket != "{":
            return Node(layer, parent, position, -1, bracket)
        self.parts[-1] = ":\n"
        return Node(layer, parent, position, len(self.nodes) - 1, bracket)

    def _collect_members(self) -> None:
        parts, blocks = self.parts, self._blocks
        for piece, node in enumerate(self.nodes):
            if node.bracket != "{" or (after := parts[2 * piece + 1]) == "\n":
                continue
            is_string = after == ": " and self.is_quoted(piece + 1)
            name, value = parts[2 * piece], [piece + 1] if is_string else []
            if node in blocks and "." not in name:
                blocks[node].setdefault(name, []).extend(value)  # inside a string, JSON can repeat a key
            if node.parent in blocks and parts[2 * node.key] in media.PARTS:
                blocks[node.parent].setdefault(f"{parts[2 * node.key]}.{name}", []).extend(value)

    def _open_files(self, node: Node, members: dict[str, list[int]]) -> None:
        """Shows each text file decoded, and notes the others."""
        block = {name: self.parts[2 * pieces[-1]] if pieces else "" for name, pieces in members.items()}
        for member, category, inline in media.payloads(block, self._standing(node)):
            for piece in members[member]:
                if inline and category == "BLOB" and (file := media.as_text(self.parts[2 * piece], block)):
                    self.blobs[piece], self.parts[2 * piece] = file
                else:
                    self.media[piece] = category

    def _standing(self, node: Node) -> media.Standing:
        holder = node.parent
        if holder is None or holder.bracket != "[":
            return "elsewhere"
        if holder.key >= 0:
            return "content" if self.parts[2 * holder.key] in media.BLOCK_LISTS else "elsewhere"
        return "top" if holder.parent and holder.parent.parent is None else "elsewhere"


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
