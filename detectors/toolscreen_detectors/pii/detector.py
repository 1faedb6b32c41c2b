"""The personal-data detector: rules behind a prefilter, then names."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Final

from toolscreen_detectors.document import Document
from toolscreen_detectors.pii import addresses, emails, fields, numbers, phones, repeats, tables
from toolscreen_detectors.pii.rule import IP_ADDRESS, PERSON, Page, Span, names_tagger
from toolscreen_detectors.pii.saved_prefilter import SavedPrefilter
from toolscreen_detectors.pii.spans import blanked, in_pieces, without_overlaps
from toolscreen_detectors.pii.words import BLANK
from toolscreen_detectors.protocol import Hit, check_deadline
from toolscreen_schemas.detector_settings import PiiSettings
from toolscreen_schemas.placeholders import PLACEHOLDER

Finder = Callable[[str], Iterable[Span]]

MAX_ROUNDS: Final = 4
# Where two rules find the same stretch, the earlier one names it: a label knows more than a shape does.
RULES: Final = [*emails.RULES, *fields.RULES, *tables.RULES, *numbers.RULES, *phones.RULES, *addresses.RULES]

_TYPOGRAPHY = re.compile(r"[\u00a0\u2007\u2009\u202f\u2010-\u2013\u2212]")
_OTHER_SCRIPTS = re.compile(r"[\u0400-\u04ff\u3040-\ud7af]")


class PersonalDataDetector:
    name = "pii"
    version = "1"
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

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [self._hits(document, deadline) for document in documents]

    def _hits(self, document: Document, deadline: float) -> list[Hit]:
        view = document.plain

        def by_rules(text: str) -> Iterator[Span]:
            yield from self._by_rules(Page(text, document, deadline))
            for find in self._recognizers:
                yield from in_pieces(find, text, deadline)

        text, found = _exhaust(by_rules, _prepared(view.text))
        is_private = any(span.category not in (PERSON, IP_ADDRESS) for span in found)
        names = self._names(text, deadline) if is_private or self._all_names else []
        return [
            Hit("pii", category, *view.origin(start, end), linked=linked)
            for spans, linked in ((found, True), (names, is_private))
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
            yield from tables.delimited(Page(text, page.document, page.deadline), 1)

    def _names(self, text: str, deadline: float) -> list[Span]:
        small = names_tagger()
        taggers = self._taggers or [small.find if self._all_names else partial(small.skim, already_read=set())]
        return _exhaust(lambda text: (name for find in taggers for name in in_pieces(find, text, deadline)), text)[1]


@cache
def _prefilter() -> SavedPrefilter:
    return SavedPrefilter([rule.trigger for rule in RULES])


def _prepared(text: str) -> str:
    """The same length of text, with plain spaces and hyphens, and with placeholders blanked out."""
    if not text.isascii():
        text = _TYPOGRAPHY.sub(lambda mark: " " if mark[0].isspace() else "-", text)
    return PLACEHOLDER.sub(_blank_unless_forged, text) if "<" in text else text


def _blank_unless_forged(placeholder: re.Match[str]) -> str:
    """A real one never holds seven digits in a row, which is the least that a phone number has."""
    return placeholder[0] if re.search(r"\d{7}", placeholder[0]) else BLANK * len(placeholder[0])


def _exhaust(find: Finder, text: str) -> tuple[str, list[Span]]:
    """Find, blank out and look again, as the redacted copy will be looked at: redaction must uncover nothing."""
    found: list[Span] = []
    for _ in range(MAX_ROUNDS):
        spans = without_overlaps(find(text))
        found += spans
        values = repeats.values_of(text, spans)
        text = blanked(text, spans)
        if all(span.category == IP_ADDRESS for span in spans):  # these are context to nothing
            break
        again = without_overlaps(repeats.occurrences(text, values))
        found += again
        text = blanked(text, again)
    return text, found
