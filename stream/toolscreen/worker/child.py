"""Inside a screening process: load the detectors once, then answer calls until the worker goes away."""

import gc
import math
import pickle
import signal
import socket
import struct
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

LENGTH = struct.Struct("!Q")
_ORPHAN_GRACE_S = 30


def frame(message: object) -> bytes:
    """Pickle is safe here: both ends of the socket are ours, and content only travels as bytes."""
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body


def locate(error: BaseException) -> str:
    """Names an error without its message, which might quote content."""
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {where.filename}:{where.lineno}"


def collect_less() -> None:
    """A batch makes many short-lived objects and few cycles. The default collector would take a fifth of the time."""
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)


def serve(channel: socket.socket, load: Callable[[], Any]) -> None:
    """Each answer is (whether it worked, the result or what went wrong). The first is about `load`."""
    # Ctrl-C and service managers signal every process, and the worker decides when ours has finished.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(ConnectionError), channel.makefile("rb") as calls:
        try:
            loaded = load()
        except Exception as error:
            channel.sendall(frame((False, str(error) or locate(error))))  # no content has been seen yet
            return
        collect_less()
        channel.sendall(frame((True, None)))
        while header := calls.read(LENGTH.size):
            channel.sendall(_answer(loaded, *pickle.loads(calls.read(LENGTH.unpack(header)[0]))))


def _answer(loaded: Any, function: Callable[..., Any], arguments: tuple[Any, ...], timeout_s: float) -> bytes:
    signal.alarm(math.ceil(timeout_s) + _ORPHAN_GRACE_S)  # ends a hung process whose worker was killed
    try:
        return frame((True, function(loaded, *arguments)))
    except Exception as error:
        return frame((False, locate(error)))
    finally:
        signal.alarm(0)
