"""Images, audio and files, in objects that the hosts' own packages make and validate."""

import base64
import json

import mcp.types as mcp
import pytest
from anthropic.types import ToolResultBlockParam
from langchain_core.messages import ToolMessage
from langchain_core.messages import content as langchain
from openai.types.chat import ChatCompletionContentPartParam
from openai.types.responses import ResponseFunctionCallOutputItemListParam, ResponseVideoReadCallOutputInputParam
from pydantic import TypeAdapter

from toolscreen_detectors.document import Document
from toolscreen_detectors.unreadable import UnreadableDetector


def encoded(data):
    return base64.b64encode(data).decode()


BYTES = encoded(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40))
PNG_URL = f"data:image/png;base64,{BYTES}"
LINK = "https://files.example.org/scan"
EMAIL = "ann.lee@example.org"
NOTE = encoded(f"Write to {EMAIL} — soon.".encode())


def dumped(model):
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def valid(shape, value):
    """Pydantic checks an iterable's items only as they are read, and drops keys that do not belong."""
    adapter = TypeAdapter(shape)

    def read(checked):
        if isinstance(checked, dict):
            return {key: read(member) for key, member in checked.items()}
        is_list = hasattr(checked, "__iter__") and not isinstance(checked, str)
        return [read(item) for item in checked] if is_list else checked

    return read(adapter.validate_python(value)) == value


def mcp_blob(blob, mime_type):
    return mcp.EmbeddedResource(resource=mcp.BlobResourceContents(uri="file:///a", blob=blob, mime_type=mime_type))


def became_text(delivery, block, category, kind="text"):
    assert delivery.outcome == "redacted"
    assert BYTES not in json.dumps(delivery.content) and LINK not in json.dumps(delivery.content)
    assert block["type"] == kind and block["text"].startswith(f"<{category}:")


@pytest.mark.parametrize(
    ("block", "category"),
    [
        (mcp.ImageContent(data=BYTES, mime_type="image/png", annotations=mcp.Annotations(priority=0.5)), "IMAGE"),
        (mcp.AudioContent(data=BYTES, mime_type="audio/wav"), "AUDIO"),
        (mcp_blob(BYTES, "text/plain"), "BLOB"),
        (mcp_blob(encoded(b"%PDF-1.4 all of it ASCII"), None), "BLOB"),
        (mcp_blob(encoded(b"<svg><path d='M0 0'/></svg>"), "image/svg+xml"), "BLOB"),
    ],
)
@pytest.mark.parametrize("dump", [dumped, lambda model: model.model_dump(mode="json")], ids=["wire", "python"])
def test_mcp(screen, block, category, dump):
    content = dump(mcp.CallToolResult(content=[mcp.TextContent(text="Here it is."), block]))
    delivery = screen(content)
    became_text(delivery, delivery.content["content"][1], category)
    assert dump(mcp.CallToolResult.model_validate(delivery.content)) == delivery.content
    assert delivery.content["content"][0] == content["content"][0]
    assert screen(delivery.content).outcome == "admitted"


def test_an_mcp_resource_that_was_read(screen):
    delivery = screen(dumped(mcp.ReadResourceResult(contents=[mcp_blob(BYTES, "application/zip").resource])))
    [resource] = mcp.ReadResourceResult.model_validate(delivery.content).contents
    assert resource.uri == "file:///a" and resource.text.startswith("<BLOB:")


