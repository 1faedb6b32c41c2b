"""`toolscreen tail`"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from toolscreen.cli.options import run, with_settings
from toolscreen.cli.render import print_json, tool_ran, visible

if TYPE_CHECKING:
    from aiokafka import ConsumerRecord

    from toolscreen.settings import Settings

_RECENT_OFFSETS = 100
_WIDTHS = {"CALL": 18, "TOOL": 20, "CONSUMER": 10, "TOOL RAN": 11, "OUTCOME": 8, "SCAN": 10, "WHY": 16, "CONTENT": 0}


@click.command()
@click.argument("topics", nargs=-1, metavar="[TOPIC]...")
@click.option("--consumer", default="default", show_default=True, help="Whose admitted, redacted and notices.")
@click.option("--from-start", is_flag=True, help="Begin with the oldest record, not with the recent ones.")
@click.option("--follow/--no-follow", default=True, help="Wait for more until Ctrl-C, or stop.  [default: follow]")
@click.option("--json", "as_json", is_flag=True, help="Print each record whole, on a line.")
@with_settings("broker")
def tail(
    topics: tuple[str, ...], consumer: str, from_start: bool, follow: bool, as_json: bool, settings: "Settings"
) -> None:
    """Show a topic's recent records, and follow it.

    TOPIC is receipts (the default), admitted, redacted, notices, quarantined, decisions, results (unscreened), or a
    topic's full name. It shows committed records only, and moves no consumer's offsets.
    """
    from dataclasses import asdict

    from toolscreen.kafka import Topics
    from toolscreen.kafka.topics import AGENT_KINDS

    ours = Topics.of(settings)
    by_kind = asdict(ours) | {kind: ours.agent_topic(kind, consumer) for kind in AGENT_KINDS}
    names = list(dict.fromkeys(by_kind.get(topic, topic) for topic in topics or ["receipts"]))
    with suppress(KeyboardInterrupt):
        run(_tail(settings, names, None if from_start else _RECENT_OFFSETS, follow, as_json))


async def _tail(settings: "Settings", names: list[str], last: int | None, follow: bool, as_json: bool) -> None:
    from toolscreen.kafka import read_topics, require_topics

    await require_topics(settings, names)
    if not as_json:
        click.secho(_aligned(list(_WIDTHS)), bold=True)
    async for record in read_topics(settings, names, last=last, follow=follow):
        fields = _fields(record)
        if fields is None:
            click.echo(f"{record.topic}:{record.partition}:{record.offset} is not a JSON object", err=as_json)
        elif as_json:
            print_json(b" ".join(record.value.splitlines()))
        elif not fields.get("part"):  # the later parts of a large quarantine record only repeat the first
            click.echo(_aligned(_row(fields)))


def _fields(record: "ConsumerRecord[Any, Any]") -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        fields = json.loads((record.value or b"").decode())
        return fields if isinstance(fields, dict) else None
    return None


def _row(fields: dict[str, Any]) -> list[object]:
    """Any of our records, or whatever a publisher sent."""
    ran, reasons = fields.get("execution"), fields.get("reasons")
    with suppress(KeyError, TypeError):
        ran = tool_ran(fields["execution"])
    return [
        fields.get("call_id") or fields.get("result_id"),
        fields.get("tool"),
        fields.get("consumer"),
        ran,
        "withheld" if "sealed" in fields else fields.get("outcome") or fields.get("decision"),
        fields.get("scan"),
        ", ".join(map(str, reasons)) if isinstance(reasons, list) else None,
        visible(json.dumps(fields["content"], ensure_ascii=False), most=100) if "content" in fields else None,
    ]


def _aligned(cells: Sequence[object]) -> str:
    shown = (visible(cell or "-", most=120).ljust(width) for cell, width in zip(cells, _WIDTHS.values(), strict=True))
    return "  ".join(shown)
