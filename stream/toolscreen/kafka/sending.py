"""Sending records to the results topic as they are, in bulk."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from aiokafka import AIOKafkaProducer
from aiokafka.errors import MessageSizeTooLargeError
from aiokafka.structs import RecordMetadata

from toolscreen.kafka.admin import max_message_bytes, require_topics
from toolscreen.kafka.connection import KafkaProblem, client_options
from toolscreen.kafka.topics import Topics
from toolscreen.settings import Settings

_BATCH_BYTES = 256 << 10
_CONFIRM_TIMEOUT_S = 30


async def close_producer(producer: AIOKafkaProducer) -> None:
    """Drops whatever is unsent. With a broker down, `stop` alone never returns."""
    with suppress(Exception):
        await asyncio.wait_for(producer.stop(), 2)
    sender = producer._sender.sender_task  # it outlives one cancellation, and would retry for ever
    while sender and sender.cancel():
        await asyncio.wait([sender], timeout=0.1)
    await producer.client.close()


@dataclass
class Sender:
    producer: AIOKafkaProducer
    topic: str
    max_bytes: int

    async def send(self, records: Sequence[bytes]) -> list[str | None]:
        """Each record's result id once Kafka has it, or None for one that is too large for the topic."""
        try:
            async with asyncio.timeout(_CONFIRM_TIMEOUT_S):
                pending = [await self._queue(record) for record in records]
                places = [await answer if answer else None for answer in pending]
        except TimeoutError:
            raise KafkaProblem(f"Kafka confirmed nothing for {_CONFIRM_TIMEOUT_S} s. Is it still up?") from None
        return [f"{place.topic}:{place.partition}:{place.offset}" if place else None for place in places]

    async def _queue(self, record: bytes) -> "asyncio.Future[RecordMetadata] | None":
        with suppress(MessageSizeTooLargeError):
            answer: asyncio.Future[RecordMetadata] = await self.producer.send(self.topic, record, _key(record))
            return answer
        return None


@asynccontextmanager
async def sender(settings: Settings) -> AsyncIterator[Sender]:
    topic = Topics.of(settings).results
    limit = (await require_topics(settings, [topic]))[topic].max_bytes or max_message_bytes(settings)
    producer = AIOKafkaProducer(
        **client_options(settings),
        enable_idempotence=True,
        max_request_size=limit,
        max_batch_size=min(_BATCH_BYTES, limit),
    )
    try:
        await producer.start()
        yield Sender(producer, topic, limit)
    finally:
        await close_producer(producer)


def _key(record: bytes) -> bytes | None:
    """A session's results share a partition, and so keep their order."""
    with suppress(ValueError, RecursionError, AttributeError, KeyError):
        fields = json.loads(record)
        key: bytes = (fields.get("session_id") or fields["call_id"]).encode()
        return key
    return None
