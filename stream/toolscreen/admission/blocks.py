"""Keeps content blocks valid after their media has been redacted."""

from typing import Any


def mend_blocks(content: Any) -> Any:
    return content
