"""MCP sends structured output twice: as data, and as text for the model. What goes from one copy goes from both."""

from collections import defaultdict
from typing import Final

from toolscreen.admission.blocks import STRUCTURED_KEYS
from toolscreen.admission.judging import Judged
from toolscreen_detectors.document import Document, Field

# A bare value is a block's whole `text` in one copy, and is wrapped as `result` in the other.
_WRAPPERS: Final = frozenset({"text", "result", *STRUCTURED_KEYS})


def with_twins(targets: list[Judged], document: Document) -> list[Judged]:
    """Detectors read a value with its neighbours, which differ between the copies, so they may find it in just one."""
    layout = document.layout
    if layout is None or not any(f"{key}:" in document.text for key in STRUCTURED_KEYS):
        return targets
    texts = {field.piece: layout.parts[2 * field.piece] for field in (target.field for target in targets)}
    found: dict[tuple[str, str | None], dict[tuple[int, int], Judged]] = defaultdict(dict)
    for target in targets:
        if target.hit.kind != "unreadable":
            span = (target.start - target.field.start, target.end - target.field.start)
            found[texts[target.field.piece], _label(target.field)].setdefault(span, target)
    wanted, twins = set(texts.values()), []
    for piece, text in enumerate(layout.parts[::2]):
        if text in wanted:
            field = document.field(piece)
            for (start, end), target in found.get((text, _label(field)), {}).items():
                if not layout.is_quoted(piece):  # a number goes whole
                    start, end = 0, len(text)
                twins.append(target._replace(start=field.start + start, end=field.start + end, field=field))
    return twins + targets  # of two findings on one stretch the first names the placeholder, so twins agree on it


def _label(field: Field) -> str | None:
    if field.is_key:
        return None
    return field.keys[-1] if field.keys and field.keys[-1] not in _WRAPPERS else ""
