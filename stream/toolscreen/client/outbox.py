"""A producer that connects at first use. Use it on the background loop."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError

from toolscreen.client.background import Connection
from toolscreen.client.tracing import current_headers
from toolscreen.kafka import KafkaProblem, client_options, require_topics
from toolscreen.kafka.admin import max_message_bytes
from toolscreen.kafka.sending import close_producer
from toolscreen.settings import Settings
from toolscreen_schemas import Source

_BATCH_BYTES = 256 << 10


class TooLarge(KafkaProblem):
    """The topic does not take a record of this size."""


class Outbox:
    def __init__(self, settings: Settings, topics: Sequence[str]) -> None:
        self._settings = settings
        self._topics = topics
        self.connection = Connection(self._producer)
        self.max_bytes: dict[str, int] = {}  # by topic, once connected

    async def send(self, topic: str, value: bytes, key: str) -> Source:
        """Returns once Kafka has it. The caller sets the deadline: with the broker down, this waits."""
        producer = await self.connection.get()
        try:
            if len(value) > self.max_bytes[topic]:
                raise MessageSizeTooLargeError
            place = await producer.send_and_wait(topic, value, key.encode(), headers=list(current_headers()))
        except MessageSizeTooLargeError:
            raise TooLarge(f"{topic} takes at most {self.max_bytes[topic]:,} bytes, not {len(value):,}.") from None
        except KafkaError as error:
            if producer._sender.sender_task.done():  # after a fatal error it never sends again
                await self.connection.close()
            raise KafkaProblem(f"Kafka refused a record for {topic}: {type(error).__name__}") from None
        return Source(topic=place.topic, partition=place.partition, offset=place.offset)

    @asynccontextmanager
    async def _producer(self) -> AsyncIterator[AIOKafkaProducer]:
        facts = await require_topics(self._settings, self._topics)
        self.max_bytes = {name: topic.max_bytes or max_message_bytes(self._settings) for name, topic in facts.items()}
        producer = AIOKafkaProducer(
            **client_options(self._settings),
            enable_idempotence=True,
            max_request_size=max(self.max_bytes.values()),
            max_batch_size=min(_BATCH_BYTES, *self.max_bytes.values()),
        )
        try:
            try:
                await producer.start()
            except KafkaError as error:
                raise KafkaProblem(f"Kafka refused a producer: {type(error).__name__}") from None
            yield producer
        finally:
            await close_producer(producer)
