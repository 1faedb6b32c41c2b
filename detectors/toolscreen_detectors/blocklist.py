"""Phrases that must not reach an agent, whatever their case, spacing, accents or disguise."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from toolscreen_detectors.disguises import View, reveal
from toolscreen_detectors.disguises.letters import LOOK_ALIKES
from toolscreen_detectors.document import Document
from toolscreen_detectors.literals import Literals
from toolscreen_detectors.protocol import Hit, check_deadline
from toolscreen_detectors.readings import inside_placeholder, readings

_LEET = {"0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "7": "t"}
_LOOSE = str.maketrans("013457l", "oieasti")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7a3]")
_CLAUSE_BREAK = re.compile(r"[.!?;:,]\s|[。！？；，]")
_SHORT = 6  # a shorter phrase gains no gaps and no digits: "a cme" and "4cm3" are not "Acme"


class _Folding(dict[int, str]):
    """For `str.translate`: each letter or digit to one canonical character, and anything else to a space."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if not character.isalnum() and not (
            "\u0900" <= character < "\u1100" and unicodedata.category(character)[0] == "M"
        ):
            folded = " "
        else:
            # Accents go in European alphabets. In kana or Hangul the parts of a letter make it another.
            folded = (
                unicodedata.normalize("NFD", character)[0]
                if code < 0x2000 and not 0x400 <= code < 0x1E00
                else character
            )
            folded = folded.upper()[0].lower()[0] if folded != "ß" else folded
            folded = LOOK_ALIKES.get(folded, folded)
        if code <= 0xFFFF:  # keeps the table small
            self[code] = folded
        return folded


_FOLDING = _Folding()


class _Phrase(NamedTuple):
    list_name: str
    text: str
    words: list[str]
    before: str  # the symbols at its edges, which tell "C++" from "C"
    after: str


class BlocklistDetector:
    """Compares skeletons: letters and digits alone, each in one canonical form. A hit's category is its list's name."""

    name = "blocklist"
    version = "1"
    covers = frozenset({"blocklist"})

    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        phrases = [
            _phrase(name, spelling)
            for name, texts in lists.items()
            for text in texts
            for spelling in {text, reveal(text).text, text.replace("ß", "ss"), text.replace("ss", "ß")}
            if spelling.strip()
        ]
        self._phrases = [phrase for phrase in phrases if phrase.words]
        self._skeletons = Literals(["".join(phrase.words).translate(_LOOSE) for phrase in self._phrases])
        self._wordless = [phrase for phrase in phrases if not phrase.words]
        self._symbols = Literals([phrase.text for phrase in self._wordless])

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [
            sorted({hit for view in readings(document) for hit in self._hits(view, deadline)}) for document in documents
        ]

    def _hits(self, view: View, deadline: float) -> Iterator[Hit]:
        for phrase, start, end in self._matches(view.text, deadline):
            if not inside_placeholder(view.text, start, end):
                yield Hit("blocklist", phrase.list_name, *view.origin(start, end))

    def _matches(self, text: str, deadline: float) -> Iterator[tuple[_Phrase, int, int]]:
        folded = text.translate(_FOLDING)
        end = passed = 0
        for index, first, last in self._skeletons.find(folded.replace(" ", "").translate(_LOOSE), deadline):
            end, passed = _skip(folded, end, last - passed, 1), last
            if not _is_word_edge(text, end):
                continue
            check_deadline(deadline)
            start, phrase = _skip(folded, end, last - first, -1), self._phrases[index]
            if (
                _is_word_edge(text, start)
                and text.endswith(phrase.before, 0, start)
                and text.startswith(phrase.after, end)
                and _reads_as(text[start:end], folded[start:end].split(), phrase)
            ):
                yield phrase, start - len(phrase.before), end + len(phrase.after)
        if self._wordless:
            yield from ((self._wordless[index], start, end) for index, start, end in self._symbols.find(text, deadline))


def _phrase(list_name: str, text: str) -> _Phrase:
    before, after = text[: len(text) - len(text.lstrip("#@$"))], text[len(text.rstrip("+#%")) :]
    return _Phrase(list_name, text, text.translate(_FOLDING).split(), before, after)


def _skip(folded: str, offset: int, count: int, direction: int) -> int:
    """The offset after passing `count` characters that are not spaces."""
    while count:
        target = offset + direction * count
        count, offset = folded.count(" ", min(offset, target), max(offset, target)), target
    return offset


def _is_word_edge(text: str, offset: int) -> bool:
    """Also between the parts of camelCase and before a number, and anywhere in scripts that have no spaces."""
    pair = text[max(0, offset - 1) : offset + 1]
    if len(pair) < 2 or not pair.isalnum() or _UNSPACED.search(pair):
        return True
    if pair[0].isdigit() or pair[1].isdigit():
        return not pair.isdigit()
    return pair[1].isupper() and (pair[0].islower() or text[offset + 1 : offset + 2].islower())


def _reads_as(found: str, words: list[str], phrase: _Phrase) -> bool:
    letters, wanted = "".join(words), "".join(phrase.words)
    if len(wanted) < _SHORT and not _UNSPACED.search(wanted):
        gaps_fit = words == phrase.words or len(words) in (1, len(wanted))
        return letters == wanted and gaps_fit
    if _CLAUSE_BREAK.search(found) and words != phrase.words and len(words) < len(wanted):
        return False
    swapped = [(seen, meant) for seen, meant in zip(letters, wanted, strict=True) if seen != meant]
    return len(swapped) * 2 <= len(wanted) and all(meant in _LEET.get(seen, "") for seen, meant in swapped)
