"""A transport that stands between an MCP client and its server's transport."""

import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Final, Self, Unpack

import anyio
from anyio.abc import TaskGroup
from mcp import StdioServerParameters, stdio_client, types
from mcp.client import Transport
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.message import ClientMessageMetadata, SessionMessage

from toolscreen.client.screener import Screener
from toolscreen.integrations.guard import Guard, Options, Refused
from toolscreen.integrations.mcp.messages import Json, Screening, Withheld, error_result

logger = logging.getLogger(__name__)

_LISTING_TIMEOUT_S: Final = 30
_GONE: Final = (anyio.ClosedResourceError, anyio.BrokenResourceError)
_PROTOCOL_META: Final = (
    types.PROTOCOL_VERSION_META_KEY,
    types.CLIENT_INFO_META_KEY,
    types.CLIENT_CAPABILITIES_META_KEY,
)


@asynccontextmanager
async def screened(
    server: str | StdioServerParameters | Transport, screener: Screener, **options: Unpack[Options]
) -> AsyncIterator[Any]:
    """A transport to `server` (a URL, a command or a transport) that screens all it sends. It is one session."""
    if isinstance(server, str):
        server = streamable_http_client(server, keep_open_on_network_error=True)
    elif isinstance(server, StdioServerParameters):
        server = stdio_client(server)
    async with server as (from_server, to_server), anyio.create_task_group() as tasks:
        relay = _Relay(Screening(Guard(screener, **options)), to_server, tasks)
        tasks.start_soon(relay.read, from_server)
        with relay.incoming:
            yield relay.incoming, relay
        tasks.cancel_scope.cancel()


