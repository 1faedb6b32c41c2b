"""How the name tagger sees text. Training and tagging share these, so changing one means training again."""

import re
from zlib import crc32

BLANK = "\x1a"
"""Stands for a placeholder or a value that was already found."""

REACH = 4
"""The tagger reads this many tokens on each side of a word."""

FRAGMENT_BUCKETS = 1 << 14
LONGEST_WORD = 40

_WORD = r"[\w\u0300-\u036f]"
TOKEN = re.compile(rf"({_WORD}+(?:(?:-|['’](?=\w\w\w)){_WORD}+)*|\n|{BLANK}|[^\w\s{BLANK}]{{1,4}})")

OTHER, BLANKED, NUMBER, CODE, LOWER, TITLE, UPPER, INITIAL, MIXED, PREFIXED, COMPOUND = range(11)
SHAPES = COMPOUND + 1
CAPITALISED = frozenset({TITLE, UPPER, INITIAL, MIXED, PREFIXED, COMPOUND})

_JOINERS = re.compile(r"[-'’\u0300-\u036f]")
_PREFIXED = re.compile(r"(?:Ma?c|D[aeiu]|L[ae]|Van|[Aa]l-|[Ee]l-|[ODd]['’])[A-Z][^\WA-Z]+")


def shape(token: str) -> int:
    letters = token if token.isalpha() else _JOINERS.sub("", token)
    if not letters.isalpha() or len(token) > LONGEST_WORD:
        if token[0] == BLANK:
            return BLANKED
        return NUMBER if letters.isdigit() else CODE if token[0].isalnum() else OTHER
    if letters.islower():
        return LOWER
    if letters.isupper():
        return UPPER if len(letters) > 1 else INITIAL
    if letters.istitle():
        return TITLE
    if _PREFIXED.fullmatch(token):
        return PREFIXED
    if token.istitle():
        return COMPOUND
    return CODE if letters == letters.lower() else MIXED


def key(word: str) -> int:
    return crc32(word.encode())


def lexicon_form(token: str) -> str:
    """A double name is looked up by its first part, and O'Neil as Neil."""
    word = token[2:].lower() if token[1:2] in ("'", "’") else token.lower()
    return word.partition("-")[0] if word.find("-") > 2 else word


def fragments(token: str) -> list[int]:
    """Hashed beginnings and endings, which say something even about a word never seen."""
    word = token.lower()
    parts = (f"^{word[:2]}", f"^{word[:3]}", f"^{word[:4]}", word[-2:], word[-3:], word[-4:])
    return [key(part) % FRAGMENT_BUCKETS for part in parts]
