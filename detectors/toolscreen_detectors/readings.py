"""For detectors that match what an operator wrote: the ways to read a text, and what to leave alone in it."""

from toolscreen_detectors import media
from toolscreen_detectors.disguises import View
from toolscreen_detectors.document import Document
from toolscreen_schemas.placeholders import placeholder_around
from toolscreen_schemas.rules import PII_CATEGORIES, SECRET_CATEGORIES

_BUILT_IN = {*PII_CATEGORIES, *SECRET_CATEGORIES, *media.CATEGORIES.values(), "INJECTION", "HARM", "BLOCKLIST"}


def readings(document: Document) -> list[View]:
    """The text as it is and, if that differs, with disguises undone. `C:\\nightowl` has its word only in the first."""
    plain = document.plain
    return [plain] if plain.text is document.text else [View(document.text), plain]


def inside_placeholder(text: str, start: int, end: int) -> bool:
    """In its digest, or in a built-in category. Any other category may be a word that a forger wants to get past."""
    if not (placeholder := placeholder_around(text, start, end)):
        return False
    return placeholder[1:].partition(":")[0] in _BUILT_IN or ":" not in text[start : text.index(">", end - 1)]
