"""Pydantic AI: `Agent(..., capabilities=[ScreenCapability(screen)])`."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, Unpack

from pydantic import ValidationError

from toolscreen.client.screener import Screener
from toolscreen.integrations import needs_extra
from toolscreen.integrations.guard import Call, Guard, Options, Refused, error_forms
from toolscreen.integrations.parts import Media, as_text, media, pack, unpack

with needs_extra("pydantic-ai"):
    from pydantic_ai import RunContext, ToolDefinition, exceptions, messages
    from pydantic_ai.capabilities import AbstractCapability

Handler = Callable[[Any], Awaitable[Any]]


class ScreenCapability(AbstractCapability[Any]):
    """Screens every tool's results, retries and errors. A session is a conversation."""

    def __init__(self, screener: Screener, **options: Unpack[Options]) -> None:
        self._guard = Guard(screener, **options)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    async def wrap_tool_validate(
        self,
        ctx: RunContext[Any],
        *,
        call: messages.ToolCallPart,
        tool_def: ToolDefinition,
        args: Any,
        handler: Handler,
    ) -> Any:
        """Values go back before validation, which a placeholder would fail in a field for an address or a number."""
        ours = self._call(ctx, call)
        try:
            restored = _restored(ours, args)
        except Refused:  # it is refused when it is about to run
            restored = args
        try:
            return await handler(restored)
        except (ValidationError, exceptions.ModelRetry, exceptions.ToolFailed) as error:
            if restored == args:
                raise
            said = error.json(include_input=False) if isinstance(error, ValidationError) else str(error)
            raise exceptions.ModelRetry(ours.masked(said)) from None

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: messages.ToolCallPart,
        tool_def: ToolDefinition,
        args: Any,
        handler: Handler,
    ) -> Any:
        ours = self._call(ctx, call)
        try:
            _restored(ours, call.args)
        except Refused as refusal:
            raise exceptions.ToolFailed(str(refusal)) from None
        try:
            result = await handler(args)
        except (exceptions.CallDeferred, exceptions.ApprovalRequired):
            raise
        except exceptions.SkipToolExecution as skipped:
            raise exceptions.SkipToolExecution(await _screened(ours, skipped.result)) from None
        except Exception as error:
            if replacement := await _screened_error(ours, error):
                raise replacement from None
            raise
        return await _screened(ours, result)

    def _call(self, ctx: RunContext[Any], call: messages.ToolCallPart) -> Call:
        return self._guard.call(call.tool_name, call.tool_call_id, ctx.conversation_id or ctx.run_id, ctx)


def _restored(call: Call, args: Any) -> Any:
    return call.restore_json(args) if isinstance(args, str) else call.restore(args)


async def _screened_error(call: Call, error: Exception) -> Exception | None:
    """What to raise in its place. A withheld one asks for no retry, since that may repeat the tool's effect."""
    match error:
        case exceptions.ToolRetryError():
            screened = await call.screen(error.tool_retry.content, "failed")
            if screened.changed and not screened.withheld:
                return exceptions.ToolRetryError(replace(error.tool_retry, content=screened.content))
        case exceptions.ToolFailedError():
            screened = await call.screen(error.tool_failed.content, "failed")
        case ValidationError():  # the model is shown each input whole, which the exception's text cuts short
            screened = await call.screen(error.json(include_url=False), "failed")
        case _:
            screened = await call.screen(*error_forms(error))
    return exceptions.ToolFailed(as_text(screened.content)) if screened.changed else None


async def _screened(call: Call, result: Any) -> Any:
    """A `ToolReturn` has two channels to the model, and metadata for the history."""
    rich = result if isinstance(result, messages.ToolReturn) else messages.ToolReturn(result)
    value, content = rich.return_value, rich.content or ()
    several = isinstance(value, list | tuple) and any(isinstance(_part(item), Media) for item in value)
    values = list(value) if several else [value]  # type: ignore[arg-type]
    contents: Sequence[Any] = [content] if isinstance(content, str) else content
    parts = [*map(_part, values), *(_part(getattr(item, "content", item)) for item in contents)]
    screened = await call.screen(pack(parts), extra=rich.metadata)
    if screened.withheld:
        return screened.content
    new = unpack(parts, screened.content)
    value, new_contents = new[: len(values)] if several else new[0], new[len(values) :]
    if rich is not result:
        return value
    if screened.changed and contents:
        pairs = zip(contents, new_contents, strict=True)
        kept = [old if isinstance(old, messages.CachePoint) else item for old, item in pairs]
        rich = replace(rich, content=kept[0] if isinstance(content, str) else kept)
    return replace(rich, return_value=value, metadata=screened.extra)


def _part(item: Any) -> Any:
    match item:
        case messages.BinaryContent():
            return media(item, item.media_type, data=item.data, filename=item.identifier)
        case messages.FileUrl():
            return media(item, url=item.url, filename=item.identifier)
        case messages.UploadedFile():
            return media(item, file_id=item.file_id)
    return item
