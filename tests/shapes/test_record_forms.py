"""The forms in which a record may arrive, made by the packages that producers use."""

import json

import mcp.types as mcp
import pytest
from anthropic.types import ToolResultBlockParam
from cloudevents.core.bindings.kafka import to_binary_event, to_structured_event
from cloudevents.core.v1.event import CloudEvent
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.load import dumpd
from langchain_core.messages import ToolMessage, message_to_dict
from openai.types.chat import ChatCompletionToolMessageParam
from openai.types.responses.response_input_item_param import FunctionCallOutput

from toolscreen.admission import Incoming, Limits
from toolscreen.admission.envelope import read_envelope

EMAIL = "ann.lee@example.org"
RECORD = {"call_id": "c-1", "tool": "crm.get", "content": {"email": EMAIL, "note": "张伟"}, "execution": "failed"}
JSON = json.dumps(RECORD).encode()
SCHEMA_ID = b"\0" + (100_123).to_bytes(4, "big")
SCHEMA_GUID = b"\1" + bytes(range(16))


def event(data, content_type="application/json"):
    attributes = {"type": "org.example.result", "source": "/crm", "id": "e-1", "datacontenttype": content_type}
    return CloudEvent(attributes, data)


def same(delivery, other):
    return delivery.model_dump(exclude={"result_id"}) == other.model_dump(exclude={"result_id"})


@pytest.mark.parametrize("mode", [to_binary_event, to_structured_event])
@pytest.mark.parametrize(
    "data", [RECORD, JSON, JSON.decode(), SCHEMA_ID + JSON], ids=["json", "bytes", "text", "framed"]
)
def test_a_cloudevent_reads_as_its_data(read, mode, data):
    message = mode(event(data))
    assert read(RECORD).outcome == "redacted"
    assert same(read(message.value, message.headers), read(RECORD))


def test_a_cloudevent_needs_no_header_as_in_a_file(read):
    assert same(read(to_structured_event(event(RECORD)).value), read(RECORD))


@pytest.mark.parametrize(
    ("value", "headers"),
    [(SCHEMA_ID + JSON, {}), (SCHEMA_GUID + JSON, {}), (JSON, {"__value_schema_id": SCHEMA_GUID})],
    ids=["id", "guid", "header"],
)
def test_schema_registry_framing_comes_off(read, value, headers):
    assert same(read(value, headers), read(RECORD))


AVRO = b"\x06c-1\x0ecrm.get\x04hi"
PROTOBUF = b"\0\n\x03c-1\x12\x07crm.get"
DEEP = json.dumps(RECORD | {"content": json.loads("[" * 70 + "]" * 70)}).encode()


@pytest.mark.parametrize(
    ("value", "headers", "reason", "call_id"),
    [
        (SCHEMA_ID + AVRO, {}, "avro_or_protobuf", None),
        (SCHEMA_ID + PROTOBUF, {}, "avro_or_protobuf", None),
        (AVRO, {"__value_schema_id": SCHEMA_GUID}, "avro_or_protobuf", None),
        (AVRO, {"Content-Type": b"application/cloudevents+avro"}, "avro_or_protobuf", None),
        (SCHEMA_ID, {}, "empty", None),
        (SCHEMA_ID + b'{"call_id": "c-1", "content": 1}', {}, "missing_tool", "c-1"),
        (to_structured_event(event(None)).value, {}, "empty", None),
        (to_structured_event(event({"call_id": "c-1", "tool": "t"})).value, {}, "missing_content", "c-1"),
        (to_structured_event(event(DEEP)).value, {}, "too_deep", "c-1"),
        (b'{"specversion": "1.0", "data_base64": "?"}', {}, "invalid_base64", None),
        (b'[{"specversion": "1.0"}]', {}, "not_an_object", None),
        (b'{"role": "tool", "tool_call_id": "c-1", "content": "Done."}', {}, "missing_tool", "c-1"),
    ],
)
def test_a_malformed_record_says_why_and_is_addressed_where_it_can_be(read, value, headers, reason, call_id):
    delivery = read(value, headers)
    assert (delivery.outcome, delivery.reasons, delivery.call_id) == ("withheld", ["malformed", reason], call_id)


