"""What a rule is: a cheap trigger for the prefilter, and an exact look at each place where it fires."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from toolscreen_detectors.disguises import View
from toolscreen_detectors.document import Document, Field
from toolscreen_detectors.spans import Span

if TYPE_CHECKING:
    from toolscreen_detectors.pii.tagger import SmallTagger

PERSON = "PERSON"
IP_ADDRESS = "IP_ADDRESS"


@dataclass(slots=True)
class Page:
    """The text under inspection. It is `document.plain`, with what was already found blanked out."""

    view: View
    document: Document
    deadline: float
    read_to: dict[str, int] = field(default_factory=dict)
    """How far each kind of table has been read, so that no stretch is read twice."""

    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = self.view.text

    def field_at(self, offset: int) -> Field:
        return self.document.field_at(self._origin(offset))

    def extent(self, of: Field) -> tuple[int, int]:
        """Where a field lies in `text`."""
        if self.text is self.document.text:
            return of.start, of.end
        offsets = range(len(self.text))
        return bisect_left(offsets, of.start, key=self._origin), bisect_left(offsets, of.end, key=self._origin)

    def _origin(self, offset: int) -> int:
        return self.view.origin(offset, offset + 1)[0]


class Rule(NamedTuple):
    """`look` gets the offset at which the trigger's match ends, and must do a bounded amount of work per finding."""

    trigger: str
    look: Callable[[Page, int], Iterable[Span]]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Most patterns are never needed for a given input, so they are compiled on first use to keep start-up short."""
    return re.compile(pattern)


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


def around(pattern: str, text: str, end: int, reach: int) -> re.Match[str] | None:
    """The match, at most `reach` long, that holds the character before `end`."""
    for match in compiled(pattern).finditer(text, max(0, end - reach), end + reach):
        if match.end() >= end:
            return match if match.start() < end else None
    return None


def shaped(category: str, trigger: str, pattern: str, check: Callable[[re.Match[str]], object], reach: int) -> Rule:
    """A rule for values that are known by their shape. The trigger must end inside the value."""

    def look(page: Page, end: int) -> Iterator[Span]:
        if (match := around(pattern, page.text, end, reach)) and check(match):
            yield Span(*match.span(), category)

    return Rule(trigger, look)


@cache
def names_tagger() -> "SmallTagger":
    """Loaded on first use, with numpy: most results never need it."""
    from toolscreen_detectors.pii.tagger import WEIGHTS, SmallTagger

    return SmallTagger(WEIGHTS)


def digits_of(value: str) -> str:
    return compiled(r"[^0-9]").sub("", value)


def words_of(label: str) -> list[str]:
    """The words of a key or phrase in lower case, however they are joined."""
    return [word.lower() for word in compiled(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*").findall(label)]
