"""Screening processes. A detector that is slow, hangs or crashes there cannot stop heartbeats or the worker."""

import asyncio
import multiprocessing
import pickle
import socket
from collections.abc import Callable
from typing import Any, TypeVar

from toolscreen.worker import child

T = TypeVar("T")

_LOAD_TIMEOUT_S = 600  # a first start may download a model
_LARGE_BYTES = 1 << 20
_SLOW_S = 2.0


class ScreeningFailed(Exception):
    """A call gave no result. The message holds no content."""


class Process:
    """Starts at once, and loads while the caller goes on."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = multiprocessing.get_context("spawn").Process(target=child.serve, args=(theirs, load))
            self._process.start()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._loading = asyncio.create_task(self._load())

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    async def loaded(self) -> None:
        if problem := await asyncio.shield(self._loading):
            raise ScreeningFailed(problem)

    async def call(self, function: Callable[..., T], arguments: tuple[Any, ...], timeout_s: float) -> T:
        worked, answer = await self._exchange(child.frame((function, arguments, timeout_s)), timeout_s)
        if not worked:
            raise ScreeningFailed(answer)
        return answer  # type: ignore[no-any-return]

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        if self._streams:
            self._streams[1].close()

    async def _load(self) -> str | None:
        worked, problem = await self._exchange(b"", _LOAD_TIMEOUT_S)
        if not worked:
            self.kill()
        return problem  # type: ignore[no-any-return]

    async def _exchange(self, request: bytes, timeout_s: float) -> tuple[bool, Any]:
        self._streams = self._streams or await asyncio.open_connection(sock=self._socket, limit=1 << 20)
        reader, writer = self._streams
        try:
            async with asyncio.timeout(timeout_s):
                writer.write(request)
                (length,) = child.LENGTH.unpack(await reader.readexactly(child.LENGTH.size))
                return pickle.loads(await reader.readexactly(length))  # type: ignore[no-any-return]
        except TimeoutError:
            self.kill()
            return False, f"a screening process gave no answer in {timeout_s:.0f} s"
        except (asyncio.IncompleteReadError, ConnectionError):
            self.kill()
            return False, f"a screening process died with status {self._process.exitcode}"


class Pool:
    """Runs `size` ordinary calls at a time. Large or slow ones run beside them, so that they hold up nothing else.

    That takes up to `size` more processes, started when they are first needed.
    """

    def __init__(self, load: Callable[[], Any], size: int) -> None:
        self._load = load
        self._size = size
        self._ordinary, self._aside = asyncio.Semaphore(size), asyncio.Semaphore(size)
        self._idle = [Process(load) for _ in range(size)]
        self._all = set(self._idle)
        self._calls: set[asyncio.Task[Any]] = set()

    async def loaded(self) -> None:
        for process in list(self._idle):
            await process.loaded()

    async def call(self, function: Callable[..., T], arguments: tuple[Any, ...], size: int, timeout_s: float) -> T:
        """Runs `function(what load returned, *arguments)`. `size` is the bytes that it will read."""
        # Shielded: a cancelled caller must not leave a process with half an answer in its socket.
        task = asyncio.create_task(self._call(function, arguments, size, timeout_s))
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return await asyncio.shield(task)

    async def drain(self) -> None:
        while self._calls:
            await asyncio.wait(self._calls)

    def close(self) -> None:
        for task in self._calls:
            task.cancel()
        for process in self._all:
            process.kill()

    async def _call(self, function: Callable[..., T], arguments: tuple[Any, ...], size: int, timeout_s: float) -> T:
        held = self._aside if size > _LARGE_BYTES else self._ordinary
        await held.acquire()
        process = self._take(spare=held is self._aside)
        try:
            await process.loaded()
            answer = asyncio.create_task(process.call(function, arguments, timeout_s))
            while held is self._ordinary and not (await asyncio.wait([answer], timeout=_SLOW_S))[0]:
                if not self._aside.locked():
                    await self._aside.acquire()
                    held = self._aside
                    self._ordinary.release()
            return await answer
        finally:
            self._idle.append(process)
            held.release()

    def _take(self, *, spare: bool) -> Process:
        for dead in [process for process in self._idle if not process.alive]:
            dead.kill()
            self._idle.remove(dead)
            self._all.remove(dead)
        # A large call waits for a new process itself, and leaves the loaded ones to ordinary calls.
        if self._idle and not (spare and len(self._all) <= self._size):
            return self._idle.pop()
        self._all.add(process := Process(self._load))
        return process
