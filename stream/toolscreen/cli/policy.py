"""`toolscreen policy`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolscreen.cli.inputs import files_argument, in_batches, read_inputs
from toolscreen.cli.local import local_admission
from toolscreen.cli.options import with_settings
from toolscreen.cli.render import print_table, progress, why

if TYPE_CHECKING:
    from toolscreen.admission import Routed
    from toolscreen.settings import Settings

_POLICY = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def policy() -> None:
    """Check, compare and edit policies."""


@policy.command()
@click.argument("file", type=_POLICY, required=False)
@with_settings("policy")
def check(file: Path | None, settings: "Settings") -> None:
    """Validate a policy, load its detectors, and show each consumer's rules.

    The exit status is 2 if it cannot be used.
    """
    from toolscreen_schemas import load_policy

    if not (path := file or settings.policy):
        raise click.UsageError("Give the policy's FILE.")
    loaded = load_policy(path)
    detectors = local_admission(settings, loaded).scanner.detectors
    rows = []
    for name, consumer in loaded.all_consumers.items():
        rules = loaded.global_rules.overridden_by(consumer.rules)
        rows.append((name, consumer.clearance, *(rule.action for _, rule in rules)))
    click.echo(f"{path} is valid: mode {loaded.mode}, digest {loaded.digest}.")
    click.echo(f"Detectors: {', '.join(detector.name for detector in detectors) or 'none'}.\n")
    print_table(("CONSUMER", "CLEARANCE", *(name.upper() for name, _ in loaded.rules)), rows)


@policy.command()
@click.argument("old", type=_POLICY)
@click.argument("new", type=_POLICY)
@files_argument
@click.option("--json", "as_json", is_flag=True, help="A line per change.")
@with_settings()
def diff(old: Path, new: Path, files: tuple[Path, ...], as_json: bool, settings: "Settings") -> None:
    """Show which results would change route from policy OLD to policy NEW.

    Files are read as by `toolscreen check`. The exit status is 1 if any would.
    """
    import json

    from toolscreen.admission import Incoming
    from toolscreen_schemas import load_policy

    before, after = (local_admission(settings, load_policy(path)) for path in (old, new))
    changes, total = [], 0
    with progress("Compared") as advance:
        for batch in in_batches(read_inputs(files)):
            records = [Incoming(item.record) for item in batch]
            for item, was, now in zip(batch, before.screen(records), after.screen(records), strict=True):
                changes += [{"input": item.where, **change} for change in _changes(was, now)]
            total += len(batch)
            advance(len(batch))
    if as_json:
        for change in changes:
            click.echo(json.dumps(change))
    else:
        if changes:
            print_table([name.upper() for name in changes[0]], [list(change.values()) for change in changes])
            click.echo()
        click.echo(f"{len({change['input'] for change in changes}):,} of {total:,} results would change route.")
    sys.exit(1 if changes else 0)


@policy.command()
def schema() -> None:
    """Print the policy's JSON Schema, for editors."""
    from toolscreen_schemas.contracts import contracts

    click.echo(contracts()["policy.schema.json"], nl=False)


def _changes(was: "list[Routed]", now: "list[Routed]") -> list[dict[str, Any]]:
    before, after = ({routed.consumer: routed for routed in side} for side in (was, now))
    changes = []
    for consumer, routed in (before | after).items():
        old, new = (side[consumer].route if consumer in side else None for side in (before, after))
        if old != new:
            reasons = why(routed.receipt) or why(before.get(consumer, routed).receipt)
            changes.append({"tool": routed.receipt.tool, "consumer": consumer, "old": old, "new": new, "why": reasons})
    return changes
