"""`toolscreen console`"""

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from toolscreen.cli.options import run, stop_on_sigterm, with_settings
from toolscreen.cli.reviewing import reviewer_option

if TYPE_CHECKING:
    from toolscreen.settings import Settings


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes a free one.  [default: 8642]")
@click.option("--url", help="The address that browsers use; needed unless it listens on loopback.")
@click.option("--identity-header", metavar="NAME", help="The header in which a sign-in proxy names the reviewer.")
@click.option("--trusted-proxies", metavar="NETWORKS", help="That proxy's addresses or networks, with commas.")
@reviewer_option
@with_settings("broker", "policy")
def console(reviewer: str, settings: "Settings", **flags: object) -> None:
    """Monitor screening and review the quarantine in a browser.

    It needs the workers' key and policy. Sign in with the one-time link that it prints, or put it behind a sign-in
    proxy. Each option is a setting too, such as TOOLSCREEN_CONSOLE_PORT.
    """
    stated = {f"console_{name}": value for name, value in flags.items() if value is not None}
    stop_on_sigterm()
    with suppress(KeyboardInterrupt):
        run(serve_console(settings.model_copy(update=stated), reviewer))


async def serve_console(settings: "Settings", reviewer: str) -> None:
    """Until it is cancelled."""
    import asyncio

    from toolscreen.review.console.server import running_console
    from toolscreen.review.items import ReviewError

    try:
        async with running_console(settings, reviewer, lambda link: click.echo(f"Open the console: {link}", err=True)):
            await asyncio.Event().wait()
    except ReviewError as error:
        raise click.ClickException(str(error)) from None
