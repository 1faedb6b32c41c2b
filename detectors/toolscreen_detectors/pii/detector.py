"""The personal-data detector: rules behind a prefilter, then names."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from toolscreen_detectors.document import Document
from toolscreen_detectors.pii import addresses, emails, fields, numbers, phones, repeats, tables
from toolscreen_detectors.pii.rule import IP_ADDRESS, PERSON, Page, Span
from toolscreen_detectors.pii.words import BLANK
from toolscreen_detectors.prefilter import Prefilter
from toolscreen_detectors.protocol import Hit, check_deadline
from toolscreen_schemas.detector_settings import PiiSettings
from toolscreen_schemas.placeholders import PLACEHOLDER

MAX_ROUNDS = 4
RULES = [*emails.RULES, *fields.RULES, *tables.RULES, *numbers.RULES, *phones.RULES, *addresses.RULES]

_TYPOGRAPHY = re.compile(r"[\u00a0\u2007\u2009\u202f\u2010-\u2013\u2212]")
_OTHER_SCRIPTS = re.compile(r"[\u0400-\u04ff\u3040-\ud7af]")


class PersonalDataDetector:
    name = "pii"
    version = "1"
    covers = frozenset({"pii"})

    def __init__(self, settings: PiiSettings | None = None, *, all_names: bool = False) -> None:
        """With `all_names`, names outside private records are reported too, as hits that are not `linked`."""
        self._prefilter = _prefilter()
        self._all_names = all_names

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [self._hits(document, deadline) for document in documents]

    def _hits(self, document: Document, deadline: float) -> list[Hit]:
        view = document.plain

        def keys_at(offset: int) -> tuple[str, ...]:
            return document.field_at(view.origin(offset, offset + 1)[0]).keys

        def by_rules(text: str) -> Iterator[Span]:
            return self._by_rules(Page(text, keys_at), deadline)

        def by_tagger(text: str) -> Iterable[Span]:
            from toolscreen_detectors.pii.tagger import small_tagger

            check_deadline(deadline)
            return small_tagger().find(text)

        text, found = _exhaust(by_rules, _prepared(view.text))
        is_private = any(span.category not in (PERSON, IP_ADDRESS) for span in found)
        names = _exhaust(by_tagger, text)[1] if is_private or self._all_names else []
        return [
            Hit("pii", category, *view.origin(start, end), linked=linked)
            for spans, linked in ((found, True), (names, is_private))
            for start, end, category in spans
        ]

    def _by_rules(self, page: Page, deadline: float) -> Iterator[Span]:
        found_to = [0] * len(RULES)
        for count, (index, end) in enumerate(self._prefilter.ends(page.text + "\n")):
            if count % 256 == 0:
                check_deadline(deadline)
            if end > found_to[index]:
                for span in RULES[index].look(page, end):
                    found_to[index] = span.end
                    yield span
        if not page.text.isascii() and _OTHER_SCRIPTS.search(page.text):
            yield from fields.in_other_scripts(page.text)
            yield from tables.delimited(page, 1)


@cache
def _prefilter() -> Prefilter:
    return Prefilter([rule.trigger for rule in RULES])


def _prepared(text: str) -> str:
    """The same length of text, with plain spaces and hyphens, and with placeholders blanked out."""
    if not text.isascii():
        text = _TYPOGRAPHY.sub(lambda mark: " " if mark[0].isspace() else "-", text)
    return PLACEHOLDER.sub(_blank_unless_forged, text)


def _blank_unless_forged(placeholder: re.Match[str]) -> str:
    return placeholder[0] if re.search(r"\d{5}", placeholder[1]) else BLANK * len(placeholder[0])


def _exhaust(find: Callable[[str], Iterable[Span]], text: str) -> tuple[str, list[Span]]:
    """Find, blank out and look again, as the redacted copy will be looked at: redaction must uncover nothing."""
    found: list[Span] = []
    for _ in range(MAX_ROUNDS):
        spans = _without_overlaps(find(text))
        if not spans:
            break
        values = repeats.values_of(text, spans)
        text = _blanked(text, spans)
        again = _without_overlaps(repeats.occurrences(text, values))
        text = _blanked(text, again)
        found += chain(spans, again)
    return text, found


def _without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Overlapping spans become one. Of those that start together the longest names it, then the first found."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not merged or span.start >= merged[-1].end:
            merged.append(span)
        elif span.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=span.end)
    return merged


def _blanked(text: str, spans: Sequence[Span]) -> str:
    parts, position = [], 0
    for start, end, _ in spans:
        parts += (text[position:start], BLANK * (end - start))
        position = end
    return "".join([*parts, text[position:]]) if spans else text
