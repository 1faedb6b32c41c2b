"""Reads a record's bytes as a tool result, or says why they are none."""

import codecs
import json
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from toolscreen.admission.incoming import Incoming, Limits
from toolscreen_schemas.exact_json import from_json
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


class _MalformedError(Exception):
    """Its arguments are reason codes."""


def read_envelope(incoming: Incoming, limits: Limits) -> Envelope:
    value = (incoming.value or b"").removeprefix(codecs.BOM_UTF8)
    try:
        return _envelope(_parse(value, limits))
    except _MalformedError as error:
        return _salvage(value, ("malformed", *error.args))


def _envelope(result: ToolResult) -> Envelope:
    execution = _execution_by_flag(result.content) if result.execution == "unknown" else result.execution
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


def _parse(value: bytes, limits: Limits) -> ToolResult:
    if not value:
        raise _MalformedError("empty")
    if len(value) > limits.max_bytes:
        raise _MalformedError("too_large")
    try:
        record = from_json(value)
    except ValueError as error:
        raise _MalformedError(_json_problem(value, str(error))) from None
    if not isinstance(record, dict):
        raise _MalformedError("not_an_object")
    try:
        result = ToolResult.model_validate(record)
    except ValidationError as invalid:
        errors = invalid.errors(include_input=False)
        codes = (f"{'missing' if error['type'] == 'missing' else 'invalid'}_{error['loc'][0]}" for error in errors)
        raise _MalformedError(*dict.fromkeys(codes)) from None
    if value.count(b"[") + value.count(b"{") > limits.max_depth and _deeper_than(result.content, limits.max_depth):
        raise _MalformedError("too_deep")
    return result


def _json_problem(value: bytes, message: str) -> str:
    """The parser's message can quote a key, so it is only ever turned into a code."""
    if message.startswith("Detected duplicate key"):
        return "duplicate_key"
    if message.startswith("recursion limit"):
        return "too_deep"
    if message.startswith(("number out of range", "Internal error")):
        return "number_out_of_range"
    constants: list[str] = []
    try:
        json.loads(value.decode(), parse_constant=constants.append)
    except UnicodeDecodeError:
        return "invalid_utf8"
    except (ValueError, RecursionError):
        return "invalid_json"
    return "nan_or_infinity" if constants else "lone_surrogate"  # all else that `json` lets pass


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


def _execution_by_flag(content: Any) -> Execution:
    flag = content.get("isError", content.get("is_error")) if isinstance(content, dict) else None
    if not isinstance(flag, bool):
        return "unknown"
    return "failed" if flag else "succeeded"


def _salvage(value: bytes, problems: tuple[str, ...]) -> Envelope:
    try:
        record = json.loads(value.decode(errors="replace"))
    except (ValueError, RecursionError):
        record = None
    usable = {}
    for name in ("call_id", "tool", "session_id", "agent", "consumers", "execution"):
        try:
            alone = ToolResult.model_validate({"call_id": "-", "tool": "-", "content": None, name: record[name]})
            usable[name] = getattr(alone, name)
        except (ValidationError, TypeError, KeyError):
            usable[name] = "unknown" if name == "execution" else None
    return Envelope(**usable, classification=None, content=None, problems=problems)
