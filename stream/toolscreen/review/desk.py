"""What a reviewer can do, for the commands and the console alike."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, closing, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Final

from aiokafka import AIOKafkaProducer, TopicPartition
from pydantic import ValidationError

from toolscreen.kafka import KafkaProblem, Topics, client_options, require_topics
from toolscreen.kafka.lookup import Lookup, lookup
from toolscreen.kafka.sending import close_producer
from toolscreen.keys import Keyring, KeyringError
from toolscreen.review.index import Index, Position, index_path
from toolscreen.review.indexing import catch_up
from toolscreen.review.items import Item, ReviewError
from toolscreen.settings import Settings
from toolscreen_schemas import QuarantineRecord, Receipt
from toolscreen_schemas.decisions import DECISIONS_PARTITION, LONGEST_REASON, LONGEST_REVIEWER, Decision
from toolscreen_schemas.records import Review, Verb

if TYPE_CHECKING:  # listing needs no detectors, which are slow to import
    from toolscreen.admission import Admission
    from toolscreen.review.excerpt import Excerpt
    from toolscreen.review.masking import Masker, Original

MOST_RECEIPTS: Final = 200
_CONFIRM_TIMEOUT_S: Final = 30
_POLL_S: Final = 0.1


class Desk:
    def __init__(self, settings: Settings, index: Index, kafka: Lookup) -> None:
        self.settings = settings
        self.topics = Topics.of(settings)
        self.index = index
        self.kafka = kafka
        self._catching_up = asyncio.Lock()

    @cached_property
    def keyring(self) -> Keyring:
        try:
            if keyring := self.settings.read_keys():
                return keyring
        except KeyringError as error:
            raise ReviewError(str(error)) from None
        raise ReviewError("Opening a withheld result needs the workers' key in TOOLSCREEN_KEY.")

    @cached_property
    def masker(self) -> "Masker":
        from toolscreen.review.masking import Masker

        return Masker(self.settings.read_policy())

    async def catch_up(self) -> None:
        async with self._catching_up:
            await catch_up(self.index, self.kafka, self.topics)

    async def record(self, item: Item) -> QuarantineRecord:
        if record := await self.kafka.quarantine_record(item.entry):
            return record
        raise ReviewError(f"Kafka no longer holds {item.result_id}: it has expired.")

    async def original(self, record: QuarantineRecord, *, reveal: bool = False) -> "Original":
        from toolscreen.admission.sealing import unseal

        try:
            incoming = await asyncio.to_thread(unseal, [record], self.keyring)
        except KeyringError as error:
            raise ReviewError(str(error)) from None
        return await asyncio.to_thread(self.masker.read, incoming, record.findings, reveal=reveal)

    async def view(self, record: QuarantineRecord, *, whole: bool = False) -> "Excerpt":
        from toolscreen.review.excerpt import excerpt

        return await asyncio.to_thread(excerpt, await self.original(record), self.masker.remark, whole=whole)

    async def reveal(self, item: Item, reviewer: str, reason: str, *, whole: bool = False) -> "Excerpt":
        """Returns only once Kafka has the record of who looked."""
        from toolscreen.review.excerpt import excerpt

        original = await self.original(await self.record(item), reveal=True)
        await self.decide("reveal", [item], reviewer, reason)
        return await asyncio.to_thread(excerpt, original, str, whole=whole)

    async def decide(self, verb: Verb, items: Sequence[Item], reviewer: str, reason: str) -> list[str]:
        """Each decision's id, once Kafka has it."""
        reviewer, reason = reviewer.strip(), reason.strip()
        for name, text, longest in (("reviewer", reviewer, LONGEST_REVIEWER), ("reason", reason, LONGEST_REASON)):
            if not 0 < len(text) <= longest or text != text.encode(errors="replace").decode():
                raise ReviewError(f"The {name} must be text of 1 to {longest} characters.")
        reviewer = (await asyncio.to_thread(self.masker.name, reviewer))[:LONGEST_REVIEWER]
        reason = (await asyncio.to_thread(self.masker.remark, reason))[:LONGEST_REASON]
        return await self._send(
            Decision(**vars(item.entry), decision=verb, reviewer=reviewer, reason=reason) for item in items
        )

    async def outcome(self, decision_id: str, item: Item, wait_s: float) -> Receipt | None:
        """The decision's receipt, unless no worker applies it in time."""
        deadline = asyncio.get_running_loop().time() + wait_s
        while not (position := self.index.receipt_of_decision(decision_id, item)):
            if asyncio.get_running_loop().time() >= deadline:
                return None
            await asyncio.sleep(_POLL_S)
            await self.catch_up()
        return next(iter(await self.receipts([position])), None)

    async def dry_run(self, item: Item, admission: "Admission") -> Receipt | None:
        """What a rescreen would come to. None if the policy no longer sends the result to this consumer."""
        from toolscreen.admission.second_look import reopened

        record = await self.record(item)
        review = Review(decision="rescreen", reviewer="", reason="", decision_id="", withheld_at=record.screened_at)
        try:
            (routed,) = admission.screen([reopened(record, review, self.keyring)])
        except KeyringError as error:
            raise ReviewError(str(error)) from None
        return routed[0].receipt if routed else None

    async def story(self, call_id: str) -> list[Receipt]:
        """A call's latest receipts, oldest first. The id of one of its withheld results finds it too."""
        names = [call_id, *(item.call_id for item in self.index.latest(call_id) if item.call_id)]
        if self.settings.key:  # a sensitive id is in receipts only as a digest
            names.append(f"digest:{self.keyring.digest(call_id.encode())}")
        found = (self.index.receipts_of_call(name, MOST_RECEIPTS) for name in names)
        return await self.receipts(next(filter(None, found), []))

    async def receipts(self, positions: Iterable[Position]) -> list[Receipt]:
        """Oldest first."""
        receipts = []
        for partition, offset in positions:
            if record := await self.kafka.record(TopicPartition(self.topics.receipts, partition), offset):
                with suppress(ValidationError):
                    receipts.append(Receipt.model_validate_json(record.value))
        return sorted(receipts, key=lambda receipt: receipt.screened_at)

    async def _send(self, decisions: Iterable[Decision]) -> list[str]:
        topic = self.topics.decisions
        await require_topics(self.settings, [topic])
        producer = AIOKafkaProducer(**client_options(self.settings), enable_idempotence=True)
        try:
            async with asyncio.timeout(_CONFIRM_TIMEOUT_S) as limit:
                await producer.start()
                pending = []
                for decision in decisions:
                    value, key = decision.model_dump_json().encode(), decision.result_id.encode()
                    pending.append(await producer.send(topic, value, key, partition=DECISIONS_PARTITION))
                    limit.reschedule(asyncio.get_running_loop().time() + _CONFIRM_TIMEOUT_S)
                return [f"{topic}:{place.partition}:{place.offset}" for place in await asyncio.gather(*pending)]
        except TimeoutError:
            raise KafkaProblem("Kafka did not confirm the decision. Sending it again is safe.") from None
        finally:
            await close_producer(producer)


@asynccontextmanager
async def open_desk(settings: Settings) -> AsyncIterator[Desk]:
    """Its index is as the last user left it, until `catch_up`."""
    topics = Topics.of(settings)
    await require_topics(settings, [topics.quarantined, topics.receipts])
    with closing(Index(index_path(settings))) as index:
        async with lookup(settings) as kafka:
            yield Desk(settings, index, kafka)
