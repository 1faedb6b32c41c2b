"""Phone numbers. One that nothing calls a phone number has to be written in a way that other numbers are not."""

import re
from collections.abc import Callable, Iterator

from toolscreen_detectors.pii.context import END, START, stands_alone
from toolscreen_detectors.pii.rule import Page, Rule, around, compiled, digits_of, shaped
from toolscreen_detectors.spans import Span

CATEGORY = "PHONE_NUMBER"

_EXTENSION = r"(?:,? ?(?i:x|ext\.?|extension) ?\d{1,6})?"
_GROUP = r"(?:[ .-]?\(\d{1,5}\)[ .-]?\d{1,10}|(?:[ ./-]| - )\d{1,12})"
_NO_MORE = r"(?![A-Za-z0-9]|[.:-]\d)"
_FIRST_GROUP = r"(?:\(?\+ ?\d{1,15}\)?|\(\d{1,5}\)[ .-]?\d{1,10}|\d{1,15})"
ANY_PHONE = rf"(?a)(?<![A-Za-z0-9+]){_FIRST_GROUP}{_GROUP}{{0,6}}{_EXTENSION}{_NO_MORE}"
_AREA_AND_EXCHANGE = r"(?:\(\d{3}\)[ .-]?\d{3}[ .-]?|\d{3}[ ./-]\d{3}[ .-])"
_NORTH_AMERICAN = rf"(?a){START}(?:(?:\+?1|001)[ .-]?)?{_AREA_AND_EXCHANGE}\d{{4}}{_EXTENSION}{END}"
_DATE = r"(?:(?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d|[0-3]?\d([./-])[0-3]?\d\2(?:19|20)\d\d)(?!\d)"
_NOT_A_PHONE = (
    rf"{_DATE}|\d\d([/-])\d\d\3\d\d[ /]|(?:19|20)\d\d ?- ?(?:19|20)\d\d$"  # dates and years
    r"|\+?\d{1,3}(?:\.\d{1,3}){3}$"  # an IP address
    r"|\+?\d{1,3}\.\d{1,8}(?: |$)|\d+\.\d\d?$"  # decimals
)
_NATIONAL_REGIONS = ("GB", "DE", "FR", "AU", "IN", "NL", "JP", "CN", "IT", "SE", "CH", "BE", "ZA", "KR", "NZ")


def could_be_phone(value: str) -> bool:
    """Whether a number that is called a phone number has the digits for one, and is not a date or a decimal."""
    digits = digits_of(value.lower().partition("x")[0])
    return 7 <= len(digits) <= 16 and len(set(digits)) > 1 and not compiled(_NOT_A_PHONE).match(value)


def without_next_number(match: re.Match[str]) -> re.Match[str]:
    """A space may part the groups of a phone number, or part the whole of it from a number that follows."""
    is_too_long = len(digits_of(match[0])) > 15
    for space in compiled(r" (?=[\d(+-])|/").finditer(match.string, *match.span()):
        so_far = match.string[match.start() : space.start()]
        is_whole = compiled(r"(?:[.-]\d{4}|\d{10})$").search(so_far) or is_too_long
        if (is_whole or compiled(_DATE).match(match.string, space.end())) and len(digits_of(so_far)) >= 10:
            return match.re.match(match.string, match.start(), space.start()) or match
    return match


def _in_numbering_plan(value: str, *regions: str | None, exactly: bool = True) -> bool:
    import phonenumbers

    fits = phonenumbers.is_valid_number if exactly else phonenumbers.is_possible_number
    try:
        return any(fits(phonenumbers.parse(value, region)) for region in regions)
    except phonenumbers.NumberParseException:
        return False


def _is_international(match: re.Match[str]) -> bool:
    value = match[0]
    if "+" not in value or not could_be_phone(value):
        return False
    well_grouped = len(compiled(r"\d+").findall(value)) > 2 and len(digits_of(value)) > 8
    return well_grouped or len(digits_of(value)) > 10 or _in_numbering_plan(value, None, exactly=False)


