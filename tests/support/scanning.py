"""Runs one detector on one content."""

import math

from toolscreen_detectors.document import Document


def found(detector, content):
    """The category and text of each hit, in reading order."""
    document = Document.of(content)
    [hits] = detector.scan([document], math.inf)
    return [(hit.category, document.text[hit.start : hit.end]) for hit in sorted(hits, key=lambda hit: hit.start)]


def texts(detector, content):
    return [text for _, text in found(detector, content)]
