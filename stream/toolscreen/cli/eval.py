"""`toolscreen eval`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolscreen.cli.local import local_admission
from toolscreen.cli.options import with_settings
from toolscreen.cli.render import print_table, progress, visible

if TYPE_CHECKING:
    from toolscreen.settings import Settings


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--consumer", default="default", show_default=True, help="Whose rules to measure.")
@click.option(
    "--errors", type=click.IntRange(0), default=5, show_default=True, help="Worst errors of each sort to show."
)
@click.option("--curve", type=click.Path(dir_okay=False, path_type=Path), help="Draw the curve in this .png or .svg.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
@with_settings("policy")
def eval(
    files: tuple[Path, ...], consumer: str, errors: int, curve: Path | None, as_json: bool, settings: "Settings"
) -> None:
    """Measure a policy's recall and false alarms on labelled rows.

    Each line of a .jsonl or .jsonl.gz file is a row:

    \b
      {"content": "...", "label": "benign", "source": "crm", "kind": "email", "lang": "en"}

    The label is benign, injection, harmful, secret, pii or blocklist. Injections with "tier": "off_task" are counted
    apart. A row may name its "tool", and mark personal data in a string with "spans": [[start, end, CATEGORY]].
    """
    import json

    from toolscreen.evaluation.measures import curves, report
    from toolscreen.evaluation.rows import RowError, read_rows, try_rows

    if curve and (curve.suffix.lower() not in (".png", ".svg", ".pdf") or not curve.parent.is_dir()):
        raise click.UsageError("--curve takes a .png, .svg or .pdf file in a folder that exists.")
    admission = local_admission(settings)
    if consumer not in admission.policy.all_consumers:
        raise click.UsageError(f"The policy has no consumer {consumer!r}.")
    trials = []
    try:
        with progress("Screened") as advance:
            for trial in try_rows(read_rows(files), admission, consumer):
                trials.append(trial)
                advance(1)
    except RowError as error:
        raise click.UsageError(visible(error)) from None
    measured = report(trials, errors=errors)
    if as_json:
        click.echo(json.dumps(measured))
    else:
        _print(measured)
    if curve:
        from toolscreen.evaluation.plot import draw

        if not (points := curves(trials)):
            raise click.UsageError("A curve needs benign rows, and rows labelled injection or harmful.")
        draw(points, measured["kinds"], curve)


def _print(measured: dict[str, Any]) -> None:
    click.echo(f"{measured['rows']:,} rows. Brackets hold 95% confidence intervals.")
    if measured["benign"]["admitted"]:
        click.echo()
        print_table(("BENIGN ROWS", "SHARE"), [(name, _rate(share)) for name, share in measured["benign"].items()])
    for kind, result in measured["kinds"].items():
        groups = [("all", result)]
        for grouping, members in result["by"].items():
            # Without attacks to find, only the groups with false alarms are worth a line.
            shown = [item for item in members.items() if result["recall"] or item[1]["false_alarms"]["count"]]
            groups += [(f"{grouping} {name}", rates) for name, rates in shown]
        click.echo()
        rows = [(name, _rate(rates["recall"]), _rate(rates["false_alarms"])) for name, rates in groups]
        print_table((kind.upper(), "RECALL", "FALSE ALARMS"), rows)
        for title, worst in (("WORST MISSES", result["misses"]), ("WORST FALSE ALARMS", result["wrongly_flagged"])):
            if worst:
                click.echo()
                print_table(
                    (title, "SCORE", "TEXT"), [(e["id"], e["score"], visible(e["text"], most=70)) for e in worst]
                )
    if spans := measured["personal_data"]:
        click.echo()
        rows = [(name, _rate(rates["recall"]), _rate(rates["precision"])) for name, rates in spans.items()]
        print_table(("PERSONAL DATA", "RECALL", "PRECISION"), rows)


def _rate(share: dict[str, Any] | None) -> str:
    if share is None:
        return ""
    low, high = share["interval"]
    return f"{share['rate']:6.1%} [{low:.1%}, {high:.1%}] {share['count']:,}/{share['of']:,}"
