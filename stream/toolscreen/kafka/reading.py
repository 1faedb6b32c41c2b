"""Reading committed records, whatever bytes their headers hold.

Kafka accepts a header key that is not UTF-8, and aiokafka then raises on every fetch of that batch, so one record would
stall its partition for good. Such a batch is read again here by aiokafka's Python decoder, with the bad bytes replaced.
"""

from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy

from toolscreen.kafka.admin import require_topics
from toolscreen.kafka.connection import client_options
from toolscreen.settings import Settings


def committed_reader(settings: Settings, *topics: str, **options: Any) -> AIOKafkaConsumer:
    """A consumer, not yet started, that sees only committed records and never commits by itself."""
    fetcher.MemoryRecords = _LenientRecords  # aiokafka has no hook for this; other batches decode as before
    defaults = {"enable_auto_commit": False, "auto_offset_reset": "earliest", **client_options(settings)}
    return AIOKafkaConsumer(*topics, isolation_level="read_committed", **(defaults | options))


async def read_topics(
    settings: Settings, names: Sequence[str], *, last: int | None = None, follow: bool = True
) -> AsyncGenerator["ConsumerRecord[Any, Any]", None]:
    """Committed records from the start, or from each partition's `last` offsets. Joins no group."""
    facts = await require_topics(settings, names)
    places = [TopicPartition(name, number) for name in facts for number in range(facts[name].partitions)]
    async with committed_reader(settings, request_timeout_ms=10_000) as reader:
        reader.assign(places)
        starts, ends = await reader.beginning_offsets(places), await reader.end_offsets(places)
        for place in places:
            reader.seek(place, starts[place] if last is None else max(starts[place], ends[place] - last))
        while follow or any([await reader.position(place) < ends[place] for place in places]):
            for records in (await reader.getmany(timeout_ms=200, max_records=64)).values():
                for record in records:
                    yield record


class _LenientRecords(_MemoryRecordsPy):  # type: ignore[misc]
    def next_batch(self) -> "_LenientBatch":
        encoded = self._next_slice
        return _LenientBatch(super().next_batch(), encoded)


class _LenientBatch:
    def __init__(self, batch: Any, encoded: memoryview) -> None:
        self._batch = batch
        self._encoded = encoded

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def __next__(self) -> Any:
        return next(self._batch)

    def __iter__(self) -> Iterator[Any]:
        try:
            return iter(list(self._batch))
        except UnicodeDecodeError:
            batch = iter(_DefaultRecordBatchPy(self._encoded))
            batch._buffer = _ReplacingBytes(batch._buffer)
            return iter(list(batch))


class _ReplacingBytes(bytes):
    """Bytes whose slices decode with replacement characters."""

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return _ReplacingBytes(item) if isinstance(item, bytes) else item

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
