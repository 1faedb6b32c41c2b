"""`toolscreen mcp-proxy`"""

import logging
import os
import shutil
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

import click
from click.core import ParameterSource

from toolscreen.cli.options import run, stop_on_sigterm, with_settings

if TYPE_CHECKING:
    from toolscreen.client.screener import Screener
    from toolscreen.settings import Settings
    from toolscreen_schemas import Receipt


@click.command("mcp-proxy", context_settings={"allow_interspersed_args": False})
@click.argument("server", nargs=-1, required=True, metavar="URL | COMMAND [ARGUMENT]...")
@click.option("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="For a URL. $VARIABLES are expanded.")
@click.option("--consumer", default="default", show_default=True, help="Whose rules in the policy apply.")
@click.option("--receipts", type=click.File("a", encoding="utf-8", lazy=False), help="Append receipts to this file.")
@click.option(
    "--kafka",
    type=click.Choice(["round-trip", "record"]),
    help="Have a worker screen, or screen here and record to Kafka.  [default: round-trip with --broker, else neither]",
)
@with_settings("policy", "broker")
def mcp_proxy(
    server: tuple[str, ...],
    headers: tuple[str, ...],
    consumer: str,
    receipts: TextIO | None,
    kafka: str | None,
    settings: "Settings",
) -> None:
    """Put an MCP server behind the screen.

    Put this before the server's command, or its URL, in your agent's configuration:

    \b
      toolscreen mcp-proxy -- npx -y some-mcp-server
      toolscreen mcp-proxy --header 'Authorization: Bearer $TOKEN' https://example.org/mcp

    It screens tool results, errors, resources, prompts and descriptions, and needs no Kafka and no key.
    """
    try:
        from toolscreen.integrations.mcp.proxy import is_url, serve
    except ImportError as error:
        raise click.ClickException(str(error)) from None

    if is_url(server) and len(server) > 1:
        raise click.UsageError("Options go before the URL, and nothing after it.")
    if not is_url(server) and not shutil.which(server[0]):
        raise click.UsageError(f"Cannot find the server's command, {server[0]!r}. Give its full path.")
    if not all(":" in header for header in headers) or (headers and not is_url(server)):
        raise click.UsageError("--header takes 'NAME: VALUE', and goes with a URL.")
    if click.get_current_context().get_parameter_source("broker") is ParameterSource.COMMANDLINE:
        kafka = kafka or "round-trip"
    if receipts and (kafka == "round-trip" or receipts.name == "<stdout>"):
        raise click.UsageError("--receipts takes a file, and no round trip: there the worker writes them to Kafka.")

    logging.basicConfig(format="toolscreen: %(message)s")
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # it logs a line that it cannot parse, content and all
    pairs = (os.path.expandvars(header).split(":", 1) for header in headers)
    screener = _screener(settings, consumer, kafka, receipts)
    stop_on_sigterm()
    with suppress(KeyboardInterrupt):  # a signal is how many agents end their servers
        if not run(serve(server, {name.strip(): value.strip() for name, value in pairs}, screener)):
            raise click.ClickException("The MCP server closed the connection.")


def _screener(settings: "Settings", consumer: str, kafka: str | None, receipts: TextIO | None) -> "Screener":
    import toolscreen
    from toolscreen.keys import KeyringError

    def append(receipt: "Receipt") -> None:
        if receipts:
            print(receipt.model_dump_json(), file=receipts, flush=True)

    if kafka == "round-trip":
        return toolscreen.RoundTrip(settings=settings, consumer=consumer)
    try:
        return toolscreen.Screen(settings=settings, consumer=consumer, on_receipt=append, record_to_kafka=bool(kafka))
    except KeyringError as error:
        raise click.UsageError(str(error)) from None
