"""The personal-data detector: rules behind a prefilter, then names."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Final

from toolscreen_detectors.disguises import View
from toolscreen_detectors.document import Document
from toolscreen_detectors.pii import addresses, emails, fields, names, numbers, phones, repeats, tables
from toolscreen_detectors.pii.prefilter import Prefilter
from toolscreen_detectors.pii.rule import IP_ADDRESS, PERSON, Page, names_tagger
from toolscreen_detectors.pii.spans import blanked, in_pieces
from toolscreen_detectors.pii.words import BLANK
from toolscreen_detectors.protocol import Hit, check_deadline
from toolscreen_detectors.spans import Span, without_overlaps
from toolscreen_schemas.detector_settings import PiiSettings
from toolscreen_schemas.placeholders import PLACEHOLDER

Finder = Callable[[str], Iterable[Span]]

MAX_ROUNDS: Final = 4
# Where two rules find the same stretch, the earlier one names it: a label knows more than a shape does.
RULES: Final = [*emails.RULES, *fields.RULES, *tables.RULES, *numbers.RULES, *phones.RULES, *addresses.RULES]

_SAMPLE: Final = """name,email
Ann Lee,ann@example.org

Phone: +1 415 555 0132, 020 7946 0958. Born on 1 May 1990, lives at 12 Mill Road, Springfield, IL 62701.
Card 4111 1111 1111 1111, IBAN GB82 WEST 1234 5698 7654 32, 078-05-1120, from 192.0.2.1 and 2001:db8::1. 客户王明
"""
_TYPOGRAPHY = re.compile(r"[\u00a0\u2007\u2009\u202f\u2010-\u2013\u2212]")
_OTHER_SCRIPTS = re.compile(r"[\u0400-\u04ff\u3040-\ud7af]")


class PersonalDataDetector:
    name = "pii"
    version = "2"
    covers = frozenset({"pii"})

    def __init__(self, settings: PiiSettings | None = None, *, all_names: bool = False) -> None:
        """With `all_names`, names outside private records are reported too, as hits that are not `linked`."""
        settings = settings or PiiSettings()
        self._prefilter = _prefilter()
        self._all_names = all_names
        self._recognizers: list[Finder] = []
        self._taggers: list[Finder] = []
        if settings.recognizers:
            from toolscreen_detectors.pii.plugins import Recognizers

            self._recognizers.append(Recognizers(settings.recognizers).find)
        if settings.spacy_model:
            from toolscreen_detectors.pii.plugins import SpacyNames

            self._taggers.append(SpacyNames(settings.spacy_model).find)
        if settings.names_model:
            from toolscreen_detectors.pii.large_tagger import LargeTagger

            self._taggers.append(LargeTagger(settings.names_model).find)

    def prepare(self) -> None:
        """Loads the tagger, and the recognizers and patterns that most traffic needs."""
        self._hits(Document(_SAMPLE), math.inf)

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [self._hits(document, deadline) for document in documents]

    def _hits(self, document: Document, deadline: float) -> list[Hit]:
        def by_rules(view: View) -> Iterator[Span]:
            yield from self._by_rules(Page(view, document, deadline))
            for find in self._recognizers:
                yield from in_pieces(find, view.text, deadline)

        view, found = _exhaust(by_rules, _prepared(document.plain))
        is_private = any(span.category not in (PERSON, IP_ADDRESS) for span in found)
        people = self._names(view, deadline) if is_private or self._all_names else []
        return [
            Hit("pii", category, start, end, linked=linked)
            for spans, linked in ((found, True), (people, is_private))
            for start, end, category in spans
        ]

    def _by_rules(self, page: Page) -> Iterator[Span]:
        text = page.text
        found_to = [0] * len(RULES)
        for index, end in sorted(self._prefilter.ends(text + "\n")):
            if end > found_to[index]:
                check_deadline(page.deadline)
                for span in RULES[index].look(page, end):
                    found_to[index] = span.end
                    yield span
        if not text.isascii() and _OTHER_SCRIPTS.search(text):
            yield from fields.in_other_scripts(page)
            yield from tables.delimited(Page(page.view, page.document, page.deadline), 1)

    def _names(self, view: View, deadline: float) -> list[Span]:
        small = names_tagger()
        taggers = self._taggers or [small.find if self._all_names else partial(small.skim, already_read=set())]

        def by_taggers(view: View) -> Iterator[Span]:
            yield from names.in_chinese(view.text)
            for find in taggers:
                yield from in_pieces(find, view.text, deadline)

        return _exhaust(by_taggers, view)[1]


@cache
def _prefilter() -> Prefilter:
    return Prefilter([rule.trigger for rule in RULES])


def _prepared(view: View) -> View:
    """With plain spaces and hyphens, and with placeholders blanked out."""
    if not view.text.isascii():
        view = view.edited(
            (*mark.span(), " " if mark[0].isspace() else "-") for mark in _TYPOGRAPHY.finditer(view.text)
        )
    if "<" not in view.text:
        return view
    # A real placeholder never holds seven digits in a row, which is the least that a phone number has.
    real = (match for match in PLACEHOLDER.finditer(view.text) if not re.search(r"\d{7}", match[0]))
    return view.edited((*match.span(), BLANK) for match in real)


def _exhaust(find: Callable[[View], Iterable[Span]], view: View) -> tuple[View, list[Span]]:
    """Find, blank out and look again, as the redacted copy will be looked at: redaction must uncover nothing.

    Returns what is left, and what was found, as spans of the document's own text.
    """
    found: list[Span] = []

    def without(spans: list[Span]) -> View:
        found.extend(Span(*view.origin(start, end), category) for start, end, category in spans)
        return blanked(view, spans)

    for _ in range(MAX_ROUNDS):
        if not (spans := without_overlaps(find(view))):
            break
        values = repeats.values_of(view.text, spans)
        view = without(spans)
        if all(span.category == IP_ADDRESS for span in spans):  # these are context to nothing
            break
        view = without(without_overlaps(repeats.occurrences(view.text, values)))
    return view, found
