"""Cards, bank accounts, identity numbers and IP addresses that are known by their shape alone."""

import re
from collections.abc import Iterator
from functools import cache

from toolscreen_detectors.pii import presidio
from toolscreen_detectors.pii.context import END, START, called_something_else, stands_alone
from toolscreen_detectors.pii.presidio import Recognizer
from toolscreen_detectors.pii.rule import IP_ADDRESS, Page, Rule, around, compiled, digits_of, shaped
from toolscreen_detectors.spans import Span

CARDS = Recognizer("generic.credit_card_recognizer", "CreditCardRecognizer")
IBANS = Recognizer("generic.iban_recognizer", "IbanRecognizer")
IPS = Recognizer("generic.ip_recognizer", "IpRecognizer")
SSNS = Recognizer("country_specific.us.us_ssn_recognizer", "UsSsnRecognizer")

# Issuers' prefixes with their lengths. Presidio's pattern lacks Mastercard's 2-series and 19-digit numbers.
_ISSUED = (
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|35\d{14}|6\d{15}(?:\d{3})?"
    r"|(?:1800|2131)\d{11}|(?:5018|5020|5038|5893|6304|6390|6759|676[1-3])\d{8}"
)
_CARD = rf"(?a){START}(?:\d{{12,19}}|\d{{4}}([ .-])(?:\d{{6}}\1\d{{4,5}}|\d{{4}}\1\d{{4}}\1\d{{3,4}})){END}"
_IBAN = r"(?ai)(?<![a-z0-9])[a-z]{2}\d\d(?:[ -]?[a-z0-9]){11,30}"
_NEARLY_AN_IBAN = r"(?a)[A-Z]{2}\d\d ?(?:[A-Z]{4}|\d{4})(?:\d{8,24}|(?: \d{4}){2,6}(?: \d{1,3})?)\b"
_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_IPV4 = rf"(?a)(?<![A-Za-z0-9])(?<!\d\.){_OCTET}(?:\.{_OCTET}){{3}}(?![A-Za-z0-9]|\.\d{{1,3}}\b)"
_IPV6 = r"(?ai)(?<![a-z0-9_])(?:[0-9a-f]{1,4}|:(?=:))(?::{1,2}[0-9a-f]{1,4}){2,7}(?:(?:\.\d{1,3}){3}|::)?(?!\w|:\w)"
_VERSION_BEFORE = r"(?i)(?:(?:version|ver|release|build|firmware|section|oid)\W{0,4}|[a-z]{4}/|==|[a-z]-)$"


def _is_card(match: re.Match[str]) -> bool:
    digits, grouped = digits_of(match[0]), match[1]
    if len(set(digits)) == 1:
        return False
    if compiled(_ISSUED).fullmatch(digits) and CARDS.accepts(digits):
        in_path = match.string[match.start() - 1 : match.start()] == "/"
        return bool(grouped) or not (in_path or called_something_else(match))
    # Written as only cards are. A mistyped digit leaves the other fifteen just as private.
    return bool(grouped) and grouped != "." and digits[0] in "3456" and stands_alone(match)


@cache
def _iban_format(country: str) -> re.Pattern[str] | None:
    pattern = presidio.load("predefined_recognizers.generic.iban_patterns").regex_per_country.get(country)
    return re.compile(pattern) if pattern else None


def iban_at(text: str, start: int) -> Span | None:
    """An IBAN in its country's format, or nearly so. One in capitals need not have the right check digits."""
    written = compiled(_IBAN).match(text, start)
    if not written or not (country_format := _iban_format(written[0][:2].upper())):
        return None
    exact = country_format.match(written[0].upper().replace("-", " "))
    iban = written[0][: len(exact[0].rstrip())] if exact else ""
    if not iban or compiled("[A-Za-z0-9]").match(text, start + len(iban)):
        nearly = compiled(_NEARLY_AN_IBAN).match(text, start)
        return Span(*nearly.span(), "IBAN_CODE") if nearly else None
    return Span(start, start + len(iban), "IBAN_CODE") if iban.isupper() or IBANS.accepts(iban.upper()) else None


def _iban(page: Page, end: int) -> Iterator[Span]:
    for start in compiled(r"(?a)(?<![A-Za-z0-9])[A-Za-z]{2}\d\d").finditer(page.text, max(0, end - 15), end):
        if span := iban_at(page.text, start.start()):
            yield span


def _is_ssn(match: re.Match[str]) -> bool:
    return stands_alone(match) and (match[0] != "000-00-0000" if match[1] == "-" else SSNS.recognizes(match[0]))


def _ipv4(page: Page, end: int) -> Iterator[Span]:
    match = around(_IPV4, page.text, end, 16)
    # Loopback, "any" and netmasks are the same on every machine.
    if not match or match[0].startswith(("127.", "0.", "255.")):
        return
    if not compiled(_VERSION_BEFORE).search(page.text, max(0, match.start() - 12), match.start()):
        yield Span(*match.span(), IP_ADDRESS)


