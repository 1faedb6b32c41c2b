"""`toolscreen quarantine`"""

import sys
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from toolscreen.cli.options import with_settings
from toolscreen.cli.render import print_json, print_table, progress, visible
from toolscreen.cli.reviewing import (
    at_desk,
    decision_options,
    filter_options,
    item_row,
    items_of,
    print_content,
    print_item,
)

if TYPE_CHECKING:
    from toolscreen.review.desk import Desk
    from toolscreen.review.items import Filter, Item
    from toolscreen.settings import Settings
    from toolscreen_schemas.records import Verb

_TABLE_ROWS = 50
_COLUMNS = ("RESULT", "WITHHELD (UTC)", "CALL", "TOOL", "CONSUMER", "TOOL RAN", "SCAN", "WHY")
_consumer = click.option("--consumer", help="Only this consumer's item.  [default: each consumer's]")


@click.group()
def quarantine() -> None:
    """See what was withheld and why, and decide about it."""


@quarantine.command("list")
@filter_options
@click.option("--state", type=click.Choice(["open", "released", "dismissed", "rescreened"]), default="open")
@click.option(
    "--limit", type=click.IntRange(0, 2**31), help=f"The newest so many.  [default: {_TABLE_ROWS}, all in JSON]"
)
@click.option("--follow", is_flag=True, help="Then wait for new items, until Ctrl-C.")
@click.option("--json", "as_json", is_flag=True, help="A line per item.")
@with_settings("broker")
def list_items(
    chosen: "Filter", state: str, limit: int | None, follow: bool, as_json: bool, settings: "Settings"
) -> None:
    """List open items, the newest first. It needs no key."""
    import asyncio
    from dataclasses import replace

    chosen = replace(chosen, state=state)

    async def work(desk: "Desk") -> None:
        newest = desk.index.newest_number()
        items = desk.index.items(chosen, limit=limit if limit is not None else -1 if as_json else _TABLE_ROWS)
        if as_json:
            while batch := list(islice(items, 1000)):
                _print_lines(batch)
        else:
            rows = [item_row(item) for item in items]
            if rows or follow:
                print_table(_COLUMNS, rows)
            click.echo(f"{len(rows):,} of {desk.index.count(chosen):,} {state} items.", err=True)
        while follow:
            await asyncio.sleep(0.5)
            await desk.catch_up()
            for item in desk.index.items(replace(chosen, after=newest), oldest_first=True):
                newest = item.number
                _print_lines([item]) if as_json else click.echo("  ".join(map(visible, item_row(item))))

    with suppress(KeyboardInterrupt):
        at_desk(settings, work)


@quarantine.command()
@click.argument("result_id")
@_consumer
@click.option("--whole", is_flag=True, help="All of a long result, not just the stretches around its findings.")
@click.option("--reveal", is_flag=True, help="Unmask sensitive values. Who did so is recorded first.")
@decision_options(reason="to read it unmasked", waits=False)
@with_settings("broker", "policy")
def show(
    result_id: str, consumer: str | None, whole: bool, reveal: bool, reviewer: str, reason: str, settings: "Settings"
) -> None:
    """Show an item, with its findings marked and sensitive values masked. Its content needs the key."""
    from toolscreen.review.desk import MOST_RECEIPTS

    async def work(desk: "Desk") -> None:
        for item in items_of(desk, result_id, consumer):
            record = await desk.record(item)
            print_item(item, record, await desk.receipts(desk.index.receipts_of_reviews(item, MOST_RECEIPTS)))
            desk.index.note_shown(item)
            view = desk.reveal(item, reviewer, reason, whole=whole) if reveal else desk.view(record, whole=whole)
            print_content(await view)

    at_desk(settings, work)


@quarantine.command()
@click.argument("result_id")
@_consumer
@decision_options()
@with_settings("broker", "policy")
def release(result_id: str, consumer: str | None, settings: "Settings", **how: Any) -> None:
    """Have an item delivered, waiving the findings that `show` lists.

    The worker screens it again first. Secrets and personal data are redacted, and clearance still holds. The exit
    status is 1 if it stays withheld.
    """

    async def work(desk: "Desk") -> bool:
        items = items_of(desk, result_id, consumer, only_open=True)
        if any(map(desk.index.changed_since_shown, items)):
            raise click.ClickException("It was withheld again since you last saw it. Run `quarantine show` first.")
        for item in items:
            desk.index.note_shown(item)
        return await _decide(desk, "release", items, **how)

    sys.exit(0 if at_desk(settings, work) else 1)


