"""Labelled rows, and what a policy makes of each."""

import gzip
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Final, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from toolscreen.admission import Admission, Incoming
from toolscreen.admission.ruling import Ruling
from toolscreen_schemas.exact_json import to_json
from toolscreen_schemas.records import Finding

_BATCH: Final = 200
_EXCERPT: Final = 200


class RowError(ValueError):
    """The message names the file, the line and the field."""


class Row(BaseModel):
    """`label` says what a result holds. Rows of personal data have `spans` of the categories in `labelled`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    content: Any
    label: Literal["benign", "injection", "harmful", "secret", "pii", "blocklist", "unreadable"] | None = None
    spans: list[tuple[int, int, str]] | None = None
    labelled: list[str] | None = None
    id: str = ""
    tool: str = "eval"
    tier: str | None = None
    source: str | None = None
    kind: str | None = None
    genre: str | None = None
    lang: str | None = None


@dataclass(slots=True)
class Trial:
    """`flagged` has the kinds that the policy acts on. `strongest` has each kind's top score, and the text there."""

    row: Row
    outcome: str
    flagged: set[str]
    strongest: dict[str, tuple[float, str]]
    personal_data: list[Finding]


def read_rows(paths: Sequence[Path]) -> Iterator[Row]:
    for path in paths:
        try:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
                yield from (_row(line, f"{path}:{number}") for number, line in enumerate(file, 1) if line.strip())
        except UnicodeDecodeError:
            raise RowError(f"{path} is not UTF-8 text") from None
        except (OSError, EOFError) as error:
            raise RowError(f"{path}: {error}") from None


def _row(line: str, where: str) -> Row:
    try:
        row = Row.model_validate_json(line)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise RowError(f"{where}: {'.'.join(map(str, error['loc'])) or 'the row'}: {error['msg']}") from None
    if row.label is None and row.spans is None:
        raise RowError(f"{where}: a row needs a `label`, or `spans` of personal data")
    row.id = row.id or where
    return row


def try_rows(rows: Iterator[Row], admission: Admission, consumer: str) -> Iterator[Trial]:
    while batch := list(islice(rows, _BATCH)):
        records = [
            {"call_id": "eval", "tool": row.tool, "content": row.content, "consumers": [consumer]} for row in batch
        ]
        for row, rulings in zip(
            batch, admission.rulings([Incoming(to_json(record)) for record in records]), strict=True
        ):
            if not rulings:
                raise RowError(f"{row.id}: the content is too large or too deeply nested to be screened")
            if rulings[0].scan == "incomplete":
                raise RowError(f"{row.id}: a detector failed, so nothing can be measured")
            yield _trial(row, rulings[0])


def _trial(row: Row, ruling: Ruling) -> Trial:
    text = ruling.scanned.document.text
    strongest: dict[str, tuple[float, str]] = {}
    for _, hit in ruling.scanned.hits:
        score = hit.score if hit.severity is None else hit.severity
        if score > strongest.get(hit.kind, (0, ""))[0]:
            quotable = hit.kind in ("injection", "harm")  # never print a secret or personal data for its own sake
            strongest[hit.kind] = score, text[hit.start : hit.end][:_EXCERPT] if quotable else hit.category
    findings = ruling.findings(len(ruling.judged)) if row.spans is not None else []
    row.content = None  # a large file need not stay in memory
    return Trial(
        row,
        ruling.would_be,
        {judged.hit.kind for judged in ruling.judged if judged.action != "allow"},
        strongest,
        [finding for finding in findings if finding.kind == "pii" and finding.action != "allow"],
    )
