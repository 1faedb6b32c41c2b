"""Shows what the personal-data detector finds."""

import hashlib
import math
import re
from functools import cache

from toolscreen_detectors.document import Document
from toolscreen_detectors.pii import PersonalDataDetector


@cache
def detector(all_names=False):
    return PersonalDataDetector(all_names=all_names)


def hits(content, using=None):
    document = Document.of(content)
    return document.text, sorted((using or detector()).scan([document], math.inf)[0], key=lambda hit: hit.start)


def found(content, using=None):
    text, all_hits = hits(content, using)
    return [(hit.category, text[hit.start : hit.end]) for hit in all_hits]


def marked(example):
    """`call «555 0100»` gives the text without the marks, and the marked values."""
    return example.replace("«", "").replace("»", ""), re.findall("«([^»]*)»", example)


def redacted(content, using=None, allow=()):
    text, all_hits = hits(content, using)
    for hit in reversed(all_hits):
        if hit.category not in allow:
            digest = hashlib.sha256(text[hit.start : hit.end].encode()).hexdigest()
            text = f"{text[: hit.start]}<{hit.category}:{digest[:4]}f{digest[4:9]}>{text[hit.end :]}"
    return text
