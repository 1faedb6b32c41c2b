"""One partition, exactly once: fence, rewind, then read, handle and commit in turn. Any failure starts it over."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any

from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError, TransactionalIdAuthorizationFailed
from faust import Service

from toolscreen.settings import Settings
from toolscreen.worker.child import locate
from toolscreen.worker.handler import Handled, Handler, LaneState, OpenHandler
from toolscreen.worker.reader import Reader
from toolscreen.worker.refusals import Refusals
from toolscreen.worker.writer import Writer

log = logging.getLogger(__name__)

_OPEN_TIMEOUT_S = 20
_FINISH_TIMEOUT_S = 10
_FIRST_BACKOFF_S, _LONGEST_BACKOFF_S = 0.2, 3.0


class Lane(Service):
    mundane_level = "debug"

    def __init__(self, settings: Settings, source: TopicPartition, open_handler: OpenHandler, refusals: Refusals):
        super().__init__()
        self.status = LaneState(source.topic, source.partition, last_progress=time.time())
        self._settings = settings
        self._source = source
        self._open_handler = open_handler
        self._refusals = refusals
        self._in_transaction = asyncio.Lock()
        self._backoff_s = _FIRST_BACKOFF_S

    async def on_start(self) -> None:
        self.add_future(self._run())

    async def on_stop(self) -> None:
        """Lets an open transaction finish: left open, it would hold back every reader of its topics."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._in_transaction.acquire(), _FINISH_TIMEOUT_S)

    async def _run(self) -> None:
        while not self.should_stop:
            try:
                await self._attempt()
            except Exception as error:
                log.warning("%s starts over from its last commit after %s", self.status, describe(error))
            self.status.ready = False
            self.status.restarts += 1
            self.status.last_try = time.time()
            await asyncio.sleep(self._backoff_s)
            self._backoff_s = min(2 * self._backoff_s, _LONGEST_BACKOFF_S)

    async def _attempt(self) -> None:
        # Nothing is resent or aborted after a failure, whose outcome may be unknown: the next fence settles it.
        writer, reader = Writer(self._settings, self._source, self._refusals), Reader(self._settings, self.status)
        try:
            async with asyncio.timeout(_OPEN_TIMEOUT_S):
                await writer.fence()
                committed = await reader.rewind()
            async with self._open_handler(self.status) as handle:
                self.status.ready = True
                while not self.should_stop:
                    records, position = await reader.batch()
                    while committed != position and not self.should_stop:
                        committed = await self._step(handle, writer, records, position)
                        records = [record for record in records if record.offset >= committed]
        finally:
            await asyncio.gather(writer.close(), asyncio.wait_for(reader.close(), 3), return_exceptions=True)

    async def _step(self, handle: Handler, writer: Writer, records: list["ConsumerRecord[Any, Any]"], end: int) -> int:
        """Commits some or all of a batch, and returns the next offset. A batch of markers alone has no records."""
        handled = await handle(records, self._refusals.limits()) if records else Handled(())
        left = [] if handled.taken is None else records[handled.taken :]
        position: int = left[0].offset if left else end
        async with self._in_transaction:
            await writer.commit(handled.outputs, position)
            handled.on_commit()
        self._backoff_s = _FIRST_BACKOFF_S
        self.status.last_progress = time.time()
        return position


def describe(error: Exception) -> str:
    """Names an error. Only Kafka's own have their message shown, since any other might quote content."""
    if isinstance(error, TransactionalIdAuthorizationFailed):
        return f"{error}: allow this user Write on transactional ids that start with the group's name"
    if isinstance(error, KafkaError):
        return str(error)
    if isinstance(error, TimeoutError):
        return "a timeout: Kafka did not answer"
    return locate(error)
