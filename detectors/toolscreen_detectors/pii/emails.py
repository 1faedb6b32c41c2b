"""E-mail addresses. Each is read outwards from its `@`: Presidio's pattern is quadratic, and needs a suffix list."""

import re
from collections.abc import Iterator

from toolscreen_detectors.pii.rule import Page, Rule, around, vocabulary
from toolscreen_detectors.spans import Span

CATEGORY = "EMAIL_ADDRESS"
LONGEST_PART = 256

# Scripts that are written without spaces are left out, or the sentence around an address would go with it.
_LETTER = r"A-Za-z0-9\u00c0-\u052f"
_MAILBOX_BACKWARDS = re.compile(rf"(?:[{_LETTER}_+%-]|\.(?!\.\.)|['’](?=[{_LETTER}](?![{_LETTER}])))++")
_UNSPACED_MAILBOX_BACKWARDS = re.compile(r"\w{1,16}")
_DOMAIN = re.compile(rf"(?:[{_LETTER}][{_LETTER}_-]*+\.)+(xn--[a-z0-9-]+|[A-Za-z\u0400-\u052f]{{2,24}})(?![A-Za-z])")
_URL_USER = re.compile(r"://[^\s/@?#,;\"'<>|]*$")
_REMOTE_PATH = re.compile(r":[\w~/]")
_NOT_DOMAINS = vocabulary(
    """png jpg jpeg gif svg webp avif ico js mjs css json ts tsx jsx html txt yaml yml tgz gz patch lock service
    socket timer target slice mount"""
)
_AT, _DOT = r" ?[\[({<](?:at|@)[\])}>] ?", r"(?: ?[\[({<](?:dot|\.)[\])}>] ?| dot )"
_SPELT_OUT = (
    rf"(?ai)(?<![\w.+-])[\w.+-]++(?:{_DOT}[\w+-]++)*"
    rf"(?:{_AT}(?:[\w-]++(?:\.|{_DOT}))+| at (?:[\w-]++{_DOT})+| @ (?:[\w-]++\.)+(?=com|org|net|edu|gov))"
    r"[a-z]{2,12}\b"
)


def _address(page: Page, end: int) -> Iterator[Span]:
    text = page.text
    at = text.rfind("@", max(0, end - LONGEST_PART), end)
    if at < 1 or not (domain := _DOMAIN.match(text, at + 1, at + LONGEST_PART)) or domain[1] in _NOT_DOMAINS:
        return
    before = text[max(0, at - LONGEST_PART) : at]
    backwards = _MAILBOX_BACKWARDS.match(before[::-1]) or _UNSPACED_MAILBOX_BACKWARDS.match(before[::-1])
    mailbox = backwards[0].rstrip(".+%-'’") if backwards else ""
    is_login = "://" in before and _URL_USER.search(before)
    is_remote = mailbox[::-1] == "git" and _REMOTE_PATH.match(text, domain.end())
    if mailbox and not is_login and not is_remote:
        yield Span(at - len(mailbox), domain.end(), CATEGORY)


def _spelt_out(page: Page, end: int) -> Iterator[Span]:
    if match := around(_SPELT_OUT, page.text, end, 80):
        yield Span(*match.span(), CATEGORY)


RULES = [
    Rule(r"[\w?+-]@[\w?][\w?-]*\.[\w?]", _address),
    Rule(r"(?i)[\[({<](at|@)[\])}>]| at [\w-]+ [\[({<]?dot[\])}> ]|\w @ [\w-]+\.(com|org|net|edu|gov)", _spelt_out),
]