def _is_ipv6(match: re.Match[str]) -> bool:
    is_fingerprint = compiled(r"(?:\w\w:)+\w\w").fullmatch(match[0])
    return not is_fingerprint and len(digits_of(match[0])) > 2 and IPS.accepts(match[0])


def _is_resident_id(match: re.Match[str]) -> bool:
    """The last character of a Chinese resident id is an ISO 7064 MOD 11-2 check."""
    values = [10 if character in "Xx" else int(character) for character in match[0]]
    return sum(value << place for place, value in enumerate(reversed(values))) % 11 == 1


def _national(category: str, shape: str, module: str, name: str) -> Rule:
    recognizer = Recognizer(f"country_specific.{module}", name)

    def check(match: re.Match[str]) -> bool:
        return stands_alone(match) and recognizer.recognizes(match[0])

    return shaped(category, rf"\b{shape}\b", rf"(?a){START}(?<!-){shape}{END}(?!-)", check, 24)


_BIRTH_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d"
NATIONAL_IDS = {
    "UK_NINO": (r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", "uk.uk_nino_recognizer", "UkNinoRecognizer"),
    "ES_NIF": (r"\d{8}-?[A-Z]", "spain.es_nif_recognizer", "EsNifRecognizer"),
    "ES_NIE": (r"[XYZ]\d{7}-?[A-Z]", "spain.es_nie_recognizer", "EsNieRecognizer"),
    "IT_FISCAL_CODE": (
        r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
        "italy.it_fiscal_code_recognizer",
        "ItFiscalCodeRecognizer",
    ),
    "IN_PAN": (r"[A-Z]{3}P[A-Z]\d{4}[A-Z]", "india.in_pan_recognizer", "InPanRecognizer"),
    "IN_AADHAAR": (r"[2-9]\d{3} \d{4} \d{4}", "india.in_aadhaar_recognizer", "InAadhaarRecognizer"),
    "SG_NRIC_FIN": (r"[STFG]\d{7}[A-Z]", "singapore.sg_fin_recognizer", "SgFinRecognizer"),
    "KR_RRN": (r"\d{6}-[1-4]\d{6}", "korea.kr_rrn_recognizer", "KrRrnRecognizer"),
    "SE_PERSONNUMMER": (r"\d\d[01]\d{3}-\d{4}", "sweden.se_personnummer_recognizer", "SePersonnummerRecognizer"),
    "FI_PERSONAL_IDENTITY_CODE": (
        r"\d{6}[A-]\d{3}[0-9A-Y]",
        "finland.fi_personal_identity_code_recognizer",
        "FiPersonalIdentityCodeRecognizer",
    ),
    "DE_SOCIAL_SECURITY": (r"\d{8}[A-Z]\d{3}", "germany.de_social_security_recognizer", "DeSocialSecurityRecognizer"),
}

RULES = [
    shaped(
        "CREDIT_CARD",
        r"(^|\D)([2-6]\d{12}|[56]\d{11}\b|1800\d{9}|[2-6]\d{3}[ .-](\d{4}[ .-]\d{4}|\d{6})[ .-]\d{3})",
        _CARD,
        _is_card,
        25,
    ),
    shaped("US_SSN", r"\d{3}[ .-]\d\d[ .-]\d{4}", rf"(?a){START}\d{{3}}([ .-])\d\d\1\d{{4}}{END}", _is_ssn, 14),
    shaped(
        "CN_RESIDENT_ID",
        rf"[1-8]\d{{5}}{_BIRTH_DATE}\d{{3}}[\dXx]\b",
        rf"(?a){START}\d{{17}}[\dXx]{END}",
        _is_resident_id,
        20,
    ),
    shaped("BR_CPF", r"\d{3}\.\d{3}\.\d{3}-\d\d", rf"(?a){START}\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d{END}", stands_alone, 16),
    shaped("CH_AHV", r"756\.\d{4}\.\d{4}\.\d\d", rf"(?a){START}756\.\d{{4}}\.\d{{4}}\.\d\d{END}", stands_alone, 18),
    *(_national(category, *how) for category, how in NATIONAL_IDS.items()),
    Rule(r"(?i)(\b|_)[a-z]{2}\d\d[ -]?[a-z0-9]{4}[ -]?([a-z0-9]\d{3}|\d[a-z]\d\d)", _iban),
    Rule(r"(^|[^\d.]|\D\.)\d{1,3}\.\d{1,3}\.\d{1,3}\.\d", _ipv4),
    shaped(
        IP_ADDRESS,
        r"(?i)(^|[^\w:]|[g-z]:)([0-9a-f]{3,4}:([0-9a-f]{1,4}:)*:|([0-9a-f]{1,2}:){0,4}[0-9a-f]{3,4}(:[0-9a-f]{1,4}){2}:)[0-9a-f]",
        _IPV6,
        _is_ipv6,
        48,
    ),
]
