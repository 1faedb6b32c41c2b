"""Operators' own patterns. They run on RE2, which cannot backtrack."""

from collections.abc import Iterator, Mapping, Sequence

import re2

from toolscreen_detectors.disguises import View
from toolscreen_detectors.document import Document
from toolscreen_detectors.literals import encodable
from toolscreen_detectors.protocol import Hit, check_deadline
from toolscreen_detectors.readings import inside_placeholder, readings
from toolscreen_schemas.policy import Pattern


class PatternDetector:
    """A pattern's name is its hits' category. Where it has a group named `value`, that group alone is the hit."""

    name = "patterns"
    version = "1"

    def __init__(self, patterns: Mapping[str, Pattern]) -> None:
        self.covers: frozenset[str] = frozenset(pattern.kind for pattern in patterns.values())
        self._patterns = [(name, pattern.kind, _compiled(name, pattern.regex)) for name, pattern in patterns.items()]

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [
            sorted({hit for view in readings(document) for hit in self._hits(view, deadline)}) for document in documents
        ]

    def _hits(self, view: View, deadline: float) -> Iterator[Hit]:
        text = encodable(view.text)
        for name, kind, regex in self._patterns:
            group = regex.groupindex.get("value", 0)
            for match in regex.finditer(text):
                check_deadline(deadline)
                start, end = match.span(group)
                if start < end and not inside_placeholder(text, start, end):
                    yield Hit(kind, name, *view.origin(start, end))


def _compiled(name: str, regex: str) -> "re2._Regexp":
    options = re2.Options()
    options.log_errors = False
    try:
        # JSON is laid out with a field on each line, so ^ and $ mean a line's ends.
        compiled = re2.compile(f"(?m){regex}", options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
        raise ValueError(
            f"pattern {name} is not valid: {reason} (RE2 has no look-around and no back-references)"
        ) from None
    if compiled.fullmatch(""):
        raise ValueError(f"pattern {name} matches empty text; make it require at least one character")
    return compiled
