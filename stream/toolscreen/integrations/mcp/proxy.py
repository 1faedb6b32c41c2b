"""Serves a screened MCP server on standard input and output."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, suppress
from itertools import chain
from typing import Any

import anyio
from mcp import StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from mcp.shared.message import SessionMessage

from toolscreen.client.screener import Screener
from toolscreen.integrations.mcp.transport import screened

_LAST_ANSWERS_S = 30  # a script closes its end as soon as it has written


def is_url(server: Sequence[str]) -> bool:
    return server[0].startswith(("http://", "https://"))


async def serve(server: Sequence[str], headers: dict[str, str], screener: Screener) -> bool:
    """`server` is a URL or a command. True once the client has left, and false if the server went first."""
    async with AsyncExitStack() as stack:
        transport: Any
        if is_url(server):
            http = await stack.enter_async_context(create_mcp_http_client(headers))
            transport = streamable_http_client(server[0], http_client=http, keep_open_on_network_error=True)
        else:
            # The server gets the environment that its user configured, but not the key or Kafka's credentials.
            env = {name: value for name, value in os.environ.items() if not name.upper().startswith("TOOLSCREEN_")}
            transport = StdioServerParameters(command=server[0], args=list(server[1:]), env=env)
        from_server, to_server = await stack.enter_async_context(screened(transport, screener))
        return await _relay(from_server, to_server)


async def _relay(from_server: Any, to_server: Any) -> bool:
    unanswered: set[object] = set()
    client_left = False

    async def requests(done: anyio.CancelScope) -> None:
        nonlocal client_left
        async for message in _client_messages():
            if isinstance(message, types.JSONRPCRequest):
                unanswered.add(message.id)
            elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
                unanswered.discard((message.params or {}).get("requestId"))
            with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
                await to_server.send(SessionMessage(message))
        client_left = True
        done.deadline = anyio.current_time() + (_LAST_ANSWERS_S if unanswered else 0)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(requests, tasks.cancel_scope)
        async for item in from_server:
            if isinstance(item, SessionMessage):
                _write(item.message)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    unanswered.discard(item.message.id)
            if client_left and not unanswered:
                break
        tasks.cancel_scope.cancel()
    return client_left


async def _client_messages() -> AsyncIterator[types.JSONRPCMessage]:
    """Read on a daemon thread. The SDK's own reader would keep the process alive after the server has gone."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes | None]()

    def read() -> None:
        with suppress(RuntimeError), os.fdopen(os.dup(sys.stdin.fileno()), "rb") as stream:  # the loop may have closed
            for line in chain(stream, [None]):
                loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    while (line := await lines.get()) is not None:
        try:
            if line.strip():
                yield types.jsonrpc_message_adapter.validate_json(line, by_name=False)
        except ValueError:
            error = types.ErrorData(code=types.PARSE_ERROR, message="This line is no JSON-RPC message.")
            _write(types.JSONRPCError(jsonrpc="2.0", id=None, error=error))


def _write(message: types.JSONRPCMessage) -> None:
    sys.stdout.buffer.write(message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
    sys.stdout.buffer.flush()
