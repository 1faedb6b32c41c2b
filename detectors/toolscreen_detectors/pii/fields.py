"""Values that stand after their label: in JSON, XML, forms, logs, queries and sentences."""

from collections.abc import Iterator
from functools import cache, lru_cache, partial

from toolscreen_detectors.pii import address_forms, addresses, labels, values
from toolscreen_detectors.pii.context import OTHER_NUMBERS
from toolscreen_detectors.pii.labels import Label
from toolscreen_detectors.pii.rule import Page, Rule, around, compiled, vocabulary, words_of
from toolscreen_detectors.pii.words import BLANK
from toolscreen_detectors.protocol import check_deadline
from toolscreen_detectors.spans import Span

MOST_WORDS_BETWEEN = 6

_INLINE_TAG = r"</?(?:t[dh]|d[dt]|span|b|i|em|strong|div|p|label|a|br|code|font|value|number|string)\b[^<>]{0,120}>"
_ATTRIBUTE = r" (?!value=|content=)[\w:-]+=(?:\"[^\"<>]{0,80}\"|'[^'<>]{0,80}')"
_UP_TO_DIGIT = rf"(?:[_ ]?\d(?=[\"']?\s?[:=>]))?(?:{_INLINE_TAG}|{_ATTRIBUTE}|\s++|[^\d]){{0,72}}+(?=\d)"
_NEUTRAL = vocabulary(
    """number numbers num no nr n value content is or and at on home work office mobile cell main primary secondary
    direct daytime evening us e code s str string"""
)
_ABOUT_SOMETHING_ELSE = (OTHER_NUMBERS - {"code", "date"}) | vocabulary(
    """phone tel fax card ssn account routing zip limit fee paid charged costs revenue sales users issued expiry
    values"""
)
_NEXT_IN_LIST = r"[\"']?(?:[,;]| /| or| and)? [\"']?"
_SEPARATOR = (
    rf"(?:\(s\)|[_ ]?\d)?[\"'*\]`]{{0,2}}(?:{_ATTRIBUTE}){{0,4}}"
    rf"(?: {{0,24}}(?:=>|[:=>：]|(?=</))| (?:is|value=|content=))"
    rf"(?:{_INLINE_TAG}|\s{{1,40}}+|[*\[]|<!\[CDATA\[){{0,8}}+([\"']?)(?:{BLANK} ?)*+"
)
_VALUE = {
    '"': r"[^\"\r\n<]{1,160}",
    "'": r"(?:[^'\r\n<]|'(?=\w)){1,160}",
    "": r"(?:(?!\. [A-Z][a-z]* [a-z]|,\S|,? [\w-]+[:=]|  )[^\r\n\t<>|;\"*&，。；]){1,160}",
}
_LIVES_AT = (
    r"(?i)\b((lives?|living|resid(es?|ing)|located|situated|based|staying|office is|meet (you|me|us)|residence) at"
    r"|(lives?|lived|living) (in|on)|address( is| of| to| at| with)?"
    r"|(ship|deliver|mail|send|sent|mov|return)[a-z]*( it| one)? to):?\s+[\dA-Z?]"
)
# As the prefilter sees them: what joins a key to its value, then two capitalised words or a short Chinese one.
_JOINT = rf"([\"'*]* *[:=>]|</\w+>|\"? value=| \w+=\"\w+\">)([\s\"'*{BLANK}]|</?\w+>)*"
_TWO_WORDS = r"([A-Z?][A-Za-z?'.-]*,? ([a-z]+ )*[A-Z?]|\?\?\??[\n\"<])"
_LAST_NAME_KEY = rf"(?s).*(?i:{labels.pattern_of(labels.POSSIBLE_NAME)})(?=[\"'*]* *[:=><]|\"? value=| \w+=\")"


def _closes_a_tag(text: str, end: int) -> bool:
    opening = text.rfind("</", max(0, end - 48), end)
    return opening >= 0 and compiled(r"</[\w:.-]*").fullmatch(text, opening, end) is not None


@lru_cache(maxsize=4096)
def _announces(gap: str) -> bool:
    """Whether a label still speaks of the number that follows this much text."""
    gap, _, after_blanks = gap.partition(BLANK)
    if not compiled(rf"(?:{BLANK}|{_NEXT_IN_LIST})*").fullmatch(after_blanks):
        return False
    if gap.count("\n") > 2 or compiled(r"\|\s*\n|[$€£%]|\.\s+(?!Number|It|The n)[A-Z][a-z]").search(gap):
        return False
    gap = compiled(_INLINE_TAG).sub("\t", compiled(_ATTRIBUTE).sub("", gap))
    parts = compiled(r"(?s)([A-Za-z_]*)([^:=>\n\t]*)(.*)").fullmatch(gap)
    rest_of_key, prose, after_separator = map(words_of, parts.groups()) if parts else ([], [], [])
    if "<" in gap or (gap[:1] in "\"'" and "," in gap and prose and not _NEUTRAL.issuperset(prose)):
        return False
    return (
        _NEUTRAL.issuperset(rest_of_key + after_separator)
        and len(prose) <= MOST_WORDS_BETWEEN
        and _ABOUT_SOMETHING_ELSE.isdisjoint(prose)
    )


