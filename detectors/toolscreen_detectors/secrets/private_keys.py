"""Whole private keys, also when cut off at either end."""

import re

from toolscreen_detectors.secrets.values import is_random
from toolscreen_detectors.spans import Span

ANCHORS = ("private key", "private-lines:")

_BEGIN = re.compile(r"-{4,5} ?BEGIN [A-Z0-9 ]{0,24}$")
_END = re.compile(r"-{4,5} ?END [A-Z0-9 ]{0,24}$")
_MARKER_TAIL = re.compile(r"(?: BLOCK)? ?-{4,5}")
_NEXT_MARKER = re.compile(r"---- ?(?:BEGIN |(END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}))")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{20,}+")
_GAP = r"""(?:\\+[nr]|[\s"'>#,+-]|\d{1,5}[\t:|→]){1,40}?"""
_OPEN_BODY = re.compile(
    rf"(?:\s+[A-Z][\w-]+: [^\n]{{1,80}}){{0,4}}(?:{_GAP}[A-Za-z0-9+/]{{20,}}+=*)++"
    r"(?:(?:\\+n|\r?\n)[ \t]*[A-Za-z0-9+/]++=*(?![^\r\n\"'.\\]))?"
)
_REVERSED_BODY = re.compile(r"(?:\s++[A-Za-z0-9+/=]{1,80}+){1,2}(?:\s++[A-Za-z0-9+/]{40,}+)++")
_PUTTY_BODY = re.compile(r" \d+\s+((?:[A-Za-z0-9+/=]++\s*?\n\s*+)*[A-Za-z0-9+/=]++)(?=\s|$)")
_LONGEST = 1 << 15


def private_key(text: str, start: int, end: int) -> Span | None:
    """The key whose marker has one of `ANCHORS` at `start:end`."""
    span = _putty(text, end) if text[end - 1] == ":" else _armoured(text, start, end)
    # Code and manuals name the markers too, with no key between them.
    if span and any(is_random(run[0][:64]) for run in _BASE64.finditer(text, *span)):
        return Span(*span, "PRIVATE_KEY")
    return None


def _putty(text: str, end: int) -> tuple[int, int] | None:
    body = _PUTTY_BODY.match(text, end)
    return body.span(1) if body else None


def _armoured(text: str, start: int, end: int) -> tuple[int, int] | None:
    tail = _MARKER_TAIL.match(text, end)
    if not tail:
        return None
    if begin := _BEGIN.search(text, max(0, start - 40), start):
        marker = _NEXT_MARKER.search(text, tail.end(), tail.end() + _LONGEST)
        if marker and marker[1]:
            return begin.start(), marker.end()
        body = _OPEN_BODY.match(text, tail.end())
        return (begin.start(), body.end()) if body else None
    if closing := _END.search(text, max(0, start - 40), start):
        body = _REVERSED_BODY.match(text[max(0, closing.start() - _LONGEST) : closing.start()][::-1])
        return (closing.start() - body.end(), tail.end()) if body else None
    return None
