"""Where spans and metrics go, by OpenTelemetry's standard variables. With none of them set, they go nowhere."""

import os
from importlib.metadata import entry_points
from typing import Any, Literal

from toolscreen.settings import SettingsError

Signal = Literal["traces", "metrics"]

_PROTOCOLS = {"http/protobuf": "otlp_proto_http", "grpc": "otlp_proto_grpc"}


def exporters(signal: Signal) -> list[Any]:
    if _variable("SDK_DISABLED").lower() == "true":
        return []
    names = _variable(f"{signal}_EXPORTER") or ("otlp" if _otlp(signal, "ENDPOINT") else "none")
    return [_load(signal, name) for name in names.replace(",", " ").lower().split() if name != "none"]


def _load(signal: Signal, name: str) -> Any:
    if name == "otlp":
        protocol = _otlp(signal, "PROTOCOL") or "http/protobuf"
        if protocol not in _PROTOCOLS:
            raise SettingsError(f"OTEL_EXPORTER_OTLP_PROTOCOL must be {' or '.join(_PROTOCOLS)}")
        name = _PROTOCOLS[protocol]
    for entry in entry_points(group=f"opentelemetry_{signal}_exporter", name=name):
        return entry.load()()
    cure = "Install toolscreen's `grpc` extra" if name == _PROTOCOLS["grpc"] else "Use otlp, console or none"
    raise SettingsError(f"OpenTelemetry has no {signal} exporter {name!r} here. {cure}.")


def _otlp(signal: Signal, name: str) -> str:
    return _variable(f"EXPORTER_OTLP_{signal}_{name}") or _variable(f"EXPORTER_OTLP_{name}")


def _variable(name: str) -> str:
    return os.environ.get(f"OTEL_{name.upper()}", "").strip()
