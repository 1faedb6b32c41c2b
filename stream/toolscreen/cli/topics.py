"""`toolscreen topics`"""

import json
from typing import TYPE_CHECKING

import click

from toolscreen.cli.options import run, with_settings

if TYPE_CHECKING:
    from toolscreen.settings import Settings


@click.group()
def topics() -> None:
    """Create the Kafka topics."""


@topics.command()
@with_settings("broker", "policy")
@click.option(
    "--partitions", type=click.IntRange(min=1), help="The most workers that can share the load.  [default: 4]"
)
@click.option("--replicas", type=click.IntRange(min=1), help="Copies of each record.  [default: 3, or one per broker]")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line per topic.")
def create(settings: "Settings", partitions: int | None, replicas: int | None, as_json: bool) -> None:
    """Create the topics that the policy needs, with sizes and retention that fit.

    Topics that exist are left as they are, so run it again after adding a consumer to the policy.
    """
    from toolscreen.kafka import Topics, create_topics
    from toolscreen.kafka.admin import retention_days

    created = run(create_topics(settings, settings.read_policy().consumers, partitions, replicas))
    width = max(map(len, created))
    for name, new in created.items():
        state = f"created, keeps {retention_days(Topics.of(settings), name)} days" if new else "exists already"
        click.echo(json.dumps({"topic": name, "created": new}) if as_json else f"{name:<{width}}  {state}")
