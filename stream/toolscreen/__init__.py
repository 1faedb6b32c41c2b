"""Screens AI agents' tool results before any agent reads them. Each name is imported at first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from toolscreen.client.publisher import Publisher
    from toolscreen.client.round_trip import RoundTrip
    from toolscreen.client.screener import Screener
    from toolscreen.client.subscription import subscribe, subscribe_sync
    from toolscreen.in_process.screen import Screen
    from toolscreen.kafka import KafkaProblem
    from toolscreen.settings import Settings
    from toolscreen_schemas import (
        Delivery,
        Finding,
        Policy,
        PolicyError,
        QuarantineRecord,
        Receipt,
        ToolResult,
        load_policy,
        parse_policy,
    )

__all__ = [
    "Delivery",
    "Finding",
    "KafkaProblem",
    "Policy",
    "PolicyError",
    "Publisher",
    "QuarantineRecord",
    "Receipt",
    "RoundTrip",
    "Screen",
    "Screener",
    "Settings",
    "ToolResult",
    "load_policy",
    "parse_policy",
    "subscribe",
    "subscribe_sync",
]
_HOMES = {
    "Screen": "toolscreen.in_process.screen",
    "RoundTrip": "toolscreen.client.round_trip",
    "Screener": "toolscreen.client.screener",
    "Publisher": "toolscreen.client.publisher",
    "subscribe": "toolscreen.client.subscription",
    "subscribe_sync": "toolscreen.client.subscription",
    "KafkaProblem": "toolscreen.kafka",
    "Settings": "toolscreen.settings",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'toolscreen' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "toolscreen_schemas")), name)


def __dir__() -> list[str]:
    return __all__
