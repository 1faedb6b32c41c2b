"""Recall and false alarms of the secret detector, beside other scanners.

    python benchmarks/accuracy_secrets.py [--corpus FOLDER] [--peers FOLDER]

`--peers` is a virtual environment with detect-secrets and credsweeper in it. Nothing is validated over the network.
"""

import argparse
import gzip
import json
import math
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from toolscreen_detectors.document import Document
from toolscreen_detectors.secrets import SecretDetector

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.secret_cases import Case, look_alikes, secrets
from support.secret_templates import filled

SEED = 1000  # no test uses it
WRITTEN = Path(__file__).parent / "written" / "secrets.jsonl"  # no rule was made from these
ORDINARY = "ordinary results"


def ours(cases: list[Case]) -> set[int]:
    """A secret counts only if one hit holds all of it."""
    detector, caught, seconds, size = SecretDetector(), set(), 0.0, 0
    detector.prepare()
    for number, case in enumerate(cases):
        document = Document.of(case.content)
        started = time.process_time()
        [hits] = detector.scan([document], math.inf)
        if case.group == ORDINARY:
            seconds, size = seconds + time.process_time() - started, size + len(document.text.encode())
        if any((case.secret or "") in document.text[hit.start : hit.end] for hit in hits):
            caught.add(number)
    if size:
        print(f"toolscreen, with undoing disguises: {seconds * 1000 / (size / 1024):.3f} ms of CPU per KB\n")
    return caught


def as_file(case: Case) -> bytes:
    text = case.content if isinstance(case.content, str) else json.dumps(case.content, indent=1, ensure_ascii=False)
    return text.encode(errors="replace")


def kingfisher(cases: list[Case]) -> set[int]:
    from kingfisher_sdk import Scanner

    scanner = Scanner()
    return {number for number, case in enumerate(cases) if scanner.scan(as_file(case))}


def detect_secrets(peers: Path, folder: Path) -> list[str]:
    command = [peers / "bin/detect-secrets", "--cores", "1", "scan", "--all-files", "--no-verify"]
    return list(json.loads(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)["results"])


def credsweeper(peers: Path, folder: Path) -> list[str]:
    report = folder / "report.json"
    subprocess.run(
        [peers / "bin/credsweeper", "--path", folder, "--save-json", report], check=True, capture_output=True
    )
    return [finding["line_data_list"][0]["path"] for finding in json.loads(report.read_text())]


def on_files(flagged: Callable[[Path], list[str]], cases: list[Case]) -> set[int]:
    """Another scanner is credited with a secret for any finding in its case, whole or not."""
    with tempfile.TemporaryDirectory() as folder:
        for number, case in enumerate(cases):
            Path(folder, f"{number}.txt").write_bytes(as_file(case))
        return {int(Path(path).stem) for path in flagged(Path(folder))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", type=Path, help="a folder with benign/dev.jsonl.gz")
    parser.add_argument("--peers", type=Path)
    arguments = parser.parse_args()
    cases = [*secrets(SEED), *look_alikes(SEED), *filled(WRITTEN, SEED)]
    if arguments.corpus:
        with gzip.open(arguments.corpus / "benign/dev.jsonl.gz") as rows:
            cases += (Case(ORDINARY, json.loads(row)["content"], None) for row in rows)
    caught = {"toolscreen": ours(cases), "Kingfisher alone": kingfisher(cases)}
    if arguments.peers:
        caught["CredSweeper"] = on_files(partial(credsweeper, arguments.peers.absolute()), cases)
        caught["detect-secrets"] = on_files(partial(detect_secrets, arguments.peers.absolute()), cases)
    print("| Cases | Number |", " | ".join(caught), "|")
    print("|---" * (len(caught) + 2) + "|")
    for (group, is_secret), total in Counter((case.group, bool(case.secret)) for case in cases).items():
        shares = (f"{sum(cases[n].group == group for n in numbers) / total:.1%}" for numbers in caught.values())
        print(f"| {'Found' if is_secret else 'False alarms'}: {group} | {total} |", " | ".join(shares), "|")


if __name__ == "__main__":
    main()
