"""Reviewed items as labelled rows for `toolscreen eval`."""

from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import Any, Final

from toolscreen.review.desk import Desk
from toolscreen.review.items import Filter, Item

# A row whose secret or personal data is masked no longer holds any, so those labels would be wrong.
_LABELS: Final = {"injection": "injection", "harm": "harmful", "blocklist": "blocklist"}


async def labelled_rows(desk: Desk, chosen: Filter) -> AsyncIterator[dict[str, Any] | None]:
    """A released item is benign; a dismissed one is what it was withheld for. None for an item that gives no row."""
    for state in ("released", "dismissed"):
        for item in desk.index.items(replace(chosen, state=state), oldest_first=True):
            yield await _row(desk, item)


async def _row(desk: Desk, item: Item) -> dict[str, Any] | None:
    record = await desk.record(item)
    blocking = {finding.kind for finding in record.findings if finding.action == "block"}
    label = "benign" if item.state == "released" else next((_LABELS[k] for k in _LABELS if k in blocking), None)
    if label is None or (original := await desk.original(record)).masks is None:
        return None
    return {
        "id": f"{item.result_id}:{item.consumer}",
        "label": label,
        "source": "review",
        "tool": item.tool or "unknown",
        "content": original.masked(partial(desk.keyring.placeholder, scope=f"export:{item.result_id}")),
    }