def langchain(text, **fields):
    return ToolMessage(text, tool_call_id="call_1", id="m-1", name="crm.get", artifact={"raw": text}, **fields)


def anthropic(text, **fields):
    return ToolResultBlockParam(type="tool_result", tool_use_id="call_1", content=text, **fields)


def responses(text, **fields):
    return FunctionCallOutput(type="function_call_output", call_id="call_1", output=text, **fields)


NAMED = {"tool": b"crm.get"}
MESSAGES = {
    "chat": (lambda text: ChatCompletionToolMessageParam(role="tool", tool_call_id="call_1", content=text), NAMED),
    "responses": (lambda text: responses(text, name="crm.get"), {}),
    "anthropic": (anthropic, NAMED),
    "langchain": (lambda text: langchain(text).model_dump(), {}),
    "langchain dict": (lambda text: message_to_dict(langchain(text)), {}),
    "langchain dumpd": (lambda text: dumpd(langchain(text)), {}),
}


@pytest.mark.parametrize(("message", "headers"), MESSAGES.values(), ids=MESSAGES)
def test_a_hosts_message_is_a_record_and_is_delivered_as_a_message(read, message, headers):
    delivery = read(message(f"Write to {EMAIL}"), headers)
    assert (delivery.call_id, delivery.tool) == ("call_1", "crm.get")
    assert delivery.content == message(f"Write to {delivery.redactions[0].placeholder}")


def test_envelope_fields_on_a_message_count_and_are_not_delivered(read):
    assert read(anthropic("Done.") | {"tool": "crm.get", "session_id": "s-1"}).content == anthropic("Done.")
    assert read(anthropic("Done.") | {"classification": "confidential"}, NAMED).reasons == ["clearance"]


def wire(model):
    return model.model_dump(mode="json", by_alias=True)


@pytest.mark.parametrize(
    ("content", "execution"),
    [
        (wire(mcp.CallToolResult(content=[], is_error=True)), "failed"),
        (mcp.CallToolResult(content=[]).model_dump(), "succeeded"),
        (wire(mcp.JSONRPCError(jsonrpc="2.0", id=1, error=mcp.ErrorData(code=-32603, message="No."))), "failed"),
        (wire(mcp.JSONRPCResponse(jsonrpc="2.0", id=1, result={"content": [], "isError": True})), "failed"),
        (anthropic("No.", is_error=True), "failed"),
        (anthropic("No.", status="failed"), "failed"),
        (anthropic("Done.", status="completed"), "succeeded"),
        (anthropic("Soon.", status="running"), "unknown"),
        (langchain("No.", status="error").model_dump(), "failed"),
        (dumpd(langchain("Done.")), "succeeded"),
        ({"type": "apply_patch_call_output", "call_id": "call_1", "status": "failed"}, "failed"),
        (responses("No.", status="completed"), "unknown"),
        ({"type": "payment", "status": "failed", "error": "declined"}, "unknown"),
    ],
)
def test_execution_follows_the_hosts_own_flag(screen, content, execution):
    assert screen(content).execution == execution


def test_a_stated_execution_beats_the_flag(read):
    assert read(RECORD | {"execution": "not_run", "content": {"isError": True}}).execution == "not_run"


WORDS = st.sampled_from(
    [
        "specversion",
        "data",
        "data_base64",
        "type",
        "role",
        "tool",
        "tool_result",
        "tool_call_id",
        "tool_use_id",
        "call_id",
        "content",
        "name",
        "status",
        "lc",
        "kwargs",
        "jsonrpc",
        "2.0",
        "result",
        "function_call_output",
        "consumers",
    ]
)
VALUES = st.recursive(
    WORDS | st.sampled_from([None, True, 1, "é"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=6),
    max_leaves=12,
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from([b"", SCHEMA_ID]), st.dictionaries(WORDS, VALUES, max_size=8))
def test_any_mix_of_these_keys_is_a_result_or_has_a_reason(prefix, record):
    envelope = read_envelope(Incoming(prefix + json.dumps(record).encode()), Limits())
    assert len(envelope.problems) >= 2 or (envelope.call_id and envelope.tool)
