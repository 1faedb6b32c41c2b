"""Options that commands share, and how their failures reach the user."""

import logging
import signal
from collections.abc import Callable, Coroutine
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

T = TypeVar("T")
Command = Callable[..., Any]

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS = {
    "broker": click.option(
        "--broker", metavar="HOST:PORT", help="Kafka's address.  [default: TOOLSCREEN_BROKER, else 127.0.0.1:9092]"
    ),
    "policy": click.option(
        "--policy", type=_FILE, help="Policy file (YAML).  [default: TOOLSCREEN_POLICY, else the built-in policy]"
    ),
    "processes": click.option("--processes", type=click.IntRange(min=1), help="Screening processes.  [default: 1]"),
    "log_format": click.option("--log-format", type=click.Choice(["text", "json"]), help="[default: text]"),
    "http_port": click.option(
        "--http-port", type=click.IntRange(1, 65535), help="Serve /metrics, /livez and /readyz on this loopback port."
    ),
    "log_level": click.option(
        "--log-level",
        type=click.Choice(["DEBUG", "INFO", "WARNING", "ERROR"], case_sensitive=False),
        help="No level logs content.  [default: info]",
    ),
}


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Adds --config and the named options, such as "broker" and "policy", and passes the command `settings`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def load(*args: Any, config: Path | None, **kwargs: Any) -> Any:
            from toolscreen.settings import Settings, SettingsError
            from toolscreen_schemas import PolicyError

            try:
                settings = Settings.load(config, **{name: kwargs.pop(name) for name in names})
                return command(*args, settings=settings, **kwargs)
            except (SettingsError, PolicyError) as error:
                raise click.UsageError(str(error)) from None

        load = click.option("--config", type=_FILE, help="Settings file (YAML).  [default: TOOLSCREEN_CONFIG]")(load)
        for name in reversed(names):
            load = _OPTIONS[name](load)
        return load

    return decorate


def run(work: Coroutine[Any, Any, T]) -> T:
    """Runs a command's work with Kafka. A failure becomes one line that names the cure, and exit status 1."""
    import asyncio

    from aiokafka.errors import KafkaError

    from toolscreen.kafka import KafkaProblem

    logging.getLogger("aiokafka").addHandler(logging.NullHandler())  # its retries are noise beside that line
    try:
        return asyncio.run(work)
    except KafkaProblem as error:
        raise click.ClickException(str(error)) from None
    except KafkaError as error:
        raise click.ClickException(f"Kafka failed a request: {error}") from None


def stop_on_sigterm() -> None:
    """Makes SIGTERM and a closed terminal act like Ctrl-C, so that a command stops the processes that it started."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) is signal.SIG_IGN):  # as under nohup
            signal.signal(number, signal.default_int_handler)
