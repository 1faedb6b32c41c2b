"""LangChain and LangGraph: `create_agent(..., middleware=[ScreenMiddleware(screen)])`, or `screened_tool_node`."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any, Unpack

from toolscreen.client.screener import Screener
from toolscreen.integrations import needs_extra
from toolscreen.integrations.guard import Call, Guard, Options, Refused, Screened, error_forms
from toolscreen_schemas.records import Execution

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage, convert_to_messages
    from langchain_core.runnables.config import get_async_callback_manager_for_config, get_callback_manager_for_config
    from langgraph.errors import GraphBubbleUp
    from langgraph.prebuilt import ToolNode
    from langgraph.prebuilt.tool_node import ToolCallRequest
    from langgraph.types import Command


class ScreenMiddleware(AgentMiddleware[Any, Any]):
    """Screens every tool's results and errors. A session is a `thread_id`, or else one conversation's messages.

    The tool itself runs without the run's callbacks, which would stream its raw output. Its start and end are
    reported from here instead, with placeholders and the screened result.
    """

    def __init__(self, screener: Screener, **options: Unpack[Options]) -> None:
        self._guard = Guard(screener, **options)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        call = self._call(request)
        run = get_callback_manager_for_config(request.runtime.config).on_tool_start(**_start_event(request))
        try:
            try:
                result = handler(_quiet_and_restored(request, call))
            except Refused as refusal:
                result = _error_message(request, str(refusal))
            except GraphBubbleUp:
                raise
            except Exception as error:
                if not (screened := call.screen_sync(*error_forms(error))).changed:
                    raise
                result = _error_message(request, screened.content)
            else:
                for message in _new_messages(result, request):
                    _rewrite(message, call.screen_sync(*_forms(message)))
        except BaseException as error:
            run.on_tool_error(error, tool_call_id=request.tool_call["id"])
            raise
        run.on_tool_end(result, name=call.tool)
        return result

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        call = self._call(request)
        run = await get_async_callback_manager_for_config(request.runtime.config).on_tool_start(**_start_event(request))
        try:
            try:
                result = await handler(_quiet_and_restored(request, call))
            except Refused as refusal:
                result = _error_message(request, str(refusal))
            except GraphBubbleUp:
                raise
            except Exception as error:
                if not (screened := await call.screen(*error_forms(error))).changed:
                    raise
                result = _error_message(request, screened.content)
            else:
                for message in _new_messages(result, request):
                    _rewrite(message, await call.screen(*_forms(message)))
        except BaseException as error:
            await run.on_tool_error(error, tool_call_id=request.tool_call["id"])
            raise
        await run.on_tool_end(result, name=call.tool)
        return result

    def _call(self, request: ToolCallRequest) -> Call:
        session_id = request.runtime.config.get("configurable", {}).get("thread_id")
        if session_id is None:
            session_id = next((known.id for known in _history(request) if isinstance(known, HumanMessage)), None)
        return self._guard.call(request.tool_call["name"], request.tool_call["id"], session_id, request)


def screened_tool_node(
    tools: Sequence[Any], screener: Screener | ScreenMiddleware, **tool_node_options: Any
) -> ToolNode:
    """A `ToolNode` for a graph of your own. Nodes that should share placeholders share a `ScreenMiddleware`."""
    hooks = screener if isinstance(screener, ScreenMiddleware) else ScreenMiddleware(screener)
    return ToolNode(
        tools, wrap_tool_call=hooks.wrap_tool_call, awrap_tool_call=hooks.awrap_tool_call, **tool_node_options
    )


def _start_event(request: ToolCallRequest) -> dict[str, Any]:
    call, description = request.tool_call, request.tool.description if request.tool else ""
    return {
        "serialized": {"name": call["name"], "description": description},
        "input_str": str(call["args"]),
        "inputs": call["args"],
        "name": call["name"],
        "tool_call_id": call["id"],
    }


def _quiet_and_restored(request: ToolCallRequest, call: Call) -> ToolCallRequest:
    request = request.override(tool_call={**request.tool_call, "args": call.restore(request.tool_call["args"])})
    if request.tool is None:
        return request
    quiet = request.tool.model_copy()
    for name in ("run", "arun"):
        object.__setattr__(quiet, name, _without_callbacks(getattr(request.tool, name)))
    return request.override(tool=quiet)


def _without_callbacks(run: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **options: run(*arguments, **options | {"callbacks": None})


def _error_message(request: ToolCallRequest, text: str) -> ToolMessage:
    return ToolMessage(text, tool_call_id=request.tool_call["id"], name=request.tool_call["name"], status="error")


def _history(request: ToolCallRequest) -> Sequence[Any]:
    state = request.state
    if isinstance(state, list):
        return state
    return (state.get("messages") if isinstance(state, dict) else getattr(state, "messages", None)) or ()


def _new_messages(result: Any, request: ToolCallRequest) -> list[BaseMessage]:
    """A `Command` may hand over the whole history, which has been screened or is the user's own."""
    known = {id(message) for message in _history(request)}
    return [message for message in _messages(result) if id(message) not in known]


def _messages(value: Any) -> Iterator[BaseMessage]:
    if isinstance(value, BaseMessage):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _messages(item)
    elif isinstance(value, Command):
        update = getattr(value.update, "__dict__", value.update)
        if isinstance(update, dict) and (written := update.get("messages")):  # they may be dicts, pairs or strings
            update["messages"] = convert_to_messages(written if isinstance(written, list) else [written])
        yield from _messages(list(update.values()) if isinstance(update, dict) else update)


def _forms(message: BaseMessage) -> tuple[Any, Execution, Any]:
    failed = getattr(message, "status", None) == "error"
    return message.content, "failed" if failed else "succeeded", getattr(message, "artifact", None)


def _rewrite(message: BaseMessage, screened: Screened) -> None:
    message.content = screened.content
    if screened.changed:
        message.additional_kwargs, message.response_metadata = {}, {}
        if isinstance(message, ToolMessage):
            message.artifact = screened.extra
