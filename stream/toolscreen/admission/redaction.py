"""Makes a copy of the content with placeholders. Every other character stays as it was."""

import base64
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Final

from toolscreen.admission.blocks import mend_blocks
from toolscreen.admission.judging import Judged
from toolscreen.admission.places import Places
from toolscreen.admission.twins import with_twins
from toolscreen_detectors.document import Document
from toolscreen_schemas.exact_json import from_json
from toolscreen_schemas.records import Redaction

# When findings overlap, the first of these kinds names the placeholder.
_PRECEDENCE: Final = {"unreadable": 0, "injection": 1, "harm": 2, "secret": 3, "pii": 4, "blocklist": 5}

Splice = tuple[int, int, str]


@dataclass(slots=True)
class Copy:
    content: Any
    redactions: list[Redaction]
    share: float  # of the readable text that was replaced
    edits: list[Splice]  # in the document's text


def redact(
    content: Any, document: Document, places: Places, targets: list[Judged], placeholder: Callable[[str, str], str]
) -> Copy:
    """Raises `ValueError` if the copy would not be valid JSON, as when a forged placeholder repeats a redacted key."""
    layout, merged = document.layout, _merged(with_twins(targets, document))
    splices: list[Splice] = []
    all_edits: list[Splice] = []
    redactions = []
    for field, group in groupby(merged, key=lambda target: target.field):
        edits = []
        for target in group:
            category = _category(target)
            text = placeholder(category, document.text[target.start : target.end])
            edits.append((target.start, target.end, text))
            spot = places.spot(field, target.start, target.end)
            redactions.append(Redaction(placeholder=text, category=category, **spot._asdict()))
        all_edits += edits
        if layout and field.piece in layout.blobs:
            blob = _spliced(document.text, edits, field.start, field.end)
            edits = [(field.start, field.end, layout.blobs[field.piece] + base64.b64encode(blob.encode()).decode())]
        elif layout and not layout.is_quoted(field.piece):
            edits = [(field.start, field.end, _quoted(edits[0][2], layout.nodes[field.piece].layer.depth))]
        splices += [(*places.in_layer(field, start, end, depth=1), text) for start, end, text in edits]
    source = layout.source if layout else document.text
    copy = _spliced(source, splices, 0, len(source))
    copied = copy if isinstance(content, str) else from_json(copy.encode())
    media = sum(target.end - target.start for target in merged if target.hit.kind == "unreadable")
    share = (sum(target.end - target.start for target in merged) - media) / max(len(document.text) - media, 1)
    return Copy(mend_blocks(copied) if media else copied, redactions, share, all_edits)


def _merged(targets: list[Judged]) -> list[Judged]:
    merged: list[Judged] = []
    for target in sorted(targets, key=lambda target: (target.start, -target.end)):
        if not merged or target.start >= merged[-1].end:
            merged.append(target)
            continue
        last = merged[-1]
        naming = target if _PRECEDENCE[target.hit.kind] < _PRECEDENCE[last.hit.kind] else last
        merged[-1] = naming._replace(start=last.start, end=max(last.end, target.end))
    return merged


def _category(target: Judged) -> str:
    """An agent is not told which blocklist or rule matched."""
    hit = target.hit
    return hit.category if hit.kind in ("pii", "secret", "unreadable") else hit.kind.upper()


def _quoted(placeholder: str, depth: int) -> str:
    """A placeholder for a number is a string, whose quotes each enclosing string must escape."""
    text = f'"{placeholder}"'
    for _ in range(depth - 1):
        text = json.dumps(text)[1:-1]
    return text


def _spliced(source: str, splices: Iterable[Splice], start: int, end: int) -> str:
    parts: list[str] = []
    for first, last, text in splices:
        parts += (source[start:first], text)
        start = last
    return "".join(parts) + source[start:end]
