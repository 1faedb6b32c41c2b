"""Street addresses: a street with its house number, then the flat, town and postcode that follow it."""

import re
from collections.abc import Iterator

from toolscreen_detectors.pii import streets
from toolscreen_detectors.pii.rule import Page, Rule, Span, around, compiled, names_tagger
from toolscreen_detectors.pii.words import BLANK

CATEGORY = "STREET_ADDRESS"

_CAPITAL = r"[A-ZÀ-ÖØ-ÞĀ-ſΆ-ΫЀ-Я]"
_WORD = rf"{_CAPITAL}[^\W\d_]*+(?:['’-][^\W\d_]++)*+"
_ABBREVIATED = rf"(?:(?:[NSEW]|St|Ste|Mt|Ft|Dr|Jr|{_CAPITAL})\.|{_WORD})"
_PARTICLE = (
    r"(?:(?:d[aeiou]s?|del|dell[aeio]|dei|l[ae]s?|los|van|von|der|den|am|an|im|of|the|upon|on|sur|en) |[dl]['’])"
)
_NAME = rf"{_PARTICLE}{{0,2}}{_ABBREVIATED}(?: {_PARTICLE}{{0,2}}{_ABBREVIATED}){{0,3}}"
_NUMBER = r"\d{1,6}(?:[A-Za-z]| bis)?(?:[/-]\d{1,4}[A-Za-z]?)?(?![\w%]|[.:,-]\d\d?\b|[.:/-]\d)"
_HOUSE = rf"(?<![\w$€£.:/-])(?:(?:H\.)?No\.? ?)?(?:\d{{1,6}} ){{0,2}}?{_NUMBER}"
_UNIT = rf"(?:(?i:{streets.UNITS})\b\.? ?#? ?(?:[A-Z]?-?\d{{1,5}}[A-Za-z]?|[A-Z])|# ?\d[\w-]{{0,6}}|\d{{1,3}}(?:st|nd|rd|th) [Ff]loor)(?!\w)"
_UNIT_FIRST = rf"(?:\b{_UNIT},? )?"
_COMPASS = r"(?: (?:[NS][EW]?|[EW]|North|South|East|West)\b(?!['’]))?"
_LETTERED_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
_NUMBERED_POSTCODE = r"\d{4} ?[A-Z]{2}|\d{5}-\d{3,4}|\d{2,4}[ -]\d{3}|\d{3} \d\d|\d{4,6}"
_POSTCODE = rf"(?:{_LETTERED_POSTCODE}|{_NUMBERED_POSTCODE})(?![\w%]|[.:/-]\d)"
_BREAK = r"(?:[ ,.]{0,2}\r?\n[\s,>]{0,16}+|\.?, |\.? - | |,? ?<br ?/?>\s{0,16}+)"
_PLACE = rf"{_NAME}(?![\w@]|\.\w| ?:)"

