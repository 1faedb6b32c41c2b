"""`toolscreen check`"""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Final

import click

from toolscreen.cli.inputs import files_argument, in_batches, read_inputs
from toolscreen.cli.local import local_admission
from toolscreen.cli.options import with_settings
from toolscreen.cli.render import print_json, print_table, progress, tool_ran, why

if TYPE_CHECKING:
    from toolscreen.admission import Routed
    from toolscreen.settings import Settings

_COLUMNS: Final = ("INPUT", "TOOL", "CONSUMER", "TOOL RAN", "SCAN", "ROUTE", "WHY")


@click.command()
@files_argument
@click.option("--tool", default="file", show_default=True, help="The tool that a plain file counts as coming from.")
@click.option("--json", "as_json", is_flag=True, help="A line per result and consumer: route, delivery and receipt.")
@with_settings("policy")
def check(files: tuple[Path, ...], tool: str, as_json: bool, settings: "Settings") -> None:
    """Screen files without Kafka.

    A .jsonl file, or standard input, holds a tool result on each line:

    \b
      {"call_id": "c-1", "tool": "crm.get_case", "content": {"notes": "..."}}

    Any other file is the content of one result, in UTF-8. The exit status is 0 if all were admitted, 1 if not, and 2
    for a wrong call.
    """
    from toolscreen.admission import Incoming

    admission = local_admission(settings)
    routes: Counter[str] = Counter()
    rows = []
    with progress("Screened", shown=not (as_json and sys.stdout.isatty())) as advance:
        for batch in in_batches(read_inputs(files, tool=tool)):
            screened = admission.screen([Incoming(item.record) for item in batch])
            outputs = [
                (item.where, routed) for item, all_routed in zip(batch, screened, strict=True) for routed in all_routed
            ]
            routes.update(routed.route for _, routed in outputs)
            if as_json:
                for _, routed in outputs:
                    print_json(_line(routed))
            else:
                rows += [_row(where, routed) for where, routed in outputs]
            advance(len(batch))
    if not as_json:
        print_table(_COLUMNS, rows)
        click.echo("\n" + ", ".join(f"{routes[route]:,} {route}" for route in ("admitted", "redacted", "quarantined")))
    sys.exit(0 if routes.keys() <= {"admitted"} else 1)


def _line(routed: "Routed") -> bytes:
    receipt = routed.receipt.model_dump_json().encode()
    return b'{"route":"%b","delivery":%b,"receipt":%b}' % (routed.route.encode(), routed.payload, receipt)


def _row(where: str, routed: "Routed") -> tuple[object, ...]:
    receipt = routed.receipt
    return where, receipt.tool, receipt.consumer, tool_ran(receipt.execution), receipt.scan, routed.route, why(receipt)
