"""`toolscreen demo`"""

import json
import shlex
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolscreen.cli.broker import local_kafka
from toolscreen.cli.console import serve_console
from toolscreen.cli.options import run, with_settings
from toolscreen.cli.render import print_json, print_table, tool_ran, visible, why
from toolscreen.cli.reviewing import login_name

if TYPE_CHECKING:
    from toolscreen.settings import Settings

_ANSWER_TIMEOUT_S = 120
Story = dict[str, Any]  # one result's route, delivery and receipt


@click.command()
@click.option("--keep", is_flag=True, help="Stay up afterwards, with the console, until Ctrl-C.")
@click.option("--json", "as_json", is_flag=True, help="A line per result: route, delivery and receipt.")
@with_settings("broker", "policy")
def demo(keep: bool, as_json: bool, settings: "Settings") -> None:
    """Start a local Kafka and a worker, publish some tool results, and show where each went.

    It makes its own key and leaves nothing behind. With --broker it uses that Kafka instead, and topics named
    toolscreen-demo.*, which stay.
    """
    import tempfile

    from toolscreen.broker import free_port

    settings.read_policy()  # a mistake in it should not wait for Kafka
    named = click.get_current_context().params["broker"]  # only the flag: the variable may name a cluster in use
    with suppress(KeyboardInterrupt), ExitStack() as started:
        folder = Path(started.enter_context(tempfile.TemporaryDirectory(prefix="toolscreen-demo-")))
        local = None if named else started.enter_context(local_kafka(folder / "kafka", free_port())).bootstrap
        run(_demo(_own_settings(settings, folder, local), keep, as_json))


def _own_settings(settings: "Settings", folder: Path, local: str | None) -> "Settings":
    from pydantic import SecretStr

    from toolscreen.cases import POLICY
    from toolscreen.keys import generate_key

    policy = folder / "policy.yaml"
    policy.write_text(json.dumps(POLICY))
    unused = ("topic_", "group", "tls", "sasl_", "oauth_") if local else ("topic_", "group")
    own = {name: field.default for name, field in type(settings).model_fields.items() if name.startswith(unused)}
    own |= {"broker": local} if local else {"topic_prefix": "toolscreen-demo"}
    return settings.model_copy(update=own | {"key": SecretStr(generate_key()), "policy": settings.policy or policy})


async def _demo(settings: "Settings", keep: bool, as_json: bool) -> None:
    import asyncio

    from toolscreen.kafka import create_topics
    from toolscreen.worker.main import running

    click.echo(f"Kafka is on {settings.broker}. Starting the worker", err=True)
    await create_topics(settings, settings.read_policy().consumers, partitions=1)
    async with running(settings):
        try:
            async with asyncio.timeout(_ANSWER_TIMEOUT_S):
                stories = await _publish_cases(settings)
        except TimeoutError:
            raise click.ClickException(f"The worker gave no answer in {_ANSWER_TIMEOUT_S} s.") from None
        if as_json:
            for _, story in stories:
                print_json(json.dumps(story).encode())
        else:
            _show(stories)
        if keep:
            _say_how_to_go_on(settings)
            await _console(settings)


async def _console(settings: "Settings") -> None:
    from toolscreen.review.index import index_path

    on_loopback = {name: field.default for name, field in type(settings).model_fields.items() if "console_" in name}
    try:
        await serve_console(settings.model_copy(update=on_loopback | {"console_port": 0}), login_name())
    finally:
        index_path(settings).unlink(missing_ok=True)


async def _publish_cases(settings: "Settings") -> list[tuple[str, Story]]:
    """What each case holds, and what Kafka's topics say became of it."""
    from contextlib import aclosing

    from toolscreen.cases import CASES
    from toolscreen.kafka import Topics, read_topics
    from toolscreen.kafka.sending import sender

    records = [case.result(f"call-{number}").model_dump_json().encode() for number, case in enumerate(CASES, 1)]
    async with sender(settings) as results:
        holds = dict(zip(await results.send(records), (case.holds for case in CASES), strict=True))
    topics, consumers = Topics.of(settings), settings.read_policy().all_consumers
    kinds = {"admitted": "admitted", "redacted": "redacted", "notices": "quarantined"}
    routes = {topics.agent_topic(kind, consumer): route for kind, route in kinds.items() for consumer in consumers}
    stories: dict[str | None, dict[str, Story]] = {result_id: {} for result_id in holds}
    async with aclosing(read_topics(settings, [*routes, topics.receipts])) as outputs:
        async for output in outputs:
            record = json.loads(output.value)
            if record["result_id"] in stories:
                told = (
                    {"route": routes[output.topic], "delivery": record}
                    if output.topic in routes
                    else {"receipt": record}
                )
                stories[record["result_id"]].setdefault(record["consumer"], {}).update(told)
            if all(each and all(len(story) == 3 for story in each.values()) for each in stories.values()):
                break
    return [(holds[result_id], story) for result_id, each in stories.items() for story in each.values()]


def _show(stories: list[tuple[str, Story]]) -> None:
    from toolscreen_schemas import Receipt

    rows = []
    for holds, story in stories:
        receipt = Receipt.model_validate(story["receipt"])
        rows.append((receipt.call_id, holds, tool_ran(receipt.execution), receipt.scan, story["route"], why(receipt)))
    click.echo("\nWhere each result went, and what its receipt says:\n")
    print_table(("CALL", "THE RESULT HOLDS", "TOOL RAN", "SCAN", "ROUTE", "WHY"), rows)
    click.echo("\nWhat an agent gets:\n")
    for route, story in {story["route"]: story for _, story in stories}.items():
        delivery = story["delivery"]
        content = delivery["content"] if isinstance(delivery["content"], str) else json.dumps(delivery["content"])
        click.echo(f"{delivery['call_id']}, {route}:\n  {visible(content)}")
    click.echo("\nAn agent that reads only the admitted topic never hears of redacted or withheld results.")


def _say_how_to_go_on(settings: "Settings") -> None:
    key = settings.key.get_secret_value() if settings.key else ""
    values = {"BROKER": settings.broker, "TOPIC_PREFIX": settings.topic_prefix, "KEY": key, "POLICY": settings.policy}
    exports = " ".join(f"TOOLSCREEN_{name}={shlex.quote(str(value))}" for name, value in values.items())
    click.echo(f"\nStill running, until Ctrl-C. In another terminal:\n\n  export {exports}", err=True)
    click.echo("  toolscreen publish FILE\n  toolscreen tail\n  toolscreen quarantine list\n", err=True)
