"""Sending tool results to the worker."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Unpack

from toolscreen.client import background, tracing
from toolscreen.client.outbox import Outbox
from toolscreen.client.results import Fields, encode, tool_result
from toolscreen.client.screener import settings_from
from toolscreen.kafka import KafkaProblem, Topics
from toolscreen.settings import Settings
from toolscreen_schemas import ToolResult


class Publisher(background.Closing):
    """Safe to share between threads and event loops. Further keywords are settings, such as `topic_prefix`."""

    def __init__(
        self, broker: str | None = None, *, timeout: float = 30, settings: Settings | None = None, **options: Any
    ) -> None:
        self.settings = settings_from(settings, broker=broker, **options)
        self._topic = Topics.of(self.settings).results
        self._outbox = Outbox(self.settings, [self._topic])
        self._timeout = timeout

    async def publish(self, result: ToolResult | None = None, /, **fields: Unpack[Fields]) -> str:
        """The result's id, once Kafka has it. Raises `KafkaProblem`; after a timeout it may still arrive."""
        return await background.run(self._publishing(tool_result(result, fields)))

    def publish_sync(self, result: ToolResult | None = None, /, **fields: Unpack[Fields]) -> str:
        return background.run_sync(self._publishing(tool_result(result, fields)))

    def _publishing(self, result: ToolResult) -> Coroutine[Any, Any, str]:
        """Encodes at once, on the caller's thread, so that a later change to the content does not go out."""
        return self._send(encode(result), result.session_id or result.call_id)

    async def _send(self, record: bytes, key: str) -> str:
        try:
            async with asyncio.timeout(self._timeout):
                return await send_result(self._outbox, self._topic, record, key)
        except TimeoutError:
            raise KafkaProblem(f"Kafka at {self.settings.broker} confirmed nothing in {self._timeout} s.") from None

    async def _close(self) -> None:
        await self._outbox.connection.close()


async def send_result(outbox: Outbox, topic: str, record: bytes, key: str) -> str:
    with tracing.sending(topic) as span:
        result_id = (await outbox.send(topic, record, key)).result_id
        span.set_attribute("messaging.message.id", result_id)
        return result_id
