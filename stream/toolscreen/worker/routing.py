"""From an input record to the bytes for each topic. This runs in the screening processes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from toolscreen.admission import Admission, Incoming, Limits, Routed
from toolscreen.admission.sealing import split
from toolscreen.keys import Keyring
from toolscreen.telemetry.logs import start_logging
from toolscreen.worker.handler import Headers, Output
from toolscreen.worker.sizes import batch_bytes, fits
from toolscreen_schemas import Policy, Source, parse_policy

_TRACEPARENT = re.compile(rb"00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")
_LAST_TIMESTAMP_MS = 253_402_300_799_000  # of the year 9999; a publisher may send any number


class Record(NamedTuple):
    """An input record, without aiokafka, which the screening processes do not import."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]]

    def __repr__(self) -> str:
        return f"{self.topic}:{self.partition}:{self.offset}"


class Verdict(NamedTuple):
    """What became of a result for one consumer, for counting. The names are those on its receipt."""

    consumer: str
    tool: str | None
    route: str
    reasons: list[str]
    scan: str


class Screened(NamedTuple):
    outputs: list[Output]
    verdicts: list[Verdict]

    @property
    def finished(self) -> bool:
        return all(verdict.scan != "incomplete" for verdict in self.verdicts)


@dataclass(frozen=True, slots=True)
class Destinations:
    """The output topics, and the sizes above which some are known to refuse a record."""

    agents: Mapping[str, Mapping[str, str]]  # by consumer, then by route: for `quarantined`, where its notice goes
    quarantined: str
    receipts: str
    limits: Mapping[str, int]

    def route(self, admission: Admission, incoming: Incoming, all_routed: Sequence[Routed], partition: int) -> Screened:
        screened, headers = Screened([], []), trace_context(incoming)
        for routed in all_routed:
            key, topics = routed.key.encode(), self.agents.get(routed.consumer)
            if topics:  # an unknown consumer has nowhere to hear of it
                delivery = Output(topics[routed.route], partition, key, routed.payload, headers)
                if routed.route != "quarantined" and not self._fits(delivery):
                    routed = admission.undeliverable(incoming, routed)
                    delivery = Output(topics[routed.route], partition, key, routed.payload, headers)
                if self._fits(delivery):  # a refused notice is left out; the quarantine and the receipt still tell
                    screened.outputs.append(delivery)
            if routed.quarantine:
                for part in split(routed.quarantine, batch_bytes(self.limits.get(self.quarantined))):
                    value = part.model_dump_json().encode()
                    screened.outputs.append(Output(self.quarantined, partition, key, value, headers))
            receipt = routed.receipt
            screened.outputs.append(Output(self.receipts, partition, key, receipt.model_dump_json().encode(), headers))
            screened.verdicts.append(
                Verdict(receipt.consumer, receipt.tool, routed.route, receipt.reasons, receipt.scan)
            )
        return screened

    def _fits(self, output: Output) -> bool:
        return fits(output, self.limits.get(output.topic))


def trace_context(incoming: Incoming) -> Headers:
    """Only a well-formed `traceparent`. `tracestate` is free text, which would reach agents unscreened."""
    for name, value in incoming.headers:
        if name == "traceparent" and value and _TRACEPARENT.fullmatch(value):
            return [(name, value)]
    return ()


def load(policy_source: bytes | None, keyring: Keyring, limits: Limits, logs: tuple[str, str]) -> Admission:
    start_logging(*logs)
    admission = Admission(read_policy(policy_source), keyring, limits)
    admission.prepare()
    return admission


def read_policy(source: bytes | None, name: str = "policy") -> Policy:
    return Policy() if source is None else parse_policy(source, name=name)


def screen(
    admission: Admission, records: Sequence[Record], to: Destinations
) -> tuple[list[Screened], dict[str, float]]:
    """Also gives the seconds that each detector took."""
    before = dict(admission.scanner.seconds)
    batch = [_incoming(record) for record in records]
    screened = [
        to.route(admission, incoming, routed, record.partition)
        for record, incoming, routed in zip(records, batch, admission.screen(batch), strict=True)
    ]
    return screened, {name: seconds - before[name] for name, seconds in admission.scanner.seconds.items()}


def withhold(admission: Admission, record: Record, to: Destinations) -> Screened:
    incoming = _incoming(record)
    return to.route(admission, incoming, admission.withhold(incoming), record.partition)


def failing_detectors(admission: Admission) -> list[str]:
    return admission.scanner.failing()


def _incoming(record: Record) -> Incoming:
    source = Source(topic=record.topic, partition=record.partition, offset=record.offset)
    dated = 0 <= record.timestamp <= _LAST_TIMESTAMP_MS
    published_at = datetime.fromtimestamp(record.timestamp / 1000, UTC) if dated else None
    return Incoming(record.value, record.headers, source, published_at, record.key)
