"""Writes a Screen's receipts and quarantine records to the topics that the worker uses."""

import asyncio
from collections.abc import Sequence
from typing import Final

from toolscreen.admission import Routed
from toolscreen.admission.sealing import split
from toolscreen.client.outbox import Outbox
from toolscreen.kafka import Topics
from toolscreen.settings import Settings

_TIMEOUT_S: Final = 30
_PART_BYTES: Final = 900_000  # within Kafka's default limit, for a topic whose own cannot be read


class Recorder:
    def __init__(self, settings: Settings) -> None:
        self._topics = Topics.of(settings)
        self._outbox = Outbox(settings, [self._topics.quarantined, self._topics.receipts])

    async def record(self, all_routed: Sequence[Routed]) -> None:
        """The receipt goes last, so that a withheld result with a receipt is whole in the quarantine."""
        outbox, topics = self._outbox, self._topics
        async with asyncio.timeout(_TIMEOUT_S):
            await outbox.connection.get()
            room = min(_PART_BYTES, outbox.max_bytes[topics.quarantined] // 2)
            for routed in all_routed:
                for part in split(routed.quarantine, room) if routed.quarantine else ():
                    await outbox.send(topics.quarantined, part.model_dump_json().encode(), routed.key)
                await outbox.send(topics.receipts, routed.receipt.model_dump_json().encode(), routed.key)

    async def close(self) -> None:
        await self._outbox.connection.close()
