"""What the rules of this package return."""

from typing import NamedTuple


class Secret(NamedTuple):
    start: int
    end: int
    category: str
