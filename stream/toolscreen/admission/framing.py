"""From a record's bytes to its JSON object: schema-registry framing and CloudEvents come off here."""

import base64
import codecs
import json
from collections.abc import Callable
from typing import Any, Final

from toolscreen.admission.incoming import Incoming
from toolscreen_schemas.exact_json import from_json

_PREFIX_SIZES: Final = {b"\0": 5, b"\1": 17}  # a magic byte, then the schema's id or its GUID
_UTF16_OBJECT: Final = b"\0{"


class MalformedError(Exception):
    """Its arguments are reason codes."""


def header(incoming: Incoming, name: str) -> bytes | None:
    """In Kafka a header can repeat, and the last one counts."""
    return next((value for key, value in reversed(incoming.headers) if key.lower() == name), None)


def read_object(incoming: Incoming, parse: Callable[[bytes], Any]) -> dict[str, Any]:
    """A CloudEvent in binary mode needs nothing: its value is its data."""
    record = _object(incoming.value or b"", incoming, parse)
    if "specversion" not in record or "call_id" in record:
        return record
    data = record.get("data")
    if isinstance(data, dict):
        return data
    if isinstance(data, str):
        return _object(data.encode(errors="surrogatepass"), incoming, parse)
    if data is not None:
        raise MalformedError("not_an_object")
    try:
        value = base64.b64decode(record.get("data_base64") or "", validate=True)
    except (ValueError, TypeError):
        raise MalformedError("invalid_base64") from None
    return _object(value, incoming, parse)


def _object(value: bytes, incoming: Incoming, parse: Callable[[bytes], Any]) -> dict[str, Any]:
    prefix = 0 if value.startswith(_UTF16_OBJECT) else _PREFIX_SIZES.get(value[:1], 0)
    payload = value[prefix:].removeprefix(codecs.BOM_UTF8)
    if not payload:
        raise MalformedError("empty")
    if not payload.lstrip().startswith((b"{", b"[")) and (prefix or _names_a_schema(incoming)):
        raise MalformedError("avro_or_protobuf")
    record = parse(payload)
    if not isinstance(record, dict):
        raise MalformedError("not_an_object")
    return record


def _names_a_schema(incoming: Incoming) -> bool:
    content_type = (header(incoming, "content-type") or b"").lower()
    return bool(header(incoming, "__value_schema_id")) or b"avro" in content_type or b"protobuf" in content_type


def parse_strictly(value: bytes) -> Any:
    try:
        return from_json(value)
    except ValueError as error:
        raise MalformedError(_json_problem(value, str(error))) from None


def parse_loosely(value: bytes) -> Any:
    """Good enough to address a notice, never to deliver."""
    try:
        return json.loads(value.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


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
