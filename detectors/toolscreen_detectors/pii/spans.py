"""Blanking spans out, and gathering them from a long text piece by piece."""

from collections.abc import Callable, Iterable, Iterator

from toolscreen_detectors.disguises import View
from toolscreen_detectors.pii.words import BLANK
from toolscreen_detectors.protocol import check_deadline
from toolscreen_detectors.spans import Span

PIECE = 16_000
MARGIN = 500


def blanked(view: View, spans: Iterable[Span]) -> View:
    """One character for each span, whatever its length, so the text is just what a redacted copy will give."""
    return view.edited((start, end, BLANK) for start, end, _ in spans)


def in_pieces(find: Callable[[str], Iterable[Span]], text: str, deadline: float) -> Iterator[Span]:
    """Each piece is read with a margin on both sides, and yields the spans that start in it, less what is blank."""
    for first in range(0, len(text), PIECE):
        check_deadline(deadline)
        offset = max(0, first - MARGIN)
        for start, end, category in find(text[offset : first + PIECE + MARGIN]):
            if first <= (start := start + offset) < first + PIECE:
                for part in text[start : end + offset].split(BLANK):
                    if any(map(str.isalnum, part)):
                        yield Span(start + len(part) - len(part.lstrip()), start + len(part.rstrip()), category)
                    start += len(part) + 1
