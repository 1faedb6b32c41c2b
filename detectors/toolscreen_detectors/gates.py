"""Says which of several patterns occur in a text, in one linear pass."""

from collections.abc import Sequence

import re2


class Gates:
    """A set of RE2 patterns. It compiles in about a millisecond and may be shared between threads."""

    def __init__(self, patterns: Sequence[str]) -> None:
        options = re2.Options()
        options.max_mem = 32 << 20  # a ceiling; with the default, RE2 keeps discarding the states that it has built
        self._set = re2.Set.SearchSet(options)
        for pattern in patterns:
            self._set.Add(pattern)
        # RE2 reports running out of memory as "no match". A pattern that always matches tells the two apart.
        self._always: int = self._set.Add("^")
        self._set.Compile()

    def opened(self, text: str) -> list[int]:
        """The indexes of the patterns that match, in no order."""
        matched: list[int] = self._set.Match(text.encode("utf-8", "surrogatepass")) or []
        if self._always not in matched:
            raise MemoryError("RE2 could not finish its search")
        matched.remove(self._always)
        return matched
