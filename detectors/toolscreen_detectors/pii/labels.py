"""What a key, a column header or a few words of prose can call a value. A space stands for any way to join words."""

from functools import lru_cache
from typing import NamedTuple

from toolscreen_detectors.pii.rule import PERSON, compiled, vocabulary, words_of


class Label(NamedTuple):
    category: str
    spellings: str
    other_scripts: str = ""
    """Spellings that the prefilter cannot see, since it reads only ASCII."""


CARD = Label(
    "CREDIT_CARD",
    "cards?|card account|credit card|debit card|cc|ccn|pan|visa|mastercard|amex|american express|maestro"
    "|kreditkarte|kartennummer|tarjeta|carte|carta|cart.o",
    "信用卡|银行卡|卡号|カード番号|карты",
)
PHONE = Label(
    "PHONE_NUMBER",
    "phones?|tele phone|cell phone|tel|ph|mobile|mob|cell|fax|facsimile|msisdn|whatsapp|hotline|landline"
    "|contact n(?:umber|o)"
    "|t.l.phone|tel.fono|telefo(?:n|ne|on)|telefonnummer|handy|celular|cellulare|m.vil|mobil",
    "电话|電話|手机|手機|传真|联系方式|携帯|전화|телефон",
)
CALL = Label(
    "PHONE_NUMBER",
    "call(?:ed|ing)?|dial|reach(?:ed)?|contact(?:ed)?|text me|sms|messages? to|answering|desk|voice|my number",
)
"""Wording that often comes before a phone number, but also before ids: bare digits must be as many as a phone has."""
SSN = Label("US_SSN", "ssns?|ss#|social security|soc sec|social n(?:umber|um|o)")
IBAN = Label("IBAN_CODE", "iban")
BIRTH = Label(
    "DATE_OF_BIRTH",
    "dob|d o b|birth date|birth day|date of birth|born on|geburtsdatum|geboortedatum|date de naissance"
    "|fecha de nacimiento|data di nascita|data de nascimento",
    "出生日期|出生年月|生日|生年月日|дата рождения",
)
IDENTITY_NUMBERS = (
    Label("PASSPORT", "passport|reisepass|passeport|pasaporte|passaporto", "护照|護照|паспорт"),
    Label("DRIVER_LICENSE", "driver.?s? licen[cs]e|driving licen[cs]e|dl n(?:umber|o)", "驾驶证|驾照"),
    Label(
        "NATIONAL_ID",
        "national id|national identi(?:ty|fication)|national insurance|social insurance|identity (?:card|number)"
        "|id card|resident id"
        "|nino|ni number|sin number|aadhaa?r|dni|nif|cpf|curp|pesel|bsn|nric|personnummer|codice fiscale"
        "|personalausweis",
        "身份证|身份證|身分證|주민등록번호",
    ),
    Label("TAX_ID", "tax id|tax identification|tax payer|tax (?:file )?number|itin|steuer id|steuernummer"),
    Label("MEDICAL_ID", "mrn|medical record|nhs n(?:umber|o)|medicare n(?:umber|o)|health insurance n(?:umber|o)"),
    Label(
        "BANK_ACCOUNT",
        "bank account|acc(?:oun)?t n(?:umber|um|o)|checking account|savings account|bban|kontonummer",
        "银行账号",
    ),
)
NUMBER_LABELS = (SSN, IBAN, BIRTH, *IDENTITY_NUMBERS, CARD, PHONE, CALL)

STREET = Label("STREET_ADDRESS", "street|street name|street address|address line|stra(?:ss|.)e")
ADDRESS = Label(
    "STREET_ADDRESS",
    "address|addr|residence|line[12]|adresse|anschrift|direcci.n|indirizzo|endere.o|adres",
    "地址|住址|住所|адрес",
)

SURE_NAME = Label(
    PERSON,
    "(?:first|last|given|family|middle|maiden|sur|fore|patient|passenger|employee|student|guest|holder"
    "|person|spouse) names?|fname|lname"
    "|name on card|card holder|my name|vorname|nachname|pr.nom|apellidos?|cognome|voornaam|achternaam|sobrenome",
    "姓名|联系人|收件人|收货人|持卡人|患者|氏名|이름|성명|фио|фамилия|имя",
)
LIKELY_NAME = Label(
    PERSON,
    "(?:full|customer|contact|recipient|sender|real|legal|member|applicant|beneficiary) name|customer|patient"
    "|passenger|employee"
    "|applicant|beneficiary|policy holder|account holder|borrower|tenant|spouse|guardian|first|last|given|family",
)
"""The tagger must agree that the value is a name."""
POSSIBLE_NAME = Label(
    PERSON,
    "name|person|contact|client|user|owner|holder|recipient|sender|from|to|cc|attn|assignee|reporter|requester"
    "|manager|guest|student"
    "|member|buyer|payee|payer|insured|caller|doctor|physician|signed by|created by|nombre|nome?|naam",
)
"""The tagger must agree, and the value must have two words."""

_QUALIFIERS = vocabulary("number numbers no nr num code value text line str string")
_NOT_PEOPLE = vocabulary(
    """company business organization organisation org bank brand product item file host street city country state
    place venue hotel school team project event store merchant vendor font class package app site airport
    station"""
)
_FOR_HEADERS = (*NUMBER_LABELS[:-1], STREET, ADDRESS, SURE_NAME, LIKELY_NAME, POSSIBLE_NAME)


def pattern_of(label: Label) -> str:
    return label.spellings.replace(" ", "[ _.-]?")


def trigger_of(label: Label) -> str:
    """The label at the start of a word, or as the next word of a name in camel case."""
    spellings = pattern_of(label)
    return rf"(\b|_)(?i:{spellings})|[a-z]({_capitalised(spellings)})"


def _capitalised(spellings: str) -> str:
    words = compiled(r"(?<![\w.\]?)])[a-z]").sub(lambda letter: letter[0].upper(), spellings)
    return compiled(r"(?<=\]\?)[a-z]").sub(lambda letter: f"[{letter[0]}{letter[0].upper()}]", words)


def names_a_thing(label_text: str) -> bool:
    """Such as `company_name`."""
    words = words_of(label_text)
    return len(words) > 1 and words[-2] in _NOT_PEOPLE


@lru_cache(maxsize=4096)
def label_of(header: str) -> Label | None:
    """What a whole key or column header stands for: its last words decide."""
    words = words_of(header.partition("(")[0])
    while words:
        phrase = " ".join(words)
        for label in _FOR_HEADERS:
            other_scripts = f"|{label.other_scripts}" if label.other_scripts else ""
            if compiled(rf"\b(?:{pattern_of(label)})${other_scripts}").search(phrase):
                return None if label is POSSIBLE_NAME and names_a_thing(header) else label
        if words.pop() not in _QUALIFIERS:
            break
    return None
