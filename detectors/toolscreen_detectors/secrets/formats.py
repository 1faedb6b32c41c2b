"""A rule that is one pattern and one test of what it matched."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from toolscreen_detectors.secrets.values import REDACTED
from toolscreen_detectors.spans import Span

_LONGEST_LOGIN = 310


@dataclass(frozen=True)
class Format:
    """`pattern` is tried where one of the lower-case `anchors` starts. Its last matched group is the secret."""

    category: str
    anchors: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool]
    reach_back: int = 0  # for a pattern that starts before its anchor
    needs: str = ""  # a rare character that is in every match, for a pattern whose anchor is common

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)

    def at(self, text: str, start: int) -> tuple[Span | None, int]:
        """The secret at an anchor, and the offset up to which this format need not be tried again."""
        if self.needs:
            needed = text.find(self.needs, start) % (len(text) + 1)
            if needed - start > _LONGEST_LOGIN:
                return None, needed - _LONGEST_LOGIN
        for offset in range(max(0, start - self.reach_back), start + 1):
            if match := self._compiled.match(text, offset):
                group = match.lastindex or 0
                accepted = self.accepts(match[group].replace(REDACTED, "")[:256])
                return Span(*match.span(group), self.category) if accepted else None, match.end()
        return None, start
