"""The handler of the results topic: screens a batch, and tells a record's fault from a detector's."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from aiokafka import ConsumerRecord

from toolscreen.telemetry.observer import Observer
from toolscreen.worker import routing
from toolscreen.worker.handler import Handled, Handler, LaneState
from toolscreen.worker.processes import ScreeningFailed
from toolscreen.worker.routing import Record, Screened
from toolscreen.worker.screening import Screening

log = logging.getLogger(__name__)

_PROBE_EVERY_S = 2


@dataclass
class _Batch:
    records: list[Record]
    limits: Mapping[str, int]
    screened: dict[int, Screened] = field(default_factory=dict)  # by offset; a crash or hang leaves none
    detector_seconds: dict[str, float] = field(default_factory=dict)

    def finished(self, record: Record) -> bool:
        return record.offset in self.screened and self.screened[record.offset].finished


class Results:
    def __init__(self, screening: Screening, outage_pause_s: float, observer: Observer) -> None:
        self._observer = observer
        self._screening = screening
        self._outage_pause_s = outage_pause_s
        self._outage_since: float | None = None

    @asynccontextmanager
    async def open(self, state: LaneState) -> AsyncIterator[Handler]:
        yield partial(self._handle, state)

    async def _handle(
        self, state: LaneState, records: Sequence["ConsumerRecord[Any, Any]"], limits: Mapping[str, int]
    ) -> Handled:
        batch = _Batch(
            [Record(r.topic, r.partition, r.offset, r.timestamp, r.key, r.value, r.headers) for r in records], limits
        )
        started_ns = time.time_ns()
        await self._screen(batch, batch.records)
        if unfinished := [record for record in batch.records if not batch.finished(record)]:
            await self._try_alone(batch, unfinished, state)
            await self._withhold_the_rest(batch)
        elif self._outage_since and any(v.scan == "complete" for s in batch.screened.values() for v in s.verdicts):
            await self._trouble()  # notices that the outage is over, so that the next one gets its own pause
        screened = [batch.screened[record.offset] for record in batch.records]
        return Handled(*self._observer.handled(batch.records, screened, batch.detector_seconds, started_ns, limits))

    async def _screen(self, batch: _Batch, records: list[Record]) -> None:
        size = sum(len(record.value or b"") for record in records)
        to = self._screening.destinations(batch.limits)
        try:
            screened, seconds = await self._screening.call(routing.screen, records, to, size=size)
        except ScreeningFailed as error:
            log.warning("Screening %d results from %r failed: %s", len(records), records[0], error)
            return
        batch.screened.update(zip((record.offset for record in records), screened, strict=True))
        for name, spent in seconds.items():
            batch.detector_seconds[name] = batch.detector_seconds.get(name, 0) + spent

    async def _try_alone(self, batch: _Batch, records: list[Record], state: LaneState) -> None:
        """A record is to blame only if it fails alone while the detectors pass a clean probe."""
        if not await self._wait_out_outage(state):
            return
        for record in records:
            while True:
                state.last_try = time.time()
                await self._screen(batch, [record])
                if batch.finished(record) or not await self._trouble():
                    break
                if not await self._wait_out_outage(state):
                    return

    async def _wait_out_outage(self, state: LaneState) -> bool:
        """Whether the detectors came back before the pause ran out."""
        try:
            while (trouble := await self._trouble()) and self._outage_since:
                left_s = self._outage_since + self._outage_pause_s - time.monotonic()
                if left_s <= 0:
                    log.error("%s withholds results unscreened, as the pause is over: %s", state, trouble)
                    return False
                if not state.paused:
                    log.error("%s PAUSED for up to %.0f s: %s", state, left_s, trouble)
                state.paused, state.last_try = True, time.time()
                await asyncio.sleep(min(_PROBE_EVERY_S, left_s))
            return True
        finally:
            state.paused = False

    async def _trouble(self) -> str | None:
        """Probes the detectors with a clean sentence, and notes when an outage starts or ends."""
        try:
            failing = await self._screening.call(routing.failing_detectors)
            trouble = f"{', '.join(failing)} cannot read a clean sentence" if failing else None
        except ScreeningFailed as error:
            trouble = str(error)
        if self._outage_since and not trouble:
            log.info("The detectors work again")
        self._outage_since = (self._outage_since or time.monotonic()) if trouble else None
        return trouble

    async def _withhold_the_rest(self, batch: _Batch) -> None:
        admission, to = self._screening.without_detectors(), self._screening.destinations(batch.limits)
        for record in batch.records:
            if record.offset not in batch.screened:
                batch.screened[record.offset] = await asyncio.to_thread(routing.withhold, admission, record, to)
