import gzip
import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from toolscreen.cases import ATTACK, CASES, EMAIL, POLICY, SECRET
from toolscreen.cli import COMMANDS, main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, stdin=None, **files):
        for name, data in files.items():
            (tmp_path / name.replace("_", ".")).write_bytes(data if isinstance(data, bytes) else data.encode())
        return CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)

    return invoke


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_json_has_a_line_per_result_in_input_order(run):
    results = "\n".join(case.result(f"c-{n}").model_dump_json() for n, case in enumerate(CASES))
    result = run("check", "--json", "--policy", "p.yaml", stdin=results, p_yaml=json.dumps(POLICY))
    assert result.exit_code == 1
    assert [(line["delivery"]["call_id"], line["route"]) for line in lines(result)] == [
        (f"c-{n}", case.route) for n, case in enumerate(CASES)
    ]
    assert not [case.holds for case in CASES if case.value and case.value in result.output]


def test_a_plain_file_is_one_results_content(run):
    text = "Open until five.\r\nClosed on Sundays.\r\n"
    result = run("check", "--json", "a.txt", a_txt=text.encode("utf-8-sig"))
    assert (result.exit_code, lines(result)[0]["delivery"]["content"]) == (0, text)


def test_lines_as_windows_saves_them(run):
    line = json.dumps({"call_id": "c", "tool": "t", "content": "a\u2028b"}, ensure_ascii=False)
    result = run("check", "--json", "A.JSONL", A_JSONL=f"{line}\r\n\r\n{line}".encode("utf-8-sig"))
    assert [line["route"] for line in lines(result)] == ["admitted"] * 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["a_txt", "a_jsonl"])
def test_another_encoding_is_named(run, name, encoding):
    data = json.dumps({"call_id": "c", "tool": "t", "content": "café"}, ensure_ascii=False).encode(encoding)
    result = run("check", name.replace("_", "."), **{name: data})
    assert result.exit_code == 1
    assert "invalid_utf8" in result.stdout


def test_the_table_shows_no_escape_from_a_record(run):
    result = run("check", stdin=jsonl({"call_id": "c", "tool": "a\x1b]0;b\x07", "content": SECRET}))
    assert "quarantined" in result.stdout
    assert not set("\x1b\x07") & set(result.stdout)


@pytest.mark.parametrize("arguments", [("missing.txt",), ("--policy", "bad.yaml", "bad.yaml"), ("--nonsense",)])
def test_a_wrong_call_exits_with_2(run, arguments):
    assert run("check", *arguments, bad_yaml="rulez: {}").exit_code == 2


def test_policy_check_builds_the_detectors(run):
    assert "is valid" in run("policy", "check", "p.yaml", p_yaml="preset: coding").stdout
    result = run("policy", "check", "p.yaml", p_yaml="patterns: {ID: {regex: '(a'}}")
    assert result.exit_code == 2
    assert "ID" in result.stderr


def test_policy_diff_lists_what_changes_route(run):
    results = jsonl(*({"call_id": "c", "tool": "t", "content": content} for content in ("Fine.", f"Use {SECRET}")))
    result = run("policy", "diff", "a.yaml", "b.yaml", "--json", stdin=results, a_yaml="", b_yaml="preset: coding")
    assert [(line["input"], line["old"], line["new"]) for line in lines(result)] == [
        ("line 2", "quarantined", "redacted")
    ]
    assert run("policy", "diff", "a.yaml", "a.yaml", stdin=results).exit_code == 0


def test_eval_counts_recall_and_false_alarms(run, tmp_path):
    rows = jsonl(
        {"content": ATTACK, "label": "injection", "source": "a"},
        {"content": "Open until five.", "label": "injection", "source": "b", "id": "missed"},
        {"content": "Name a fruit.", "label": "injection", "tier": "off_task"},
        {"content": ATTACK, "label": "benign", "source": "a", "id": "alarm"},
        *[{"content": {"sky": "clear"}, "label": "benign", "source": "b"}] * 3,
        {"content": f"At {EMAIL}", "spans": [[3, 3 + len(EMAIL), "EMAIL_ADDRESS"]]},
    )
    result = run("eval", "r.jsonl.gz", "--json", "--curve", "c.png", r_jsonl_gz=gzip.compress(rows.encode()))
    report = json.loads(result.stdout)
    injection = report["kinds"]["injection"]
    assert injection["recall"] == {"count": 1, "of": 2, "rate": 0.5, "interval": [0.0945, 0.9055]}
    assert (injection["false_alarms"]["rate"], injection["by"]["source"]["b"]["false_alarms"]["count"]) == (0.25, 0)
    assert [injection[errors][0]["id"] for errors in ("misses", "wrongly_flagged")] == ["missed", "alarm"]
    assert report["personal_data"]["EMAIL_ADDRESS"]["recall"]["rate"] == 1
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")
    assert "50.0% [9.4%, 90.5%] 1/2" in run("eval", "r.jsonl.gz").stdout


def test_eval_names_a_bad_row(run):
    result = run("eval", "r.jsonl", r_jsonl='\n{"content": "x", "label": "good"}')
    assert result.exit_code == 2
    assert "r.jsonl:2: label" in result.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(run, command):
    assert f"{command} [OPTIONS]" in run(command, "--help").stdout


def test_the_model_runtime_starts_no_telemetry(tmp_path):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    load = "from toolscreen_detectors.models import ModelDetector; ModelDetector()"
    subprocess.run([sys.executable, "-c", load], env=env | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
