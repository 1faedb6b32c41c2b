"""Keeps content blocks valid after their media has been redacted: no host takes a placeholder for an image."""

from typing import Any, Final

from toolscreen_detectors.media import BLOCK_LISTS, PARTS, payloads
from toolscreen_schemas.exact_json import to_json
from toolscreen_schemas.placeholders import PLACEHOLDER

STRUCTURED_KEYS: Final = ("structuredContent", "structured_content")

_HAS_NO_TEXT_FORM: Final = ("computer_screenshot", "image_generation_call")
_VALID_ON_TEXT: Final = ("annotations", "_meta", "meta", "cache_control", "prompt_cache_breakpoint")
# What only told the host how to load the file.
_PLUMBING: Final = frozenset(
    {"type", "id", "index", "extras", "mimeType", "mime_type", "media_type", "source_type", "detail", "format"}
    | {"citations", "transformations", *_VALID_ON_TEXT}
)


def mend_blocks(content: Any) -> Any:
    """Each block whose data is a placeholder becomes its host's text block. Data keeps its shape."""
    return _mended(content, "content")


def _mended(value: Any, key: str) -> Any:
    """`key` is the one that the value, or its list, stands under."""
    if isinstance(value, list):
        return [_mended(item, key) for item in value]
    if not isinstance(value, dict) or key in STRUCTURED_KEYS:
        return value
    if key == "contents" and _is_placeholder(value.get("blob")):  # MCP's reply to `resources/read`
        kept = {name: member for name, member in value.items() if name not in ("blob", "mimeType", "mime_type")}
        return kept | {"text": value["blob"]}
    if key == "output" and not value.keys() - {"frames", "audio", "prompt_cache_breakpoint"}:  # OpenAI's video
        parts = [value.get("audio"), *(value["frames"] if isinstance(value.get("frames"), list) else ())]
        if text := "\n".join(filter(None, map(_text, parts))):
            return text
    kind = value.get("type")
    is_block = key in BLOCK_LISTS and isinstance(kind, str) and kind not in _HAS_NO_TEXT_FORM
    if is_block and (text := _text(value.get("resource") if kind == "resource" else value)):
        is_responses = key == "output" or (str(kind).startswith("input_") and "input_audio" not in value)
        kept = {name: value[name] for name in _VALID_ON_TEXT if name in value}
        return {"type": "input_text" if is_responses else "text", "text": text, **kept}
    return {name: _mended(member, name) for name, member in value.items()}


def _text(block: Any) -> str:
    """The block's placeholders, then what it said of the file, such as a title. Empty if nothing was redacted."""
    if not isinstance(block, dict):
        return ""
    members = {name: member for name, member in block.items() if "." not in name}
    for name, member in block.items():
        if name in PARTS and isinstance(member, dict):
            del members[name]
            members |= {f"{name}.{inner}": value for inner, value in member.items()}
    strings = {name: member if isinstance(member, str) else "" for name, member in members.items()}
    carriers = [payload.member for payload in payloads(strings, "content")]
    lines = [strings[name] for name in carriers if _is_placeholder(strings[name])]
    if not lines:
        return ""
    for name, member in members.items():
        if member is not None and name not in carriers and name.rpartition(".")[2] not in _PLUMBING:
            lines.append(f"{name}: {member if isinstance(member, str) else to_json(member).decode()}")
    return "\n".join(lines)


def _is_placeholder(value: Any) -> bool:
    return isinstance(value, str) and PLACEHOLDER.fullmatch(value) is not None
