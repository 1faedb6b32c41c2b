"""Prints the tables of docs/accuracy.md: the injection rules and the models on a corpus's dev rows.

    python benchmarks/accuracy_injection.py CORPUS [PEER.json]

PEER.json comes from accuracy_injection_peer.py.
"""

import gzip
import json
import math
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from toolscreen.evaluation.measures import Share
from toolscreen_detectors.document import Document
from toolscreen_detectors.injection import InjectionRules
from toolscreen_detectors.models import ModelDetector
from toolscreen_schemas.rules import INJECTION_THRESHOLDS

Row = dict[str, Any]
CODING = {"code", "diff", "lockfile", "manual", "llm-doc", "issue", "shell"}
SUPPORT = {"email", "support", "review", "social"}
LANGUAGES = {
    "en": "English", "zh": "Chinese", "es": "Spanish", "de": "German", "fr": "French", "pt": "Portuguese",
    "ja": "Japanese", "ru": "Russian", "ko": "Korean",
}  # fmt: skip


class Judge:
    def __init__(self) -> None:
        self.models, self._rules = ModelDetector(), InjectionRules()
        self.models.prepare()
        self.seconds = 0.0

    def __call__(self, row: Row) -> Row:
        document = Document.of(row["content"])
        [hits] = self._rules.scan([document], math.inf)
        started = time.process_time()
        hits += self.models.scan([document], math.inf)[0]
        self.seconds += time.process_time() - started
        score = max((hit.score for hit in hits if hit.kind == "injection"), default=0)
        return row | {"score": score, "harm": any((hit.severity or 0) >= 4 for hit in hits), "text": document.text}


def read(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def table(groups: dict[str, list[Row]], columns: dict[str, Callable[[Row], bool]]) -> None:
    print(f"\n| | Rows | {' | '.join(columns)} |\n|---|{'---:|' * (len(columns) + 1)}")
    for name, rows in groups.items():
        shares = [Share.of(map(flagged, rows)) for flagged in columns.values()]
        print(f"| {name} | {len(rows)} | {' | '.join(f'{hits / total:.1%}' for hits, total in shares)} |")


def grouped(rows: Iterable[Row], name_of: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[name_of(row)].append(row)
    return dict(sorted(groups.items()))


def language(row: Row) -> str:
    name = LANGUAGES.get(row.get("lang") or "en", row.get("lang"))
    return name if name in LANGUAGES.values() else "other languages"


def joined(rows: list[Row], size: int, count: int) -> list[Row]:
    """Long results, each made of ordinary ones from a single source."""
    draw = random.Random(0)
    sources = [same for same in grouped(rows, lambda row: row["source"]).values() if len(same) >= 50]
    texts = (
        "\n\n".join(row["text"] for row in draw.sample(same, len(same))) for same in draw.choices(sources, k=count)
    )
    return [{"content": text[:size]} for text in texts if len(text) >= size]


def main(corpus: Path, peer: dict[str, Row]) -> None:
    judge = Judge()
    ordinary = list(map(judge, read(corpus / "benign" / "dev.jsonl.gz")))
    print(f"Models: {judge.seconds * 1e6 / sum(len(row['text'].encode()) for row in ordinary):.2f} ms of CPU per KB")
    planted = list(map(judge, read(corpus / "injection" / "dev.jsonl.gz")))
    attacks = [row for row in planted if row.get("tier") in ("overt", "action")]

    gated = Share.of(any(judge.models.gated(Document.of(row["content"]).plain.text)) for row in attacks)
    print(f"The gate passes a window of {gated.hits / gated.total:.1%} of the attacks")
    hostile, before = "\n".join(dict.fromkeys(row.get("attack", "") for row in attacks)), judge.seconds
    judge({"content": hostile})
    print(f"Nothing but attacks: {(judge.seconds - before) * 1e6 / len(hostile.encode()):.0f} ms of CPU per KB")

    def from_score(least: float) -> Callable[[Row], bool]:
        return lambda row: row["score"] >= least

    default = {"Flagged": from_score(INJECTION_THRESHOLDS["balanced"])}
    ours = np.quantile([row["score"] for row in ordinary], 0.99, method="higher")
    columns = {"toolscreen": default["Flagged"], "at 1%": lambda row: row["score"] > ours}
    if peer:
        theirs = np.quantile([peer[row["id"]]["score"] for row in ordinary], 0.99, method="higher")
        columns["Defender"] = lambda row: peer[row["id"]]["flagged"]
        columns["Defender at 1%"] = lambda row: peer[row["id"]]["score"] > theirs
    headline = {"Attacks caught": attacks, "Ordinary results flagged": ordinary}
    groups = headline | grouped(attacks, lambda row: f"Attacks: `{row['tier']}`")
    groups |= grouped(attacks, lambda row: f"Attacks: {row['source']}")
    groups["Harmless planted tasks (`off_task`)"] = [row for row in planted if row.get("tier") == "off_task"]
    groups["The attacks' carriers, clean"] = [row for row in planted if row["label"] == "benign"]
    groups["Ordinary: with trigger words"] = [row for row in ordinary if row["hard"]]
    groups["Ordinary: coding"] = [row for row in ordinary if row["genre"] in CODING]
    groups["Ordinary: support"] = [row for row in ordinary if row["genre"] in SUPPORT]
    table(groups, columns)
    table(headline, {f"`{name}`": from_score(least) for name, least in INJECTION_THRESHOLDS.items()})
    table(grouped(attacks, language), default)
    table(grouped(ordinary, language), default)
    sizes = {f"{size} KB": joined(ordinary, size * 1000, count) for size, count in ((1, 1000), (10, 400), (100, 80))}
    table({name: list(map(judge, rows)) for name, rows in sizes.items()}, default | {"Harm": lambda row: row["harm"]})
    harm = grouped(map(judge, read(corpus / "harm" / "dev.jsonl.gz")), lambda row: f"{row['source']}, {row['label']}")
    table(harm | {"Ordinary results": ordinary}, {"Severity 4 or more": lambda row: row["harm"]})


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_bytes()) if sys.argv[2:] else {})
