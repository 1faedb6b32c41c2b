"""Recall and precision of the personal-data detector, and what it changes in ordinary results.

    python benchmarks/accuracy_pii.py CORPUS [--split dev] [--presidio SPACY_MODEL] [--names-model MODEL]

CORPUS holds `pii/<split>.jsonl.gz` and `benign/<split>.jsonl.gz`.
"""

import argparse
import gzip
import itertools
import json
import math
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from toolscreen_detectors.document import Document
from toolscreen_detectors.pii import PersonalDataDetector
from toolscreen_schemas.detector_settings import PiiSettings

Span = tuple[int, int, str]
Finder = Callable[[str], list[Span]]
WRITTEN = Path(__file__).parent / "written" / "personal_data.txt"
CATEGORIES = (
    "PERSON",
    "STREET_ADDRESS",
    "EMAIL_ADDRESS",
    "PHONE_NUMBER",
    "CREDIT_CARD",
    "IBAN_CODE",
    "US_SSN",
    "IP_ADDRESS",
)


def read(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def written() -> Iterator[dict[str, Any]]:
    """Model-written documents, in which each value is marked as ⟦CATEGORY|value⟧."""
    for line in WRITTEN.read_text(encoding="utf-8").splitlines():
        parts = re.split(r"⟦(\w+)\|(.*?)⟧", line)
        text, spans = parts[0].replace("\\n", "\n"), []
        for category, value, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            start, text = len(text), text + value.replace("\\n", "\n")
            spans.append((start, len(text), category))
            text += after.replace("\\n", "\n")
        yield {"content": text, "spans": spans, "labelled": CATEGORIES}


def ours(names_model: str | None) -> Finder:
    detector = PersonalDataDetector(PiiSettings(names_model=names_model), all_names=True)
    # The labels are offsets into the string, so JSON is read here as it is written and not laid out.
    return lambda text: [(hit.start, hit.end, hit.category) for hit in detector.scan([Document(text)], math.inf)[0]]


def stock_presidio(spacy_model: str) -> Finder:
    os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine(models=[{"lang_code": "en", "model_name": spacy_model}]))
    return lambda text: [(found.start, found.end, found.entity_type) for found in engine.analyze(text, "en")]


def accuracy(name: str, find: Finder, rows: list[dict[str, Any]]) -> None:
    """A value is gone if findings of any kind cover its letters and digits. One is right if it touches a label."""
    counts: Counter[tuple[str, str]] = Counter()
    for row in rows:
        text, found = row["content"], find(row["content"])
        covered = {offset for start, end, _ in found for offset in range(start, end)}
        for start, end, category in row["spans"]:
            hidden = [offset in covered for offset in range(start, end) if text[offset].isalnum()]
            counts.update(
                {(category, "labelled"): 1, (category, "gone"): all(hidden), (category, "touched"): any(hidden)}
            )
        for start, end, category in found:
            if category in row["labelled"]:
                right = any(start < last and first < end for first, last, _ in row["spans"])
                counts.update({(category, "found"): 1, (category, "right"): right})
    print(f"\n{name}\n{'':16}labelled  wholly gone  touched  findings  precision")
    for category in CATEGORIES:
        labelled, gone, touched, found_count, right_count = (
            counts[category, what] for what in ("labelled", "gone", "touched", "found", "right")
        )
        print(
            f"{category:16}{labelled:8}{gone / max(labelled, 1):13.2f}{touched / max(labelled, 1):9.2f}"
            f"{found_count:10}{right_count / max(found_count, 1):11.2f}"
        )


def ordinary(rows: list[dict[str, Any]]) -> None:
    detector = PersonalDataDetector()
    documents = [Document.of(row["content"]) for row in rows]
    timed = documents[1::2]
    size = sum(len(document.plain.text.encode(errors="replace")) for document in timed)
    detector.scan(documents[::2], math.inf)  # loads what is loaded on first use
    started = time.process_time()
    detector.scan(timed, math.inf)
    spent = time.process_time() - started
    results = detector.scan(documents, math.inf)
    categories = [{hit.category for hit in hits} - {"IP_ADDRESS"} for hits in results]
    changed = [row for row, found in zip(rows, categories, strict=True) if found]
    print(f"\nOrdinary results changed by the default policy: {len(changed)} of {len(rows)}")
    print("by category:", dict(Counter(category for found in categories for category in found).most_common()))
    print("by genre:", dict(Counter(row["genre"] for row in changed).most_common()))
    print("for names alone:", categories.count({"PERSON"}))
    print(f"CPU: {spent * 1e6 / size:.3f} ms per KB, on the half not seen before")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--presidio", metavar="SPACY_MODEL", help="also measure stock Presidio with this model")
    parser.add_argument("--names-model", help="use this larger name tagger")
    options = parser.parse_args()
    ordinary(read(options.corpus / "benign" / f"{options.split}.jsonl.gz"))
    finders = {"toolscreen, names: all": ours(options.names_model)}
    if options.presidio:
        finders["stock Presidio"] = stock_presidio(options.presidio)
    sets = {options.split: read(options.corpus / "pii" / f"{options.split}.jsonl.gz"), "written": list(written())}
    for (label, rows), (name, find) in itertools.product(sets.items(), finders.items()):
        accuracy(f"{label}: {name}", find, rows)


if __name__ == "__main__":
    main()
