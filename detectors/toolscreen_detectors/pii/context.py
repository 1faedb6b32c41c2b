"""What the words and digits next to a number say about it."""

import re

from toolscreen_detectors.pii.rule import compiled, vocabulary, words_of

START = r"(?<![A-Za-z0-9])(?<![0-9][.-])"
END = r"(?![A-Za-z0-9]|[.-][0-9])"
"""A value that is bounded by these is no part of a longer number, word or code."""

_NUMBERED_THINGS = vocabulary(
    """order orders invoice ticket tracking shipment confirmation transaction txn serial sku isbn issn ean upc gtin
    imei iccid barcode part model item product batch lot build version revision patent doi ndc timestamp"""
)
OTHER_NUMBERS = _NUMBERED_THINGS | vocabulary(
    """id ids uid uuid guid ref reference time ts epoch created updated expires date size bytes count total amount
    balance price sum seed nonce hash checksum inode offset pid port case policy claim trace span job run
    sequence seq code"""
)
_FILLERS = frozenset({"number", "numbers", "no", "nr", "num", "is", "was"})


def called_something_else(match: re.Match[str]) -> bool:
    """Whether the label just before a number says that it is an order number, a timestamp or the like.

    A label as vague as `id` explains bare digits, but not digits that are grouped like a phone number or an SSN.
    """
    before = match.string[max(0, match.start() - 32) : match.start()]
    label = compiled(r"[\s\"'*#:=>.-]{0,5}+([A-Za-z_ ]++)").match(before[::-1])
    words = [word for word in words_of(label[1][::-1]) if word not in _FILLERS] if label else []
    if words and match[0].isalnum() and words[-1] in OTHER_NUMBERS:
        return True
    return not _NUMBERED_THINGS.isdisjoint(words[-2:] if words[-1:] in (["id"], ["code"], ["ref"]) else words[-1:])


def among_numbers(match: re.Match[str]) -> bool:
    """Whether groups of digits that are set apart by spaces are just part of a longer row of figures."""
    text, (start, end) = match.string, match.span()
    if not compiled(r"[0-9 ]+").fullmatch(match[0]) or " " not in match[0]:
        return False
    return bool(compiled(r"(?<=[0-9] )").match(text, start) or compiled(r" [0-9]++(?!/)").match(text, end))


def stands_alone(match: re.Match[str]) -> bool:
    return not among_numbers(match) and not called_something_else(match)