_ENGLISH = rf"{_UNIT_FIRST}{_HOUSE},? ((?:(?:{_ABBREVIATED}|\d{{1,3}}(?i:st|nd|rd|th)) ){{1,5}}{_WORD})"
_LOWER_CASE = rf"{_HOUSE} (?:(?!(?:{streets.NOT_STREET_NAMES}) )(?:[A-Za-z]++|\d++(?:st|nd|rd|th)) ){{1,3}}(?:{streets.PLAIN_TYPES})\b"
_TYPE_IN_LOWER_CASE = rf"{_UNIT_FIRST}{_HOUSE} {_WORD} ([a-z]{{3,10}})(?=[,\r\n])"
_TYPE_FIRST = (
    rf"{_HOUSE},? (?i:{streets.TYPES_FIRST}) {_PARTICLE}{{0,2}}[^\W\d][\w'’-]*+(?: {_NAME})?(?: {_NUMBER})?"
    rf"|(?<!\w)(?:{_HOUSE} )?(?:{streets.TYPES_FIRST_AS_WRITTEN}) {_NAME},? (?:(?i:n[º°or]?\.?) ?)?(?!\d{{5}}|(?:19|20)\d\d){_NUMBER}"
)
_TYPE_LAST = (
    rf"(?<![\w-])(?:{_HOUSE} )?(?:(?:{_WORD} |{_CAPITAL}[\w-]{{1,40}}-)(?:Straße|Strasse|Str|Weg|Gasse|Platz|Allee|Ring)|(?:{_CAPITAL}\w+er )?{_CAPITAL}[\w-]{{1,40}}?(?:{streets.ENDINGS})"
    rf"|{_WORD} (?:{streets.TYPES_LAST}))\.? (?:No[:.] ?)?{_NUMBER}"
)
_NAMED_STREET = rf"(?<!\w)(?:{_HOUSE} )?(?:{_WORD} ){{1,2}}(?:Street|Road|Avenue|Boulevard|Lane),? (?!19\d\d|20\d\d)\d{{1,4}}(?=, |\.?$|\.?\n)"
_BOX = r"\b(?i:P\.? ?O\.? ?Box|Post Office Box|Postfach|Postbus|Postboks|Apartado|(?:PSC|Unit) \d{1,5},? Box) #?\d{1,6}\b|\bUS(?:NS|NV|S|CGC) \w+(?=\s+FPO)"
_ANY_STREET = rf"{_UNIT_FIRST}(?:{_HOUSE},? {_NAME}(?: [a-z]{{1,8}}\.?(?= \d))?(?:,? {_NUMBER})?|(?<!\w){_NAME}(?: [a-z]{{1,8}}\.)?,? {_NUMBER})"
_ENDS_IN_STATE = rf"{_HOUSE},? (?=[A-Z\d])(?:[\w.'’#-]++,?(?: |\r?\n)){{1,8}}?(?=(?:{streets.STATES}),? \d{{5}}\b)"
_ENDS_IN_POSTCODE = (
    rf"({_ANY_STREET})(?:(?:, |\r?\n)(?!19\d\d|20\d\d)(?:\d{{4,5}}|\d\d-\d{{3}}) {_CAPITAL}[^\W\d]"
    rf"|(?:{_BREAK}{_PLACE}){{1,3}}?{_BREAK}(?:{_LETTERED_POSTCODE}|(?:{streets.AUSTRALIAN_STATES}),? \d{{4}}))"
)
_HAN = "(?:(?![是在的为于址我了到住寄至])[一-鿿])"
CHINESE_HOUSE_NUMBER = r"[路街道巷同弄][甲乙东西南北]?\d{1,5}[号號]"
_CHINESE = (
    rf"(?:{_HAN}{{2,3}}(?:省|自治区))?(?:{_HAN}{{2,3}}市)?(?:{_HAN}{{1,7}}[区县镇]){{0,2}}"
    rf"{_HAN}{{1,7}}(?:路|街|大道|巷|胡同|弄)[甲乙东西南北]?\d{{1,5}}[号號]"
    rf"(?:[院楼]|{_HAN}{{0,6}}?[A-Z\d]{{1,5}}(?:号楼|单元|[号栋幢座楼层室])){{0,5}}+"
)


def with_the_rest(text: str, start: int, end: int) -> Iterator[Span]:
    """A street and what follows it, in as many spans as it takes to leave `<br>` tags standing."""
    end = _end_of(rf"{_COMPASS}(?:{_BREAK}{_UNIT}){{0,3}}", text, end)
    to_postcode = rf"(?:{_BREAK}{_PLACE}){{0,4}}?{_BREAK}{_POSTCODE}(?:(?<=\d) {_PLACE}|(?<=[A-Z]) (?=\w\w\w){_PLACE})?(?:, {_PLACE})?"
    postcode = compiled(to_postcode).match(text, end, end + 160)
    starts_a_row = postcode and compiled(r"\n\d+$").search(postcode[0])
    end = postcode.end() if postcode and not starts_a_row else _end_of(rf"(?:\.?, {_PLACE}){{0,3}}", text, end)
    for line in compiled(r"(?:<br ?/?>|[\s,])*+([^<]*[^\s,<])").finditer(text, start, end):
        yield Span(*line.span(1), CATEGORY)


