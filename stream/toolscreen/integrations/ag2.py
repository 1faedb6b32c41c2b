"""AG2: `Agent(..., middleware=[ScreenMiddleware(screen)])`."""

import json
from copy import copy
from typing import Any, Unpack

from toolscreen.client.screener import Screener
from toolscreen.integrations import needs_extra
from toolscreen.integrations.guard import Call, Guard, Options, Refused
from toolscreen.integrations.parts import media, pack, unpack

with needs_extra("ag2"):
    from ag2 import Context, ToolResult, events
    from ag2.exceptions import HumanInputError
    from ag2.middleware import BaseMiddleware, ToolExecution, ToolResultType


class ScreenMiddleware:
    """Screens every tool's results and errors. A session is a stream, which `reply.ask` continues."""

    def __init__(self, screener: Screener, **options: Unpack[Options]) -> None:
        self._guard = Guard(screener, **options)

    def __call__(self, event: events.BaseEvent, context: Context) -> BaseMiddleware:
        return _Turn(event, context, self._guard)


class _Turn(BaseMiddleware):
    def __init__(self, event: events.BaseEvent, context: Context, guard: Guard) -> None:
        super().__init__(event, context)
        self._guard = guard

    async def on_tool_execution(
        self, call_next: ToolExecution, event: events.ToolCallEvent, context: Context
    ) -> ToolResultType:
        call = self._guard.call(event.name, event.id, context.stream.id, context)
        try:
            arguments = call.restore_json(event.arguments)
        except Refused as refusal:
            return _error(event, refusal, ToolResult(str(refusal)))
        try:
            outcome = await call_next(_with_arguments(event, arguments), context)
        except HumanInputError:  # it ends the turn, and is no tool's failure
            raise
        except Exception as error:
            outcome = events.ToolErrorEvent.from_call(event, error)
        if isinstance(outcome, events.ClientToolCallEvent):  # it goes into the history, so without restored values
            return outcome if arguments == event.arguments else events.ClientToolCallEvent.from_call(event)
        return await _screened(call, event, outcome)


async def _screened(call: Call, event: events.ToolCallEvent, outcome: events.ToolResultEvent) -> events.ToolResultEvent:
    result, parts = outcome.result, [_part(part) for part in outcome.result.parts]
    if isinstance(outcome, events.ToolErrorEvent):  # its text is there twice: in a traceback, and in the exception
        screened = await call.screen(pack(parts), "failed", extra=str(outcome.error))
        if not screened.changed:
            return outcome
        parts = [screened.content] if screened.withheld else unpack(parts, screened.content)
        return _error(event, RuntimeError(screened.extra or screened.content), ToolResult(*parts))
    screened = await call.screen(pack(parts), extra=result.metadata or None)
    parts = [screened.content] if screened.withheld else unpack(parts, screened.content)
    if not screened.changed:  # text keeps its own metadata; data is always the copy that was screened
        parts = [
            old if isinstance(old, events.TextInput) else new for old, new in zip(result.parts, parts, strict=True)
        ]
    return events.ToolResultEvent.from_call(event, ToolResult(*parts, final=result.final, metadata=screened.extra))


def _error(event: events.ToolCallEvent, error: Exception, result: ToolResult) -> events.ToolErrorEvent:
    return events.ToolErrorEvent(parent_id=event.id, name=event.name, error=error, result=result)


def _with_arguments(event: events.ToolCallEvent, arguments: str) -> events.ToolCallEvent:
    if arguments == event.arguments:
        return event
    restored = copy(event)
    restored.arguments, restored.serialized_arguments = arguments, json.loads(arguments)
    return restored


def _part(part: events.Input) -> Any:
    match part:
        case events.TextInput():
            return part.content
        case events.DataInput():
            return part.data
        case events.BinaryInput():
            return media(part, part.media_type, data=part.data, filename=part.vendor_metadata.get("filename"))
        case events.UrlInput():
            return media(part, url=part.url)
        case events.FileIdInput():
            return media(part, file_id=part.file_id, filename=part.filename)
    return part  # of an unknown kind: it has no JSON form, and is withheld
