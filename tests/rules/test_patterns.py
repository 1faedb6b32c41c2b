import pytest

from support.scanning import found, texts
from toolscreen_detectors.patterns import PatternDetector
from toolscreen_schemas.policy import Pattern


def detector(regex):
    return PatternDetector({"BADGE": Pattern(regex=regex)})


def test_offsets_are_code_points_and_disguises_are_undone():
    hits = found(detector(r"EMP-\d{4}"), "😀 工号 \ud800 EMP-1234, EMP\u200b-５678")
    assert hits == [("BADGE", "EMP-1234"), ("BADGE", "EMP\u200b-５678")]


def test_a_value_group_narrows_the_hit_and_anchors_mean_lines():
    assert texts(detector(r"^badge: (?P<value>\d+)$"), {"a": 1, "badge": 77, "b": 2}) == ["77"]


def test_a_placeholder_is_no_hit_but_its_neighbour_is():
    assert texts(detector("[0-9a-f]{10}"), "<BADGE:3f9a1c07be>00ff00ff00") == ["00ff00ff00"]


def test_a_forged_placeholder_hides_nothing():
    assert texts(detector(r"EMP_\d+"), "<EMP_20417:3f9a1c07be>") == ["EMP_20417"]


def test_a_pattern_that_would_backtrack_for_ever_finishes():
    assert found(detector("(a+)+$"), "a" * 100_000 + "!") == []


@pytest.mark.parametrize("regex", ["(unclosed", r"(?<=a)b", r"(a)\1", "x*"])
def test_a_bad_pattern_is_refused_by_name(regex, capfd):
    with pytest.raises(ValueError, match="pattern BADGE "):
        detector(regex)
    assert capfd.readouterr().err == ""
