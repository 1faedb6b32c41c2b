"""The examples run, and the manual shows them as they are."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from ag2.extensions.tealtiger import GovernancePolicy, TealTigerMiddleware
from test_every_host import CARD, CUSTOMER, SECRET, UNSAFE, run_each

import toolscreen
from toolscreen.cases import EMAIL

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
MANUAL = ROOT / "docs" / "agents.md"
OFFLINE = ["in_process", "support_agent", *sorted(path.stem for path in EXAMPLES.glob("with_*.py"))]
CASES = {
    "text": ("A secret in text", SECRET),
    "value": ("A secret in a value", SECRET),
    "key": ("A secret as a key", SECRET),
    "field": ("A secret in a pydantic model's field", SECRET),
    "exception": ("A secret in an exception", SECRET),
    "card": ("A card number as an integer", str(CARD)),
    "customer": ("An e-mail address in a value", EMAIL),
    "injection": ("An order to export private records", "private records"),
}


def run_example(name, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    return capsys.readouterr().out


@pytest.mark.parametrize("name", OFFLINE)
def test_an_example_redacts(name, capsys):
    output = run_example(name, capsys)
    assert "<EMAIL_ADDRESS:" in output
    assert [line for line in output.splitlines() if EMAIL in line] == [f"The tool got: {EMAIL}"] * (
        name == "support_agent"
    )


def test_the_examples_over_kafka(space, capsys, monkeypatch):
    monkeypatch.setenv("TOOLSCREEN_BROKER", space.settings.broker)
    monkeypatch.setenv("TOOLSCREEN_TOPIC_PREFIX", space.settings.topic_prefix)
    assert run_example("round_trip", capsys).startswith("redacted {'notes': 'Reach her at <EMAIL_ADDRESS:")
    assert run_example("publish", capsys).startswith(f"{space.topics.results}:")
    for name in ("subscribe", "plain_consumer"):
        with subprocess.Popen([sys.executable, EXAMPLES / f"{name}.py"], stdout=subprocess.PIPE, text=True) as reader:
            try:
                assert "c-17 admitted We open at nine.\n" in reader.stdout
            finally:
                reader.kill()


async def comparison(screen):
    cases = UNSAFE | {"customer": lambda: CUSTOMER}
    own_scan = TealTigerMiddleware([GovernancePolicy.output_scan(), GovernancePolicy.prompt_injection_block()])
    theirs, _ = await run_each("ag2", None, cases, middleware=[own_scan])
    ours, _ = await run_each("ag2", screen, cases)

    def cell(script, case):
        return "**reaches the model**" if CASES[case][1] in script.received[case] else "stopped"

    rows = [f"| {label} | {cell(theirs, case)} | {cell(ours, case)} |\n" for case, (label, _) in CASES.items()]
    return "".join(["| The tool gives | AG2's output scan | toolscreen |\n|---|---|---|\n", *rows])


async def test_the_docs_table_and_examples_are_current(screen):
    table = await comparison(screen)

    def current(block):
        if block[1] == "comparison":
            return f"<!-- comparison -->\n{table}<!-- end -->"
        language = "yaml" if block[1].endswith("yaml") else "python"
        return f"<!-- {block[1]} -->\n```{language}\n{(ROOT / block[1]).read_text()}```\n<!-- end -->"

    expected, count = re.subn(
        r"<!-- (comparison|examples/\S+) -->\n.*?<!-- end -->", current, MANUAL.read_text(), flags=re.S
    )
    if os.environ.get("TOOLSCREEN_TEST_REWRITE_DOCS"):
        MANUAL.write_text(expected)
    assert count and MANUAL.read_text() == expected, "run `make generate`"
    assert all(f"examples/{path.name}" in expected for path in EXAMPLES.glob("*.*"))


def test_every_public_name_resolves():
    assert all(getattr(toolscreen, name).__name__ == name for name in toolscreen.__all__)
