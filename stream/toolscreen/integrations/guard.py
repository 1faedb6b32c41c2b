"""What every integration does around a tool call: restore or refuse its placeholders, then screen what it gives."""

import hashlib
import json
import re
import secrets
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Final, NamedTuple, TypedDict

from toolscreen.client.results import as_json, error_text
from toolscreen.client.screener import Screener
from toolscreen.integrations.sessions import Sessions, with_texts
from toolscreen_schemas import Delivery, ToolResult
from toolscreen_schemas.exact_json import from_json
from toolscreen_schemas.placeholders import PLACEHOLDER, redacted_value
from toolscreen_schemas.records import Execution

_LONGEST_IDENTIFIER: Final = 256
_NO_JSON_FORM: Final = object()


class Options(TypedDict, total=False):
    """What every integration takes.

    `session_id` replaces the framework's own id of a conversation, within which placeholders hold. A function is
    given the framework's context of the call. `agent` names the agent in receipts.
    """

    session_id: str | Callable[[Any], str | None] | None
    agent: str | None


class Refused(Exception):
    """The tool must not run. The message is for the model."""


class Screened(NamedTuple):
    """`content` is a copy in plain JSON values, or the notice. `extra` is as it was given, unless `changed`."""

    content: Any
    extra: Any
    changed: bool
    withheld: bool


class Guard:
    def __init__(
        self,
        screener: Screener,
        *,
        session_id: str | Callable[[Any], str | None] | None = None,
        agent: str | None = None,
    ) -> None:
        self.screener = screener
        self.agent = agent
        self.sessions = Sessions()
        self.for_tool = lru_cache(maxsize=1024)(screener.policy.for_tool)
        self.restorable = {category for tool in screener.policy.tools.values() for category in tool.restore}
        self._session_id = session_id
        self._runs: dict[int, str] = {}

    def __deepcopy__(self, _: object) -> "Guard":
        return self  # frameworks copy their middleware, and the copies must share sessions and connections

    def call(self, tool: str, call_id: object, session_id: object, context: object = None) -> "Call":
        stated = self._session_id(context) if callable(self._session_id) else self._session_id
        return Call(self, tool, _identifier(call_id), _identifier(stated or session_id))

    def session_while(self, run: object) -> str:
        """An id that lasts as long as this object, for a framework that names no conversation."""
        if id(run) not in self._runs:
            self._runs.setdefault(id(run), secrets.token_hex(12))
            weakref.finalize(run, self._runs.pop, id(run), None)
        return self._runs[id(run)]


@dataclass(slots=True)
class Call:
    guard: Guard
    tool: str
    call_id: str
    session_id: str

    def restore(self, arguments: Any, *, possible: bool = True) -> Any:
        """The arguments for the tool, as a copy. Raises `Refused`. Not every host makes restoring `possible`."""
        entry = self.guard.for_tool(self.tool)

        def value_of(found: re.Match[str]) -> str:
            allowed = possible and found[1] in entry.restore
            if allowed and (value := self.guard.sessions.value_of(self.session_id, found[0])) is not None:
                return value
            if entry.placeholders == "pass":
                return found[0]
            # An unknown one is refused too: it may have been issued before a restart, and stand for real data.
            why = "whose value is not known in this session" if allowed else "which this tool may not be given"
            raise Refused(
                f"The tool did not run: its arguments hold {found[0]}, a placeholder for redacted data, {why}."
            )

        return with_texts(arguments, lambda text: PLACEHOLDER.sub(value_of, text))

    def restore_json(self, arguments: str, *, possible: bool = True) -> str:
        """For arguments that are still JSON text. What is no JSON is left for the framework to reject."""
        try:
            parsed = json.loads(arguments)
        except (ValueError, RecursionError):
            self.restore(arguments, possible=False)
            return arguments
        restored = self.restore(parsed, possible=possible)
        return arguments if restored == parsed else json.dumps(restored)

    def masked(self, content: Any) -> Any:
        return self.guard.sessions.masked(self.session_id, content)

    async def screen(self, content: Any, execution: Execution = "succeeded", extra: Any = None) -> Screened:
        """`extra` stays in the history but is not sent to the model. It is screened too, if it has a JSON form."""
        result, with_extra = self._result(content, execution, extra)
        return self._screened(result, await self.guard.screener.check(result), extra, with_extra)

    def screen_sync(self, content: Any, execution: Execution = "succeeded", extra: Any = None) -> Screened:
        result, with_extra = self._result(content, execution, extra)
        return self._screened(result, self.guard.screener.check_sync(result), extra, with_extra)

    def _result(self, content: Any, execution: Execution, extra: Any) -> tuple[ToolResult, bool]:
        content, extra = _snapshot(content), _snapshot(extra)
        with_extra = extra is not None and extra is not _NO_JSON_FORM
        result = ToolResult(
            call_id=self.call_id,
            tool=_identifier(self.tool),
            session_id=self.session_id,
            agent=self.guard.agent,
            execution=execution,
            content={"content": content, "extra": extra} if with_extra else content,
        )
        return result, with_extra

    def _screened(self, result: ToolResult, delivery: Delivery, extra: Any, with_extra: bool) -> Screened:
        if delivery.outcome == "withheld":
            return Screened(delivery.content, None, changed=True, withheld=True)
        self._remember(result, delivery)
        content = self.masked(delivery.content)
        changed = delivery.outcome == "redacted" or content != delivery.content
        content, screened_extra = content.values() if with_extra else (content, None)
        return Screened(content, screened_extra if changed else extra, changed, withheld=False)

    def _remember(self, result: ToolResult, delivery: Delivery) -> None:
        wanted = {r.placeholder: r for r in delivery.redactions if r.category in self.guard.restorable}
        if wanted:
            original = from_json(as_json(result.content))  # as the screen read it, each number digit for digit
            values = {placeholder: redacted_value(original, redaction) for placeholder, redaction in wanted.items()}
            self.guard.sessions.remember(self.session_id, {key: value for key, value in values.items() if value})


def error_forms(error: BaseException) -> tuple[str, Execution, str | None]:
    """The arguments of `Call.screen` for an exception. A framework may show its `repr`, which can say more."""
    plain = repr(error) == f"{type(error).__name__}({str(error)!r})"
    return error_text(error), "failed", None if plain else repr(error)


def _snapshot(value: Any) -> Any:
    """Read once: a generator gives its items once, and a tool may go on changing what it returned."""
    if value is None or isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(as_json(value))
    return _NO_JSON_FORM


def _identifier(value: object) -> str:
    text = secrets.token_hex(12) if value is None or value == "" else str(value)
    return text if len(text) <= _LONGEST_IDENTIFIER else hashlib.sha256(text.encode()).hexdigest()
