"""The value that a label announces. A number that is called a card or an SSN needs no valid checksum."""

import re
from collections.abc import Iterator

from toolscreen_detectors.pii import addresses, labels, names, phones
from toolscreen_detectors.pii.context import END, START
from toolscreen_detectors.pii.labels import Label
from toolscreen_detectors.pii.numbers import iban_at
from toolscreen_detectors.pii.rule import PERSON, compiled, digits_of
from toolscreen_detectors.spans import Span

_MONTH = (
    r"(?i:jan|feb|f[eé]v|m[aä]r|a[pbv]r|ma[yig]|ju[nli]|au?g|ao[uû]|se[pt]|o[ckt]t|nov|d[eéi][cz]|ene|gen|giu|lug)"
    r"[^\W\d]{0,7}\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATE = (
    rf"\d{{4}} ?年 ?\d\d? ?月(?: ?\d\d? ?日)?|\d{{1,4}}[./ -]\d\d?[./ -]\d{{1,4}}(?!\d)|(?:19|20)\d{{6}}(?!\d)"
    rf"|(?:{_DAY}(?: of| de)?[ /-]?{_MONTH}|{_MONTH}[ /-]{_DAY})(?:,?(?: de)?[ /-]?(?:\d{{4}}|\d\d)(?!\d))?"
    rf"|{_MONTH} \d{{4}}"
)
_IDENTIFIER = (
    rf"{START}(?:[A-Z]{{2}} (?=\d\d |\d{{6}} [A-Z]\b))?(?:[A-Z]{{1,6}}-?)?[0-9][A-Z0-9]{{0,24}}"
    rf"(?:[.-][A-Z\d]{{1,12}}| \d{{2,7}}){{0,7}}(?: [A-DT])?{END}"
)
_PATTERNS = {
    labels.CARD: rf"(?a){START}(?:\d{{12,19}}|\d{{4}}(?:[ .-]{{1,3}}\d{{4,6}}){{2,3}}(?:[ -]\d{{1,3}}(?!/))?){END}",
    labels.SSN: rf"(?a){START}(?:\d{{3}}[ .-]?\d\d[ .-]?\d{{4}}(?! \d)|\d(?:[ .-]?\d){{7,14}}){END}|{_IDENTIFIER}",
    labels.IBAN: r"(?a)\b[A-Za-z]{2}\d\d(?:[A-Za-z\d]{8,30}|(?:[ -][A-Z\d]{4}){2,7}(?:[ -][A-Z\d]{1,3})?)\b",
    labels.PHONE: phones.ANY_PHONE,
    labels.CALL: phones.ANY_PHONE,
    labels.BIRTH: _DATE,
}


def number_at(label: Label, text: str, earliest: int, digit: int) -> Span | None:
    """The value whose first digit is at `digit`. It may begin a little earlier, with letters, `+` or a bracket."""
    nearby = compiled(_PATTERNS.get(label, _IDENTIFIER)).finditer(text, max(earliest, digit - 12), digit + 64)
    match = next((match for match in nearby if match.end() > digit), None)
    if match and label.category == phones.CATEGORY:
        match = phones.without_next_number(match)
    if not match or match.start() > digit or not _fits(label, match):
        return None
    if label.category in ("IBAN_CODE", "BANK_ACCOUNT") and (iban := iban_at(text, match.start())):
        return iban
    return Span(*match.span(), label.category)


def _fits(label: Label, match: re.Match[str]) -> bool:
    value = match[0]
    if label is labels.BIRTH:
        return True
    if label is labels.CALL and ((value.isdigit() and len(value) not in (10, 11)) or value.count(".") == 1):
        return False
    if label.category == phones.CATEGORY:
        return phones.could_be_phone(value)
    digits = digits_of(value)
    is_other_number = compiled(
        r"\d{4}-\d\d-\d\d|\d\d[.-]\d\d[.-]\d{4}|\d+\.\d\d|\d{4}-\d{4}|\d{1,3}(?:\.\d{1,3}){3}"
    ).fullmatch(value)
    is_timestamp = label is labels.CARD and compiled(r"1[4-9]\d{11}").fullmatch(value)
    return len(digits) >= 5 and len(value) >= 6 and set(digits) != {"0"} and not is_other_number and not is_timestamp


def in_field(label: Label, text: str, start: int, end: int) -> Iterator[Span]:
    """What a cell or field with this label holds."""
    if label.category == PERSON:
        yield from names.in_field(label, text, start, end)
    elif label.category == addresses.CATEGORY:
        yield from addresses.in_field(text, start, end, is_street=label is labels.STREET)
    elif (digit := compiled("[0-9]").search(text, start, end)) and (
        span := number_at(label, text, start, digit.start())
    ):
        yield span._replace(end=min(span.end, end))
