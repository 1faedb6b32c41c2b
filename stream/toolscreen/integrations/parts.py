"""A result in several parts, some of them a framework's own objects for images and files."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from toolscreen.client.results import as_json


@dataclass(frozen=True, slots=True)
class Media:
    """`block` says what `original` is, in a shape that the detectors know."""

    original: Any
    block: dict[str, Any]


def media(original: Any, media_type: str | None = None, *, data: bytes | None = None, **said: str | None) -> Media:
    """`said` holds its `url` or `file_id`, and whatever else of it reaches the model, such as a `filename`."""
    kind = (media_type or "").partition("/")[0]
    block = {
        "type": kind if kind in ("image", "audio", "video") else "file",
        "mime_type": media_type or "application/octet-stream",
        "base64": base64.b64encode(data).decode() if data else None,
        **said,
    }
    return Media(original, {name: value for name, value in block.items() if value})


def pack(parts: Sequence[Any]) -> Any:
    if _is_alone(parts):
        return parts[0]
    return [part.block if isinstance(part, Media) else part for part in parts]


def unpack(parts: Sequence[Any], content: Any) -> list[Any]:
    """The screened parts. Media that passed is the original object again, and other media is text."""
    if _is_alone(parts):
        return [content]
    return [
        _media_or_text(old, new) if isinstance(old, Media) else new for old, new in zip(parts, content, strict=True)
    ]


def as_text(content: Any) -> str:
    return content if isinstance(content, str) else as_json(content).decode()


def _is_alone(parts: Sequence[Any]) -> bool:
    return len(parts) == 1 and not isinstance(parts[0], Media)


def _media_or_text(part: Media, block: dict[str, Any]) -> Any:
    return part.original if block == part.block else block.get("text") or _file_text(block) or as_text(block)


def _file_text(block: dict[str, Any]) -> str | None:
    """A text file is redacted inside its base64."""
    try:
        return base64.b64decode(block.get("base64") or block.get("url", "").partition(";base64,")[2]).decode()
    except ValueError:
        return None
