"""Keeps the compiled triggers in the user's cache folder, since compiling them takes most of a second."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import hyperscan

from toolscreen_detectors.prefilter import Prefilter


class SavedPrefilter(Prefilter):
    """Compiles afresh if the file is missing, damaged, another user's, or made for another version or processor."""

    def __init__(self, patterns: Sequence[str]) -> None:
        try:
            self._database = _read(_file_for(patterns))
            self._local = threading.local()
            self.ends("")
        except (OSError, RuntimeError, hyperscan.error):
            super().__init__(patterns)
            with suppress(OSError, RuntimeError):  # a read-only or absent home costs only the time
                _write(_file_for(patterns), hyperscan.dumpb(self._database))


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
