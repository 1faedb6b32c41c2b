"""What the index says of a withheld result, and how to pick some."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Final, Literal, NamedTuple

from toolscreen_schemas.decisions import Entry

# `rescreened` passed a later screening. `replaced` was withheld again, and has a newer entry.
State = Literal["open", "released", "dismissed", "rescreened", "replaced"]
_EPOCH: Final = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND: Final = timedelta(microseconds=1)


class ReviewError(Exception):
    """The message is for the reviewer, and holds no content."""


class Item(NamedTuple):
    """One quarantine record. `at` is in microseconds; `reasons` and `categories` are separated by spaces."""

    number: int
    result_id: str
    consumer: str
    at: int
    partition: int
    offset: int
    call_id: str | None
    tool: str | None
    execution: str
    scan: str
    reasons: str
    categories: str
    state: State

    @property
    def entry(self) -> Entry:
        return Entry(
            result_id=self.result_id,
            consumer=self.consumer,
            withheld_at=moment(self.at),
            partition=self.partition,
            offset=self.offset,
        )


@dataclass(frozen=True, slots=True)
class Filter:
    """`reason` is a reason code or a category, and `tool` takes wildcards. `after` is an item's `number`."""

    state: str | None = "open"
    reason: str | None = None
    tool: str | None = None
    consumer: str | None = None
    result_id: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    after: int | None = None

    def sql(self) -> tuple[str, list[object]]:
        conditions = {
            "state = ?": self.state,
            "instr(' ' || reasons || ' ' || categories || ' ', ' ' || ? || ' ')": self.reason,
            "tool GLOB ?": self.tool,
            "consumer = ?": self.consumer,
            "result_id = ?": self.result_id,
            "at >= ?": self.since and microseconds(self.since),
            "at < ?": self.until and microseconds(self.until),
            "number > ?": self.after,
        }
        stated = {condition: value for condition, value in conditions.items() if value is not None}
        return " AND ".join(stated) or "1", list(stated.values())


def microseconds(time: datetime) -> int:
    return (time - _EPOCH) // _MICROSECOND


def moment(at: int) -> datetime:
    return _EPOCH + at * _MICROSECOND