def _numbers(label: Label, text: str, start: int) -> Iterator[Span]:
    gap = compiled(_UP_TO_DIGIT).match(text, start)
    span = gap and values.number_at(label, text, start, gap.end())
    if not span or _closes_a_tag(text, start):
        return
    between = text[start : span.start]
    ends_a_header_row = between.strip('" \r|-') == "\n" and compiled(r"\"?[,;\t]\S| \|").match(text, span.end)
    # Past a placeholder, a value with a shape of its own is left to the rule for that shape.
    has_own_shape = BLANK in between and not text[span.start : span.end].isalnum()
    if ends_a_header_row or has_own_shape or not _announces(between):
        return
    yield span
    separator = r"\r?\n" if between.endswith("\n") else _NEXT_IN_LIST
    while label is not labels.BIRTH and (more := compiled(rf"{separator}(?=[+(]{{0,2}}(\d))").match(text, span.end)):
        if not (span := values.number_at(label, text, more.end(), more.start(1))):
            return
        yield span


def _text(label: Label, text: str, start: int) -> Iterator[Span]:
    separator = compiled(_SEPARATOR).match(text, start)
    value = separator and compiled(_VALUE[separator[1]]).match(text, separator.end())
    if not separator or not value or _closes_a_tag(text, start):
        return
    if label is labels.POSSIBLE_NAME and labels.names_a_thing(text[max(0, start - 24) : start].rpartition("\n")[2]):
        return
    is_code = "=" in separator[0] and not separator[1] and separator[0].endswith(" ")
    if not is_code and not compiled(r" ?[:=]").match(text, value.end()):
        yield from values.in_field(label, text, *value.span())


def _after(label: Label, page: Page, end: int) -> Iterator[Span]:
    """The trigger has read one character past the label."""
    return (_numbers if label in labels.NUMBER_LABELS else _text)(label, page.text, end - 1)


def _under_parent(page: Page, end: int) -> Iterator[Span]:
    """JSON such as `{"card": {"brand": "visa", "number": "..."}}`."""
    keys = page.field_at(end - 1).keys
    label = labels.label_of(keys[-2].removesuffix("s")) if len(keys) > 1 and len(keys[-2]) < 40 else None
    if label and label in labels.NUMBER_LABELS:
        yield from values.in_field(label, page.text, end - 1, end + 40)


def _two_words(page: Page, end: int) -> Iterator[Span]:
    """The trigger has read on into the value, since `name` is too common a key to look at each time."""
    if key := compiled(_LAST_NAME_KEY).match(page.text, max(0, end - 90), end):
        yield from _text(labels.POSSIBLE_NAME, page.text, key.end())


@cache
def _in_other_scripts() -> dict[str, Label]:
    every = (*labels.NUMBER_LABELS, labels.ADDRESS, labels.SURE_NAME)
    spelt = [(spelling, label) for label in every for spelling in label.other_scripts.split("|") if spelling]
    return {case(spelling): label for spelling, label in spelt for case in (str, str.capitalize, str.upper)}


def in_other_scripts(page: Page) -> Iterator[Span]:
    """Labels and addresses that the prefilter cannot see."""
    text, spellings = page.text, _in_other_scripts()
    for match in compiled("|".join([*spellings, *address_forms.IN_OTHER_SCRIPTS])).finditer(text):
        check_deadline(page.deadline)
        label = spellings.get(match[0])
        if label is None:
            if address := around("|".join(address_forms.IN_OTHER_SCRIPTS.values()), text, match.end(), 60):
                yield Span(*address.span(), addresses.CATEGORY)
        elif label in labels.NUMBER_LABELS:
            yield from _numbers(label, text, match.end())
        else:
            yield from _text(label, text, match.end())


_EAGER_LABELS = (*labels.NUMBER_LABELS, labels.STREET, labels.ADDRESS, labels.SURE_NAME, labels.LIKELY_NAME)
RULES = [
    *(Rule(rf"({labels.trigger_of(label)})[^a-z]", partial(_after, label)) for label in _EAGER_LABELS),
    Rule(rf"({labels.trigger_of(labels.POSSIBLE_NAME)}){_JOINT}{_TWO_WORDS}", _two_words),
    Rule(r"\n(number|value|no): [\d+(]", _under_parent),
    Rule(_LIVES_AT, lambda page, end: addresses.after_wording(page.text, end - 1)),
]
