"""Lays an original out for reading: findings marked, sensitive values masked, hidden characters spelled out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, Final, Literal, NamedTuple

from toolscreen.review.masking import ROOT, Address, Original, by_address, text_of
from toolscreen_detectors.disguises import TooDeeplyDisguised, reveal
from toolscreen_schemas import Finding

_SHORT: Final = 20_000  # a longer text is cut to its start and the stretches around its findings
_OPENING: Final = 2_000
_CONTEXT: Final = 300
_LONGEST_FINDING: Final = 4_000
_MOST_READINGS: Final = 10
_KINDS: Final = ("injection", "harm", "secret", "blocklist", "pii", "unreadable")  # the first colours an overlap
_TAGS: Final = range(0xE0020, 0xE007F)  # invisible copies of ASCII
# Printable to Python, and blank or invisible on a screen.
_BLANKS: Final = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)

Style = Literal["text", "key", "masked", "hidden", "gap"]


class Piece(NamedTuple):
    """No piece holds a control character, but for a line break or a tab. `kind` is that of the finding it lies in."""

    text: str
    style: Style = "text"
    kind: str | None = None


@dataclass(slots=True)
class Excerpt:
    """`readings` are what disguised findings say to a model."""

    pieces: list[Piece]
    readings: list[str]

    @property
    def is_cut(self) -> bool:
        return any(piece.style == "gap" for piece in self.pieces)


def excerpt(original: Original, mask: Callable[[str], str], *, whole: bool = False) -> Excerpt:
    """`mask` screens a reading, whose sensitive values the scan of the original may not have placed."""
    findings = by_address(original.content, original.findings)
    pieces: list[Piece] = []
    for piece in _layout(original.content, ROOT, ""):
        if isinstance(piece, Piece):
            pieces.append(piece)
        else:
            pieces += _marked(original, *piece, findings.get(piece[0], []))
    if not whole and sum(len(piece.text) for piece in pieces) > _SHORT:
        pieces = list(_cut(pieces))
    marked = ("".join(piece.text for piece in run) for kind, run in groupby(pieces, lambda piece: piece.kind) if kind)
    readings = list(dict.fromkeys(filter(None, map(_reading, marked))))[:_MOST_READINGS]
    return Excerpt([part for piece in pieces for part in _spelled_out(piece)], [mask(text) for text in readings])


def _layout(value: Any, address: Address, indent: str) -> Iterator[Piece | tuple[Address, str]]:
    """Much like YAML. Yields the punctuation, and each key and value with its address."""
    if not isinstance(value, dict | list) or not value:
        yield address, text_of(value)
        return
    for number, member in enumerate(value if isinstance(value, dict) else range(len(value))):
        follows_dash = number == 0 and not isinstance(address[1], str)
        yield Piece(" " * bool(indent) if follows_dash else f"\n{indent}", "key")
        if isinstance(member, str):
            yield (id(value), member, True), member
        is_scalar = not (isinstance(value[member], dict | list) and value[member])
        yield Piece((":" if isinstance(member, str) else "-") + " " * is_scalar, "key")
        yield from _layout(value[member], (id(value), member, False), f"{indent}  ")


def _marked(original: Original, address: Address, text: str, findings: list[Finding]) -> Iterator[Piece]:
    masks = {mask.start: mask for mask in original.masks_in(address, text)}
    if not masks and not findings:
        yield Piece(text, "key" if address[2] else "text")
        return
    changes: dict[int, Counter[str]] = defaultdict(Counter)
    for finding in findings:
        changes[min(finding.start, len(text))][finding.kind] += 1
        changes[min(finding.end, len(text))][finding.kind] -= 1
    edges = {0, len(text), *changes, *masks, *(mask.end for mask in masks.values())}
    inside: Counter[str] = Counter()
    masked_until = 0
    for start, end in pairwise(sorted(edges)):
        inside.update(changes.get(start))
        kind = next((kind for kind in _KINDS if inside[kind]), None)
        if mask := masks.get(start):
            masked_until = mask.end
            yield Piece(f"<{mask.category}>", "masked", kind)
        elif start >= masked_until:
            yield Piece(text[start:end], "key" if address[2] else "text", kind)


def _cut(pieces: list[Piece]) -> Iterator[Piece]:
    runs = [(is_finding, list(run)) for is_finding, run in groupby(pieces, lambda piece: piece.kind is not None)]
    for number, (is_finding, run) in enumerate(runs):
        head = _LONGEST_FINDING if is_finding else _CONTEXT if number else _OPENING
        length = sum(len(piece.text) for piece in run)
        if length <= head + 2 * _CONTEXT:
            yield from run
        else:
            yield from _stretch(run, 0, head)
            yield Piece(f"\n[{length - head - _CONTEXT:,} characters left out]\n", "gap", run[0].kind)
            yield from _stretch(run, length - _CONTEXT, length)


def _stretch(pieces: list[Piece], start: int, end: int) -> Iterator[Piece]:
    offset = 0
    for piece in pieces:
        if offset < end and offset + len(piece.text) > start:
            yield piece._replace(text=piece.text[max(start - offset, 0) : end - offset])
        offset += len(piece.text)


def _reading(text: str) -> str | None:
    with suppress(TooDeeplyDisguised):
        plain = reveal(text).text
        if list(filter(str.isalnum, plain.lower())) != list(filter(str.isalnum, text.lower())):
            return plain[:_LONGEST_FINDING]
    return None


def _spelled_out(piece: Piece) -> Iterator[Piece]:
    if not has_hidden(piece.text):
        yield piece
        return
    for hidden, run in groupby(piece.text.replace("\r\n", "\n"), is_hidden):
        if not hidden:
            yield piece._replace(text="".join(run))
            continue
        for code, same in groupby(map(ord, run), lambda code: None if code in _TAGS else code):
            codes = list(same)
            if code is None:
                label = "invisible: " + "".join(chr(tag - 0xE0000) for tag in codes)
            else:
                label = f"U+{code:04X}" + (f" x{len(codes)}" if len(codes) > 1 else "")
            yield Piece(f"[{label}]", "hidden", piece.kind)


def has_hidden(text: str) -> bool:
    return any(map(is_hidden, set(text)))


def is_hidden(character: str) -> bool:
    if character.isascii():
        return not character.isprintable() and character not in "\n\t"
    return not character.isprintable() or _BLANKS.match(character) is not None
