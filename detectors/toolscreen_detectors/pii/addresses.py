"""Street addresses: a street with its house number, then the flat, town and postcode that follow it."""

from collections.abc import Callable, Iterator

from toolscreen_detectors.pii import address_forms as forms
from toolscreen_detectors.pii import streets
from toolscreen_detectors.pii.rule import Page, Rule, around, compiled, names_tagger
from toolscreen_detectors.pii.words import BLANK
from toolscreen_detectors.spans import Span

CATEGORY = "STREET_ADDRESS"
LONGEST_REST = 160


def with_the_rest(text: str, start: int, end: int) -> Iterator[Span]:
    """A street and what follows it, in as many spans as it takes to leave `<br>` tags standing."""
    end += len(_read(forms.THEN_UNITS, text, end))
    has_unit = compiled(forms.ENDS_IN_UNIT).search(text, max(start, end - 24), end)
    rest = _read(forms.THEN_POSTCODE, text, end)
    if not rest or compiled(r"\n\d+$").search(rest):  # a bare number on a new line starts the next row of a table
        rest = _read(forms.AFTER_A_UNIT if has_unit else forms.THEN_PLACES, text, end)
    for part in compiled(r"(?:<br ?/?>|[\s,])*+([^<]*[^\s,<])").finditer(text, start, end + len(rest)):
        yield Span(*part.span(1), CATEGORY)


def _read(pattern: str, text: str, position: int) -> str:
    match = compiled(pattern).match(text, position, position + LONGEST_REST)
    return match[0] if match else ""


def in_field(text: str, start: int, end: int, is_street: bool) -> Iterator[Span]:
    """The value of a field for an address. Such fields also hold e-mail, network and memory addresses."""
    value = text[start:end].rstrip(" \t\r,;.")
    if compiled(rf"[@=:{{}}()\[\]_\\{BLANK}]|0x|//").search(value) or not 1 < len(value.split()) + is_street < 20:
        return
    has_name = compiled(rf"{forms.CAPITAL}[^\W\d]{{2}}").search(value)
    has_number = compiled(r"(?<![\w.])\d{1,6}[A-Za-z]?\b(?!\.\d)").search(value)
    is_sentence = len(compiled(r"\b[a-z]{2,}\b").findall(value)) > 3
    ends_in_type = value.split()[-1].lower() in streets.SURE_TYPES
    if not is_sentence and sum(map(bool, (has_name, has_number, ends_in_type or is_street))) > 1:
        yield from with_the_rest(text, start, start + len(value))
    elif compiled(r"[一-鿿]{2}.*(?:\d|[路街区村])").match(value) and len(value) < 60:
        yield Span(start, start + len(value), CATEGORY)


def after_wording(text: str, start: int) -> Iterator[Span]:
    """After "lives at" and the like, a name with a number is enough."""
    match = compiled(forms.ANY_STREET).match(text, start, start + 120)
    if not match or _has_calendar_word(match[0]):
        return
    last_word = text[max(0, start - 8) : start].lower().split()[-1:]
    could_be_a_version = not match[0][0].isdigit() and last_word in (["to"], ["in"], ["on"])
    if not could_be_a_version:  # as in "move to Python 3" and "live on Channel 4"
        yield from with_the_rest(text, *match.span())


def _has_calendar_word(street: str) -> bool:
    return not streets.CALENDAR.isdisjoint(street.lower().split())


def _english(page: Page, end: int) -> Iterator[Span]:
    """A number, a few capitalised words and a type of street."""
    text = page.text
    ahead = compiled(r"[A-Za-z]+").findall(text[max(0, end - 2) : end + 60].lower())
    if streets.TYPES.isdisjoint(ahead) or not (match := around(forms.ENGLISH, text, end, 80)):
        return
    number, names = text[match.start() : match.start(1)], match[1].split(" ")
    kinds = [name.lower().rstrip(".") for name in names]
    for last in range(len(names) - 1, 0, -1):
        if kinds[last] not in streets.TYPES or kinds[0] in streets.NOT_FIRST_WORDS:
            continue
        street_end = match.start(1) + len(" ".join(names[: last + 1]).rstrip("."))
        spans = list(with_the_rest(text, match.start(), street_end))
        has_flat_or_postcode = compiled(r"\d").search(text, street_end, spans[-1].end)
        ends_there = last + 1 == len(names)
        is_placed = ends_there and kinds[last] in streets.BRITISH_TYPES and _is_placed(text, match.start(), street_end)
        if has_flat_or_postcode or is_placed or _is_street(number, names[0], kinds[last], ends_there=ends_there):
            yield from spans
            return


