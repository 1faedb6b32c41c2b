"""Secrets that JSON's structure marks: under a key, beside a `name` field, after an option, or in a column."""

import re
from collections.abc import Iterator

from toolscreen_detectors.document import Document, Field
from toolscreen_detectors.json_layout import Layout
from toolscreen_detectors.secrets.assignments import judged
from toolscreen_detectors.secrets.names import Holder, holder
from toolscreen_detectors.secrets.values import Setting
from toolscreen_detectors.spans import Span

_DESCRIBES = re.compile(
    r"(?i)id$|ids$|name|arn|type|user|login|mail|version|hash|sha|ur[il]|path|ref|etag|print|desc|label|title|message"
    r"|hint|pub|prefix|_at$|date|time|scope|account|client$|tenant|host|format|pattern|error|algo|polic|example"
)


class Fields:
    """Judges values in `text`, which is the document's with placeholders masked."""

    def __init__(self, document: Document, layout: Layout, text: str) -> None:
        self._document, self._layout, self._text = document, layout, text
        self._table_end = 0

    def marked_by(self, name: str, end: int, held: Holder) -> Iterator[Span]:
        """The secrets that a name marks, if it ends a key or is a whole value."""
        if self._text[end : end + 1] not in (":", "\n") or (field := self._document.field_at(end - 1)).end != end:
            return
        if field.is_key:
            yield from self._under(field, held)
        elif field.end - field.start != len(name):
            return
        elif self._layout.nodes[field.piece].bracket == "{":
            yield from self._value_before(field, held)
        elif name.startswith("--"):
            yield from self._judged(field.piece + 1, held, Setting.CONFIG)
        elif field.piece >= self._table_end:
            yield from self._rows(field.piece)

    def _under(self, key: Field, held: Holder) -> Iterator[Span]:
        """The key's value, each item of its list, or the members of its object that do not merely describe it."""
        keys = (*key.keys, self._document.text[key.start : key.end])
        for piece in range(key.piece + 1, len(self._layout.nodes)):
            field = self._document.field(piece)
            if field.keys[: len(keys)] != keys or len(field.keys) > len(keys) + 1:
                return
            if field.is_key:
                continue
            if field.keys == keys:
                yield from self._judged(piece, held, Setting.LITERAL)
            elif not _DESCRIBES.search(field.keys[-1][-40:]):
                yield from self._judged(piece, held if held is Holder.PASSWORD else Holder.MAYBE, Setting.PROSE)

    def _value_before(self, name: Field, held: Holder) -> Iterator[Span]:
        """As in {"value": X, "name": "DB_PASSWORD"}. The usual order reads like any other assignment."""
        piece, nodes = name.piece - 2, self._layout.nodes
        if piece > 0 and nodes[piece] is nodes[name.piece] and self._layout.parts[2 * piece - 2].lower() == "value":
            yield from self._judged(piece, held, Setting.LITERAL)

    def _rows(self, heading: int) -> Iterator[Span]:
        """A list of column names, and then the rows as lists."""
        nodes, parts, positions = self._layout.nodes, self._layout.parts, self._layout.positions
        columns, piece = {}, heading
        while piece < len(nodes) and nodes[piece] is nodes[heading]:
            columns[positions[piece]] = holder(parts[2 * piece][:80])
            piece += 1
        piece += piece < len(nodes) and nodes[piece].bracket == "{"  # the key of the rows
        table = nodes[piece].parent if piece < len(nodes) else None
        while piece < len(nodes) and table and table.bracket == "[" and nodes[piece].parent is table:
            if nodes[piece].bracket == "[" and (held := columns.get(positions[piece])):
                yield from self._judged(piece, held, Setting.PROSE)
            piece += 1
        self._table_end = piece

    def _judged(self, piece: int, held: Holder, setting: Setting) -> Iterator[Span]:
        if piece < len(self._layout.nodes):
            field = self._document.field(piece)
            if not field.is_key and (secret := judged(self._text, field.start, field.end, held, setting)):
                yield secret
