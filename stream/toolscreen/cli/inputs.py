"""Files of tool results, as `check`, `publish` and `policy diff` take them."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Final, NamedTuple

import click

STANDARD_INPUT: Final = Path("-")
files_argument = click.argument(
    "files",
    nargs=-1,
    metavar="[FILE]...",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
)

_BATCH_BYTES: Final = 512 * 1024


class Input(NamedTuple):
    where: str
    record: bytes


def read_inputs(files: Sequence[Path], *, tool: str = "file") -> Iterator[Input]:
    """A `.jsonl` file or standard input has a record on each line. Any other file is the content of one."""
    if not files and click.get_text_stream("stdin").isatty():
        raise click.UsageError("Give a FILE, or pipe in tool results, one on each line.")
    for path in files or [STANDARD_INPUT]:
        with click.open_file(path, "rb") as file:
            if path == STANDARD_INPUT or path.suffix.lower() in (".jsonl", ".ndjson"):
                name = "line " if path == STANDARD_INPUT else f"{path}:"
                lines = (line.removeprefix(codecs.BOM_UTF8).strip() for line in file)
                yield from (Input(f"{name}{number}", line) for number, line in enumerate(lines, 1) if line)
            else:
                yield Input(str(path), _as_record(path, file.read(), tool))


def in_batches(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    batch, size = [], 0
    for item in inputs:
        batch.append(item)
        size += len(item.record)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _as_record(path: Path, data: bytes, tool: str) -> bytes:
    import json

    # Bytes that are not UTF-8 go through unchanged, for admission to refuse by name.
    content = data.decode("utf-8-sig", "surrogateescape")
    record = json.dumps({"call_id": path.name, "tool": tool, "content": content}, ensure_ascii=False)
    return record.encode(errors="surrogateescape")
