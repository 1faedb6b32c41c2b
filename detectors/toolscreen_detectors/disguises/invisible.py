"""Characters that a person does not see: dropped, or read out where they spell something."""

import re
from collections.abc import Iterator

from toolscreen_detectors.disguises.encodings import as_text
from toolscreen_detectors.disguises.view import Edit

_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_ZERO_WIDTH = "\u200b-\u200f\u2060-\u2064\ufeff\u180e"
_OTHERS = (
    "\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180d\u202a-\u202e"
    "\u2065-\u206f\u3164\uffa0\ufff9-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
)
_ALL = _TAGS + _SELECTORS + _ZERO_WIDTH + _OTHERS
GATE = f"[{_ALL}]"

_RUN = re.compile(rf"{GATE}(?:(?<=\x1b)\[[0-9;]{{0,24}}[mK]|[{_ALL.replace(chr(0x1F), chr(0x1A))}]*)")
_TAG_OFFSET = 0xE0000
# Only these flags are drawn. Any other tags after a black flag are hidden text like the rest.
_FLAGS = tuple(
    "".join(chr(_TAG_OFFSET + ord(letter)) for letter in f"{region}\x7f") for region in ("gbeng", "gbsct", "gbwls")
)
_TAG_LETTERS = {_TAG_OFFSET + code: code for code in range(0x20, 0x7F)}
_NO_TAG_LETTER = re.compile("[^\U000e0020-\U000e007e]+")
_SELECTOR_BYTES = {code: byte for byte, code in enumerate([*range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)])}
_NO_SELECTOR = re.compile(f"[^{_SELECTORS}]+")
_EMOJI = "\xa9\xae\u203c\u2049\u2122\u2139\u2190-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff"
_JOINED_SCRIPTS = "\u0600-\u0dff\u1000-\u109f\u1780-\u18af"  # Arabic to Sinhala, Burmese, Khmer, Mongolian
_SPELLING = re.compile(
    f"(?<=[{_EMOJI}])(?:[\ufe0e\ufe0f]\u200d?|\u200d)"
    f"|(?<=[{_JOINED_SCRIPTS}])[\u200c\u200d]"
    "|(?<=[0-9#*])\ufe0f(?=\u20e3)"
    f"|(?<=\U0001f3f4)(?:{'|'.join(_FLAGS)})"
)


def undo(text: str) -> Iterator[Edit]:
    for start, end in _runs(text):
        if hidden := _spelled(text[start:end]):
            # A short run may be part of a word; a sentence must not stick to its neighbours.
            yield start, end, f" {hidden} " if len(hidden) > 8 else hidden
        else:
            # NUL separates the items of a list, unless it follows every character, as in misread UTF-16.
            separates = text[start:end] == "\0" and "\0" not in (text[start - 2 : start - 1], text[end + 1 : end + 2])
            yield start, end, " " if separates else ""


def hidden_runs(text: str) -> Iterator[tuple[int, int, str]]:
    """Each run of invisible characters that spells something, and what it spells."""
    return ((start, end, hidden) for start, end in _runs(text) if (hidden := _spelled(text[start:end])))


def _runs(text: str) -> Iterator[tuple[int, int]]:
    """Invisible characters, less those that belong to the spelling of an emoji or a word."""
    for match in _RUN.finditer(text):
        start, end = match.span()
        if spelling := _SPELLING.match(text, start):
            start = spelling.end()
        if start < end:
            yield start, end


def _spelled(run: str) -> str:
    """Text in tag characters, or with a variation selector for each byte."""
    if max(run) < "\ufe00":
        return ""
    tagged = _NO_TAG_LETTER.sub("", run).translate(_TAG_LETTERS)
    selected = _NO_SELECTOR.sub("", run).translate(_SELECTOR_BYTES).encode("latin-1")
    return tagged + (as_text(selected) or "" if len(selected) > 2 else "")
