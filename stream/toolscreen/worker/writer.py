"""Writing a batch's outputs and its input offset in one transaction."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence

from aiokafka import AIOKafkaProducer, TopicPartition, errors
from aiokafka.producer.message_accumulator import BatchBuilder

from toolscreen.kafka import client_options
from toolscreen.kafka.sending import close_producer
from toolscreen.settings import Settings
from toolscreen.worker.handler import Output
from toolscreen.worker.refusals import Refusals
from toolscreen.worker.sizes import batch_bytes

TRANSACTION_TIMEOUT_S = 30  # outlasts a broker's failover; a dead worker's transaction ends sooner, by being fenced
REQUEST_TIMEOUT_MS = 10_000


class Writer:
    """The one writer for an input partition. After any failure it must be closed, never reused."""

    def __init__(self, settings: Settings, source: TopicPartition, refusals: Refusals) -> None:
        self._source = source
        self._group = settings.worker_group
        self._refusals = refusals
        # aiokafka sends no group generation with its offsets, so only this id, tied to the partition, fences a zombie.
        self._producer = AIOKafkaProducer(
            **client_options(settings),
            transactional_id=f"{self._group}-{source.topic}-{source.partition}",
            transaction_timeout_ms=TRANSACTION_TIMEOUT_S * 1000,
            request_timeout_ms=REQUEST_TIMEOUT_MS,
            retry_backoff_ms=50,
        )

    async def fence(self) -> None:
        """Returns once the partition's last transaction has ended, and its last writer can begin no other."""
        await self._producer.start()

    async def commit(self, outputs: Sequence[Output], next_offset: int) -> None:
        async with asyncio.timeout(TRANSACTION_TIMEOUT_S):
            await self._producer.begin_transaction()
            steps = [self._send(*place, records) for place, records in _by_place(outputs).items()]
            # aiokafka would commit even after a send was refused, so every answer is checked first.
            for answer in await asyncio.gather(*steps, return_exceptions=True):
                if isinstance(answer, BaseException):
                    raise answer
            # Not beside the sends: while Kafka adds one part to a transaction it refuses another, which then backs off.
            await self._producer.send_offsets_to_transaction({self._source: next_offset}, self._group)
            await self._producer.commit_transaction()

    async def close(self) -> None:
        await close_producer(self._producer)

    async def _send(self, topic: str, partition: int, outputs: list[Output]) -> None:
        try:
            partition %= len(await self._producer.partitions_for(topic))
            for batch in _batches(outputs, batch_bytes(self._refusals.limits().get(topic))):
                try:
                    await (await self._producer.send_batch(batch, topic, partition=partition))
                except (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError):
                    self._refusals.too_large(topic, batch.size())
                    raise
        except (errors.TopicAuthorizationFailedError, errors.UnknownTopicOrPartitionError):
            self._refusals.denied(topic)
            raise
        self._refusals.accepted(topic)


def _by_place(outputs: Sequence[Output]) -> dict[tuple[str, int], list[Output]]:
    places = defaultdict(list)
    for output in outputs:
        places[output.topic, output.partition].append(output)
    return places


def _batches(outputs: list[Output], size: int) -> Iterator[BatchBuilder]:
    """A batch takes its first record whatever its size."""
    batch = BatchBuilder(size, 0, is_transactional=True)
    for output in outputs:
        while not batch.append(timestamp=None, key=output.key, value=output.value, headers=list(output.headers)):
            yield batch
            batch = BatchBuilder(size, 0, is_transactional=True)
    yield batch
