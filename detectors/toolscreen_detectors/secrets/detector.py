"""Runs the rules where their keywords occur, and then looks for each found value everywhere else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from toolscreen_detectors.document import Document
from toolscreen_detectors.literals import Literals, lowered
from toolscreen_detectors.protocol import Hit
from toolscreen_detectors.secrets import assignments, formats, names, private_keys, providers, tables
from toolscreen_detectors.secrets.spans import Secret
from toolscreen_detectors.secrets.values import REDACTED
from toolscreen_schemas.placeholders import PLACEHOLDER

_FORMATS = (*formats.TOKENS, *formats.USES)
_NAME, _PRIVATE_KEY, _COOKIE = range(len(_FORMATS), len(_FORMATS) + 3)
_ANCHORS = [
    *((anchor, rule) for rule, known in enumerate(_FORMATS) for anchor in known.anchors),
    *((anchor, _NAME) for anchor in names.KEYWORDS),
    *((anchor, _PRIVATE_KEY) for anchor in private_keys.ANCHORS),
    ("cookie", _COOKIE),
]
_SHORTEST_REPEATED = 6
_TAIL = 20  # a repeated value is looked up by this many of its last characters


class SecretDetector:
    name = "secrets"
    version = "1"
    covers = frozenset({"secret"})

    def __init__(self) -> None:
        self._anchors = Literals([anchor for anchor, _ in _ANCHORS])

    def prepare(self) -> None:
        """Load the providers' rules now. A long-running process calls this so that no result waits for them."""
        providers.scanner()

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [self._hits(document, deadline) for document in documents]

    def _hits(self, document: Document, deadline: float) -> list[Hit]:
        text, plain = document.text, document.plain
        # Both texts are read: undoing escapes reveals some secrets, and takes others (a JWT is base64) apart.
        found = self._secrets(document, deadline)
        revealed = self._secrets(Document(plain.text), deadline) if plain.text is not text else []
        values = {text[start:end]: category for start, end, category in found}
        values |= {plain.text[start:end]: category for start, end, category in revealed}
        if not values:
            return []
        found += _repeats(text, values, deadline)
        if plain.text is not text:
            revealed += _repeats(plain.text, values, deadline)
            found += (Secret(*plain.origin(start, end), category) for start, end, category in revealed)
        return [Hit("secret", category, start, end) for start, end, category in _merged(found)]

    def _secrets(self, document: Document, deadline: float) -> list[Secret]:
        found = _merged(self._by_rules(document, deadline))
        return found + list(providers.provider_tokens(document.text, found, deadline))

    def _by_rules(self, document: Document, deadline: float) -> Iterator[Secret]:
        text = document.text
        masked = PLACEHOLDER.sub(lambda placeholder: REDACTED * len(placeholder[0]), text)
        # No rule reads the same stretch twice, which keeps the time linear.
        resume = [0] * (_COOKIE + 1)
        table_end = 0
        for anchor, start, end in self._anchors.find(lowered(text), deadline):
            rule = _ANCHORS[anchor][1]
            if start < resume[rule]:
                continue
            if rule < _NAME:
                secret, resume[rule] = _FORMATS[rule].at(text if rule < len(formats.TOKENS) else masked, start)
            elif rule == _PRIVATE_KEY:
                secret = private_keys.private_key(text, start, end)
            elif rule == _COOKIE:
                cookies, resume[rule] = formats.cookies(masked, start)
                yield from cookies
                continue
            else:
                name, end = assignments.name_around(masked, start, end)
                resume[rule] = end
                if not (held := names.holder(name)):
                    continue
                if end > table_end and (header := tables.header_at(masked, end)):
                    cells, table_end = tables.read_table(masked, *header)
                    yield from cells
                if values := list(assignments.in_fields(document, masked, end, held)):
                    yield from values
                    continue
                secret = assignments.assigned(masked, name, end, held)
            if secret:
                resume[rule] = max(resume[rule], secret.end)
                yield secret


def _repeats(text: str, values: dict[str, str], deadline: float) -> Iterator[Secret]:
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
                yield Secret(start, end, category)


def _merged(secrets: Iterable[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.end, secret.category == "CREDENTIAL")):
        if not merged or secret.start >= merged[-1].end:
            merged.append(secret)
        elif secret.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=secret.end)
    return merged