def _end_of(optional: str, text: str, position: int) -> int:
    match = compiled(optional).match(text, position, position + 160)
    return match.end() if match else position


def in_field(text: str, start: int, end: int, is_street: bool) -> Iterator[Span]:
    """The value of a field for an address. Such fields also hold e-mail, network and memory addresses."""
    value = text[start:end].rstrip(" \t\r,;.")
    if compiled(rf"[@=:{{}}()\[\]_\\{BLANK}]|0x|//").search(value) or not 1 < len(value.split()) + is_street < 20:
        return
    has_name = compiled(rf"{_CAPITAL}[^\W\d]{{2}}").search(value)
    has_number = compiled(r"(?<![\w.])\d{1,6}[A-Za-z]?\b(?!\.\d)").search(value)
    is_sentence = len(compiled(r"\b[a-z]{2,}\b").findall(value)) > 3
    ends_in_type = value.split()[-1].lower() in streets.SURE_TYPES
    if not is_sentence and (has_name and (has_number or is_street or ends_in_type) or has_number and ends_in_type):
        yield from with_the_rest(text, start, start + len(value))
    elif compiled(r"[一-鿿]{2}.*(?:\d|[路街区村])").match(value) and len(value) < 60:
        yield Span(start, start + len(value), CATEGORY)


def after_wording(text: str, start: int) -> Iterator[Span]:
    """After "lives at" and the like, a name with a number is enough."""
    match = compiled(_ANY_STREET).match(text, start, start + 120)
    if match and not _has_calendar_word(match[0]):
        yield from with_the_rest(text, *match.span())


def _has_calendar_word(street: str) -> bool:
    return not streets.CALENDAR.isdisjoint(street.lower().split())


def _english(page: Page, end: int) -> Iterator[Span]:
    """A number, a few capitalised words and a type of street."""
    text = page.text
    ahead = compiled(r"[A-Za-z]+").findall(text[max(0, end - 2) : end + 60].lower())
    if streets.TYPES.isdisjoint(ahead) or not (match := around(_ENGLISH, text, end, 80)):
        return
    number, names = text[match.start() : match.start(1)], match[1].split(" ")
    kinds = [name.lower().rstrip(".") for name in names]
    for last in range(len(names) - 1, 0, -1):
        if kinds[last] not in streets.TYPES or kinds[0] in streets.NOT_FIRST_WORDS:
            continue
        street_end = match.start(1) + len(" ".join(names[: last + 1]).rstrip("."))
        spans = list(with_the_rest(text, match.start(), street_end))
        has_flat_or_postcode = compiled(r"\d").search(text, street_end, spans[-1].end)
        if has_flat_or_postcode or _is_street(number, names[0], kinds[last], ends_there=last + 1 == len(names)):
            yield from spans
            return


def _is_street(number: str, name: str, kind: str, *, ends_there: bool) -> bool:
    is_year = compiled(r"(?:19|20)\d\d,? ").fullmatch(number)
    if kind in streets.SURE_TYPES:
        return not (is_year and "," in number) and name.lower() not in streets.CALENDAR
    if is_year or "," in number or not ends_there or not name.istitle():
        return False
    if kind in streets.EVERYDAY_TYPES:
        return len(number) > 3 and names_tagger().may_be_name(name)
    return len(number) > 2


def _street(trigger: str, pattern: str) -> Rule:
    def look(page: Page, end: int) -> Iterator[Span]:
        if match := around(pattern, page.text, end, 90):
            yield from with_the_rest(page.text, *match.span())

    return Rule(trigger, look)


