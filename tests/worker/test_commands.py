"""`topics create`, `publish`, `tail` and `demo`, run as a user would."""

import json
import socket
import subprocess
import sys

import pytest

from support.worker import PATTERNS_ONLY, result
from toolscreen.cases import CASES

TOOLSCREEN = [sys.executable, "-m", "toolscreen"]


def toolscreen(kafka, *arguments, stdin="", **settings):
    command = [*TOOLSCREEN, *map(str, arguments)]
    done = subprocess.run(command, env=kafka.env(**settings), input=stdin, capture_output=True, text=True, timeout=240)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_published_results_show_in_tail_and_hostile_text_stays_text(kafka, tmp_path):
    assert f"{kafka.topics.receipts}     created, keeps 90 days" in toolscreen(kafka, "topics", "create").stdout
    kafka.start_worker(PATTERNS_ONLY)
    (tmp_path / "page.txt").write_text("Call person-1")
    lines = [result("c-1", "\x1b[2J\u009b[bold]", session_id="s"), result("c-2", "secret-1", session_id="s")]
    stdin = "\ufeff" + "\r\n".join([*map(json.dumps, lines), "", "not json"])

    published = toolscreen(kafka, "publish", "--json", "-", tmp_path / "page.txt", stdin=stdin)
    result_ids = [json.loads(line)["result_id"] for line in published.stdout.splitlines()]
    assert sorted(result_ids) == sorted(r["result_id"] for r in kafka.read(kafka.topics.receipts, count=4))
    assert result_ids[0].split(":")[1] == result_ids[1].split(":")[1], "a session keeps to one partition"

    kafka.read(kafka.topics.admitted, kafka.topics.redacted, kafka.topics.notices, count=4)
    table = toolscreen(kafka, "tail", "admitted", "redacted", "notices", "results", "--no-follow").stdout
    assert table.replace("\n", "").isprintable()
    assert all(text in table for text in ("Call <MEMBER:", "withheld", "malformed, invalid_json", "not a JSON object"))
    receipts = toolscreen(kafka, "tail", "--json", "--no-follow").stdout.splitlines()
    assert sorted(json.loads(line)["result_id"] for line in receipts) == sorted(result_ids)


def test_a_line_in_a_pipe_is_published_without_waiting_for_the_next(kafka):
    kafka.create_topics()
    with subprocess.Popen([*TOOLSCREEN, "publish"], env=kafka.env(), stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(json.dumps(result("early")).encode() + b"\n")
        assert kafka.read(kafka.topics.results, count=1) == [result("early")]


def test_a_result_too_large_for_its_topic_is_named_and_the_rest_are_sent(kafka):
    toolscreen(kafka, "topics", "create", max_record_bytes=1)
    stdin = "\n".join(json.dumps(result("c", "x" * size)) for size in (1, 2 << 20, 1))
    done = toolscreen(kafka, "publish", stdin=stdin)
    assert (done.returncode, len(kafka.read(kafka.topics.results))) == (1, 2)
    assert "line 2 was not published" in done.stderr


@pytest.mark.parametrize("command", ["publish", "tail", "worker", "topics create"])
def test_each_command_names_the_cure_when_the_broker_is_down(kafka, command):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        done = toolscreen(kafka, *command.split(), "--broker", f"127.0.0.1:{ours.getsockname()[1]}")
    assert done.returncode == 1
    assert "toolscreen broker" in done.stderr


def test_the_demo_routes_each_case_on_a_kafka_of_its_own(kafka):
    done = toolscreen(kafka, "demo", "--json")
    assert done.returncode == 0, done.stderr
    assert kafka.settings.broker not in done.stderr
    assert [json.loads(line)["route"] for line in done.stdout.splitlines()] == [case.route for case in CASES]
    assert not [case for case in CASES if case.value and case.value in done.stdout]
