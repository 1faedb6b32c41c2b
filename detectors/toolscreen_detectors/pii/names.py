"""Names in a field or column that is meant for names, and Chinese names in running text."""

from collections.abc import Iterator
from functools import lru_cache

from toolscreen_detectors.pii import labels
from toolscreen_detectors.pii.labels import Label
from toolscreen_detectors.pii.rule import PERSON, compiled, names_tagger, vocabulary
from toolscreen_detectors.pii.words import BLANK
from toolscreen_detectors.spans import Span

_WORD = r"[^\W\d_a-z][^\W\d_]*+(?:[\u0300-\u036f\u0900-\u0dff'’·-]+[^\W\d_]*+)*?(?<!['’-])"
_PART = rf"(?:[A-Z]\.|{_WORD}(?![\w\u0900-\u0dff]|['’-]\w\w))"
_PARTICLE = r"(?:(?:d[aeiou]s?|del|della|la|le|van|von|der|den|ten|ter|bin|ibn|al|el|y) |al-|el-|d['’])"
_TITLE = r"(?:(?:Mrs?|Ms|Mx|Miss|Dr|Prof|Herr|Frau|Mme|Sra?|Dra|Dott|Sig|Ing|Lic)\.? )*+"
_SURNAME_FIRST = rf"(?:{_PART}, (?={_PART}(?: {_PART})?\s*$))?"
_PARTS = rf"{_PARTICLE}{{0,2}}{_PART}(?: {_PARTICLE}{{0,2}}{_PART}){{0,4}}"
_NAME = rf"{_TITLE}({_SURNAME_FIRST}{_PARTS})(?![\w@/(=]|\.[a-z]| ?:)"
_LOWER_CASE = r"([a-z]{2,20}(?: [a-z]{2,20}){0,2})\s*$"
_NO_NAMES = vocabulary(
    """none null nil n na unknown true false string str text optional required name first last redacted anonymous
    test user customer admin varchar any not the tbd yes no"""
)
# The common surnames that seldom begin an everyday word.
_CHINESE_SURNAME = (
    "[王李张刘陈杨赵吴周徐孙朱胡郭何罗郑梁谢宋唐韩冯邓曹彭曾肖董袁潘蒋蔡杜魏吕丁沈姚卢崔谭汪廖贾邹孟邱尹薛侯]"
)
_CHINESE = rf"{_CHINESE_SURNAME}\w\w?"
_INTRODUCED = rf"(?:(?<=客户|用户|我叫|我是|病人|员工){_CHINESE_SURNAME}[一-鿿]{{1,2}}?(?=[的\W]|先生|女士|$))"
_ADDRESSED = rf"{_CHINESE_SURNAME}[一-鿿]{{0,2}}?(?=先生|女士|小姐)"
_UNSPACED = r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af·]"


def in_field(label: Label, text: str, start: int, end: int) -> Iterator[Span]:
    value = text[start:end]
    # What follows a name that is already gone may be anything.
    doubtful = BLANK in text[max(0, start - 2) : start]
    if found := _name_in(value, labels.POSSIBLE_NAME if doubtful else label):
        yield Span(start + found[0], start + found[1], PERSON)


def in_chinese(text: str) -> Iterator[Span]:
    """The tagger goes by capital letters, so these are known by "customer" before them or "Mr" after them."""
    if not text.isascii() and compiled(_CHINESE_SURNAME).search(text):
        for name in compiled(f"{_INTRODUCED}|{_ADDRESSED}").finditer(text):
            yield Span(*name.span(), PERSON)


@lru_cache(maxsize=4096)
def _name_in(value: str, label: Label) -> tuple[int, int] | None:
    if not value.isascii() and (match := compiled(rf"{_UNSPACED}+(?: {_UNSPACED}+)?").match(value)):
        is_name = len(match[0]) <= 8 if label is not labels.POSSIBLE_NAME else compiled(_CHINESE).fullmatch(value)
        return match.span() if is_name else None
    match = compiled(_NAME).match(value)
    is_sure = match is not None and label is labels.SURE_NAME
    if not match and label is labels.SURE_NAME:
        match = compiled(_LOWER_CASE).match(value)
    if not match or len(match[1]) < 2 or match[1].split()[0].lower() in _NO_NAMES:
        return None
    if is_sure:
        return match.span(1)
    if value[match.end() :].lstrip(" ,")[:1].islower() and label is labels.LIKELY_NAME:
        return None  # "Customer: Taco Bell is fine" is a line of dialogue
    key = "name: "
    spans = names_tagger().find(key + match[1].title())
    missed_words = (key + match[1])[len(key) : spans[0].start].split() if spans else []
    if not spans or not all(map(names_tagger().may_be_name, missed_words)):
        return None
    length = spans[-1].end - len(key)
    if label is labels.POSSIBLE_NAME and (" " not in match[1][:length] or match[1][length:].count(" ") > 1):
        return None
    return match.start(1), match.start(1) + length
