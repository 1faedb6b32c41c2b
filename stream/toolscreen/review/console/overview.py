"""The overview's figures: screening receipts counted by route, reason and tool over time."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Final

from toolscreen.review.index import Index

BARS: Final = 60
WINDOWS: Final = {"1h": 60, "24h": 24 * 60, "7d": 7 * 24 * 60}  # in minutes
_MOST_ROWS: Final = 8


@dataclass(slots=True)
class Tally:
    """Results by outcome, in all and in each bar."""

    outcomes: Counter[str] = field(default_factory=Counter)
    bars: list[Counter[str]] = field(default_factory=lambda: [Counter() for _ in range(BARS)])

    def add(self, bar: int, outcome: str, count: int) -> None:
        self.outcomes[outcome] += count
        self.bars[bar][outcome] += count

    @property
    def peak(self) -> int:
        return max(1, *(bar.total() for bar in self.bars))


@dataclass(slots=True)
class Overview:
    """`mode` is that of the latest result: the console's own policy may not be the workers'."""

    since: int  # in microseconds
    all: Tally
    reasons: list[tuple[str, Tally]]
    tools: list[tuple[str, Tally]]
    spared: int
    mode: str | None


def overview(index: Index, minutes: int) -> Overview:
    first = int(time.time() // 60) + 1 - minutes
    bar = f"min((minute - :first) * {BARS} / :minutes, {BARS - 1})"
    window = {"first": first, "minutes": minutes}
    everything, spared = Tally(), 0
    reasons: dict[str, Tally] = defaultdict(Tally)
    query = (
        f"SELECT {bar}, outcome, would_be, reasons, sum(count) FROM counts WHERE minute >= :first GROUP BY 1, 2, 3, 4"
    )
    for number, outcome, would_be, codes, count in index.db.execute(query, window):
        everything.add(number, outcome, count)
        spared += count * (would_be == "withheld" != outcome)
        for code in codes.split():
            reasons[code].add(number, outcome, count)
    tools: dict[str, Tally] = defaultdict(Tally)
    busiest = f"SELECT tool FROM counts WHERE minute >= :first GROUP BY 1 ORDER BY sum(count) DESC LIMIT {_MOST_ROWS}"
    query = f"SELECT {bar}, outcome, tool, sum(count) FROM counts WHERE minute >= :first AND tool IN ({busiest})"
    for number, outcome, tool, count in index.db.execute(f"{query} GROUP BY 1, 2, 3", window):
        tools[tool].add(number, outcome, count)
    latest = index.db.execute("SELECT mode FROM counts ORDER BY minute DESC, latest DESC LIMIT 1").fetchone()
    return Overview(first * 60_000_000, everything, _largest(reasons), _largest(tools), spared, latest and latest[0])


def _largest(tallies: dict[str, Tally]) -> list[tuple[str, Tally]]:
    return sorted(tallies.items(), key=lambda pair: -pair[1].outcomes.total())[:_MOST_ROWS]
