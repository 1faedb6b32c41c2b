"""The form of a placeholder, and finding the value that one stands for."""

import json
import re
from typing import Any, Final

from toolscreen_schemas.records import Place, Redaction

PLACEHOLDER: Final = re.compile(r"<([A-Z][A-Z0-9_]*):[0-9a-f]{10}>")
PATH_STEP: Final = re.compile(r"\.([\w-]+)|\[(#?)(\d+)\]")
_LONGEST: Final = 80


def placeholder_around(text: str, start: int, end: int) -> str | None:
    """The placeholder that holds all of a stretch of `text`."""
    opening = text.rfind("<", max(0, start - _LONGEST), start + 1)
    placeholder = PLACEHOLDER.match(text, opening) if opening >= 0 else None
    return placeholder[0] if placeholder and end <= placeholder.end() else None


def text_at(content: Any, place: Place) -> str:
    """The whole string, key or number of the original content that a finding or redaction points into."""
    key = ""
    for name, by_position, position in PATH_STEP.findall(place.path):
        if name or by_position:
            key = name or list(content)[int(position)]
            content = content[key]
        else:
            content = content[int(position)]
    return str(key if place.in_key else content)


def redacted_value(content: Any, redaction: Redaction) -> str | None:
    """The value behind a placeholder, for a host that still holds the original content. None if inside a blob."""
    if redaction.escapes is None:
        return None
    value = text_at(content, redaction)[redaction.start : redaction.end]
    for _ in range(redaction.escapes):
        value = json.loads(f'"{value}"')
    return value
