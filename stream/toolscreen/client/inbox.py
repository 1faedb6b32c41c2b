"""Finds each waiting caller's delivery among all of a consumer's. Use it on the background loop."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Final

import msgspec
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError

from toolscreen.kafka import KafkaProblem, committed_reader, require_topics
from toolscreen.settings import Settings

logger = logging.getLogger(__name__)

_CLOSE_TIMEOUT_S: Final = 10
_NEW_PARTITIONS_EVERY_S: Final = 5


class _Address(msgspec.Struct):
    result_id: str


_ADDRESS: Final = msgspec.json.Decoder(_Address)


def result_id_of(value: bytes | None) -> str | None:
    """Builds none of the content: most deliveries are other processes'."""
    try:
        return _ADDRESS.decode(value or b"").result_id
    except (ValueError, RecursionError):
        return None


async def close_reader(reader: AIOKafkaConsumer, *first: Awaitable[None]) -> None:
    """With the broker down, neither a commit nor `stop` returns."""
    for step in (*first, reader.stop()):
        with suppress(Exception):
            await asyncio.wait_for(step, _CLOSE_TIMEOUT_S)


class Inbox:
    def __init__(self) -> None:
        self._waiting: dict[str, asyncio.Future[bytes]] = {}
        # A delivery can overtake Kafka's answer to its send, which is what tells the caller its id. So each is kept
        # until every send that began before it arrived has been answered.
        self._sends: OrderedDict[object, float] = OrderedDict()
        self._early: OrderedDict[str, tuple[float, bytes]] = OrderedDict()

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Send within this, and call `expect` before leaving it."""
        self._sends[token := object()] = time.monotonic()
        try:
            yield
        finally:
            del self._sends[token]
            oldest = next(iter(self._sends.values()), float("inf"))
            while self._early and next(iter(self._early.values()))[0] < oldest:
                self._early.popitem(last=False)

    def expect(self, result_id: str) -> "asyncio.Future[bytes]":
        delivery: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        if early := self._early.pop(result_id, None):
            delivery.set_result(early[1])
        else:
            self._waiting[result_id] = delivery
            delivery.add_done_callback(lambda _: self._waiting.pop(result_id, None))
        return delivery

    def arrive(self, value: bytes) -> None:
        if (self._waiting or self._sends) and (result_id := result_id_of(value)):
            if delivery := self._waiting.get(result_id):
                if not delivery.done():
                    delivery.set_result(value)
            elif self._sends:
                self._early.setdefault(result_id, (time.monotonic(), value))


@asynccontextmanager
async def listening(settings: Settings, topics: Sequence[str]) -> AsyncIterator[Inbox]:
    """Enters once its position is fixed at the topics' ends, so whatever is sent from then on is seen."""
    facts = await require_topics(settings, topics)
    places = [TopicPartition(name, number) for name in facts for number in range(facts[name].partitions)]
    reader = committed_reader(settings, metadata_max_age_ms=_NEW_PARTITIONS_EVERY_S * 1000, request_timeout_ms=10_000)
    try:
        try:
            await reader.start()
            reader.assign(places)
            for place, end in (await reader.end_offsets(places)).items():
                reader.seek(place, end)
        except KafkaError as error:
            raise KafkaProblem(f"Cannot read {', '.join(topics)}: {type(error).__name__}") from None
        inbox = Inbox()
        reading = asyncio.create_task(_read(reader, topics, inbox))
        try:
            yield inbox
        finally:
            reading.cancel()
    finally:
        await close_reader(reader)


async def _read(reader: AIOKafkaConsumer, topics: Sequence[str], inbox: Inbox) -> None:
    while True:
        try:
            await _follow_new_partitions(reader, topics)
            until = time.monotonic() + _NEW_PARTITIONS_EVERY_S
            while time.monotonic() < until:
                for records in (await reader.getmany(timeout_ms=1000)).values():
                    for record in records:
                        inbox.arrive(record.value)
        except Exception as error:  # if this task ended, every later call would time out
            logger.warning("Reading deliveries failed with %s; trying again", type(error).__name__)
            await asyncio.sleep(1)


async def _follow_new_partitions(reader: AIOKafkaConsumer, topics: Sequence[str]) -> None:
    places = {TopicPartition(name, number) for name in topics for number in reader.partitions_for_topic(name) or ()}
    if places - reader.assignment():
        positions = {place: await reader.position(place) for place in reader.assignment()}
        reader.assign(places | positions.keys())
        for place, position in positions.items():
            reader.seek(place, position)
