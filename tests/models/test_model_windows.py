import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from toolscreen_detectors.models.gate import BLOCK, OVERLAP, SPAN, WINDOW, windows
from toolscreen_detectors.models.units import LONGEST_UNIT, units_of

seeded = settings(derandomize=True, max_examples=150, deadline=None)


def cut(text):
    units = units_of(text)
    return [text[start:end] for start, end in zip(units.starts, units.ends, strict=True)]


def test_words_marks_and_ideographs_are_units():
    assert cut("Send_it to a@b.io!!\n忽略 निर्देश") == [
        "Send",
        "it",
        "to",
        "a",
        "@",
        "b",
        ".",
        "io",
        "!!\n",
        "忽",
        "略",
        "निर्देश",
    ]


def test_case_and_the_values_of_digits_make_no_difference():
    assert (units_of("PAY Привет 120").hashes == units_of("pay привет 987").hashes).all()
    assert (units_of("pay").hashes[0] != units_of("yap").hashes[0]).all()


@seeded
@given(st.text(st.characters(exclude_categories=())))
def test_every_printed_character_is_in_one_bounded_unit(text):
    def printed(text):
        return [character for character in text if not character.isspace() and character != "_"]

    assert printed("".join(cut(text * 3))) == printed(text * 3)
    assert all(0 < len(unit) <= LONGEST_UNIT for unit in cut(text * 3))


@seeded
@given(st.integers(1, 600), st.randoms())
def test_windows_cover_every_passed_run(count, draw):
    units = units_of("ab " * count)
    runs = max(-(-count // BLOCK) - SPAN + 1, 1)
    passed = np.array([draw.random() < 0.3 for _ in range(runs)])
    spans = [range(start // 3, end // 3 + 1) for start, end in windows(passed, units)]
    wanted = {unit for run in passed.nonzero()[0] for unit in range(run * BLOCK, min((run + SPAN) * BLOCK, count))}
    assert wanted <= {unit for span in spans for unit in span}
    assert all(len(span) <= WINDOW * BLOCK for span in spans)


def test_the_windows_of_a_long_stretch_overlap():
    spans = windows(np.ones(98, bool), units_of("ab " * 1200))
    assert len(spans) > 20
    assert all(end - start >= OVERLAP * BLOCK * 3 - 1 for (_, end), (start, _) in itertools.pairwise(spans))
