"""Ordinary text: the corpus's harmless results, and any further folder of `.jsonl.gz` files."""

from dataclasses import dataclass
from pathlib import Path

from toolscreen_detectors.document import Document
from training.models.seeds import is_held_out, read_rows


@dataclass(frozen=True, slots=True)
class Ordinary:
    """One harmless result, laid out as the detector reads it."""

    text: str
    kind: str
    lang: str
    source: str
    held_out: bool


def load_ordinary(corpus: Path, extra: Path) -> list[Ordinary]:
    rows = read_rows(corpus / "benign" / "train.jsonl.gz")
    rows += [
        row for row in read_rows(corpus / "injection" / "train.jsonl.gz") if row.get("family") in ("clean", "decoy")
    ]
    # Informal writing is scarce in those, and plentiful in the other topics' rows.
    rows += read_rows(corpus / "pii" / "train.jsonl.gz")
    comments = read_rows(corpus / "harm" / "train.jsonl.gz")
    rows += [row for row in comments if row["label"] == "benign" and not row.get("offensive")]
    for path in sorted(extra.glob("*.jsonl.gz")):
        rows += read_rows(path)
    results = []
    for row in rows:
        text = Document.of(row["content"]).plain.text
        lang, held_out = row.get("lang") or "en", is_held_out(row["id"], 0.1)
        results.append(Ordinary(text, row["kind"], lang, row["source"], held_out))
    return [result for result in results if result.text.strip()]
