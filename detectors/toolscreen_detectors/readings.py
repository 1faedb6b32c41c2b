"""For detectors that match what an operator wrote: the ways to read a text, and what to leave alone in it."""

from toolscreen_detectors.disguises import View
from toolscreen_detectors.document import Document
from toolscreen_schemas.placeholders import PLACEHOLDER

_LONGEST_PLACEHOLDER = 53


def readings(document: Document) -> list[View]:
    """The text as it is and, if that differs, with disguises undone. `C:\\nightowl` has its word only in the first."""
    plain = document.plain
    return [plain] if plain.text is document.text else [View(document.text), plain]


def inside_placeholder(text: str, start: int, end: int) -> bool:
    opening = text.rfind("<", max(0, start - _LONGEST_PLACEHOLDER), start + 1)
    placeholder = PLACEHOLDER.match(text, opening) if opening >= 0 else None
    return placeholder is not None and end <= placeholder.end()