class _Relay:
    """The client writes to this, and reads `incoming`."""

    def __init__(self, screening: Screening, to_server: Any, tasks: TaskGroup) -> None:
        self._screening = screening
        self._to_server = to_server
        self._tasks = tasks
        self._to_client, self.incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        self._asked: dict[str, types.JSONRPCRequest] = {}
        self._own_requests: dict[str, Any] = {}
        self._version: str | None = None  # of the protocol, where a handshake settled it

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._to_server.aclose()

    async def send(self, item: SessionMessage, /) -> None:
        message = item.message
        if isinstance(message, types.JSONRPCRequest):
            try:
                item = replace(item, message=self._restored(message))
            except Refused as refusal:
                self._tasks.start_soon(self._deliver, SessionMessage(_response(message, error_result(str(refusal)))))
                return
            self._asked[str(message.id)] = message
        elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
            self._asked.pop(str((message.params or {}).get("requestId")), None)
        await self._to_server.send(self._with_headers(item))

    async def read(self, from_server: Any) -> None:
        """Answers are screened side by side; the rest in order, so that progress comes before its result."""
        async with self._to_client, anyio.create_task_group() as answers:
            with suppress(*_GONE):
                async for item in from_server:
                    if isinstance(item, Exception):  # its text may quote the message
                        await self._deliver(ValueError(f"The server's transport raised {type(item).__name__}"))
                    elif isinstance(item.message, types.JSONRPCRequest | types.JSONRPCNotification):
                        await self._pass_on(item, item.message)
                    elif own := self._own_requests.pop(str(item.message.id), None):
                        own.send_nowait(getattr(item.message, "result", {}))
                    elif request := self._asked.pop(str(item.message.id), None):
                        answers.start_soon(self._answer, request, item)

    def _restored(self, request: types.JSONRPCRequest) -> types.JSONRPCRequest:
        if request.method != "tools/call" or not request.params:
            return request
        call = self._screening.call(request.method, request.params, request.id)
        if call.tool in self._screening.hidden:
            raise Refused("The tool did not run: toolscreen withheld its description.")
        if "arguments" not in request.params:
            return request
        arguments = call.restore(request.params["arguments"])
        return request.model_copy(update={"params": request.params | {"arguments": arguments}})

    async def _answer(self, request: types.JSONRPCRequest, item: SessionMessage) -> None:
        call, message = self._screening.call(request.method, request.params or {}, request.id), item.message
        try:
            if isinstance(message, types.JSONRPCResponse):
                if request.method == "initialize":
                    self._version = message.result.get("protocolVersion")
                listing = partial(self._list_tools, request)
                message = _response(
                    request, await self._screening.result(request.method, call, message.result, listing)
                )
            elif isinstance(message, types.JSONRPCError):
                said = message.error.model_dump(exclude={"code"}, exclude_unset=True)
                said = await self._screening.body("error", call, said, "failed")
                message = _error(request, message.error.code, said.get("message", ""), said.get("data"))
        except Withheld as notice:
            code = message.error.code if isinstance(message, types.JSONRPCError) else types.INTERNAL_ERROR
            message = _error(request, code, str(notice))
        await self._deliver(replace(item, message=message))

    async def _pass_on(self, item: SessionMessage, message: types.JSONRPCRequest | types.JSONRPCNotification) -> None:
        try:
            if message.params:
                call = self._screening.call(message.method, {}, getattr(message, "id", None))
                params = await self._screening.body(message.method, call, message.params, "unknown")
                item = replace(item, message=message.model_copy(update={"params": params}))
        except Withheld as notice:
            logger.warning("A request or notification from the MCP server was dropped. %s", notice)
            if isinstance(message, types.JSONRPCRequest):
                refusal = SessionMessage(_error(message, types.INVALID_REQUEST, str(notice)))
                self._tasks.start_soon(self._send_quietly, refusal)
        else:
            await self._deliver(item)

    async def _list_tools(self, like: types.JSONRPCRequest) -> None:
        """For an `outputSchema` that the client has not asked for yet, or has kept from an earlier connection."""
        meta = (like.params or {}).get("_meta") or {}
        params: Json = {"_meta": {key: meta[key] for key in _PROTOCOL_META if key in meta}}
        with anyio.move_on_after(_LISTING_TIMEOUT_S):
            while True:
                request_id = f"toolscreen-{secrets.token_hex(8)}"
                reply, replies = anyio.create_memory_object_stream[Json](1)
                with reply, replies:
                    self._own_requests[request_id] = reply
                    request = types.JSONRPCRequest(jsonrpc="2.0", id=request_id, method="tools/list", params=params)
                    try:
                        await self._send_quietly(SessionMessage(request))
                        page = await replies.receive()
                    finally:
                        self._own_requests.pop(request_id, None)
                for tool in page.get("tools") or ():
                    if isinstance(tool, dict):
                        self._screening.tools.setdefault(str(tool.get("name")), tool)
                if not page.get("nextCursor"):
                    return
                params = params | {"cursor": page["nextCursor"]}

    def _with_headers(self, item: SessionMessage) -> SessionMessage:
        """HTTP repeats parts of a message in headers. A client on stdio sends none, and restoring changes some."""
        method, params = getattr(item.message, "method", None), getattr(item.message, "params", None) or {}
        stated = (params.get("_meta") or {}).get(types.PROTOCOL_VERSION_META_KEY)
        version = stated or self._version
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: str(version)} if version else {}
        if stated and method:
            headers[inbound.MCP_METHOD_HEADER] = method
            if isinstance(name := params.get(inbound.NAME_BEARING_METHODS.get(method)), str):
                headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
                if method == "tools/call" and name in self._screening.tools:
                    mirrored = inbound.x_mcp_header_map(self._screening.tools[name].get("inputSchema"))
                    headers |= inbound.mcp_param_headers(mirrored, params.get("arguments") or {})
        given = item.metadata if isinstance(item.metadata, ClientMessageMetadata) else ClientMessageMetadata()
        return replace(item, metadata=replace(given, headers=(given.headers or {}) | headers))

    async def _send_quietly(self, item: SessionMessage) -> None:
        with suppress(*_GONE):
            await self._to_server.send(self._with_headers(item))

    async def _deliver(self, item: SessionMessage | Exception) -> None:
        with suppress(*_GONE):
            await self._to_client.send(item)


def _response(request: types.JSONRPCRequest, result: Json) -> types.JSONRPCResponse:
    return types.JSONRPCResponse(jsonrpc="2.0", id=request.id, result=result)


def _error(request: types.JSONRPCRequest, code: int, message: str, data: Any = None) -> types.JSONRPCError:
    error = types.ErrorData(code=code, message=message, **({} if data is None else {"data": data}))
    return types.JSONRPCError(jsonrpc="2.0", id=request.id, error=error)
