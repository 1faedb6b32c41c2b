"""A local index of the quarantine and the receipts. It holds no content, and can be deleted at any time."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from toolscreen.kafka import Topics
from toolscreen.review.items import Filter, Item, ReviewError
from toolscreen.settings import Settings

_SCHEMA: Final = Path(__file__).with_name("schema.sql").read_text()
Position = tuple[int, int]  # of a receipt


def index_path(settings: Settings) -> Path:
    topics = Topics.of(settings)
    name = hashlib.sha256(repr((settings.broker, topics.quarantined, topics.receipts, _SCHEMA)).encode()).hexdigest()
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache, "toolscreen", "review", f"{name[:24]}.sqlite")


class Index:
    """Several processes may use one file."""

    def __init__(self, path: Path) -> None:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # SQLite gives its journals the same mode
            self.db = sqlite3.connect(path, timeout=60, isolation_level=None)
            self.db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")
        except (OSError, sqlite3.Error) as error:
            raise ReviewError(
                f"Cannot use the index {path}: {error}. Delete it, or set XDG_CACHE_HOME to a writable folder."
            ) from None

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield self.db

    def items(self, chosen: Filter, *, limit: int = -1, skip: int = 0, oldest_first: bool = False) -> Iterator[Item]:
        where, values = chosen.sql()
        order = "number" if oldest_first else "at DESC"
        query = f"SELECT * FROM items WHERE {where} ORDER BY {order} LIMIT ? OFFSET ?"
        return map(Item._make, self.db.execute(query, [*values, limit, skip]))

    def count(self, chosen: Filter) -> int:
        where, values = chosen.sql()
        return int(self.db.execute(f"SELECT count(*) FROM items WHERE {where}", values).fetchone()[0])

    def newest_number(self) -> int:
        return int(self.db.execute("SELECT coalesce(max(number), 0) FROM entries").fetchone()[0])

    def latest(self, result_id: str, consumer: str | None = None) -> list[Item]:
        """The current item of each of a result's consumers."""
        items = self.items(Filter(state=None, result_id=result_id, consumer=consumer), oldest_first=True)
        return list({item.consumer: item for item in sorted(items, key=lambda item: item.state == "open")}.values())

    def choices(self) -> dict[str, list[str]]:
        """Values worth filtering by, from the newest entries."""
        query = "SELECT DISTINCT reasons, tool, consumer FROM (SELECT * FROM entries ORDER BY at DESC LIMIT 10000)"
        rows = self.db.execute(query).fetchall()
        return {
            "reason": sorted({reason for reasons, _, _ in rows for reason in reasons.split()}),
            "tool": sorted({tool for _, tool, _ in rows if tool})[:200],
            "consumer": sorted({consumer for _, _, consumer in rows})[:200],
        }

    def receipts_of_call(self, call: str, limit: int) -> list[Position]:
        """The newest first."""
        query = "SELECT partition, offset FROM receipts WHERE call = ? ORDER BY at DESC LIMIT ?"
        return self.db.execute(query, (call, limit)).fetchall()

    def receipts_of_reviews(self, item: Item, limit: int) -> list[Position]:
        """Of its earlier entries too."""
        query = """
            SELECT partition, offset FROM reviews WHERE (withheld_at, result_id, consumer) IN
                (SELECT at, result_id, consumer FROM entries WHERE result_id = ? AND consumer = ?)
            ORDER BY offset DESC LIMIT ?"""
        return self.db.execute(query, (item.result_id, item.consumer, limit)).fetchall()

    def receipt_of_decision(self, decision_id: str, item: Item) -> Position | None:
        query = "SELECT partition, offset FROM reviews WHERE decision_id = ? AND withheld_at = ?"
        found: Position | None = self.db.execute(query, (decision_id, item.at)).fetchone()
        return found

    def receipts_spared(self, since: int, limit: int) -> list[Position]:
        query = "SELECT partition, offset FROM receipts WHERE spared AND at >= ? ORDER BY at DESC LIMIT ?"
        return self.db.execute(query, (since, limit)).fetchall()

    def note_shown(self, item: Item) -> None:
        self.db.execute("REPLACE INTO shown VALUES (?, ?, ?)", (item.result_id, item.consumer, item.at))

    def changed_since_shown(self, item: Item) -> bool:
        query = "SELECT 1 FROM shown WHERE result_id = ? AND consumer = ? AND at != ?"
        return bool(self.db.execute(query, (item.result_id, item.consumer, item.at)).fetchone())
