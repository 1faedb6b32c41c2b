"""What each host's own tool message says of its call."""

from typing import Any, Final

from toolscreen_schemas.records import Execution

_ENVELOPE_FIELDS: Final = frozenset({"tool", "session_id", "agent", "consumers", "classification", "execution"})
_ANTHROPIC: Final = ("tool_result", "mcp_tool_result")
# The `status` of OpenAI's other items is about the item, not the tool, and so is that of any API's reply.
_STATUSES: Final[dict[str, dict[str, Execution]]] = {
    "tool": {"success": "succeeded", "error": "failed"},
    **{kind: {"completed": "succeeded", "failed": "failed"} for kind in (*_ANTHROPIC, "apply_patch_call_output")},
}


def as_tool_result(record: dict[str, Any], stated_tool: str) -> dict[str, Any]:
    """A host's message becomes the content of a ToolResult. Any other record is returned as it is.

    A missing tool name is never made up: the policy's entry for that tool, and its classification, would be skipped.
    """
    message = _unwrapped(record)
    kind = message.get("type")
    if "tool_call_id" in message and "tool" in (kind, message.get("role")):
        call_id = message["tool_call_id"]
    elif kind in _ANTHROPIC and "tool_use_id" in message:
        call_id = message["tool_use_id"]
    elif isinstance(kind, str) and kind.endswith("_output") and "call_id" in message:
        call_id = message["call_id"]
    else:
        return record
    result = {"call_id": call_id, "content": {key: record[key] for key in record if key not in _ENVELOPE_FIELDS}}
    if tool := stated_tool or message.get("name"):
        result["tool"] = tool
    return result | {key: record[key] for key in _ENVELOPE_FIELDS & record.keys()}


def execution_of(content: Any) -> Execution:
    """By the content's own error flag."""
    if not isinstance(content, dict):
        return "unknown"
    if content.get("jsonrpc") == "2.0":
        return "failed" if content.get("error") is not None else execution_of(content.get("result"))
    flag = content.get("isError", content.get("is_error"))
    if isinstance(flag, bool):
        return "failed" if flag else "succeeded"
    message = _unwrapped(content)
    kind, status = message.get("type"), message.get("status")
    if isinstance(kind, str) and isinstance(status, str):
        return _STATUSES.get(kind, {}).get(status, "unknown")
    return "unknown"


def _unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """LangChain's `message_to_dict` and `dumpd` each put the message one level down."""
    inner = record.get("kwargs") if "lc" in record else record.get("data") if record.get("type") == "tool" else None
    return inner if isinstance(inner, dict) else record
