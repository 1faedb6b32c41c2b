"""Keeps a withheld record's original bytes in the quarantine, readable only with the key."""

import zlib
from collections.abc import Sequence

import msgspec

from toolscreen.admission.incoming import Incoming
from toolscreen.keys import Keyring, KeyringError
from toolscreen_schemas.records import QuarantineRecord


class _Original(msgspec.Struct):
    """The stored form: MessagePack, then zlib, then sealed with the result's id as context."""

    value: bytes | None
    key: bytes | None
    headers: list[tuple[bytes, bytes | None]]


def seal(incoming: Incoming, keyring: Keyring) -> str:
    headers = [(name.encode(errors="surrogateescape"), value) for name, value in incoming.headers]
    packed = msgspec.msgpack.encode(_Original(incoming.value, incoming.key, headers))
    return keyring.seal(zlib.compress(packed, 1), context=incoming.result_id)


def unseal(parts: Sequence[QuarantineRecord], keyring: Keyring) -> Incoming:
    """The original, from all the parts of one quarantine record. Raises `KeyringError`."""
    first = parts[0]
    by_number = {part.part: part.sealed for part in parts}
    if len(by_number) != first.parts:
        raise KeyringError(f"Only {len(by_number)} of the sealed original's {first.parts} parts were found.")
    sealed = "".join(by_number[number] for number in sorted(by_number))
    packed = zlib.decompress(keyring.open(sealed, key_id=first.key_id, context=first.result_id))
    original = msgspec.msgpack.decode(packed, type=_Original)
    headers = [(name.decode(errors="surrogateescape"), value) for name, value in original.headers]
    return Incoming(original.value, headers, first.source, key=original.key, result_id=first.result_id)


def split(record: QuarantineRecord, max_bytes: int) -> list[QuarantineRecord]:
    """Records whose JSON fits `max_bytes`. Only the first has the findings, and as many as leave it half the room."""
    if len(record.sealed) < max_bytes and len(record.model_dump_json().encode()) <= max_bytes:
        return [record]
    head = record.model_copy(update={"sealed": "", "part": 10**6, "parts": 10**6})
    while len(head.model_dump_json().encode()) > max_bytes // 2 and head.findings:
        head = head.model_copy(update={"findings": head.findings[: len(head.findings) // 2]})
    room = max(max_bytes - len(head.model_dump_json().encode()), 1)
    chunks = [record.sealed[start : start + room] for start in range(0, len(record.sealed), room)]
    return [
        head.model_copy(
            update={"sealed": chunk, "part": part, "parts": len(chunks), "findings": [] if part else head.findings}
        )
        for part, chunk in enumerate(chunks)
    ]
