"""A value that was found once goes wherever else it stands, with or without the words that gave it away."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from toolscreen_detectors.pii.rule import PERSON, compiled, names_tagger
from toolscreen_detectors.spans import Span

SHORTEST, LONGEST = 3, 120
FEW_VALUES = 48
"""Up to this many, searching for each is quicker than one pass that looks for all."""

_FOUND_BY_SHAPE = frozenset({"EMAIL_ADDRESS", "IP_ADDRESS"})
_WORD_CHARACTER = re.compile(r"[0-9A-Za-z\u00c0-\u052f]")


def values_of(text: str, spans: Iterable[Span]) -> dict[str, str]:
    """Each value with its category. The parts of a name count too, unless they are everyday words."""
    values: dict[str, str] = {}
    for value, category in {text[start:end]: category for start, end, category in spans}.items():
        if category == PERSON:
            is_name_alone = names_tagger().is_name_alone
            parts = compiled(r"[^\s,.]+").findall(value)
            values |= {part: PERSON for part in parts if len(part) >= SHORTEST and is_name_alone(part)}
            if 1 < len(parts) < 8 or (len(value) > 1 and not _WORD_CHARACTER.match(value)):
                values[value] = values[value.upper()] = PERSON
        elif category not in _FOUND_BY_SHAPE and 6 <= len(value) <= LONGEST:
            values[value] = category
    return values


def occurrences(text: str, values: dict[str, str]) -> Iterator[Span]:
    for start, value in (_each_in_turn if len(values) <= FEW_VALUES else _all_at_once)(text, values):
        end = start + len(value)
        if not _splits_a_word(text, start) and not _splits_a_word(text, end):
            yield Span(start, end, values[value])


def _splits_a_word(text: str, at: int) -> bool:
    return bool(at and _WORD_CHARACTER.match(text, at) and _WORD_CHARACTER.match(text, at - 1))


def _each_in_turn(text: str, values: Iterable[str]) -> Iterator[tuple[int, str]]:
    for value in values:
        start = text.find(value)
        while start >= 0:
            yield start, value
            start = text.find(value, start + len(value))


def _all_at_once(text: str, values: dict[str, str]) -> Iterator[tuple[int, str]]:
    lengths = defaultdict(set)
    for value in values:
        lengths[value[:2]].add(len(value))
    for first in compiled(rf"{_WORD_CHARACTER.pattern}+|\S").finditer(text):
        start = first.start()
        for length in lengths.get(text[start : start + 2], ()):
            if (value := text[start : start + length]) in values:
                yield start, value
