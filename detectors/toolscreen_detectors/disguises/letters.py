"""Letters in costume: styled, full-width, buried under marks, or borrowed from another alphabet."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from toolscreen_detectors.disguises.view import Edit

_SPACES = "\xa0\u1680\u2000-\u200a\u202f\u205f\u2800"
_STYLED = (
    "\u0262\u026a\u0274\u0280\u028f\u0299\u029c\u029f\u02b0-\u02b8\u02e1-\u02e3\u1d00-\u1d5b\u1d9c\u1da0\u1dbb"
    "\u2010\u2011\u2071\u207f\u2102\u210a-\u2113\u2115\u2119-\u211d\u2124\u2128\u212a\u212c\u212d\u212f-\u2134"
    "\u2145-\u2149\u249c-\u24e9\ua730\ua731\ua7af\ufb00-\ufb06\uff20\U0001d400-\U0001d7ff\U0001f110-\U0001f169"
    "\U0001f170-\U0001f189"
)
_WIDE_ALPHANUMERIC = "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
_WIDE_JOINERS = "\uff0d-\uff0f\uff3f"
_MARKS = "\u0300-\u036f\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20e2"
STYLED_GATE = f"[{_SPACES}{_STYLED}{_WIDE_ALPHANUMERIC}]|[ -~][{_MARKS}]|[0-9A-Za-z][{_WIDE_JOINERS}][0-9A-Za-z]"

# Full-width punctuation is ordinary in Chinese and Japanese, so it is narrowed only inside a Latin word.
_COSTUME = re.compile(
    f"[{_SPACES}{_STYLED}{_WIDE_ALPHANUMERIC}{_WIDE_JOINERS}{_MARKS}](?:"
    f"(?<=[{_MARKS}])(?P<marks>[{_MARKS}]*)"
    f"|(?<=[{_WIDE_ALPHANUMERIC}])(?:[\uff01-\uff5e\u3000]*[{_WIDE_ALPHANUMERIC}])?"
    f"|(?<=[0-9A-Za-z][{_WIDE_JOINERS}])(?=[0-9A-Za-z])"
    f"|(?<=[{_SPACES}{_STYLED}]))"
)
_NAMED_LETTER = re.compile(r"LATIN (?:LETTER SMALL CAPITAL|(CAPITAL|SMALL) LETTER) ([A-Z])$")

_CYRILLIC = dict(zip("аеорсухАВЕКМНОРСТХУ", "aeopcyxABEKMHOPCTXY", strict=True))
LOOK_ALIKES = _CYRILLIC | {
    twin: latin
    for latin, twins in {
        "a": "αɑ", "b": "Ьƅ", "c": "ϲ", "d": "ԁ", "e": "ҽε", "g": "ɡց", "h": "һհ", "i": "іιɩ", "j": "јϳ", "k": "кκ",
        "l": "ӏ", "m": "м", "n": "ոηп", "o": "οօσ", "p": "ρ", "q": "ԛզ", "r": "г", "s": "ѕ", "t": "тτ", "u": "υս",
        "v": "νѵ", "w": "ԝѡω", "x": "χ", "y": "үγ", "A": "ΑᎪ", "B": "ΒᏴ", "C": "ϹᏟ", "D": "Ꭰ", "E": "ΕᎬ", "F": "Ϝ",
        "G": "ԌᏀ", "H": "ΗᎻ", "I": "ІΙӀ", "J": "ЈᎫ", "K": "ΚᏦ", "L": "Ꮮ", "M": "ΜᎷ", "N": "Ν", "O": "ΟՕ", "P": "ΡᏢ",
        "Q": "Ԛ", "R": "Ꮢ", "S": "ЅՏᏚ", "T": "ΤᎢ", "U": "Ս", "V": "ѴᏙ", "W": "ԜᎳ", "X": "Χ", "Y": "ΥҮ", "Z": "ΖᏃ",
    }.items()
    for twin in twins
}  # fmt: skip
_TO_LATIN = str.maketrans(LOOK_ALIKES)
_TO_CYRILLIC = str.maketrans({latin: twin for twin, latin in _CYRILLIC.items()})
_FOREIGN = "\u0185\u0251\u0261\u0269\u0370-\u058f\u13a0-\u13f5"
LOOK_ALIKE_GATE = f"[A-Za-z][{_FOREIGN}]|[{_FOREIGN}][A-Za-z]"
_FOREIGN_WORD = re.compile(rf"(?<![^\W\d_])[A-Za-z\xc0-\xff]*+[{_FOREIGN}][A-Za-z\xc0-\xff{_FOREIGN}]*+")
_FOREIGN_LETTER = re.compile(f"[{_FOREIGN}]")
_LATIN_LETTER = re.compile("[A-Za-z]")
_MIXED = re.compile(LOOK_ALIKE_GATE)
_NEARBY = 24


def undo_styles(text: str) -> Iterator[Edit]:
    for match in _COSTUME.finditer(text):
        start, end = match.span()
        if match["marks"] is None:
            yield start, end, "".join(map(_unstyled, match[0]))
        elif start and " " <= (base := text[start - 1]) <= "~":
            # One or two marks may be the accents of a decomposed letter; more are a disguise.
            yield start - 1, end, unicodedata.normalize("NFC", base + match[0])[0] if end - start <= 2 else base


@cache
def _unstyled(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character).replace("\u2010", "-")
    if plain.isascii() and not plain.startswith("(", 0, len(plain) - 1):
        return plain
    if named := _NAMED_LETTER.search(unicodedata.name(character, "")):
        return named[2] if named[1] == "CAPITAL" else named[2].lower()
    return " " if character in "\u1680\u2800" else plain


def undo_look_alikes(text: str) -> Iterator[Edit]:
    """Put each word that mixes alphabets into the one that it pretends to be in."""
    for match in _FOREIGN_WORD.finditer(text):
        start, end = match.span()
        word = match[0]
        latin = word.translate(_TO_LATIN)
        mixed = _LATIN_LETTER.search(word)
        if _FOREIGN_LETTER.search(latin):
            if mixed and not _LATIN_LETTER.search(cyrillic := word.translate(_TO_CYRILLIC)) and _is_cyrillic(cyrillic):
                yield start, end, cyrillic
            continue
        # Every letter could be Latin. Real Russian or Greek nearby decides whether the word is.
        nearby = text[max(0, start - _NEARBY) : end + _NEARBY]
        if not _FOREIGN_LETTER.search(nearby.translate(_TO_LATIN)):
            if _MIXED.search(nearby):
                yield start, end, latin
        elif mixed:
            cyrillic = word.translate(_TO_CYRILLIC)
            yield start, end, cyrillic if _is_cyrillic(cyrillic) else latin


def _is_cyrillic(word: str) -> bool:
    return min(word) >= "\u0400" and max(word) <= "\u04ff"