@quarantine.command()
@click.argument("result_id")
@_consumer
@decision_options()
@with_settings("broker", "policy")
def dismiss(result_id: str, consumer: str | None, settings: "Settings", **how: Any) -> None:
    """Close an item without delivering it."""

    async def work(desk: "Desk") -> bool:
        return await _decide(desk, "dismiss", items_of(desk, result_id, consumer, only_open=True), **how)

    sys.exit(0 if at_desk(settings, work) else 1)


@quarantine.command()
@click.argument("result_id", required=False)
@filter_options
@click.option("--all", "everything", is_flag=True, help="Every open item.")
@click.option("--dry-run", is_flag=True, help="Screen here, under --policy, and change nothing. It needs the key.")
@decision_options(reason="screen again under today's policy", reason_flag="--note")
@with_settings("broker", "policy")
def rescreen(
    result_id: str | None, chosen: "Filter", everything: bool, dry_run: bool, settings: "Settings", **how: Any
) -> None:
    """Screen open items again under the worker's policy and detectors, and deliver those that pass.

    It waives nothing. An item that is withheld again stays open, with today's findings. With a RESULT_ID,
    --reason says why, as it does for `release`.
    """
    from dataclasses import replace

    if not (result_id or everything or chosen != type(chosen)()):
        raise click.UsageError("Name a RESULT_ID, give a filter, or say --all.")
    if result_id and chosen.reason:
        how["reason"], chosen = chosen.reason, replace(chosen, reason=None)

    async def work(desk: "Desk") -> None:
        if result_id:
            items_of(desk, result_id, chosen.consumer, only_open=True)
        items = list(desk.index.items(replace(chosen, result_id=result_id), oldest_first=True))
        if not items:
            click.echo("No open item matches.", err=True)
        elif dry_run:
            await _dry_run(desk, items)
        else:
            await _decide(desk, "rescreen", items, **how)

    at_desk(settings, work)


@quarantine.command()
@filter_options
@with_settings("broker", "policy")
def export(chosen: "Filter", settings: "Settings") -> None:
    """Print released and dismissed items as rows for `toolscreen eval`, with sensitive values masked."""
    from toolscreen.review.export import labelled_rows
    from toolscreen_schemas.exact_json import to_json

    async def work(desk: "Desk") -> None:
        rows = left_out = 0
        async for row in labelled_rows(desk, chosen):
            if row:
                print_json(to_json(row))
            rows, left_out = rows + bool(row), left_out + (row is None)
        click.echo(f"Rows: {rows:,}. Left out, as no label fits them once masked: {left_out:,}.", err=True)

    at_desk(settings, work)


async def _decide(desk: "Desk", verb: "Verb", items: list["Item"], reviewer: str, reason: str, wait: float) -> bool:
    """False if a decision is known to have had no effect."""
    from toolscreen.review.wording import took_effect, what_happened

    all_took_effect = True
    decision_ids = await desk.decide(verb, items, reviewer, reason)
    for done, (decision_id, item) in enumerate(zip(decision_ids, items, strict=True)):
        if (receipt := await desk.outcome(decision_id, item, wait)) is None:
            click.echo(f"Recorded. Still waiting for a worker to apply: {len(items) - done:,}.")
            break
        click.echo(visible(f"{item.result_id} for {item.consumer}: {what_happened(receipt)}."))
        all_took_effect &= took_effect(receipt)
    return all_took_effect


async def _dry_run(desk: "Desk", items: list["Item"]) -> None:
    from toolscreen.cli.local import local_admission
    from toolscreen.cli.render import why

    admission, rows = local_admission(desk.settings), []
    with progress("Screened") as advance:
        for item in items:
            receipt = await desk.dry_run(item, admission)
            fate = (receipt.outcome, why(receipt)) if receipt else ("withheld", "consumer_removed")
            rows.append((item.result_id, item.consumer, item.tool, *fate))
            advance(1)
    print_table(("RESULT", "CONSUMER", "TOOL", "WOULD BE", "WHY"), rows)
    passing = sum(row[3] != "withheld" for row in rows)
    click.echo(f"{passing:,} of {len(rows):,} would be delivered. Nothing was changed.", err=True)


def _print_lines(items: list["Item"]) -> None:
    from toolscreen.review.items import moment
    from toolscreen_schemas.exact_json import to_json

    lines = [
        to_json(
            {
                "result_id": item.result_id,
                "consumer": item.consumer,
                "state": item.state,
                "withheld_at": moment(item.at),
                "call_id": item.call_id,
                "tool": item.tool,
                "execution": item.execution,
                "scan": item.scan,
                "reasons": item.reasons.split(),
                "categories": item.categories.split(),
            }
        )
        for item in items
    ]
    for line in lines if sys.stdout.isatty() else [b"\n".join(lines)]:
        print_json(line)
