"""What a detector is. Detectors find; the policy decides."""

import time
from collections.abc import Sequence
from typing import Final, NamedTuple, Protocol

from toolscreen_detectors.document import Document
from toolscreen_schemas.records import Kind

# Injection hits from this score up are reported, below every policy's threshold, so that `eval` can draw a curve.
LOWEST_REPORTED_SCORE: Final = 0.05


class Hit(NamedTuple):
    """A stretch of `Document.text`, never an empty one.

    `category` is a fixed name and never screened text: `EMAIL_ADDRESS`, `PASSWORD`, `ROLE_TOKEN`, `Hate`, or the name
    of a blocklist. An injection hit has a `score` calibrated to `INJECTION_THRESHOLDS`; a harm hit has a `severity`
    from 1 to 7. `linked` is false for a person's name that belongs to no private record.
    """

    kind: Kind
    category: str
    start: int
    end: int
    score: float = 1.0
    severity: int | None = None
    linked: bool = True


class Detector(Protocol):
    """Safe to call from several threads at once. One that loads something at first need also has `prepare()`."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str: ...

    @property
    def covers(self) -> frozenset[str]:
        """The kinds that it looks for. Harm is listed by category: `Hate`, `Sexual`, `SelfHarm`, `Violence`."""

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        """The hits in each document. Returning promises that all of every text was read.

        Raise anything if it was not: each document is then tried alone, and those that fail again are withheld.
        Long work calls `check_deadline(deadline)` as it goes. What a document yields must not depend on the others.
        """


def check_deadline(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError("the scan ran out of time")
