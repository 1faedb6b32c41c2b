"""What is loaded and from where: Presidio, the operator's additions, and the saved triggers."""

import importlib
import subprocess
import sys

import pytest
from presidio_analyzer import Pattern, PatternRecognizer, pattern_recognizer

from support.personal_data import found, redacted
from toolscreen_detectors.pii import PersonalDataDetector, numbers, presidio
from toolscreen_detectors.pii.prefilter import Prefilter
from toolscreen_schemas.detector_settings import PiiSettings


class Badges(PatternRecognizer):
    def __init__(self):
        patterns = [Pattern("marked", r"\bEMP-\d{6}\b", 0.8), Pattern("bare", r"\b\d{6}\b", 0.05)]
        super().__init__("staff badge", patterns=patterns, context=["lanyard"])


class Endless(PatternRecognizer):
    def __init__(self):
        super().__init__("SLOW", patterns=[Pattern("slow", r"(a|aa)+\1b$", 0.8)])


def with_settings(**settings):
    return PersonalDataDetector(PiiSettings(**settings), all_names=True)


def test_the_default_detector_loads_no_spacy_and_opens_no_socket():
    program = """
import math, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit("network"))
from toolscreen_detectors.document import Document
from toolscreen_detectors.pii import PersonalDataDetector
text = "Maria Garcia, ann@example.org, 4111111111111111, nl91abna0417164300, 12345678Z"
assert len(PersonalDataDetector(all_names=True).scan([Document(text)], math.inf)[0]) == 5
assert not {"spacy", "presidio_analyzer", "tldextract"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("module", "name"), [how[1:] for how in numbers.NATIONAL_IDS.values()])
def test_a_private_copy_is_the_installed_recognizer(module, name):
    path = f"predefined_recognizers.country_specific.{module}"
    private, public = presidio.load(path), importlib.import_module(f"presidio_analyzer.{path}")
    assert private is not public
    assert private.__file__ == public.__file__
    assert getattr(private, name)().to_dict() == getattr(public, name)().to_dict()


def test_presidio_checksums_decide():
    assert found("4111111111111112 12345678A 811218-9875 nl92abna0417164300") == []


def test_an_own_recognizer_is_used_with_its_context_words():
    detector = with_settings(recognizers=[f"{__name__}:Badges"])
    text = "." * 15_995 + " EMP-123456 and 222222 but lanyard 333333"
    assert found(text, detector) == [("STAFF_BADGE", "EMP-123456"), ("STAFF_BADGE", "333333")]
    assert found(redacted(text, detector), detector) == []


def test_a_predefined_recognizer_can_be_added():
    detector = with_settings(recognizers=["presidio_analyzer.predefined_recognizers:MacAddressRecognizer"])
    assert found("nic 00:1a:2b:3c:4d:5e", detector) == [("MAC_ADDRESS", "00:1a:2b:3c:4d:5e")]


def test_a_pattern_that_presidio_skips_fails_the_scan(monkeypatch):
    monkeypatch.setattr(pattern_recognizer, "REGEX_TIMEOUT_SECONDS", 0.05)
    with pytest.raises(TimeoutError):
        found("a" * 60 + "cb", with_settings(recognizers=[f"{__name__}:Endless"]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recognizers": ["no_such_module:Thing"]}, "no_such_module:Thing cannot be built"),
        ({"recognizers": ["collections:Counter"]}, "not a Presidio recognizer"),
        ({"spacy_model": "en_core_web_absent"}, "is not installed"),
    ],
)
def test_a_wrong_setting_is_named_at_start(settings, message):
    with pytest.raises(ValueError, match=message):
        with_settings(**settings)


def test_a_folder_without_a_model_is_named_at_start(tmp_path):
    with pytest.raises(ValueError, match="has no config"):
        with_settings(names_model=str(tmp_path))


def test_a_spacy_model_finds_names_past_its_length_limit(tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "the twins"}])
    pipeline.to_disk(tmp_path)
    text = ("x" * 99 + " ") * 10_100 + "ask the twins"
    assert found(text, with_settings(spacy_model=str(tmp_path))) == [("PERSON", "the twins")]


def test_saved_triggers_are_reused_and_a_damaged_file_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    Prefilter(["ab"])
    (saved,) = (tmp_path / "toolscreen").iterdir()
    written, whole = saved.stat().st_ino, saved.read_bytes()
    assert Prefilter(["ab"]).ends("cab") == [(0, 3)]
    assert saved.stat().st_ino == written
    saved.write_bytes(whole[:100] + bytes([whole[100] ^ 1]) + whole[101:])
    assert Prefilter(["ab"]).ends("cab") == [(0, 3)]
    assert saved.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert Prefilter(["ab"]).ends("cab") == [(0, 3)]
