"""Keeps the console's index and its figure for lag current."""

import asyncio
from contextlib import suppress
from typing import Final

from aiokafka.errors import KafkaError

from toolscreen.kafka import KafkaProblem, connected
from toolscreen.review.desk import Desk

_INDEX_EVERY_S: Final = 1
_LAG_EVERY_S: Final = 5


class Watch:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.warning: str | None = "Still reading Kafka: counts and lists are not complete yet."
        self.lag: int | None = None

    async def run(self) -> None:
        await asyncio.gather(self._keep_index(), self._keep_lag())

    async def _keep_index(self) -> None:
        while True:
            try:
                await self._desk.catch_up()
                self.warning = None
            except Exception as error:  # whatever it is, a stale page must say so
                self.warning = f"This page may be out of date: indexing failed with {type(error).__name__}."
            await asyncio.sleep(_INDEX_EVERY_S)

    async def _keep_lag(self) -> None:
        while True:
            self.lag = await self._waiting_results()
            await asyncio.sleep(_LAG_EVERY_S)

    async def _waiting_results(self) -> int | None:
        """None without the right to describe the results topic and the workers' group."""
        desk = self._desk
        with suppress(KafkaError, KafkaProblem, TimeoutError):
            async with connected(desk.settings) as admin:
                bounds = await desk.kafka.bounds(desk.topics.results)
                done = await admin.list_consumer_group_offsets(desk.settings.worker_group, partitions=list(bounds))
            return sum(len(range(max(held.start, done[place].offset), held.stop)) for place, held in bounds.items())
        return None
