"""The form of a placeholder, and finding the value that one stands for."""

import json
import re
from typing import Any, Final

from toolscreen_schemas.records import Place, Redaction

PLACEHOLDER: Final = re.compile(r"<([A-Z][A-Z0-9_]*):[0-9a-f]{10}>")
PATH_STEP: Final = re.compile(r"\.([\w-]+)|\[(#?)(\d+)\]")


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
