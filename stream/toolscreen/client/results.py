"""From a caller's arguments and Python values to a ToolResult's bytes."""

import logging
import secrets
import traceback
from collections.abc import Sequence
from typing import Any, TypedDict

from pydantic_core import to_json

from toolscreen_schemas.records import Execution, ToolResult

logger = logging.getLogger(__name__)


class Fields(TypedDict, total=False):
    """A ToolResult's fields as keywords. Without a `call_id` it gets a random one."""

    tool: str
    content: Any
    call_id: str
    execution: Execution
    session_id: str | None
    agent: str | None
    consumers: Sequence[str] | None
    classification: str | None


def tool_result(result: ToolResult | None, fields: Fields) -> ToolResult:
    if isinstance(result, ToolResult) and not fields:
        return result
    if result is not None and not isinstance(result, ToolResult | dict):
        raise TypeError("Give a ToolResult, or its fields as keywords: tool=..., content=...")
    if unknown := fields.keys() - ToolResult.model_fields.keys():  # a misspelt `classification` must not be dropped
        raise TypeError(f"A tool result has no field {min(unknown)!r}.")
    given: dict[str, Any] = {"call_id": secrets.token_hex(8), **dict(result or {}), **fields}
    if isinstance(given.get("content"), BaseException):
        given.setdefault("execution", "failed")
    return ToolResult.model_validate(given)


def error_text(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


def as_json(value: Any) -> bytes:
    """Also takes models, dataclasses, dates, sets and exceptions. Raises `ValueError`, whose text may quote it."""
    return to_json(value, inf_nan_mode="strings", fallback=_exception_or_nothing)


def encode(result: ToolResult) -> bytes:
    """Content with no JSON form is left out, so the result is withheld as malformed, with a notice and a receipt."""
    envelope = result.model_dump_json(exclude={"content"}, exclude_none=True).encode()
    try:
        return b"".join((envelope[:-1], b',"content":', as_json(result.content), b"}"))
    except ValueError:
        logger.warning("A result of type %s has no JSON form, and is withheld", type(result.content).__name__)
        return envelope


def _exception_or_nothing(value: Any) -> str:
    if isinstance(value, BaseException):
        return error_text(value)
    raise ValueError("no JSON form")