def _is_placed(text: str, start: int, end: int) -> bool:
    before = compiled(r"\b(?:at|to|of|from|outside|house,|home,|address:) $").search(text, max(0, start - 12), start)
    is_plain = compiled(r"\d{1,3}[a-z]?(?: [A-Z][a-z']+){2,3}").fullmatch(text, start, end)
    return bool(is_plain and (before or compiled(r", [A-Z][a-z]").match(text, end)))


def _is_street(number: str, name: str, kind: str, *, ends_there: bool) -> bool:
    is_year = compiled(r"(?:19|20)\d\d,? ").fullmatch(number)
    if kind in streets.SURE_TYPES:
        return not (is_year and "," in number) and name.lower() not in streets.CALENDAR
    if is_year or "," in number or not ends_there or not (name.istitle() or name in streets.DIRECTIONS):
        return False
    if kind in streets.EVERYDAY_TYPES or kind in ("side", "end", "yard"):
        return len(number) > 3 and names_tagger().may_be_name(name)
    return len(number) > 2


def _street(trigger: str, pattern: str) -> Rule:
    def look(page: Page, end: int) -> Iterator[Span]:
        if match := around(pattern, page.text, end, 90):
            yield from with_the_rest(page.text, *match.span())

    return Rule(compiled(r"[^ -~]").sub(".", trigger), look)  # the prefilter sees no accents


def _type_in_lower_case(page: Page, end: int) -> Iterator[Span]:
    match = around(forms.TYPE_IN_LOWER_CASE, page.text, end - 1, 60)
    if match and match[1] in streets.TYPES:
        spans = list(with_the_rest(page.text, *match.span()))
        if spans[-1].end > match.end():
            yield from spans


def _before(pattern: str) -> Callable[[Page, int], Iterator[Span]]:
    """Any name with a house number, if a flat or a postcode comes next."""

    def look(page: Page, end: int) -> Iterator[Span]:
        match = around(pattern, page.text, end, 100)
        if match and not _has_calendar_word(match[0]):
            yield from with_the_rest(page.text, *match.span(1))

    return look


def _before_state(page: Page, end: int) -> Iterator[Span]:
    """Whatever stands between a house number and a state with its ZIP code."""
    for match in compiled(forms.BEFORE_STATE).finditer(page.text, max(0, end - 100), end + 1):
        if match.end() > end - 12:
            yield from with_the_rest(page.text, match.start(), match.start() + len(match[0].rstrip(", \r\n")))


def _after_unit(page: Page, end: int) -> Iterator[Span]:
    """A flat in a street that is given without a house number."""
    match = around(forms.AFTER_UNIT, page.text, end, 60)
    if match and match[1].lower() in streets.TYPES:
        yield from with_the_rest(page.text, *match.span())


_ORDINAL = r"\d+(st|nd|rd|th|ST|ND|RD|TH)"
_LETTERED_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]"
RULES = [
    Rule(rf"\b\d{{1,6}}[A-Za-z]?,? ([A-Z?][A-Za-z?'.-]*|{_ORDINAL}) ([A-Z?][A-Za-z?. ]|{_ORDINAL} )", _english),
    _street(rf"\d \w+ (\w+ )?(\w+ )?({streets.PLAIN_TYPES})\b", forms.LOWER_CASE),
    _street(rf"\d,? (?i:{streets.TYPES_FIRST}) [A-Za-z?]", forms.TYPE_FIRST),
    _street(rf"\b({streets.TYPES_FIRST_AS_WRITTEN}) [A-Zdl?]", forms.TYPE_FIRST),
    _street(rf"(?i)({streets.ENDINGS}|[ -](ring|{streets.TYPES_LAST}))\.? (No[:.] ?)?\d", forms.TYPE_LAST),
    _street(r"(Street|Road|Avenue|Boulevard|Lane),? \d", forms.NUMBER_LAST),
    _street(r"(?i:(Box|Postfach|Postbus|Postboks|Apartado) #?\d)|\bUS(NS|NV|S|CGC) ", forms.BOX),
    Rule(r"\d [A-Z][a-z]+ [a-z]{3,10}[,\r\n]", _type_in_lower_case),
    Rule(r"\b(Apt\.?|Flat|Studio|Unit) \w+(,? |\r?\n)[A-Z][a-z]", _after_unit),
    Rule(r"\b(Apt|Apartment|Suite|Flat)\.? #?\d", _before(forms.BEFORE_UNIT)),
    Rule(r"[a-z?.],? \d[\w/-]*(, |\r?\n)(\d{4,5}|\d\d-\d{3}) [A-Z?]", _before(forms.BEFORE_POSTCODE)),
    Rule(rf"\s({_LETTERED_POSTCODE}|({streets.AUSTRALIAN_STATES}),? \d{{4}})\b", _before(forms.BEFORE_POSTCODE)),
    Rule(r"[a-zA-Z],? [A-Z]{2},? \d{5}\b", _before_state),
]
