"""Splits texts into overlapping excerpts that fit a service's limits. Nothing is left out."""

import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from toolscreen_detectors.document import Document

DOCUMENTS_PER_REQUEST: Final = 5
_WORD_REACH: Final = 100  # how far a cut moves back to fall between words
_UP_TO_LAST_SPACE: Final = re.compile(r".*\s", re.DOTALL).match


class Excerpt(NamedTuple):
    """Part of the undisguised text of document number `document`, from offset `start`."""

    document: int
    start: int
    text: str

    def origin(self, documents: Sequence[Document], start: int = 0, end: int | None = None) -> tuple[int, int]:
        """The stretch of `Document.text` behind the excerpt, or behind a part of it."""
        end = len(self.text) if end is None else end
        return documents[self.document].plain.origin(self.start + start, self.start + end)


def size(text: str) -> int:
    """In UTF-16 units. Azure's limits speak of characters and graphemes, and no way to count those gives more."""
    return len(text.encode("utf-16-le")) // 2


def excerpts(documents: Sequence[Document], limit: int, overlap: int) -> list[Excerpt]:
    """Every stretch of up to `overlap` characters is whole in some excerpt. Azure refuses a blank one."""
    return [
        Excerpt(number, start, text)
        for number, document in enumerate(documents)
        for start, text in _split(document.plain.text, limit, overlap)
        if not text.isspace()
    ]


def _split(text: str, limit: int, overlap: int) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        end = min(start + limit, len(text))
        while (excess := size(text[start:end]) - limit) > 0:
            end -= (excess + 1) // 2
        if end == len(text):
            yield start, text[start:]
            return
        end = _between_words(text, end)
        yield start, text[start:end]
        start = _between_words(text, end - overlap)


def _between_words(text: str, offset: int) -> int:
    words = _UP_TO_LAST_SPACE(text, offset - _WORD_REACH, offset)
    return words.end() if words else offset


def batches(parts: Sequence[Excerpt], limit: int) -> list[list[Excerpt]]:
    """As many excerpts in each as one request takes: five, of `limit` units together."""
    filled: list[list[Excerpt]] = []
    room = 0
    for part in parts:
        needed = size(part.text)
        if needed > room or len(filled[-1]) == DOCUMENTS_PER_REQUEST:
            filled.append([])
            room = limit
        filled[-1].append(part)
        room -= needed
    return filled
