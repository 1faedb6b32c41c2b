"""`toolscreen worker`"""

from typing import TYPE_CHECKING

import click

from toolscreen.cli.options import run, with_settings

if TYPE_CHECKING:
    from toolscreen.settings import Settings


@click.command()
@with_settings("broker", "policy", "processes", "log_level")
def worker(settings: "Settings") -> None:
    """Screen the results topic and route each result, exactly once, until Ctrl-C or SIGTERM.

    It needs TOOLSCREEN_KEY (from `toolscreen keygen`) and the topics (from `toolscreen topics create`).
    Start more workers to share the partitions. A change to the policy file takes effect within seconds.
    """
    import logging

    from toolscreen.worker.main import serve

    logging.basicConfig(level=settings.log_level, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    run(serve(settings))
