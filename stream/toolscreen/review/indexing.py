"""Brings the index up to date with Kafka."""

import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Final, TypeVar

import msgspec
from aiokafka import ConsumerRecord, TopicPartition

from toolscreen.kafka import Topics
from toolscreen.kafka.lookup import Lookup, Page
from toolscreen.review.index import Index
from toolscreen.review.items import State, microseconds

T = TypeVar("T")
Time = Annotated[datetime, msgspec.Meta(tz=True)]
COUNTED_MINUTES: Final = 7 * 24 * 60
_DELIVERED: Final[dict[str, State]] = {"release": "released", "rescreen": "rescreened"}


# Only the fields that are indexed: decoding whole records would take most of the time.
class _About(msgspec.Struct):
    result_id: str
    call_id: str | None
    tool: str | None
    consumer: str
    reasons: list[str]
    screened_at: Time


class _Finding(msgspec.Struct):
    category: str
    action: str


class _Quarantined(_About):
    execution: str
    scan: str
    findings: list[_Finding]
    part: int = 0


class _Review(msgspec.Struct):
    decision: str
    decision_id: str
    withheld_at: Time
    status: str


class _Receipt(_About):
    outcome: str
    would_be: str
    mode: str
    review: _Review | None = None


async def catch_up(index: Index, kafka: Lookup, topics: Topics) -> None:
    bounds = await kafka.bounds(topics.quarantined, topics.receipts)
    if not await _is_same_log(index, kafka, bounds):
        with index.writing() as db:
            for table in ("positions", "entries", "reviews", "receipts", "counts", "shown"):
                db.execute(f"DELETE FROM {table}")
        bounds = await kafka.bounds(topics.quarantined, topics.receipts)
    for place, offsets in bounds.items():
        is_quarantine = place.topic == topics.quarantined
        async for page, following in kafka.pages(place, max(offsets.start, _next(index.db, place)), offsets.stop):
            with index.writing() as db:
                if following > (done := _next(db, place)):  # else another process got here first
                    new = [record for record in page if record.offset >= done]
                    (_add_entries if is_quarantine else _add_receipts)(db, new)
                    _advance(db, place, new, following)
    with index.writing() as db:
        for place, offsets in bounds.items():
            for table in ("entries",) if place.topic == topics.quarantined else ("receipts", "reviews"):
                db.execute(f"DELETE FROM {table} WHERE partition = ? AND offset < ?", (place.partition, offsets.start))
        db.execute("DELETE FROM counts WHERE minute < ?", (time.time() // 60 - COUNTED_MINUTES,))


async def _is_same_log(index: Index, kafka: Lookup, bounds: dict[TopicPartition, range]) -> bool:
    """Whether Kafka still has the last record read from each partition. Another cluster, or a new topic, has not."""
    for topic, partition, following, last, fingerprint in index.db.execute("SELECT * FROM positions").fetchall():
        place = TopicPartition(topic, partition)
        if place in bounds and following > bounds[place].stop:  # another process may have read on since `bounds`
            bounds = await kafka.bounds(*{place.topic for place in bounds})
        if place not in bounds or following > bounds[place].stop:
            return False
        if last is not None and last >= bounds[place].start:
            record = await kafka.record(place, last)
            if record is None or _fingerprint(record) != fingerprint:
                return False
    return True


def _fingerprint(record: "ConsumerRecord[Any, Any]") -> int:
    return zlib.crc32(record.value or b"")


def _next(db: sqlite3.Connection, place: TopicPartition) -> int:
    row = db.execute("SELECT next FROM positions WHERE topic = ? AND partition = ?", place).fetchone()
    return int(row[0]) if row else 0


def _advance(db: sqlite3.Connection, place: TopicPartition, page: Page, following: int) -> None:
    last = (page[-1].offset, _fingerprint(page[-1])) if page else (None, None)
    db.execute(
        """INSERT INTO positions VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET next = excluded.next,
           last = coalesce(excluded.last, last), fingerprint = coalesce(excluded.fingerprint, fingerprint)""",
        (*place, following, *last),
    )


def _decoded(page: Page, form: type[T]) -> Iterator[tuple[tuple[int, int], T]]:
    decoder = msgspec.json.Decoder(form)
    for record in page:
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            yield (record.partition, record.offset), decoder.decode(record.value or b"")


def _add_entries(db: sqlite3.Connection, page: Page) -> None:
    rows = [
        (
            *(entry.result_id, entry.consumer, microseconds(entry.screened_at), *position),
            *(entry.call_id, entry.tool, entry.execution, entry.scan, " ".join(entry.reasons)),
            " ".join(list(dict.fromkeys(found.category for found in entry.findings if found.action != "allow"))[:8]),
        )
        for position, entry in _decoded(page, _Quarantined)
        if entry.part == 0
    ]
    db.executemany("INSERT OR IGNORE INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _add_receipts(db: sqlite3.Connection, page: Page) -> None:
    receipts, reviews, counts = [], [], []
    for position, receipt in _decoded(page, _Receipt):
        at, spared = microseconds(receipt.screened_at), receipt.would_be == "withheld" != receipt.outcome
        receipts.append((*position, receipt.call_id or receipt.result_id, at, spared))
        if review := receipt.review:
            entry = (receipt.result_id, receipt.consumer, microseconds(review.withheld_at))
            reviews.append((*position, review.decision_id, *entry, _state(review, receipt.outcome)))
        else:
            fate = (receipt.outcome, receipt.would_be, receipt.mode)
            counts.append((at // 60_000_000, *fate, receipt.tool or "", " ".join(receipt.reasons), at))
    db.executemany("REPLACE INTO receipts VALUES (?, ?, ?, ?, ?)", receipts)
    db.executemany("REPLACE INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?)", reviews)
    db.executemany(
        """INSERT INTO counts VALUES (?, ?, ?, ?, ?, ?, 1, ?)
           ON CONFLICT DO UPDATE SET count = count + 1, latest = max(latest, excluded.latest)""",
        counts,
    )


def _state(review: _Review, outcome: str) -> State | None:
    """What the review made of its entry, if it settled it."""
    if review.decision == "reveal" or review.status in ("already_decided", "not_found"):
        return None
    if review.decision == "dismiss":
        return "dismissed"
    return "replaced" if outcome == "withheld" else _DELIVERED.get(review.decision)