@pytest.mark.parametrize(
    ("block", "category"),
    [
        ({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": BYTES}}, "IMAGE"),
        ({"source": {"url": LINK, "type": "url"}, "type": "image", "cache_control": {"type": "ephemeral"}}, "IMAGE"),
        ({"type": "image", "source": {"type": "file", "file_id": "file_1"}}, "IMAGE"),
        ({"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": BYTES}}, "BLOB"),
        ({"type": "document", "source": {"type": "url", "url": LINK}, "citations": {"enabled": True}}, "BLOB"),
    ],
)
def test_anthropic(screen, block, category):
    content = {"type": "tool_result", "tool_use_id": "toolu_1", "content": [block]}
    delivery = screen(content)
    became_text(delivery, delivery.content["content"][0], category)
    assert valid(ToolResultBlockParam, content) and valid(ToolResultBlockParam, delivery.content)
    assert delivery.content["content"][0].get("cache_control") == block.get("cache_control")


def test_an_image_inside_an_anthropic_document(screen):
    inner = [{"type": "text", "text": "Page one"}, {"type": "image", "source": {"type": "url", "url": LINK}}]
    delivery = screen([{"type": "document", "source": {"type": "content", "content": inner}}])
    became_text(delivery, delivery.content[0]["source"]["content"][1], "IMAGE")


@pytest.mark.parametrize(
    ("part", "category"),
    [
        ({"type": "input_image", "image_url": PNG_URL, "file_id": None, "detail": "low"}, "IMAGE"),
        ({"type": "input_image", "file_id": "file-1"}, "IMAGE"),
        ({"type": "input_file", "file_data": f"data:application/pdf;base64,{BYTES}", "filename": "a.pdf"}, "BLOB"),
        ({"type": "input_file", "file_url": LINK}, "BLOB"),
        ({"type": "input_audio", "audio_url": LINK, "format": {"type": "audio/wav"}}, "AUDIO"),
    ],
)
def test_openai_responses(screen, part, category):
    assert valid(ResponseFunctionCallOutputItemListParam, [part])
    delivery = screen({"type": "function_call_output", "call_id": "call_1", "output": [part]})
    became_text(delivery, delivery.content["output"][0], category, "input_text")
    assert valid(ResponseFunctionCallOutputItemListParam, delivery.content["output"])
    assert screen([part]).content == delivery.content["output"]


def test_an_openai_video(screen):
    video = {
        "frames": [{"image_url": PNG_URL, "timestamp_seconds": 1}],
        "audio": {"audio_url": LINK, "start_seconds": 0},
    }
    item = {"type": "video_read_call_output", "call_id": "c", "execution": "client", "status": "completed"}
    delivery = screen(item | {"output": video})
    assert delivery.content["output"].count("<VIDEO:") == 2
    assert valid(ResponseVideoReadCallOutputInputParam, delivery.content)


@pytest.mark.parametrize(
    ("part", "category"),
    [
        ({"type": "image_url", "image_url": {"url": LINK, "detail": "low"}}, "IMAGE"),
        ({"type": "input_audio", "input_audio": {"data": BYTES, "format": "wav"}}, "AUDIO"),
        ({"type": "file", "file": {"file_data": BYTES, "filename": "a.pdf"}}, "BLOB"),
        ({"type": "file", "file": {"file_id": "file-1"}}, "BLOB"),
    ],
)
def test_openai_chat(screen, part, category):
    delivery = screen([part])
    became_text(delivery, delivery.content[0], category)
    assert valid(ChatCompletionContentPartParam, part) and valid(ChatCompletionContentPartParam, delivery.content[0])


@pytest.mark.parametrize(
    ("block", "category"),
    [
        (langchain.create_image_block(base64=BYTES, mime_type="image/png"), "IMAGE"),
        (langchain.create_image_block(url=LINK), "IMAGE"),
        (langchain.create_audio_block(file_id="file-1"), "AUDIO"),
        (langchain.create_video_block(url=LINK), "VIDEO"),
        (langchain.create_file_block(url=LINK), "BLOB"),
        (langchain.create_plaintext_block(url=LINK), "BLOB"),
        ({"type": "image", "source_type": "base64", "data": BYTES, "mime_type": "image/png"}, "IMAGE"),
        ({"type": "file", "source_type": "id", "id": "file-1"}, "BLOB"),
        ({"type": "image", "url": LINK, "unknown_key": 1}, "IMAGE"),
        ({"type": "image_url", "image_url": LINK}, "IMAGE"),
    ],
)
def test_langchain(screen, block, category):
    delivery = screen(ToolMessage([block], tool_call_id="call_1").model_dump())
    became_text(delivery, ToolMessage(**delivery.content).content_blocks[0], category)
    assert screen([block]).content == delivery.content["content"]


def test_what_a_block_said_of_its_file_stays_and_is_screened(screen):
    [block] = screen([{"type": "document", "source": {"type": "url", "url": LINK}, "title": f"CV of {EMAIL}"}]).content
    assert block["text"].splitlines()[1].startswith("title: CV of <EMAIL_ADDRESS:")


def test_a_block_inside_a_string_keeps_its_shape(screen):
    block = {"type": "image", "data": BYTES, "mimeType": "image/png"}
    delivery = screen({"output": json.dumps([block])})
    assert json.loads(delivery.content["output"]) == [block | {"data": delivery.redactions[0].placeholder}]


@pytest.mark.parametrize(
    ("wrap", "head"),
    [
        (lambda data: dumped(mcp_blob(data, "text/plain")), ""),
        (lambda data: dumped(mcp_blob(data, None)), ""),
        (lambda data: {"type": "input_file", "file_data": data, "filename": "a.txt"}, "data:text/plain;base64,"),
        (lambda data: {"type": "file", "file": {"file_data": data}}, "data:text/csv;charset=utf-8;base64,"),
        (lambda data: langchain.create_plaintext_block(base64=data, id="lc_1"), ""),
        (lambda data: {"data": data, "type": "file", "source_type": "base64", "mime_type": "text/csv"}, ""),
        (lambda data: {"type": "document", "source": {"type": "base64", "media_type": "text/plain", "data": data}}, ""),
    ],
)
def test_a_text_file_is_read_redacted_and_encoded_again(screen, wrap, head):
    assert screen([wrap(head + encoded(b"Nothing private."))]).outcome == "admitted"
    delivery = screen([wrap(head + NOTE)])
    [redaction] = delivery.redactions
    assert delivery.content == [wrap(head + encoded(f"Write to {redaction.placeholder} — soon.".encode()))]


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "file", "name": "README.md", "size": 12, "url": LINK, "_links": {"self": LINK}}],
        {"type": "file", "url": LINK},
        {"type": "User", "avatar_url": LINK, "image_url": LINK},
        {"tree": [{"type": "blob", "url": LINK}], "blob": "3f786850e387550fdab836ed7e6dc881de23001b"},
        {"attachments": [{"type": "image", "url": LINK, "preview_url": LINK}]},
        {"results": [{"type": "image", "image": {"type": "file", "file": {"url": LINK}}}]},
        {"type": "file", "mime_type": "text/csv", "data": "city,size\nOslo,3"},
        {"type": "image", "data": {"width": 3}, "mimeType": "image/png"},
        [{"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Plain words."}}],
        [dumped(mcp.ResourceLink(uri="file:///a.png", name="a", mime_type="image/png"))],
        f"type: image\ndata: {BYTES}",
    ],
)
def test_ordinary_results_are_readable(content):
    assert UnreadableDetector().scan([Document.of(content)], 0) == [[]]
