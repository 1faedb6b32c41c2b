"""One event loop, on a thread of its own, holds the connections. So any thread or loop can use a client."""

import asyncio
import atexit
import os
import threading
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from typing import Any, Generic, Self, TypeVar

T = TypeVar("T")

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process: a forked child has none of its parent's threads


def _loop() -> asyncio.AbstractEventLoop:
    if os.getpid() not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(os.getpid(), loop) is loop:
            threading.Thread(target=loop.run_forever, name="toolscreen-kafka", daemon=True).start()
        else:
            loop.close()
    return _loops[os.getpid()]


async def run(work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _loop()))


def run_sync(work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, _loop())
    try:
        return future.result()
    finally:
        future.cancel()  # after Ctrl-C


class Connection(Generic[T]):
    """Opens at first use, once for all who wait, and again after a failure. Use it on the background loop."""

    def __init__(self, connect: Callable[[], AbstractAsyncContextManager[T]]) -> None:
        self._connect = connect
        self._opening: asyncio.Task[tuple[T, AsyncExitStack]] | None = None

    async def get(self) -> T:
        if self._opening is None or self._opening.get_loop() is not asyncio.get_running_loop():
            self._opening = asyncio.create_task(self._open())
            self._opening.add_done_callback(self._forget_failure)
        return (await asyncio.shield(self._opening))[0]

    async def close(self) -> None:
        opening, self._opening = self._opening, None
        atexit.unregister(self._close_at_exit)
        if opening and opening.get_loop() is asyncio.get_running_loop():
            with suppress(Exception):
                await (await opening)[1].aclose()

    async def _open(self) -> tuple[T, AsyncExitStack]:
        stack = AsyncExitStack()
        opened = await stack.enter_async_context(self._connect())
        atexit.register(self._close_at_exit)
        return opened, stack

    def _forget_failure(self, opening: "asyncio.Task[Any]") -> None:
        if (opening.cancelled() or opening.exception()) and opening is self._opening:
            self._opening = None

    def _close_at_exit(self) -> None:
        run_sync(self.close())


class Closing:
    """Closing is optional: connections also close when the process ends, and open again on use."""

    async def _close(self) -> None:
        raise NotImplementedError

    async def close(self) -> None:
        await run(self._close())

    def close_sync(self) -> None:
        run_sync(self._close())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close_sync()
