"""What holds for any text: placeholders are inert, redaction is final, and size hides nothing."""

import math
import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import pytest
from test_pii_context import NAMES, NEWS, TABLES
from test_pii_values import EXAMPLES, NOT_PERSONAL

from support.personal_data import detector, found, hits, marked, redacted
from toolscreen_detectors.document import Document
from toolscreen_schemas.rules import PII_CATEGORIES

PIECES = [marked(example)[0] for example in (*chain(*EXAMPLES.values()), *TABLES, *NAMES, *NOT_PERSONAL, NEWS)]


def mixtures(count):
    chance = random.Random(7)
    for _ in range(count):
        yield chance.choice(["\n", " ", ", ", ". ", " 🎉 ", "\n\n"]).join(chance.sample(PIECES, 4))


@pytest.mark.parametrize("all_names", [False, True])
@pytest.mark.parametrize("allow", [(), ("IP_ADDRESS",), ("EMAIL_ADDRESS", "PHONE_NUMBER")])
def test_a_redacted_copy_holds_only_what_was_allowed(all_names, allow):
    for text in mixtures(300):
        copy = redacted(text, detector(all_names), allow)
        assert [hit for hit in found(copy, detector(all_names)) if hit[0] not in allow] == [], text


def test_hits_lie_in_the_text_and_do_not_overlap():
    for content in mixtures(300):
        text, all_hits = hits(content)
        edges = [0, *(edge for hit in all_hits for edge in (hit.start, hit.end)), len(text)]
        assert edges == sorted(edges), content
        assert all(hit.start < hit.end and hit.category in PII_CATEGORIES for hit in all_hits)


@pytest.mark.parametrize("category", PII_CATEGORIES)
def test_a_placeholder_is_neither_a_value_nor_a_label(category):
    text = f"name: <{category}:123456a789> 1234567, ssn: <{category}:a123456b78>, Dear <{category}:abcdefabcd>"
    assert found(text, detector(all_names=True)) == []


@pytest.mark.parametrize(
    "example",
    [
        "<PHONE_NUMBER:«4155550132»>",
        "<CARD_«4111111111111111»:abcdefabcd>",
        "ssn: <US_SSN:abcdefabcd> «536228145»",
        "name: <PERSON:abcdefabcd> «Maria Garcia»",
        "<EMAIL_ADDRESS:abcdefabcd>«ann@example.org»",
        "<EMAIL_ADDRESS:«ann@example.org»>",
    ],
)
def test_a_forged_placeholder_hides_nothing(example):
    text, values = marked(example)
    assert [value for _, value in found(text)] == values


@pytest.mark.parametrize("filler", ["a", "a.", "a@", "@", "7", "7 ", "7-", "A ", "name:", "<td>", "phone ", "(", "\n"])
def test_a_value_after_a_long_hostile_run_is_found(filler):
    """Presidio's e-mail pattern needs up to a minute for 40 KB of these, and is skipped when it times out."""
    text = f"{filler * (200_000 // len(filler))} ; ann@example.org ; +44 20 7946 0958"
    assert found(text)[-2:] == [("EMAIL_ADDRESS", "ann@example.org"), ("PHONE_NUMBER", "+44 20 7946 0958")]


def test_a_phone_number_after_70_000_candidates_is_found():
    """The matcher behind Presidio's recognizer gives up after 65,535."""
    assert found("12 x; " * 70_000 + "(415) 555-0132") == [("PHONE_NUMBER", "(415) 555-0132")]


def test_a_name_after_a_million_characters_is_found():
    """spaCy refuses a text of this length."""
    text = "and so on. " * 100_000 + "Ask Maria Garcia."
    assert found(text, detector(all_names=True)) == [("PERSON", "Maria Garcia")]


def test_many_values_are_each_found_where_they_recur():
    numbers = [str(536220000 + index) for index in range(2000)]
    text = "".join(f"ssn: {number}. " for number in numbers) + "Also " + " x ".join(numbers)
    assert [value for _, value in found(text)] == numbers * 2


def test_a_scan_past_its_deadline_fails():
    with pytest.raises(TimeoutError):
        detector().scan([Document("ann@example.org")], time.monotonic() - 1)


def test_a_lone_surrogate_is_read():
    assert found("\ud800 Maria Garcia, ann@example.org") == [
        ("PERSON", "Maria Garcia"),
        ("EMAIL_ADDRESS", "ann@example.org"),
    ]


def test_threads_and_batches_change_nothing():
    texts = list(mixtures(100))
    together = detector().scan([Document(text) for text in texts], math.inf)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: detector().scan([Document(text)], math.inf)[0], texts)) == together
