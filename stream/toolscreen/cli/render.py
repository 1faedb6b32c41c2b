"""Terminal output. Whatever comes from a record passes through `visible`, so it is never an escape or markup."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Final

import click

if TYPE_CHECKING:
    from toolscreen_schemas import Receipt

_COLOURS: Final = {"admitted": "green", "redacted": "yellow", "quarantined": "red", "withheld": "red"}
_TOOL_RAN: Final = {"succeeded": "yes", "failed": "yes, failed", "not_run": "no", "unknown": "unknown"}
# JSON leaves these raw, but they control a terminal, end a line or turn text around.
_UNSAFE_IN_A_LINE: Final = re.compile(r"[\x80-\x9f\u2028-\u202e\u2066-\u2069]")


def visible(text: object, *, most: int | None = None) -> str:
    """One line, with control and invisible characters spelled out, cut to `most` characters."""
    whole = str(text)
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in whole[:most])
    return shown if most is None or max(len(whole), len(shown)) <= most else f"{shown[: most - 3]}..."


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain aligned columns: a table library takes seconds to lay out some thousands of rows."""
    lines = [list(columns), *([visible("-" if cell in (None, "") else cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, cells in enumerate(lines):
        styled = (
            click.style(cell, fg=_COLOURS.get(cell), bold=number == 0 or None) + " " * (width - len(cell))
            for cell, width in zip(cells, widths, strict=True)
        )
        click.echo("  ".join(styled).rstrip())


def print_json(line: bytes) -> None:
    if not line.isascii():
        line = _UNSAFE_IN_A_LINE.sub(lambda found: f"\\u{ord(found[0]):04x}", line.decode()).encode()
    click.echo(line)


def tool_ran(execution: str) -> str:
    return _TOOL_RAN[execution]


def why(receipt: "Receipt") -> str:
    """The reasons, each kind of finding with its categories."""
    reasons = []
    for reason in receipt.reasons:
        categories = list(dict.fromkeys(finding.category for finding in receipt.findings if finding.kind == reason))
        reasons.append(f"{reason} ({', '.join(categories)})" if categories else reason)
    if receipt.would_be != receipt.outcome:
        reasons.append(f"would be {receipt.would_be}")
    return ", ".join(reasons)


@contextmanager
def progress(what: str, *, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function that adds to a count on standard error, if that is a terminal."""
    shown = shown and sys.stderr.isatty()
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if shown:
            click.echo(f"\r{what}: {done:,}", err=True, nl=False)

    try:
        yield advance
    finally:
        if shown:
            click.echo("\r\x1b[K", err=True, nl=False)
