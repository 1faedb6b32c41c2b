"""A call's receipts, sorted by result and consumer."""

from collections import defaultdict
from typing import NamedTuple

from toolscreen.review.wording import CONTENT_RELEASED, SCAN_FINISHED, TOOL_RAN
from toolscreen_schemas import Receipt


class Thread(NamedTuple):
    """What happened to one result for one consumer, oldest first."""

    receipts: list[Receipt]

    @property
    def answers(self) -> dict[str, str]:
        """A late decision or a reveal scans and delivers nothing, so the last receipt may not have the last word."""
        first, newest_first = self.receipts[0], self.receipts[::-1]
        delivered = next((receipt for receipt in newest_first if receipt.outcome != "withheld"), first)
        scanned = next((receipt for receipt in newest_first if receipt.scan != "skipped"), first)
        return {
            "Tool ran": TOOL_RAN[first.execution],
            "Content released": CONTENT_RELEASED[delivered.outcome]
            + (", after review" if delivered is not first else ""),
            "Scan finished": SCAN_FINISHED[scanned.scan],
        }


def threads(receipts: list[Receipt]) -> list[Thread]:
    grouped = defaultdict(list)
    for receipt in receipts:
        grouped[receipt.result_id, receipt.consumer].append(receipt)
    return [Thread(group) for group in grouped.values()]
