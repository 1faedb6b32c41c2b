"""The handler of the decisions topic.

The first release, dismissal or rescreen that names a quarantine record uses it up: the result is then delivered,
dismissed, or quarantined anew. So the decisions before a lane's offset are all that it needs to apply each just once.
"""

import asyncio
import hashlib
import logging
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, Final

from aiokafka import ConsumerRecord, TopicPartition
from pydantic import ValidationError

from toolscreen.kafka.lookup import Lookup, lookup
from toolscreen.settings import Settings
from toolscreen.worker import reviewing
from toolscreen.worker.handler import Handled, Handler, LaneState, Output
from toolscreen.worker.processes import ScreeningFailed
from toolscreen.worker.reviewing import Case
from toolscreen.worker.screening import Screening
from toolscreen.worker.sizes import fits
from toolscreen_schemas import QuarantineRecord
from toolscreen_schemas.decisions import DECISIONS_PARTITION, Decision, Entry

log = logging.getLogger(__name__)

Records = Sequence["ConsumerRecord[Any, Any]"]
_PATIENCE_S: Final = 5  # a batch's, for quarantine records that are still on their way
_LONGEST_DECISION: Final = 16 << 10
_BATCH_OUTPUT_BYTES: Final = 16 << 20


class Decisions:
    def __init__(self, settings: Settings, screening: Screening) -> None:
        self._settings = settings
        self._screening = screening

    @asynccontextmanager
    async def open(self, state: LaneState) -> AsyncIterator[Handler]:
        if state.partition != DECISIONS_PARTITION:
            yield _forward
            return
        async with AsyncExitStack() as stack:
            applier: _Applier | None = None

            async def handle(records: Records, limits: Mapping[str, int]) -> Handled:
                nonlocal applier
                if applier is None:  # most workers never get a decision, and need not read the earlier ones
                    applier = _Applier(await stack.enter_async_context(lookup(self._settings)), self._screening)
                    await applier.recall(before=records[0])
                return await applier.handle(records, limits)

            yield handle


class _Applier:
    def __init__(self, kafka: Lookup, screening: Screening) -> None:
        self._kafka = kafka
        self._screening = screening
        self._used_up: set[bytes] = set()

    async def recall(self, before: "ConsumerRecord[Any, Any]") -> None:
        place = TopicPartition(before.topic, before.partition)
        oldest = (await self._kafka.bounds(place.topic))[place].start
        async for page, _ in self._kafka.pages(place, oldest, before.offset):
            for decision in filter(None, map(_read, page)):
                self._use_up(decision)

    async def handle(self, records: Records, limits: Mapping[str, int]) -> Handled:
        outputs: list[Output] = []
        size, patient_until = 0, time.monotonic() + _PATIENCE_S
        for number, record in enumerate(records):
            if size > _BATCH_OUTPUT_BYTES:
                return Handled(outputs, taken=number)
            position = f"{record.topic}:{record.partition}:{record.offset}"
            if (decision := _read(record)) is None:
                log.warning("Skipping %s, which is not a decision", position)
                continue
            found = await self._find(decision, patient_until)
            answer = await self._apply(Case(decision, position, found, is_late=not self._use_up(decision)), limits)
            outputs += answer
            size += sum(len(output.value) for output in answer)
        return Handled(outputs)

    def _use_up(self, decision: Decision) -> bool:
        """Whether the decision still counts. A reveal always does, and uses up nothing."""
        if decision.decision == "reveal":
            return True
        named = repr(
            (
                decision.result_id,
                decision.consumer,
                decision.withheld_at.timestamp(),
                decision.partition,
                decision.offset,
            )
        )
        known = len(self._used_up)
        self._used_up.add(hashlib.sha256(named.encode()).digest()[:16])
        return len(self._used_up) > known

    async def _find(self, entry: Entry, patient_until: float) -> QuarantineRecord | None:
        while True:
            found = await self._kafka.quarantine_record(entry)
            if (found and found.parts == 1) or time.monotonic() > patient_until:
                return found
            await asyncio.sleep(0.25)

    async def _apply(self, case: Case, limits: Mapping[str, int]) -> list[Output]:
        screening, to = self._screening, self._screening.destinations(limits)
        try:
            size = await asyncio.to_thread(reviewing.size_of, case, screening.keyring)
            return await screening.call(reviewing.apply, case, to, size=size)
        except ScreeningFailed as error:
            log.warning("Screening for the decision %s failed: %s", case.decision_id, error)
            return await asyncio.to_thread(reviewing.apply_unscreened, screening.without_detectors(), case, to)


async def _forward(records: Records, limits: Mapping[str, int]) -> Handled:
    moved = [Output(record.topic, DECISIONS_PARTITION, record.key, record.value) for record in records if _read(record)]
    outputs = [output for output in moved if fits(output, limits.get(output.topic))]
    if len(outputs) < len(records):
        log.warning("Skipping %d records that are not decisions, or cannot be forwarded", len(records) - len(outputs))
    return Handled(outputs)


def _read(record: "ConsumerRecord[Any, Any]") -> Decision | None:
    try:
        return Decision.model_validate_json(record.value) if 0 < len(record.value or b"") <= _LONGEST_DECISION else None
    except ValidationError:
        return None
