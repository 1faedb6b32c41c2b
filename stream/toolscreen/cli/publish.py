"""`toolscreen publish`"""

import json
import select
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolscreen.cli.inputs import STANDARD_INPUT, Input, files_argument, in_batches, read_inputs
from toolscreen.cli.options import run, with_settings
from toolscreen.cli.render import progress, visible

if TYPE_CHECKING:
    from toolscreen.settings import Settings

_MOST_LINES = 100


@click.command()
@files_argument
@click.option("--tool", default="file", show_default=True, help="The tool that a plain file counts as coming from.")
@click.option("--json", "as_json", is_flag=True, help="A line per result, with its result_id.")
@with_settings("broker")
def publish(files: tuple[Path, ...], tool: str, as_json: bool, settings: "Settings") -> None:
    """Send tool results to the results topic.

    A .jsonl file, or standard input, holds a tool result on each line:

    \b
      {"call_id": "c-1", "tool": "crm.get_case", "content": {"notes": "..."}}

    Any other file is the content of one result. Lines go as they are, and the worker quarantines a malformed one.
    The exit status is 1 if Kafka refused any.
    """
    inputs = read_inputs(files, tool=tool)
    batches = _as_they_come(inputs) if STANDARD_INPUT in (files or [STANDARD_INPUT]) else in_batches(inputs)
    sys.exit(1 if run(_publish(settings, batches, as_json)) else 0)


async def _publish(settings: "Settings", batches: Iterable[list[Input]], as_json: bool) -> int:
    from toolscreen.kafka.sending import sender

    sent = refused = 0
    try:
        async with sender(settings) as results:
            with progress("Published", shown=not as_json) as advance:
                for batch in batches:
                    for item, result_id in zip(batch, await results.send([item.record for item in batch]), strict=True):
                        if result_id is None:
                            refused += 1
                            limit = f"{results.topic} takes at most {results.max_bytes:,} bytes"
                            click.echo(f"{visible(item.where)} was not published: {limit}.", err=True)
                            continue
                        sent += 1
                        if as_json:
                            click.echo(json.dumps({"input": item.where, "result_id": result_id}))
                    advance(len(batch))
    finally:
        if sent and not as_json:
            click.echo(f"Published {sent:,}. See where they went with `toolscreen tail`.")
    return refused


def _as_they_come(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    """Batches lines that are already there, and never holds one back while a pipe is silent."""
    batch = []
    for item in inputs:
        batch.append(item)
        if len(batch) == _MOST_LINES or not select.select([sys.stdin], [], [], 0)[0]:
            yield batch
            batch = []
    yield batch
