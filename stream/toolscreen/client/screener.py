"""What `Screen` and `RoundTrip` have in common, which is all that an integration needs."""

import secrets
from os import PathLike
from typing import Any, Protocol

from toolscreen.settings import Settings
from toolscreen_schemas import Delivery, Policy, ToolResult, load_policy
from toolscreen_schemas.notices import notice

PolicyLike = Policy | str | PathLike[str] | None


class Screener(Protocol):
    """Gives a result's delivery. A failure to screen it gives a notice, not an exception."""

    @property
    def policy(self) -> Policy: ...

    async def check(self, result: ToolResult, /) -> Delivery: ...

    def check_sync(self, result: ToolResult, /) -> Delivery: ...


def settings_from(settings: Settings | None, **options: Any) -> Settings:
    """Keywords first, then `settings`, then TOOLSCREEN_* variables and the file that TOOLSCREEN_CONFIG names."""
    given = {name: value for name, value in options.items() if value is not None}
    return settings if settings and not given else Settings.load(**(dict(settings or {}) | given))


def policy_from(policy: PolicyLike, settings: Settings) -> Policy:
    if policy is None:
        return settings.read_policy()
    return load_policy(policy) if isinstance(policy, str | PathLike) else Policy.model_validate(policy)


def addressed_to(consumer: str, result: ToolResult) -> ToolResult:
    if result.consumers is None:
        return result.model_copy(update={"consumers": (consumer,)})
    if consumer not in result.consumers:
        raise ValueError(f"This screens for the consumer {consumer!r}, which the result's `consumers` leave out.")
    return result


def own_notice(result: ToolResult, consumer: str, reason: str, result_id: str | None = None) -> Delivery:
    """For a result whose delivery the caller could not get."""
    return Delivery(
        result_id=result_id or f"local:{secrets.token_hex(12)}",
        call_id=result.call_id,
        tool=result.tool,
        session_id=result.session_id,
        consumer=consumer,
        execution=result.execution,
        reasons=[reason],
        outcome="withheld",
        enforced=True,
        content=notice(result.execution, [reason]),
    )
