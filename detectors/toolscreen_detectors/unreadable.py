"""Images, recordings and binary files: a model can read them, and no detector can."""

from collections.abc import Iterator, Sequence

from toolscreen_detectors.document import Document
from toolscreen_detectors.protocol import Hit
from toolscreen_schemas.placeholders import PLACEHOLDER


class UnreadableDetector:
    """Reports the field that holds the data, or the URL or file id from which a host would fetch it."""

    name = "unreadable"
    version = "1"
    covers = frozenset({"unreadable"})

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [list(_hits(document)) for document in documents]


def _hits(document: Document) -> Iterator[Hit]:
    for piece, category in sorted(document.layout.media.items()) if document.layout else ():
        field = document.field(piece)
        if field.end > field.start and not PLACEHOLDER.fullmatch(document.text, field.start, field.end):
            yield Hit("unreadable", category, field.start, field.end)
