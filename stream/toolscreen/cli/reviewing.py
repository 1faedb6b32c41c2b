"""Options and output that the review commands share."""

import re
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import wraps
from typing import TYPE_CHECKING, Any, Final, TypeVar

import click

from toolscreen.cli.options import Command, run
from toolscreen.cli.render import print_table, tool_ran, visible, why

if TYPE_CHECKING:
    from toolscreen.review.desk import Desk
    from toolscreen.review.excerpt import Excerpt
    from toolscreen.review.items import Item
    from toolscreen.settings import Settings
    from toolscreen_schemas import QuarantineRecord, Receipt

T = TypeVar("T")
TIME: Final = "%Y-%m-%d %H:%M:%S"
_UNITS: Final = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
_STYLES: Final[dict[str, dict[str, Any]]] = {
    "text": {},
    "key": {"dim": True},
    "gap": {"dim": True},
    "masked": {"fg": "yellow"},
    "hidden": {"reverse": True},
}


def at_desk(settings: "Settings", work: Callable[["Desk"], Awaitable[T]]) -> T:
    """Runs `work` with an index that is up to date."""
    from toolscreen.review.desk import open_desk
    from toolscreen.review.items import ReviewError

    async def main() -> T:
        async with open_desk(settings) as desk:
            await desk.catch_up()
            return await work(desk)

    try:
        return run(main())
    except ReviewError as error:
        raise click.ClickException(visible(error)) from None


def items_of(desk: "Desk", result_id: str, consumer: str | None, *, only_open: bool = False) -> list["Item"]:
    items = desk.index.latest(result_id, consumer)
    if not items:
        whose = f" for {consumer}" if consumer else ""
        raise click.ClickException(visible(f"The quarantine has no {result_id}{whose}. See `quarantine list`."))
    if only_open and all(item.state != "open" for item in items):
        raise click.ClickException(visible(f"{result_id} was already {items[0].state}. Nothing changed."))
    return [item for item in items if item.state == "open" or not only_open]


def filter_options(command: Command) -> Command:
    """Passes the command `chosen`."""

    @click.option("--reason", "code", metavar="CODE", help="Only this reason or category, such as injection.")
    @click.option("--tool", help="Only this tool; * and ? are wildcards.")
    @click.option("--consumer", help="Only this consumer.")
    @click.option("--since", type=_time, metavar="TIME", help="Such as 30m, 2h, 7d or 2027-01-05T09:00 (UTC).")
    @click.option("--until", type=_time, metavar="TIME", help="Likewise.")
    @wraps(command)
    def choose(code: str | None, **kwargs: Any) -> Any:
        from toolscreen.review.items import Filter

        stated = {name: kwargs.pop(name) for name in ("tool", "consumer", "since", "until")}
        return command(chosen=Filter(reason=code, **stated), **kwargs)

    return choose


def decision_options(
    *, reason: str | None = None, reason_flag: str = "--reason", waits: bool = True
) -> Callable[[Command], Command]:
    """`reason` is the default one. Passes the command `reviewer`, `reason` and `wait`."""

    def decorate(command: Command) -> Command:
        if waits:
            explained = "Seconds to wait for the worker. The decision stands either way."
            seconds = click.FloatRange(min=0)
            command = click.option("--wait", type=seconds, default=20, show_default=True, help=explained)(command)
        stated: dict[str, Any] = {"default": reason} if reason else {"required": True}
        command = click.option(reason_flag, "reason", help="Why, for the receipt.", **stated)(command)
        return reviewer_option(command)

    return decorate


def reviewer_option(command: Command) -> Command:
    explained = "Who decides, for the receipt.  [default: your login name]"
    return click.option("--reviewer", metavar="NAME", default=login_name, help=explained)(command)


def login_name() -> str:
    import getpass
    import os

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"


def item_row(item: "Item") -> list[object]:
    from toolscreen.review.items import moment

    because = ", ".join(item.reasons.split()) + (f" ({', '.join(item.categories.split())})" if item.categories else "")
    about = (item.call_id or "-", item.tool or "-", item.consumer, tool_ran(item.execution), item.scan)
    return [item.result_id, moment(item.at).strftime(TIME), *about, because]


def print_item(item: "Item", record: "QuarantineRecord", reviews: list["Receipt"]) -> None:
    from toolscreen.review.wording import SCAN_FINISHED, TOOL_RAN

    facts = {
        "Result": f"{item.result_id}, for {item.consumer}: {item.state}",
        "Call": f"{item.call_id or '-'} to {item.tool or '-'}",
        "Withheld": f"{record.screened_at.strftime(TIME)} UTC, for {', '.join(record.reasons)}",
        "Tool ran": TOOL_RAN[record.execution],
        "Content released": "yes" if item.state in ("released", "rescreened") else "no",
        "Scan finished": SCAN_FINISHED[record.scan],
    }
    for name, fact in facts.items():
        click.echo(f"{click.style(name.ljust(17), bold=True)} {visible(fact)}")
    if record.findings:
        click.echo()
        rows = [
            (f.kind, f.category, f.action, f.detector, f.severity or f.score, f"{f.path} {f.start}-{f.end}")
            for f in record.findings
        ]
        print_table(("FINDING", "CATEGORY", "ACTION", "DETECTOR", "SCORE", "WHERE"), rows)
    if unlisted := record.finding_count - len(record.findings):
        click.echo(f"{unlisted:,} more are not listed, and a release does not waive them.")
    if reviews:
        click.echo()
    for receipt in reviews:
        click.echo(event(receipt))


def event(receipt: "Receipt") -> str:
    from toolscreen.review.wording import what_happened

    review = receipt.review
    detail = f"{review.decision} by {review.reviewer} ({review.reason})" if review else why(receipt)
    return visible(f"{receipt.screened_at.strftime(TIME)} UTC  {what_happened(receipt)}: {detail or 'no findings'}")


def print_content(view: "Excerpt") -> None:
    click.echo(f"\n{_quoted(view)}\n")
    if view.is_cut:
        click.echo("Parts are left out. Add --whole to see them.\n")
    for reading in view.readings:
        click.echo(f"Undisguised, a finding reads: {visible(reading)}\n")


def _quoted(view: "Excerpt") -> str:
    """Each line starts with a bar, so that the content cannot pass for the command's own output."""
    from itertools import groupby

    parts = []
    for kind, pieces in groupby(view.pieces, lambda piece: piece.kind):
        marked: dict[str, Any] = {"fg": "red", "bold": True} if kind else {}
        text = "".join(click.style(piece.text, **marked | _STYLES[piece.style]) for piece in pieces)
        parts.append(f"«{kind}: {text}»" if kind else text)
    return "| " + "".join(parts).replace("\n", "\n| ")


def _time(text: str) -> datetime:
    try:
        if ago := re.fullmatch(r"(\d+(?:\.\d+)?)([smhd])", text):
            return datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: float(ago[1])})
        time = datetime.fromisoformat(text)
    except (ValueError, OverflowError):
        raise click.BadParameter("give an age such as 30m, 2h or 7d, or a time such as 2027-01-05T09:00") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
