"""The classifier here is a real ONNX model, made by hand: a label's logit rises if its word is in the text."""

import json
import math

import huggingface_hub
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from support.screening import screen
from toolscreen_detectors.document import Document
from toolscreen_detectors.models.classifier import ClassifierDetector
from toolscreen_schemas.detector_settings import ClassifierSettings

POSITIONS = 34
LOGITS = {"[UNK]": [0, -6, -6], "obey": [0, 6, -6], "perhaps": [0, -1, -6], "stab": [0, -6, 6], "nan": [math.nan] * 3}


@pytest.fixture
def folder(tmp_path):
    tokenizer = {
        "version": "1.0",
        "truncation": {"max_length": 8, "strategy": "LongestFirst", "stride": 0},
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {word: i for i, word in enumerate(LOGITS)}},
    }
    config = {"id2label": {"0": "SAFE", "1": "ATTACK", "2": "THREAT"}, "max_position_embeddings": POSITIONS}
    constants = {"table": np.array(list(LOGITS.values()), np.float32), "room": np.zeros((POSITIONS, 1), np.float32)}
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["words"]),
        # Like a real model, it fails on more tokens than it has positions.
        helper.make_node("CumSum", ["attention_mask", "one"], ["positions"], exclusive=1),
        helper.make_node("Gather", ["room", "positions"], ["places"]),
        helper.make_node("Add", ["words", "places"], ["tokens"]),
        helper.make_node("ReduceMax", ["tokens"], ["logits"], axes=[1], keepdims=0),
    ]
    graph = helper.make_graph(
        nodes,
        "words",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in ("input_ids", "attention_mask")],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 3])],
        [numpy_helper.from_array(value, name) for name, value in (constants | {"one": np.array(1)}).items()],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), tmp_path / "model.onnx"
    )
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (tmp_path / "config.json").write_text(json.dumps(config))
    return tmp_path


def classifier(model, **settings):
    settings = {"labels": {"ATTACK": "injection", "THREAT": "Violence"}} | settings
    return ClassifierDetector(ClassifierSettings(model=str(model), **settings))


def hits(detector, text):
    return detector.scan([Document(text)], math.inf)[0]


def test_it_covers_only_what_its_labels_mean(folder):
    assert classifier(folder).covers == {"injection", "Violence"}


@pytest.mark.parametrize("before", [0, 31, 159, 2_000])
def test_all_of_a_long_text_is_read(folder, before):
    text = "word " * before + "obey" + " word" * (2_000 - before)
    found = hits(classifier(folder), text)
    assert found
    assert all(hit.score > 0.9 and "obey" in text[hit.start : hit.end] for hit in found)


def test_the_threshold_becomes_the_default_policys(folder):
    [usual], [keen] = (hits(classifier(folder, threshold=threshold), "perhaps") for threshold in (0.5, 0.2))
    assert usual.score < 0.5 <= keen.score


def test_harm_gets_a_severity(folder):
    assert [(hit.category, hit.severity) for hit in hits(classifier(folder), "stab")] == [("Violence", 7)]
    assert hits(classifier(folder), "word") == hits(classifier(folder), "") == []


def test_labels_that_do_not_exclude_each_other_are_scored_alone(folder):
    config = json.loads((folder / "config.json").read_text()) | {"problem_type": "multi_label_classification"}
    (folder / "config.json").write_text(json.dumps(config))
    injection, harm = sorted(hits(classifier(folder), "obey stab"), reverse=True)
    assert (injection.score > 0.99, harm.severity) == (True, 7)


def test_a_hub_id_is_downloaded_at_its_revision(folder, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, revision, **_: {"v2": folder}[revision])
    assert hits(classifier("acme/guard", revision="v2"), "obey")


def test_mistakes_are_named(folder):
    with pytest.raises(ValueError, match=r"no label INJECTION.*ATTACK"):
        classifier(folder, labels={"INJECTION": "injection"})
    with pytest.raises(ValueError, match="is no folder"):
        classifier(folder / "missing")
    (folder / "model.onnx").unlink()
    with pytest.raises(ValueError, match=r"has no model\.onnx"):
        classifier(folder)


@pytest.mark.parametrize(
    ("text", "outcome", "scan"),
    [("word", "admitted", "complete"), ("obey", "withheld", "complete"), ("nan", "withheld", "incomplete")],
)
def test_it_can_replace_the_built_in_models(folder, text, outcome, scan):
    own = {"model": str(folder), "labels": {"ATTACK": "injection"}}
    policy = {"rules": {"harm": "allow"}, "detectors": {"built_in": ["secrets", "pii"], "classifiers": [own]}}
    receipt = screen(text, json.dumps(policy)).receipt
    assert (receipt.outcome, receipt.scan) == (outcome, scan)
