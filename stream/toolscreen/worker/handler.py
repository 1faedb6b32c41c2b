"""What a lane asks of the code that it runs: records in, records out."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from aiokafka import ConsumerRecord

Headers = Sequence[tuple[str, bytes]]


class Output(NamedTuple):
    topic: str
    partition: int  # the result's partition; taken modulo the number that `topic` has
    key: bytes | None
    value: bytes
    headers: Headers = ()

    def __repr__(self) -> str:
        return f"<Output to {self.topic}>"


class Handled(NamedTuple):
    outputs: Sequence[Output]
    on_commit: Callable[[], None] = lambda: None  # for counting: a batch may be handled twice, but commits once
    taken: int | None = None  # if only the first so many records were handled: the rest are offered again


@dataclass(slots=True)
class LaneState:
    """How one partition is doing. Times are seconds since the epoch."""

    topic: str
    partition: int
    last_progress: float  # the last commit, or the last time Kafka confirmed that nothing is waiting
    last_try: float = 0  # when it last started over, or screened a failing record alone
    ready: bool = False  # it has fenced the partition's last owner, and is reading
    lag: int = 0
    oldest_waiting: float | None = None  # when the first record that is not yet committed was published
    paused: bool = False  # waiting for a failed detector
    restarts: int = 0
    losses: int = 0  # how often input was gone before it was read

    def __str__(self) -> str:
        return f"{self.topic}[{self.partition}]"


# Given a batch, and the most bytes that a record may have on each topic known to refuse larger ones (0: refuses all).
# Its outputs and the batch's offsets commit together or not at all. It may take long, and may be cancelled.
Handler = Callable[[Sequence["ConsumerRecord[Any, Any]"], Mapping[str, int]], Awaitable[Handled]]

# Entered after the partition's last transaction is settled. After any failure it is left and entered anew, and the
# batch comes again, so state that a handler builds on entry from committed records is never ahead of Kafka.
OpenHandler = Callable[[LaneState], AbstractAsyncContextManager[Handler]]
