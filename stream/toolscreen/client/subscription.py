"""Reading one consumer's deliveries."""

import logging
import sys
import time
from collections.abc import AsyncGenerator, Generator
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError
from opentelemetry.context import Context
from pydantic import PrivateAttr, ValidationError

from toolscreen.client import background, tracing
from toolscreen.client.inbox import close_reader
from toolscreen.client.screener import settings_from
from toolscreen.kafka import Topics, committed_reader, require_topics
from toolscreen.settings import Settings
from toolscreen_schemas import Delivery

logger = logging.getLogger(__name__)

_ACKNOWLEDGE_EVERY_S = 1


class Received(Delivery):
    """A delivery from `subscribe`."""

    _trace_context: Context = PrivateAttr()

    @property
    def trace_context(self) -> Context:
        """Start a span with `context=delivery.trace_context` to go on with the publisher's trace."""
        return self._trace_context


async def subscribe(
    consumer: str = "default",
    *,
    group: str | None = None,
    broker: str | None = None,
    settings: Settings | None = None,
    **options: Any,
) -> AsyncGenerator[Received, None]:
    """Yields committed deliveries, admitted, redacted and notices alike, at least once each.

    One counts as handled when the loop asks for the next, so after a crash or a `break` it comes again. Subscribers
    with the same `group` share the work; a new group starts at the oldest delivery. A session's deliveries keep their
    order within each of the three topics, but not across them.
    """
    settings = settings_from(settings, broker=broker, **options)
    topics = Topics.of(settings).agent_topics(consumer)
    await require_topics(settings, topics)
    group = group or f"{settings.topic_prefix}.agents.{consumer}.main"
    reader = committed_reader(settings, *topics, group_id=group)
    handled: dict[TopicPartition, int] = {}
    try:
        await reader.start()
        acknowledged_at = time.monotonic()
        while True:
            # One at a time, so that the group sees a slow handler as alive, and can take a partition back.
            fetched = await reader.getmany(timeout_ms=_ACKNOWLEDGE_EVERY_S * 1000, max_records=1)
            for place, (record,) in fetched.items():
                if delivery := _received(record):
                    yield delivery
                handled[place] = record.offset + 1
            if not fetched or time.monotonic() - acknowledged_at > _ACKNOWLEDGE_EVERY_S:
                await _acknowledge(reader, handled)
                acknowledged_at = time.monotonic()
    finally:
        await close_reader(reader, _acknowledge(reader, handled))


def subscribe_sync(consumer: str = "default", **options: Any) -> Generator[Received, None, None]:
    """`subscribe`, for a plain `for` loop."""
    deliveries = subscribe(consumer, **options)

    async def take() -> Received:
        return await anext(deliveries)

    async def close() -> None:
        with suppress(RuntimeError):  # interrupted while waiting, it is closing already
            await deliveries.aclose()

    try:
        while True:
            yield background.run_sync(take())
    finally:
        if not sys.is_finalizing():  # by then the loop's thread is gone
            background.run_sync(close())


def _received(record: "ConsumerRecord[bytes, bytes]") -> Received | None:
    try:
        delivery = Received.model_validate_json(record.value or b"")
    except ValidationError:
        logger.error("Skipped %s:%d:%d, which is no delivery", record.topic, record.partition, record.offset)
        return None
    delivery._trace_context = tracing.received(record.topic, record.headers, delivery.result_id)
    return delivery


async def _acknowledge(reader: AIOKafkaConsumer, handled: dict[TopicPartition, int]) -> None:
    if still_ours := {place: handled[place] for place in handled.keys() & reader.assignment()}:
        try:
            await reader.commit(still_ours)
        except KafkaError as error:
            logger.warning("Could not acknowledge deliveries (%s); they may come again", type(error).__name__)
            return
    handled.clear()
