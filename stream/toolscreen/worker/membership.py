"""Membership of the workers' consumer group, and a lane for each partition that it assigns."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import GroupAuthorizationFailedError, InvalidSessionTimeoutError
from faust import Service, ServiceT

from toolscreen.kafka import client_options
from toolscreen.settings import Settings
from toolscreen.worker.handler import LaneState, OpenHandler
from toolscreen.worker.lane import Lane, describe
from toolscreen.worker.refusals import Refusals

log = logging.getLogger(__name__)


class Membership(Service):
    """The group only shares out the work. Exactly-once rests on the lanes' fencing, not on who is a member."""

    mundane_level = "debug"

    def __init__(self, settings: Settings, handlers: Mapping[str, OpenHandler]) -> None:
        super().__init__()
        self.joined = False
        self.refusal: str | None = None  # why this worker can never join
        self._settings = settings
        self._handlers = handlers
        self._refusals = Refusals(settings.outage_pause_s)
        self._lanes: dict[TopicPartition, Lane] = {}
        self._stopping: set[asyncio.Task[ServiceT]] = set()

    @property
    def lanes(self) -> list[LaneState]:
        return [lane.status for lane in list(self._lanes.values())]  # the metrics thread reads this too

    @property
    def ready(self) -> bool:
        return self.joined and all(lane.ready for lane in self.lanes)

    async def on_start(self) -> None:
        self.add_future(self._stay_in_group())

    async def on_stop(self) -> None:
        await self.run_lanes(set())
        await asyncio.gather(*self._stopping)  # before leaving the group, so that the next owner fences nothing open

    async def run_lanes(self, assigned: set[TopicPartition]) -> None:
        """Lanes whose partitions stay with us run on through a rebalance."""
        leaving = [self._lanes.pop(source) for source in self._lanes.keys() - assigned]
        for source in () if self.should_stop else assigned - self._lanes.keys():
            self._lanes[source] = Lane(self._settings, source, self._handlers[source.topic], self._refusals)
            await self.add_runtime_dependency(self._lanes[source])
        for lane in leaving:  # not awaited: heartbeats resume only when the assignment's callback returns
            stopping = asyncio.create_task(self.remove_dependency(lane))
            self._stopping.add(stopping)
            stopping.add_done_callback(self._stopping.discard)

    async def _stay_in_group(self) -> None:
        group = self._settings.worker_group
        while not self.should_stop:
            try:
                await self._be_member()
            except GroupAuthorizationFailedError:
                self.refusal = f"Kafka's ACLs do not let this user read the group {group}."
                return
            except InvalidSessionTimeoutError:
                self.refusal = "Kafka does not allow this TOOLSCREEN_SESSION_TIMEOUT_S."
                return
            except Exception as error:
                log.warning("Joining the group %s again after %s", group, describe(error))
            self.joined = False
            await self.run_lanes(set())
            await asyncio.sleep(1)

    async def _be_member(self) -> None:
        session_ms = int(self._settings.session_timeout_s * 1000)
        consumer = AIOKafkaConsumer(
            **client_options(self._settings),
            group_id=self._settings.worker_group,
            enable_auto_commit=False,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(1000, session_ms // 4),
            rebalance_timeout_ms=session_ms + 10_000,
            request_timeout_ms=session_ms + 15_000,
            metadata_max_age_ms=session_ms,  # how soon added partitions are noticed
            consumer_timeout_ms=1000,
        )
        try:
            consumer.subscribe(list(self._handlers), listener=_Listener(self, consumer))
            await consumer.start()
            while not self.should_stop:
                await consumer.getmany(timeout_ms=1000)  # fetches nothing; shows that we live, and raises errors
        finally:
            with suppress(Exception):
                await asyncio.wait_for(consumer.stop(), 3)


class _Listener(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, membership: Membership, consumer: AIOKafkaConsumer) -> None:
        self._membership = membership
        self._consumer = consumer

    def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        """Every rebalance revokes everything. Only the assignment that follows says what has moved."""

    async def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        log.info("Assigned %s", ", ".join(f"{topic}[{number}]" for topic, number in sorted(assigned)) or "nothing")
        await self._membership.run_lanes(set(assigned))
        self._membership.joined = True
