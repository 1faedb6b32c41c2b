"""Many patterns in one Hyperscan pass, to find the few places that deserve a slower, exact look."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import hyperscan


class Prefilter:
    """Patterns over ASCII. Any other character reads as `?`, so that offsets are code points.

    Compiling takes most of a second, so the result is kept in the user's cache folder. It is compiled afresh if that
    file is missing, damaged, another user's, or made for another version or processor.
    """

    def __init__(self, patterns: Sequence[str]) -> None:
        self._local = threading.local()  # Hyperscan's scratch space serves one scan at a time
        try:
            self._database = _read(_file_for(patterns))
            hyperscan.Scratch(self._database)
        except (OSError, RuntimeError, hyperscan.error):
            self._database = hyperscan.Database()
            self._database.compile(expressions=[pattern.encode() for pattern in patterns])
            with suppress(OSError, RuntimeError):  # a read-only or absent home costs only the time
                _write(_file_for(patterns), hyperscan.dumpb(self._database))

    def ends(self, text: str) -> list[tuple[int, int]]:
        """For each match: the number of its pattern, and where it ends. Each calls into Python, so keep them rare."""
        if not hasattr(self._local, "scratch"):
            self._local.scratch = hyperscan.Scratch(self._database)
        matches: list[tuple[int, int]] = []
        self._database.scan(
            text.encode("ascii", "replace"),
            match_event_handler=lambda pattern, _start, end, _flags, _context: matches.append((pattern, end)),
            scratch=self._local.scratch,
        )
        return matches


def _file_for(patterns: Sequence[str]) -> Path:
    digest = hashlib.sha256(repr(list(patterns)).encode()).hexdigest()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "toolscreen", f"triggers-{digest[:24]}")


def _read(path: Path) -> hyperscan.Database:
    with path.open("rb") as file:
        if hasattr(os, "getuid") and os.fstat(file.fileno()).st_uid != os.getuid():
            raise PermissionError("whoever writes this file decides what is found")
        return hyperscan.loadb(file.read(), hyperscan.HS_MODE_BLOCK)


def _write(path: Path, compiled: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(compiled)
    Path(file.name).replace(path)
