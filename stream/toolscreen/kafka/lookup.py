"""Reading committed records by their position."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, Final

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaTimeoutError, OffsetOutOfRangeError, UnknownTopicOrPartitionError
from pydantic import ValidationError

from toolscreen.kafka.reading import committed_reader
from toolscreen.kafka.topics import Topics
from toolscreen.settings import Settings
from toolscreen_schemas.decisions import Entry
from toolscreen_schemas.records import QuarantineRecord

_PAGE_RECORDS: Final = 2000
_PAGE_TIMEOUT_S: Final = 30
Page = Sequence["ConsumerRecord[Any, Any]"]


class Lookup:
    """Joins no group. Tasks may share it."""

    def __init__(self, reader: AIOKafkaConsumer, quarantined: str) -> None:
        self._reader = reader
        self._quarantined = quarantined
        self._turn = asyncio.Lock()
        self._nearby: dict[tuple[int, int], bytes | None] = {}  # items are mostly asked for in order

    async def bounds(self, *topics: str) -> dict[TopicPartition, range]:
        """The committed offsets of each partition."""
        cluster = await self._reader._client.fetch_all_metadata()  # its public cousin returns only the topics' names
        if missing := [name for name in topics if not cluster.partitions_for_topic(name)]:
            raise UnknownTopicOrPartitionError(f"{missing[0]} is missing, or an ACL hides it")
        places = [TopicPartition(name, number) for name in topics for number in cluster.partitions_for_topic(name)]
        starts, ends = await asyncio.gather(self._reader.beginning_offsets(places), self._reader.end_offsets(places))
        return {place: range(starts[place], ends[place]) for place in places}

    async def pages(self, place: TopicPartition, start: int, end: int) -> AsyncIterator[tuple[Page, int]]:
        """The records from `start` up to `end`, a page at a time, each with the offset that follows it."""
        while start < end:
            records, start = await self._page(place, start)
            yield [record for record in records if record.offset < end], min(start, end)

    async def record(self, place: TopicPartition, offset: int) -> "ConsumerRecord[Any, Any] | None":
        """`offset` must once have held a committed record."""
        with suppress(OffsetOutOfRangeError):
            records, _ = await self._page(place, offset)
            return records[0] if records and records[0].offset == offset else None
        return None

    async def quarantine_record(self, entry: Entry) -> QuarantineRecord | None:
        """With its parts joined, or just its first if some are missing. None if it is not at that position."""
        first = _part_of(entry, self._nearby.get((entry.partition, entry.offset)))
        if first and first.parts == 1:
            return first
        place = TopicPartition(self._quarantined, entry.partition)
        offsets = (await self.bounds(self._quarantined)).get(place, range(0))
        if entry.offset not in offsets:
            return None
        parts: dict[int, QuarantineRecord] = {}
        async for page, _ in self.pages(place, entry.offset, offsets.stop):
            self._nearby = {(record.partition, record.offset): record.value for record in page}
            for record in page:
                part = _part_of(entry, record.value)
                if not parts and not (part and part.part == 0 and record.offset == entry.offset):
                    return None
                if part:
                    parts[part.part] = part
                if len(parts) == parts[0].parts:
                    sealed = "".join(parts[number].sealed for number in sorted(parts))
                    return parts[0].model_copy(update={"sealed": sealed, "parts": 1})
        return parts.get(0)

    async def _page(self, place: TopicPartition, start: int) -> tuple[Page, int]:
        async with self._turn:
            self._reader.assign([place])
            self._reader.seek(place, start)
            try:
                async with asyncio.timeout(_PAGE_TIMEOUT_S):
                    while True:
                        fetched = await self._reader.getmany(timeout_ms=100, max_records=_PAGE_RECORDS)
                        if (position := await self._reader.position(place)) > start:
                            return fetched.get(place, []), position
            except TimeoutError:
                raise KafkaTimeoutError(f"no answer from {place.topic}") from None
            finally:
                self._reader.pause(place)


@asynccontextmanager
async def lookup(settings: Settings) -> AsyncIterator[Lookup]:
    # A fetch that waits for new records would hold up the next one, which asks for another position.
    reader = committed_reader(settings, auto_offset_reset="none", fetch_max_wait_ms=10, request_timeout_ms=10_000)
    try:
        await reader.start()
        yield Lookup(reader, Topics.of(settings).quarantined)
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(reader.stop(), 3)


def _part_of(entry: Entry, value: bytes | None) -> QuarantineRecord | None:
    with suppress(ValidationError):
        part = QuarantineRecord.model_validate_json(value or b"")
        if (part.result_id, part.consumer, part.screened_at) == (entry.result_id, entry.consumer, entry.withheld_at):
            return part
    return None