def _type_in_lower_case(page: Page, end: int) -> Iterator[Span]:
    match = around(_TYPE_IN_LOWER_CASE, page.text, end - 1, 60)
    if match and match[1] in streets.TYPES:
        spans = list(with_the_rest(page.text, *match.span()))
        if spans[-1].end > match.end():
            yield from spans


def _before_unit(page: Page, end: int) -> Iterator[Span]:
    match = around(rf"{_ANY_STREET}\.?{_BREAK}{_UNIT}", page.text, end, 90)
    if match and not _has_calendar_word(match[0]):
        yield from with_the_rest(page.text, *match.span())


def _before_state(page: Page, end: int) -> Iterator[Span]:
    """Whatever stands between a house number and a state with its ZIP code."""
    for match in compiled(_ENDS_IN_STATE).finditer(page.text, max(0, end - 100), end + 1):
        if match.end() > end - 12:
            yield from with_the_rest(page.text, match.start(), match.start() + len(match[0].rstrip(", \r\n")))


def _before_postcode(page: Page, end: int) -> Iterator[Span]:
    """Any name with a house number, if a postcode that is no year comes next."""
    match = around(_ENDS_IN_POSTCODE, page.text, end, 100)
    if match and not _has_calendar_word(match[0]):
        yield from with_the_rest(page.text, *match.span(1))


def _after_unit(page: Page, end: int) -> Iterator[Span]:
    """A flat in a street that is given without a house number."""
    match = around(rf"\b{_UNIT}{_BREAK}{_WORD} ([^\W\d]+)", page.text, end, 60)
    if match and match[1].lower() in streets.TYPES:
        yield from with_the_rest(page.text, *match.span())


def chinese(text: str, end: int) -> re.Match[str] | None:
    return around(_CHINESE, text, end, 50)


_ASCII = str.maketrans({letter: "." for letter in "ßäåéíóúçøıİę"})
RULES = [
    Rule(
        r"\b\d{1,6}[A-Za-z]?,? ([A-Z?][A-Za-z?'.-]*|\d+(st|nd|rd|th|ST|ND|RD|TH)) ([A-Z?][A-Za-z?. ]|\d+(st|nd|rd|th) )",
        _english,
    ),
    _street(rf"\d \w+ (\w+ )?(\w+ )?({streets.PLAIN_TYPES})\b", _LOWER_CASE),
    _street(
        rf"\d,? (?i:{streets.TYPES_FIRST.translate(_ASCII)}) [A-Za-z?]|\b({streets.TYPES_FIRST_AS_WRITTEN.translate(_ASCII)}) [A-Zdl?]",
        _TYPE_FIRST,
    ),
    _street(
        rf"(?i)({streets.ENDINGS.translate(_ASCII)}| ({streets.TYPES_LAST.translate(_ASCII)}))\.? (No[:.] ?)?\d",
        _TYPE_LAST,
    ),
    _street(r"(Street|Road|Avenue|Boulevard|Lane),? \d", _NAMED_STREET),
    _street(r"(?i:(Box|Postfach|Postbus|Postboks|Apartado) #?\d)|\bUS(NS|NV|S|CGC) ", _BOX),
    Rule(r"\d [A-Z][a-z]+ [a-z]{3,10}[,\r\n]", _type_in_lower_case),
    Rule(r"\b(Apt|Apartment|Suite|Flat)\.? #?\d", _before_unit),
    Rule(r"\b(Apt\.?|Flat|Studio|Unit) \w+(,? |\r?\n)[A-Z][a-z]", _after_unit),
    Rule(r"[a-z?.],? \d[\w/-]*(, |\r?\n)(\d{4,5}|\d\d-\d{3}) [A-Z?]", _before_postcode),
    Rule(rf"\s([A-Z]{{1,2}}\d[A-Z\d]? \d[A-Z][A-Z\d]|({streets.AUSTRALIAN_STATES}),? \d{{4}})\b", _before_postcode),
    Rule(r"[a-zA-Z],? [A-Z]{2},? \d{5}\b", _before_state),
]
