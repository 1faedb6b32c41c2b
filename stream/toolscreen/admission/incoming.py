"""What admission is given."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Self

from toolscreen_schemas.records import Finding, Mode, Review, Source

if TYPE_CHECKING:
    from toolscreen.settings import Settings


@dataclass(frozen=True, slots=True)
class Limits:
    max_bytes: int = 8 * 1024 * 1024
    max_depth: int = 64  # of the content; the parser itself stops at 200

    @classmethod
    def of(cls, settings: "Settings") -> Self:
        return cls(settings.max_record_bytes, settings.max_depth)


@dataclass(frozen=True, slots=True)
class SecondLook:
    """A reviewer's request to screen a withheld result again, for one consumer.

    A waived injection, harm or blocklist finding is let through; any other waived finding is redacted.
    """

    consumer: str
    review: Review
    waives: Callable[[Finding], bool] = lambda finding: False
    waives_max_redacted: bool = False


@dataclass(slots=True)
class Incoming:
    """One record, unread. Without a `source` it gets a random `result_id`."""

    value: bytes | None = field(repr=False)
    headers: Sequence[tuple[str, bytes | None]] = field(default=(), repr=False)
    source: Source | None = None
    published_at: datetime | None = None
    key: bytes | None = field(default=None, repr=False)
    result_id: str = ""
    second_look: SecondLook | None = None

    def __post_init__(self) -> None:
        if not self.result_id:
            self.result_id = self.source.result_id if self.source else f"local:{secrets.token_hex(12)}"

    def mode_under(self, mode: Mode) -> Mode:
        """What was once withheld gets out only by passing, whatever the policy's mode is now."""
        return "enforce" if self.second_look else mode
