"""Which members of a content block carry an image, a recording or a file to a model, in each host's shape."""

import binascii
import re
from collections.abc import Iterator, Mapping
from typing import Final, Literal, NamedTuple

# Where a block stands: in a host's list of blocks, in a list that is the whole content, or anywhere else.
Standing = Literal["content", "top", "elsewhere"]

# MCP's resources, and the frames and sound of OpenAI's videos, have no `type`.
UNTYPED_KEYS: Final = frozenset({"blob", "image_url", "audio_url"})
PARTS: Final = frozenset({"source", "file", "image_url", "input_audio"})  # the objects that belong to a block
BLOCK_LISTS: Final = frozenset({"content", "output"})
CATEGORIES: Final = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot", "image_generation_call"), "IMAGE"),
    **dict.fromkeys(("audio", "input_audio"), "AUDIO"),
    **dict.fromkeys(("video", "input_video"), "VIDEO"),
    **dict.fromkeys(("file", "input_file", "document", "text-plain", "media"), "BLOB"),
}

_INLINE: Final = ("base64", "file_data", "file.file_data", "input_audio.data")
_REFERENCES: Final = ("image_url", "image_url.url", "audio_url", "video_url", "file_url", "file_uri", "file_id")
_MEDIA_TYPES: Final = ("mimeType", "mime_type", "source.media_type")
_SOURCES: Final = {"base64": "source.data", "url": "source.url", "file": "source.file_id"}  # Anthropic's
# Ordinary APIs use these types too, with a `url` that is only a link.
_EVERYDAY_TYPES: Final = frozenset({"image", "audio", "video", "file", "document", "media"})
_LANGCHAIN_KEYS: Final = frozenset({"type", "id", "index", "extras", "metadata", "mime_type", "source_type", "url"})
_BLOCK_KEYS: Final = _LANGCHAIN_KEYS | {*_REFERENCES, "detail", "filename"}
_DATA_URL: Final = re.compile(r"data:([^,]{0,200}?);base64,", re.IGNORECASE).match
_NOT_BASE64: Final = re.compile(r"(?!data:)[\w+/=\r\n-]*+.").match
_VIDEO_PARTS: Final = ({"image_url", "timestamp_seconds"}, {"audio_url", "start_seconds"})
_NOT_TEXT: Final = ("image/", "audio/", "video/", "application/pdf")


class Payload(NamedTuple):
    member: str
    category: str
    inline: bool


def payloads(block: Mapping[str, str], standing: Standing) -> Iterator[Payload]:
    """`block` holds an object's members, and those of its parts as `source.data`. What is no string is empty."""
    kind = block.get("type", "")
    category = CATEGORIES.get(kind, "BLOB")
    inline = ["blob"] if "uri" in block else []
    references = []
    if not kind and block.keys() in _VIDEO_PARTS:
        category, references = "VIDEO", ["image_url", "audio_url"]
    if kind in CATEGORIES:
        inline += _INLINE
        is_prose = category == "BLOB" and standing != "content" and _NOT_BASE64(block.get("data", ""))
        if "source_type" in block or (_media_type(block) and not is_prose):
            inline.append("data")
        if kind == "image_generation_call":
            inline.append("result")
        references.append("file.file_id")
        if source := _SOURCES.get(block.get("source.type", "")):
            (inline if source == "source.data" else references).append(source)
        if block.get("source_type") == "id":
            references.append("id")
        is_block = _is_meant_for_a_model(block, standing)
        for member in (*_REFERENCES, "url"):
            if _DATA_URL(block.get(member, "")):
                inline.append(member)
            elif is_block and block.get("source_type") != "text":
                references.append(member)
    yield from (Payload(member, category, True) for member in inline if block.get(member))
    yield from (Payload(member, category, False) for member in references if block.get(member))


def _is_meant_for_a_model(block: Mapping[str, str], standing: Standing) -> bool:
    """Whether a host would fetch what the block points to, or it is an API's record of a file or a picture."""
    kind = block["type"]
    if kind not in _EVERYDAY_TYPES or standing == "content" or "source_type" in block:
        return True
    nothing_else = all(name in _BLOCK_KEYS or "." in name for name in block)
    if standing == "top":  # LangChain hands such a list to the model as it is
        return nothing_else or kind in ("image", "audio", "video") or "mime_type" in block
    return nothing_else and ("mime_type" in block or "detail" in block or block.get("id", "").startswith("lc_"))


def _media_type(block: Mapping[str, str]) -> str:
    return next((block[name] for name in _MEDIA_TYPES if block.get(name)), "")


def as_text(encoded: str, block: Mapping[str, str]) -> tuple[str, str] | None:
    """The head of its data URL, if it has one, and the text that a base64 file holds. None for any other file."""
    url = _DATA_URL(encoded)
    head = url[0] if url else ""
    if any(name.strip().lower().startswith(_NOT_TEXT) for name in (_media_type(block), url[1] if url else "")):
        return None
    try:
        text = binascii.a2b_base64(encoded[len(head) :], strict_mode=True).decode()
    except ValueError:
        return None
    # A PDF can be all ASCII and still keep its words where no detector sees them.
    return None if "\0" in text or "%PDF-" in text[:1024] else (head, text)
