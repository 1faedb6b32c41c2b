"""`toolscreen broker`"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolscreen.cli.options import stop_on_sigterm

if TYPE_CHECKING:
    from toolscreen.broker import LocalCluster


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=9092, show_default=True, help="Port on 127.0.0.1.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for Kafka's records, kept between runs.  [default: ~/.local/state/toolscreen/kafka-PORT]",
)
def broker(port: int, data: Path | None) -> None:
    """Run a real single-node Apache Kafka on loopback, until Ctrl-C.

    It needs Java 17 or later. The first run fetches Kafka from Maven Central, or from the mirror in
    ~/.m2/settings.xml or TOOLSCREEN_MAVEN_MIRROR, and checks it against pinned SHA-256 sums.
    """
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    data = data or Path(state, "toolscreen", f"kafka-{port}")
    with suppress(KeyboardInterrupt), local_kafka(data, port) as cluster:
        click.echo(f"Kafka is ready on {cluster.bootstrap}, with its records in {data}. Ctrl-C stops it.")
        click.echo("Next: toolscreen topics create" + (f" --broker {cluster.bootstrap}" if port != 9092 else ""))
        status = cluster.processes[0].wait()
        raise click.ClickException(f"Kafka stopped with status {status}. Its log is {cluster.log(0)}.")


@contextmanager
def local_kafka(data: Path, port: int) -> Iterator["LocalCluster"]:
    """Starts a local Kafka, showing progress, and stops it however the command ends."""
    from rich.console import Console

    from toolscreen.broker import BrokerError, LocalCluster

    stop_on_sigterm()
    console = Console(stderr=True)
    with ExitStack() as running:
        try:
            with console.status("Checking Kafka's files") as status:
                progress = status.update if console.is_terminal else console.print
                cluster = running.enter_context(LocalCluster(data, [port], progress=progress))
        except BrokerError as error:
            raise click.ClickException(str(error)) from None
        yield cluster
