"""Threads that can be given up. `ThreadPoolExecutor` would lose a hung one for good, and wait for it at exit."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, Final, TypeVar

T = TypeVar("T")

_AT_ONCE: Final = 8  # a large result does not hold up the small ones
_MOST_GIVEN_UP: Final = 64  # past this, work waits out its deadline in the queue
_IDLE_S: Final = 60


class Threads:
    def __init__(self) -> None:
        self._start_afresh()

    def submit(self, work: Callable[[], T]) -> "Future[T]":
        if self._pid != os.getpid():  # a forked child has none of its parent's threads
            self._start_afresh()
        future: Future[T] = Future()
        with self._lock:
            self._unfinished += 1
            self._jobs.put((future, work))
            self._hire()
        return future

    def give_up(self, future: "Future[Any]") -> None:
        """Drops work that has not begun. Work that has goes on, and another thread takes its place."""
        with self._lock:
            if not future.cancel() and not future.done():
                self._given_up.add(future)
                self._hire()

    def _start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = SimpleQueue()
        self._given_up: set[Future[Any]] = set()
        self._threads = self._unfinished = 0
        self._pid = os.getpid()

    def _hire(self) -> None:
        if self._threads < min(self._unfinished, _AT_ONCE + min(len(self._given_up), _MOST_GIVEN_UP)):
            threading.Thread(target=self._work, name="toolscreen-screen", daemon=True).start()
            self._threads += 1

    def _work(self) -> None:
        while True:
            try:
                self._run(*self._jobs.get(timeout=_IDLE_S))
            except Empty:
                with self._lock:
                    if self._jobs.empty():
                        self._threads -= 1
                        return

    def _run(self, future: "Future[T]", work: Callable[[], T]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:  # a panic in a compiled detector is no `Exception`
                future.set_exception(RuntimeError(type(error).__name__))
        with self._lock:
            self._unfinished -= 1
            self._given_up.discard(future)
