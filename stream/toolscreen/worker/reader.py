"""Reading one partition in batches of bounded size."""

import logging
import time
from typing import Any

from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaTimeoutError, OffsetOutOfRangeError

from toolscreen.kafka import committed_reader
from toolscreen.settings import Settings
from toolscreen.worker.handler import LaneState
from toolscreen.worker.writer import REQUEST_TIMEOUT_MS

log = logging.getLogger(__name__)

_BATCH_BYTES = 512 << 10
_BATCH_RECORDS = 256
_STEP = 16  # records taken at a time: compressed, a small fetch can hold many large ones
_POLL_MS = 1000
_CATCH_UP_MS = 5
_SILENCE_S = 20


class Reader:
    """Has a consumer of its own, so that a slow or failing partition holds up no other. It joins no group."""

    def __init__(self, settings: Settings, state: LaneState) -> None:
        self._state = state
        self._source = TopicPartition(state.topic, state.partition)
        self._consumer = committed_reader(
            settings,
            group_id=settings.worker_group,
            auto_offset_reset="none",  # aiokafka would skip lost input with a line at INFO
            fetch_max_wait_ms=_POLL_MS,
            consumer_timeout_ms=_POLL_MS,
            request_timeout_ms=REQUEST_TIMEOUT_MS,
        )
        self._heard_at = time.time()

    async def rewind(self) -> int:
        """Goes to the committed offset, and returns it. That is settled only after the writer's fence."""
        await self._consumer.start()
        committed: int = await self._consumer.committed(self._source) or 0
        self._consumer.assign([self._source])
        self._consumer.seek(self._source, committed)
        return committed

    async def batch(self) -> tuple[list["ConsumerRecord[Any, Any]"], int]:
        """The next records, perhaps none, and the offset after them and any transaction markers."""
        records: list[ConsumerRecord[Any, Any]] = []
        try:
            await self._fill(records, 0)
            # What was fetched during the last commit is stale. Without a fresh look, the rest would wait a whole turn.
            await self._fill(records, _CATCH_UP_MS if records else _POLL_MS)
        except OffsetOutOfRangeError:
            if records:
                raise
            await self._skip_lost_input()
        position: int = await self._consumer.position(self._source)
        self._note(records, position)
        return records, position

    async def close(self) -> None:
        await self._consumer.stop()

    async def _fill(self, records: list["ConsumerRecord[Any, Any]"], wait_ms: int) -> None:
        size = sum(len(record.value or b"") for record in records)
        while size < _BATCH_BYTES and len(records) < _BATCH_RECORDS:
            if not (fetched := await self._consumer.getmany(timeout_ms=wait_ms, max_records=_STEP)):
                break
            records += fetched[self._source]
            size += sum(len(record.value or b"") for record in fetched[self._source])
            wait_ms = 0

    async def _skip_lost_input(self) -> None:
        wanted = await self._consumer.position(self._source)
        first = (await self._consumer.beginning_offsets([self._source]))[self._source]
        self._state.losses += 1
        if first > wanted:
            message = "INPUT LOST on %s: offsets %d to %d were deleted unscreened, and get no receipt. Raise retention."
            log.error(message, self._state, wanted, first - 1)
        else:
            message = "INPUT LOST on %s: Kafka's log ends before offset %d. Screening it again from %d, with repeats."
            log.error(message, self._state, wanted, first)
        self._consumer.seek(self._source, first)

    def _note(self, records: list["ConsumerRecord[Any, Any]"], position: int) -> None:
        state, now = self._state, time.time()
        end = self._consumer.last_stable_offset(self._source) or position
        state.lag = max(0, end - (records[0].offset if records else position))
        state.oldest_waiting = records[0].timestamp / 1000 if records else None
        polled_at = (self._consumer.last_poll_timestamp(self._source) or 0) / 1000
        self._heard_at = now if records else max(self._heard_at, polled_at)
        if not records:
            state.last_progress = max(state.last_progress, polled_at)
        if now - self._heard_at > _SILENCE_S:  # aiokafka retries for ever, and would look the same as an idle topic
            raise KafkaTimeoutError("no answer to fetches")
