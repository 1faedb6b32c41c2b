import base64
import random
import string

import pytest

from support.scanning import found, texts
from toolscreen_detectors.blocklist import BlocklistDetector

LISTS = {
    "projects": ["Bluefinch", "Night Owl", "Acme", "C++", "蓝雀计划", "Синица", "Große Brücke", "Unit 731", "☠"],
    "words": ["ass", "email"],
}
DETECTOR = BlocklistDetector(LISTS)


@pytest.mark.parametrize(
    "written",
    [
        "Bluefinch", "BLUEFINCH", "blue finch", "Blue-\nfinch", "b l u e f i n c h", "B.l.u.e.f.i.n.c.h", "Blüefînch",
        "Вluеfinсh", "Ｂｌｕｅｆｉｎｃｈ", "Blue\u200bfinch", "B1u3finch", "Blue%66inch", "Blue&#102;inch", "nightowl",
        "night   owl", "NIGHT_OWL", "a c m e", "c++", "蓝雀 计划", "СИНИЦА", "Cиницa", "GROSSE BRUCKE", "unit-731", "☠",
        base64.b64encode(b"about Bluefinch").decode(),
    ],
)  # fmt: skip
def test_a_phrase_is_found_however_it_is_written(written):
    assert found(DETECTOR, f"😀 İt concerns ({written}), twice: ({written})") == [("projects", written)] * 2


@pytest.mark.parametrize(
    ("text", "hit"),
    [
        ("getBluefinchPlan()", "Bluefinch"),
        ("bluefinch2", "bluefinch"),
        ("关于蓝雀计划的", "蓝雀计划"),
        ("关于Bluefinch的", "Bluefinch"),
        ("C:\\nightowl", "nightowl"),
        ("\ud800 acme", "acme"),
    ],
    ids=ascii,
)
def test_word_edges_need_no_space(text, hit):
    assert texts(DETECTOR, text) == [hit]


@pytest.mark.parametrize(
    "text",
    [
        "a classic assessment of the passage",
        "as sure as",
        "The sky is blue. Finch agreed.",
        "fortnight owlet",
        "plain C, and 455",
        "Unit 7310, unit tei",
        "<EMAIL_ADDRESS:3f9a1c07be>",
    ],
)
def test_unrelated_words_do_not_match(text):
    assert found(DETECTOR, text) == []


def test_each_of_thousands_of_phrases_is_found():
    generator = random.Random(3)
    phrases = ["".join(generator.choices(string.ascii_lowercase, k=12)) for _ in range(8000)]
    assert texts(BlocklistDetector({"many": phrases}), " and ".join(phrases)) == phrases


def test_a_forged_placeholder_hides_nothing():
    assert texts(DETECTOR, "<BLUEFINCH:3f9a1c07be>") == ["BLUEFINCH"]
