"""Base64 and hex that decode to text."""

import binascii
import re
import string
from collections.abc import Callable, Iterator

from toolscreen_detectors.disguises.view import Edit

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_BYTES = {"a": [9, 10, 13, *range(32, 127)], "l": range(0xC2, 0xF5), "c": range(0x80, 0xC0), "0": [0]}


def _quad(*shapes: str) -> str:
    """A pattern for four base64 digits whose three bytes are (a)SCII, or (l)ead or (c)ontinue a UTF-8 character."""

    def digits(values: set[int]) -> str:
        return "[" + "".join(_DIGITS[value] for value in sorted(values)).replace("+", r"+\-").replace("/", "/_") + "]"

    def pattern(shape: str) -> str:
        first, second, third = (_BYTES[kind] for kind in shape)
        return (
            digits({byte >> 2 for byte in first})
            + digits({high << 4 | low for high in {b & 3 for b in first} for low in {b >> 4 for b in second}})
            + digits({high << 2 | low for high in {b & 15 for b in second} for low in {b >> 6 for b in third}})
            + digits({byte & 63 for byte in third})
        )

    return "(?:" + "|".join(map(pattern, shapes)) + ")"


_ASCII = _quad("aaa")
_OPENING = _quad("aaa", "aal", "alc", "lca", "lcl", "lcc")
_ANY = _quad("aaa", "aal", "alc", "lca", "lcl", "lcc", "caa", "cal", "clc", "cca", "ccl")
_UTF16 = _quad("a0a") + _quad("0a0")
_DIGIT = "[A-Za-z0-9+/_-]"
_START = f"{_ASCII}{{2}}(?:{_ASCII}|{_DIGIT}{{2,3}}=)|{_OPENING}{_ANY}{{3}}|{_quad('lcc')}{{2}}|(?:{_UTF16}){{2}}"
BASE64_GATE = f"(?:^|[^A-Za-z0-9+/_-])(?:{_START})|{_ASCII}{{6}}|{_quad('lcc')}{{6}}"

_BREAK = r"[ \t]*+\r?\n[ \t>]*+"
_BASE64_RUN = re.compile(rf"{_DIGIT}{{8,}}+(?:(?<={_DIGIT}{{16}}){_BREAK}{_DIGIT}++)*+={{0,2}}")
_BASE64_START = re.compile(_START)
# Text inside a longer run: after a URL's path, or between bytes that were added to spoil the decoding.
_BASE64_STRETCH = re.compile(f"(?:{_ASCII}{{6}}|{_quad('lcc')}{{6}}){_ANY}*+(?:{_DIGIT}{{2,3}}(?:=+|$))?")
_STANDARD = str.maketrans("-_", "+/", "= \t\r\n>")

_PAIR = "[0-9A-Fa-f]{2}"
_HEX_GAP = r"(?:[ :]|,? ?0x|\r?\n)?"
HEX_GATE = (
    rf"(?:^|[^0-9A-Za-z]|0x)(?:(?:[2-7][0-9A-Fa-f]|0[9aAdD]|[c-fC-F][0-9A-Fa-f](?:{_HEX_GAP}[89abAB][0-9A-Fa-f]){{1,3}})"
    rf"{_HEX_GAP}){{8}}"
)
_HEX_RUN = re.compile(
    rf"(?<![0-9A-Za-z])(?:(?:0x)?(?:{_PAIR}){{8,}}+(?:{_BREAK}(?:{_PAIR})++\b)*+"
    rf"|(?:0x)?{_PAIR}(?:(?:[ :]|,? ?0x|{_BREAK})(?:{_PAIR}){{1,2}}\b){{7,}}+)(?![0-9A-Za-z])"
)
_NO_HEX = re.compile("0x|[^0-9A-Fa-f]")

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")
_WORDY = re.compile(r"[\w :@.,=/!'\"{}\n-]", re.ASCII)
_WORD = re.compile(r"[a-z]{3}|[A-Z]{4}|[0-9]{3}|[\u0400-\u04ff]{3}|[\u3040-\u9fff\uac00-\ud7a3]{2}")
_SHORT = 18  # bytes; fewer than this are often valid text by chance


def as_text(data: bytes) -> str | None:
    """The text that these bytes hold, or None if they are binary or look like chance."""
    text = data.decode("utf-16-le" if data[1:8:2] == b"\0\0\0\0" else "utf-8", "replace")
    if len(data) >= _SHORT:
        # A few stray bytes must not hide the text around them.
        text, strays = _CONTROL.subn(" ", text)
        return text if strays <= len(text) // 24 else None
    if _CONTROL.search(text) or not _WORD.search(text):
        return None
    odd = _WORDY.sub("", text)
    return text if len(odd) <= 2 or min(odd) >= "\u0400" else None


def undo_base64(text: str) -> Iterator[Edit]:
    for run in _BASE64_RUN.finditer(text):
        start, end = run.span()
        if _BASE64_START.match(text, start) and (edit := _whole(run, from_base64)):
            yield edit
        elif end - start >= 24:
            yield from _pieces(text, start, end)


def _pieces(text: str, start: int, end: int) -> Iterator[Edit]:
    """Read a run that is not one text: it may be a line of something else followed by one, or a list of values."""
    first_break = text.find("\n", start, end)
    rest = _BASE64_RUN.search(text, first_break, end) if first_break >= 0 else None
    edit = _whole(rest, from_base64) if rest else None
    for stretch in _BASE64_STRETCH.finditer(text, start, edit[0] if edit else end):
        if decoded := from_base64(stretch[0]):
            yield stretch.start(), stretch.end(), f" {decoded} "
    if edit:
        yield edit


def undo_hex(text: str) -> Iterator[Edit]:
    for run in _HEX_RUN.finditer(text):
        if edit := _whole(run, _from_hex):
            yield edit


def _whole(run: re.Match[str], decode: Callable[[str], str | None]) -> Edit | None:
    """Decode a run. If it is wrapped, its last line may be the first word of the text that follows."""
    encoded = run[0]
    head, _, last = encoded.rpartition("\n")
    if head and not last.endswith("="):
        head = head.rstrip()
        shorter, longer = decode(head), decode(encoded)
        if shorter and not (longer and _continues(shorter, longer)):
            return run.start(), run.start() + len(head), shorter
    decoded = decode(encoded)
    return (run.start(), run.end(), decoded) if decoded else None


def _continues(shorter: str, longer: str) -> bool:
    """Whether the last line added text, and not stray bytes (which `as_text` turns into spaces)."""
    added = longer[len(shorter) :]
    return added.count(" ") * 3 <= len(added) and bool(added)


def from_base64(encoded: str) -> str | None:
    digits = encoded.translate(_STANDARD)
    if len(digits) % 4 == 1:
        digits = digits[:-1]
    return as_text(binascii.a2b_base64(digits + "=="))


def _from_hex(encoded: str) -> str | None:
    digits = _NO_HEX.sub("", encoded)
    # Card numbers and rows of figures are valid hex too; a sentence has a hex letter or is longer.
    if digits.isdigit() and (len(digits) < 40 or not encoded.isdigit()):
        return None
    return as_text(bytes.fromhex(digits))
