"""A stretch of text that a rule has found."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    category: str


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Overlapping spans become one. Of those that start together the longest names it, then the first found."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not merged or span.start >= merged[-1].end:
            merged.append(span)
        elif span.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=span.end)
    return merged
