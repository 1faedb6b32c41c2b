"""What an agent reads in place of a withheld result."""

from collections.abc import Sequence
from typing import Final

from toolscreen_schemas.records import Execution

_WHETHER_IT_RAN: Final[dict[Execution, str]] = {
    "succeeded": "The tool ran and succeeded, but its result was withheld",
    "failed": "The tool ran and failed, and its error was withheld",
    "not_run": "The tool did not run, and its message was withheld",
    "unknown": "The tool may have run, and its result was withheld",
}


def notice(execution: Execution, reasons: Sequence[str]) -> str:
    text = f"{_WHETHER_IT_RAN[execution]} by toolscreen (reasons: {', '.join(reasons)})."
    return text if execution == "not_run" else f"{text} Calling it again may repeat its effect."
