"""Publishers choose the names of tools and consumers, so only a bounded set of them becomes labels."""

import re

from toolscreen_schemas import Policy

MOST_PAIRS = 200
OTHER = "(other)"  # no consumer can have this name, and no tool's label
_PLAIN_NAME = re.compile(r"(?!digest:)[\w.:/-]{1,80}", re.ASCII)


class Labels:
    def __init__(self) -> None:
        self._pairs: set[tuple[str, str]] = set()

    def of(self, tool: str | None, consumer: str, policy: Policy) -> dict[str, str]:
        """Takes the screened names of a receipt. A tool that the policy lists always keeps its name."""
        if consumer not in policy.all_consumers:
            return {"tool": OTHER, "consumer": OTHER}
        if tool and len(self._pairs) < MOST_PAIRS and _PLAIN_NAME.fullmatch(tool):
            self._pairs.add((tool, consumer))
        named = tool and ((tool, consumer) in self._pairs or tool in policy.tools)
        return {"tool": tool if tool and named else OTHER, "consumer": consumer}
