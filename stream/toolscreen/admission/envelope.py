"""Reads a record's bytes as a tool result, or says why they are none."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from toolscreen.admission.framing import MalformedError, header, parse_loosely, parse_strictly, read_object
from toolscreen.admission.incoming import Incoming, Limits
from toolscreen.admission.messages import as_tool_result, execution_of
from toolscreen_schemas.records import Execution, ToolResult


@dataclass(slots=True)
class Envelope:
    """A tool result. When `problems` has reason codes, just what could be saved of one, to address its notice."""

    call_id: str | None = field(repr=False)
    tool: str | None = field(repr=False)
    session_id: str | None = field(repr=False)
    agent: str | None = field(repr=False)
    consumers: tuple[str, ...] | None = field(repr=False)
    classification: str | None = field(repr=False)
    execution: Execution
    content: Any = field(repr=False)
    problems: tuple[str, ...] = ()


def read_envelope(incoming: Incoming, limits: Limits) -> Envelope:
    try:
        return _envelope(_parse(incoming, limits))
    except MalformedError as error:
        return _salvage(incoming, ("malformed", *error.args))


def _envelope(result: ToolResult) -> Envelope:
    execution = execution_of(result.content) if result.execution == "unknown" else result.execution
    return Envelope(
        result.call_id,
        result.tool,
        result.session_id,
        result.agent,
        result.consumers,
        result.classification,
        execution,
        result.content,
    )


def _record(incoming: Incoming, parse: Callable[[bytes], Any]) -> dict[str, Any]:
    record = read_object(incoming, parse)
    if "call_id" in record and "content" in record:
        return record
    return as_tool_result(record, (header(incoming, "tool") or b"").decode(errors="replace"))


def _parse(incoming: Incoming, limits: Limits) -> ToolResult:
    if len(incoming.value or b"") > limits.max_bytes:
        raise MalformedError("too_large")
    record = _record(incoming, parse_strictly)
    try:
        result = ToolResult.model_validate(record)
    except ValidationError as invalid:
        errors = invalid.errors(include_input=False)
        codes = (f"{'missing' if error['type'] == 'missing' else 'invalid'}_{error['loc'][0]}" for error in errors)
        raise MalformedError(*dict.fromkeys(codes)) from None
    if _may_nest(incoming.value or b"", limits.max_depth) and _deeper_than(result.content, limits.max_depth):
        raise MalformedError("too_deep")
    return result


def _may_nest(value: bytes, depth: int) -> bool:
    """Spares most records the walk. A CloudEvent's data can be a string, where brackets are not to be seen."""
    return value.count(b"[") + value.count(b"{") > depth or b"specversion" in value


def _deeper_than(content: Any, limit: int) -> bool:
    level = [content] if isinstance(content, dict | list) else []
    for _ in range(limit):
        if not level:
            break
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)


def _salvage(incoming: Incoming, problems: tuple[str, ...]) -> Envelope:
    try:
        record = _record(incoming, parse_loosely)
    except MalformedError:
        record = {}
    usable = {}
    for name in ("call_id", "tool", "session_id", "agent", "consumers", "execution"):
        try:
            alone = ToolResult.model_validate({"call_id": "-", "tool": "-", "content": None, name: record[name]})
            usable[name] = getattr(alone, name)
        except (ValidationError, KeyError):
            usable[name] = "unknown" if name == "execution" else None
    return Envelope(**usable, classification=None, content=None, problems=problems)
