"""`toolscreen worker`"""

from typing import TYPE_CHECKING

import click

from toolscreen.cli.options import run, with_settings

if TYPE_CHECKING:
    from toolscreen.settings import Settings


@click.command()
@with_settings("broker", "policy", "processes", "log_level", "log_format", "http_port")
def worker(settings: "Settings") -> None:
    """Screen the results topic and route each result, exactly once, until Ctrl-C or SIGTERM.

    It needs TOOLSCREEN_KEY (from `toolscreen keygen`) and the topics (from `toolscreen topics create`).
    Start more workers to share the partitions. A change to the policy file takes effect within seconds.
    """
    from toolscreen.telemetry.logs import start_logging
    from toolscreen.worker.main import serve

    start_logging(settings.log_level, settings.log_format)
    run(serve(settings))
