"""The `toolscreen` command. A command's module imports only click until it runs, which keeps `--help` quick."""

import gc
from importlib import import_module
from typing import Final

import click

# In the order of the help. Each is the function of the same name in the module of the same name.
COMMANDS: Final = (
    "demo",
    "check",
    "broker",
    "keygen",
    "topics",
    "worker",
    "publish",
    "tail",
    "trace",
    "quarantine",
    "console",
    "mcp-proxy",
    "policy",
    "eval",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"{__name__}.{name}"), name)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="toolscreen")
def main() -> None:
    """Screen AI agents' tool results before any agent reads them.

    Start with `toolscreen demo`, or screen a file with `toolscreen check FILE`.
    """
    gc.set_threshold(50_000, 10, 10)  # Loading and screening make many objects and few cycles.