def _is_north_american(match: re.Match[str]) -> bool:
    if not stands_alone(match) or not could_be_phone(match[0]):
        return False
    return bool(compiled(r"[(.-]").search(match[0])) or match[0][-8:-5] == "555" or _in_numbering_plan(match[0], "US")


def _is_national(match: re.Match[str]) -> bool:
    """With the trunk prefix 0 that most countries use, or with an area code in brackets."""
    value, digits = match[0], digits_of(match[0].partition("x")[0])
    if not 9 <= len(digits) <= 12 + 2 * value.startswith("00"):
        return False
    if not compiled(r"\((?!19\d\d|20\d\d)|0[1-9]|00[1-9]\d?[ -]").match(value) or not could_be_phone(value):
        return False
    if compiled(r"(?<=\d[:./-])").match(match.string, match.start()):
        return False
    if not stands_alone(match):
        return False
    if compiled(r"\d{5}-\d{4}|\d{5} \d{5}|\d{3}-\d\d-\d{4}|0\d{3} \d{4} \d{4}|0-.*").fullmatch(value):  # other codes
        return False
    groups = compiled(r"\d+").findall(value)
    return (len(digits) > 9 and min(map(len, groups)) > 1) or _in_numbering_plan(value, *_NATIONAL_REGIONS)


def _is_chinese_mobile(match: re.Match[str]) -> bool:
    """Eleven bare digits are as likely to be an id, unless they stand in Chinese text."""
    before = match.string[max(0, match.start() - 12) : match.start()]
    if compiled(r"(?:单号|编号|订单|流水号|货号)\W{0,3}$").search(before) or not stands_alone(match):
        return False
    nearby = compiled("[\u4e00-\u9fff]").search(match.string, max(0, match.start() - 40), match.end() + 40)
    return bool(nearby) or not match[0].isdigit()


def _written_as_one(trigger: str, check: Callable[[re.Match[str]], bool]) -> Rule:
    def look(page: Page, end: int) -> Iterator[Span]:
        for start in compiled(r"\(?\+|(?<![\w(+])[(0]").finditer(page.text, max(0, end - 24), end):
            match = compiled(ANY_PHONE).match(page.text, start.start(), end + 48)
            if match and (match := without_next_number(match)).end() >= end and check(match):
                yield Span(*match.span(), CATEGORY)
                return

    return Rule(trigger, look)


def _before_its_kind(page: Page, end: int) -> Iterator[Span]:
    """As in a signature: `416 60 039 (office)`."""
    last_digit = compiled(r"\d\D*$").search(page.text, max(0, end - 12), end)
    match = last_digit and around(ANY_PHONE, page.text, last_digit.start() + 1, 32)
    if match and could_be_phone(match[0]) and not match[0].isdigit():
        yield Span(*match.span(), CATEGORY)


RULES = [
    Rule(r"(?i)\d\d[ -]\(?(office|fax|mobile|cell|home|work|phone)\b", _before_its_kind),
    _written_as_one(r"\+ ?[1-9]([ ().-]{0,3}\d){7}", _is_international),
    shaped(CATEGORY, rf"{_AREA_AND_EXCHANGE}\d{{4}}", _NORTH_AMERICAN, _is_north_american, 32),
    _written_as_one(r"(^|[^\w. -]|\D |[a-z]\.)(0\d{1,4}[ ./-]|\(\d{2,5}\)[ -]?)\d\d([ .-]?\d){3}", _is_national),
    shaped(CATEGORY, r"\b07\d{9}\b", rf"(?a){START}07\d{{9}}{END}", stands_alone, 14),
    shaped(
        CATEGORY,
        r"\b(86)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}\b",
        rf"(?a){START}(?:86[ -]?)?1[3-9]\d([ -]?)\d{{4}}\1\d{{4}}{END}",
        _is_chinese_mobile,
        20,
    ),
]
