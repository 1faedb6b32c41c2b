"""The worker's log, as text or as JSON lines."""

import json
import logging
import traceback
from datetime import UTC, datetime
from types import TracebackType

# Only these are known to keep content out of their DEBUG and INFO lines. Other libraries log warnings and errors.
_TRUSTED = ("toolscreen", "toolscreen_detectors", "aiokafka")


def start_logging(level: str, form: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if form == "json" else _Text("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    handler.addFilter(_without_foreign_errors)
    logging.basicConfig(level="ERROR" if level == "ERROR" else "WARNING", handlers=[handler])
    logging.captureWarnings(True)
    for name in _TRUSTED:
        logging.getLogger(name).setLevel(level)


def _without_foreign_errors(record: logging.LogRecord) -> bool:
    """Faust and asyncio log the repr of whatever crashes a service or a task, and that may quote content."""
    if record.exc_info and record.name == "asyncio":
        record.msg, record.args = record.getMessage().partition("\n")[0].partition("(")[0], ()
    elif record.exc_info and isinstance(record.args, tuple):
        record.args = tuple(type(arg).__name__ if isinstance(arg, BaseException) else arg for arg in record.args)
    return True


class _Text(logging.Formatter):
    def formatException(
        self, ei: tuple[type[BaseException], BaseException, TracebackType | None] | tuple[None, None, None]
    ) -> str:
        """The error's class and where it arose, without its message."""
        return "".join(traceback.format_tb(ei[2])) + getattr(ei[0], "__name__", "")


class _Json(_Text):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)
