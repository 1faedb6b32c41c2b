"""Publish one result, and wait for its own delivery."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import aclosing
from functools import partial
from typing import Any, Unpack

from toolscreen.client import background
from toolscreen.client.inbox import listening, result_id_of
from toolscreen.client.outbox import Outbox, TooLarge
from toolscreen.client.publisher import send_result
from toolscreen.client.results import Fields, encode, tool_result
from toolscreen.client.screener import PolicyLike, addressed_to, own_notice, policy_from, settings_from
from toolscreen.kafka import KafkaProblem, Topics, read_topics
from toolscreen.settings import Settings
from toolscreen_schemas import Delivery, ToolResult

logger = logging.getLogger(__name__)


class RoundTrip(background.Closing):
    """Screens through Kafka and a worker. Safe to share between threads and event loops.

    The worker's policy decides. `policy` is the host's copy, read only for `restore` and `placeholders`.
    Further keywords are settings, such as `topic_prefix`.
    """

    def __init__(
        self,
        broker: str | None = None,
        *,
        policy: PolicyLike = None,
        consumer: str = "default",
        timeout: float = 30,
        settings: Settings | None = None,
        **options: Any,
    ) -> None:
        self.settings = settings_from(settings, broker=broker, **options)
        self.policy = policy_from(policy, self.settings)
        self._consumer = consumer
        self._timeout = timeout
        self._topics = Topics.of(self.settings)
        self._outbox = Outbox(self.settings, [self._topics.results])
        self._inbox = background.Connection(partial(listening, self.settings, self._topics.agent_topics(consumer)))

    async def check(self, result: ToolResult | None = None, /, **fields: Unpack[Fields]) -> Delivery:
        """The worker's delivery, or else a notice with the reason `timeout`, `unavailable` or `too_large`."""
        return await background.run(self._checking(tool_result(result, fields)))

    def check_sync(self, result: ToolResult | None = None, /, **fields: Unpack[Fields]) -> Delivery:
        return background.run_sync(self._checking(tool_result(result, fields)))

    async def fetch(self, result_id: str) -> Delivery | None:
        """A result's latest delivery so far: a late one, or a reviewer's release. It reads the topics through."""
        return await background.run(self._fetch(result_id))

    def fetch_sync(self, result_id: str) -> Delivery | None:
        return background.run_sync(self._fetch(result_id))

    def _checking(self, result: ToolResult) -> Coroutine[Any, Any, Delivery]:
        return self._check(result, encode(addressed_to(self._consumer, result)))

    async def _check(self, result: ToolResult, record: bytes) -> Delivery:
        result_id = None
        try:
            async with asyncio.timeout(self._timeout):
                inbox = await self._inbox.get()
                with inbox.sending():
                    key = result.session_id or result.call_id
                    result_id = await send_result(self._outbox, self._topics.results, record, key)
                    delivery = inbox.expect(result_id)
                return Delivery.model_validate_json(await delivery)
        except TimeoutError:
            reason = "timeout" if result_id else "unavailable"
            cause = f"{result_id} was not delivered" if result_id else "Kafka confirmed nothing"
            cause += f" in {self._timeout} s. " + ("Is `toolscreen worker` running?" if result_id else "Is it up?")
        except KafkaProblem as problem:
            reason, cause = "too_large" if isinstance(problem, TooLarge) else "unavailable", str(problem)
        logger.warning("A tool's result was withheld: %s", cause)
        return own_notice(result, self._consumer, reason, result_id)

    async def _fetch(self, result_id: str) -> Delivery | None:
        wanted, found = result_id.encode(), []
        topics = self._topics.agent_topics(self._consumer)
        async with aclosing(read_topics(self.settings, topics, follow=False)) as records:
            async for record in records:
                if wanted in (record.value or b"") and result_id_of(record.value) == result_id:
                    delivery = Delivery.model_validate_json(record.value)
                    found.append(((delivery.stage == "review", record.timestamp), delivery))
        return max(found, key=lambda pair: pair[0])[1] if found else None

    async def _close(self) -> None:
        await self._outbox.connection.close()
        await self._inbox.close()
