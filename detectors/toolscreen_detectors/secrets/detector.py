"""Runs the rules where their keywords occur, and then looks for each found value everywhere else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from toolscreen_detectors.document import Document
from toolscreen_detectors.literals import Literals, lowered
from toolscreen_detectors.protocol import Hit
from toolscreen_detectors.readings import readings
from toolscreen_detectors.secrets import assignments, names, private_keys, providers, tables
from toolscreen_detectors.secrets.blocks import BLOCKS
from toolscreen_detectors.secrets.fields import Fields
from toolscreen_detectors.secrets.nearby import NEARBY, after_name
from toolscreen_detectors.secrets.tokens import TOKENS
from toolscreen_detectors.secrets.uses import USES
from toolscreen_detectors.secrets.values import REDACTED, in_blob
from toolscreen_detectors.spans import Span, without_overlaps
from toolscreen_schemas.placeholders import PLACEHOLDER

_FORMATS = (*TOKENS, *USES, *NEARBY)
_NAME, _PRIVATE_KEY, _FIRST_BLOCK = range(len(_FORMATS), len(_FORMATS) + 3)
_ANCHORS = [
    *((anchor, rule) for rule, known in enumerate(_FORMATS) for anchor in known.anchors),
    *((anchor, _NAME) for anchor in names.KEYWORDS),
    *((anchor, _PRIVATE_KEY) for anchor in private_keys.ANCHORS),
    *((anchor, rule) for rule, (anchor, _) in enumerate(BLOCKS, _FIRST_BLOCK)),
]
_SHORTEST_REPEATED = 6
_TAIL = 20  # a repeated value is looked up by this many of its last characters


class SecretDetector:
    name = "secrets"
    version = "2"
    covers = frozenset({"secret"})

    def __init__(self) -> None:
        self._anchors = Literals([anchor for anchor, _ in _ANCHORS])

    def prepare(self) -> None:
        """Load the providers' rules now. A long-running process calls this so that no result waits for them."""
        providers.scanner()

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [self._hits(document, deadline) for document in documents]

    def _hits(self, document: Document, deadline: float) -> list[Hit]:
        # Undoing disguises reveals some secrets and takes others apart, so each stage of it is read.
        views = [*readings(document), *document.plain.halfway]
        by_view = [
            self._secrets(document if view.text is document.text else Document(view.text), deadline) for view in views
        ]
        values = {
            view.text[start:end]: category
            for view, secrets in zip(views, by_view, strict=True)
            for start, end, category in secrets
        }
        if not values:
            return []
        found = (
            Span(*view.origin(start, end), category)
            for view, secrets in zip(views, by_view, strict=True)
            for start, end, category in chain(secrets, _repeats(view.text, values, deadline))
        )
        return [Hit("secret", category, start, end) for start, end, category in _merged(found)]

    def _secrets(self, document: Document, deadline: float) -> list[Span]:
        reading = _Reading(document)
        anchors = self._anchors.find(lowered(document.text), deadline)
        found = _merged(
            secret for anchor, start, end in anchors for secret in reading.at(_ANCHORS[anchor][1], start, end)
        )
        return found + list(providers.provider_tokens(document.text, found, deadline))


class _Reading:
    """One pass of the rules over one text. No rule reads the same stretch twice, which keeps the time linear."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._masked = PLACEHOLDER.sub(lambda placeholder: REDACTED * len(placeholder[0]), document.text)
        self._fields = Fields(document, document.layout, self._masked) if document.layout else None
        self._resume = [0] * (_FIRST_BLOCK + len(BLOCKS))
        self._table_end = 0

    def at(self, rule: int, start: int, end: int) -> list[Span]:
        """What a rule finds at one of its anchors."""
        text = self._document.text
        if start < self._resume[rule] or (rule < len(TOKENS) and in_blob(text, start)):
            return []
        if rule >= _FIRST_BLOCK:
            secrets, self._resume[rule] = BLOCKS[rule - _FIRST_BLOCK][1](self._masked, start)
            return secrets
        if rule == _NAME:
            return list(self._named(start, end))
        if rule == _PRIVATE_KEY:
            secret = private_keys.private_key(text, start, end)
            self._resume[rule] = secret.end if secret else end
        else:
            secret, self._resume[rule] = _FORMATS[rule].at(text if rule < len(TOKENS) else self._masked, start)
        return [secret] if secret else []

    def _named(self, start: int, end: int) -> Iterator[Span]:
        text = self._masked
        name, end = assignments.name_around(text, start, end)
        if not (held := names.holder(name)):
            return
        self._resume[_NAME] = end
        if end > self._table_end and (table := tables.read_insert(text, end) or tables.read_table(text, end)):
            cells, self._table_end = table
            yield from cells
        if self._fields and (values := list(self._fields.marked_by(name, end, held))):
            yield from values
        elif secret := assignments.assigned(text, name, end, held) or after_name(text, name, end, held):
            self._resume[_NAME] = secret.end
            yield secret


def _repeats(text: str, values: dict[str, str], deadline: float) -> Iterator[Span]:
    """Every occurrence of the values, with or without anything beside it that marks it as a secret."""
    lengths: defaultdict[str, set[int]] = defaultdict(set)
    for value in values:
        if len(value) >= _SHORTEST_REPEATED:
            lengths[value[-_TAIL:]].add(len(value))
    tails = list(lengths)
    for tail, _, end in Literals(tails).find(text, deadline):
        for length in lengths[tails[tail]]:
            start = end - length
            if start < 0 or not (category := values.get(value := text[start:end])):
                continue
            # A password that is a plain word or number is not repeated inside a longer one.
            edges = text[max(0, start - 1) : start] + text[end : end + 1]
            if not ((value.isalpha() or value.isdigit()) and any(c.isascii() and c.isalnum() for c in edges)):
                yield Span(start, end, category)


def _merged(secrets: Iterable[Span]) -> list[Span]:
    """Where two rules find the same stretch, the more telling category names it."""
    return without_overlaps(sorted(secrets, key=lambda secret: secret.category == "CREDENTIAL"))
