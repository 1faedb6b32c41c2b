"""Microsoft Agent Framework: `Agent(..., middleware=screen_middleware(screen))`."""

from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple, Unpack

from pydantic_core import to_jsonable_python

from toolscreen.client.screener import Screener
from toolscreen.integrations import needs_extra
from toolscreen.integrations.guard import Call, Guard, Options, Refused, error_forms
from toolscreen.integrations.parts import Media, as_text, media, pack, unpack

with needs_extra("agent-framework"):
    import agent_framework as framework
    from agent_framework.exceptions import UserInputRequiredException
    from agent_hooks import Decision, Transform, Verdict

_CONTROL_FLOW = (framework.MiddlewareTermination, framework.MiddlewareFailure, UserInputRequiredException)
# The framework's MCP client keeps the server's whole reply here, for the history, where no hook sees it.
_CARRIER = "_function_result_carrier"


class _Finished(NamedTuple):
    call: Call
    ran: bool
    carrier: Any = None
    host_copy: list[dict[str, Any]] | None = None


# From the function middleware, which knows the session, to the interceptor that runs just after it.
_finished: ContextVar[_Finished | None] = ContextVar("toolscreen_finished", default=None)
_run_id: ContextVar[str | None] = ContextVar("toolscreen_run_id", default=None)


def screen_middleware(screener: Screener, **options: Unpack[Options]) -> list[Any]:
    """Put these first among an agent's middleware. A session is an `AgentSession`, or else one run."""
    interceptor = ScreenInterceptor(screener, **options)
    # The screener has its own deadline, which ends in a notice. The hooks' would abort the run.
    named: dict[str, Any] = {"toolscreen": interceptor}  # the SDK's type leaves out the async form that it supports
    hooks = framework.create_agent_hooks_middleware(named, timeout=None)
    return [hooks, interceptor.companion]


class ScreenInterceptor:
    """An Agent Hooks interceptor, for a bundle of your own. List `companion` right after that bundle.

    The hooks see only an exception's class, so its text is the companion's job, and so are placeholders in arguments.
    """

    def __init__(self, screener: Screener, **options: Unpack[Options]) -> None:
        self._guard = Guard(screener, **options)
        self.companion: framework.FunctionMiddleware = _Companion(self._guard)

    async def intercept(self, context: Mapping[str, Any], /) -> Verdict:
        if context["interception_point"] == "pre_tool_call":
            _run_id.set(context["session"]["id"])
        if context["interception_point"] != "post_tool_call":
            return Verdict.allow()
        tool_call, failed = context["tool_call"], context["tool_result"].get("is_error")
        call = self._guard.call(tool_call["name"], tool_call["id"], context["session"]["id"], context)
        finished = _finished.get()
        if finished is None or finished.call.call_id != call.call_id:
            finished = _Finished(call, ran=True)
        elif failed or not finished.ran:
            return Verdict.allow()
        target = context["target"]
        parts = [_part(part) for part in (target if isinstance(target, list) else [target])]
        screened = await finished.call.screen(pack(parts), "failed" if failed else "succeeded", finished.host_copy)
        if screened.extra:
            finished.carrier.additional_properties, finished.carrier.item_additional_properties = screened.extra
        if not screened.changed:
            return Verdict.allow()
        # A notice is a transform too: the framework words a denial as if the tool had not run.
        value = screened.content if screened.withheld else _replacement(target, parts, unpack(parts, screened.content))
        reason = "toolscreen:withheld" if screened.withheld else "toolscreen:redacted"
        return Verdict(decision=Decision.TRANSFORM, reason=reason, transform=Transform("$target", value))


class _Companion(framework.FunctionMiddleware):
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def process(
        self, context: framework.FunctionInvocationContext, call_next: Callable[[], Awaitable[None]]
    ) -> None:
        session_id = context.session.session_id if context.session else _run_id.get()
        call = self._guard.call(context.function.name, context.metadata.get("call_id"), session_id, context)
        arguments = to_jsonable_python(context.arguments, fallback=str)
        try:
            # Changed arguments would be put up for approval again, real values and all, by way of the history.
            restored = call.restore(arguments, possible="approval_response" not in context.metadata)
        except Refused as refusal:
            context.result = str(refusal)
            _finished.set(_Finished(call, ran=False))
            return
        if restored != arguments:
            context.arguments = restored
        try:
            await call_next()
        except _CONTROL_FLOW:
            raise
        except Exception as error:
            screened = await call.screen(*error_forms(error))
            if not screened.changed:
                raise
            raise RuntimeError(screened.content) from None
        finally:
            carrier = context.metadata.get(_CARRIER)
            _finished.set(_Finished(call, ran=True, carrier=carrier, host_copy=carrier and _take_host_copy(carrier)))


def _take_host_copy(carrier: Any) -> list[dict[str, Any]]:
    """It goes back only once it has been screened."""
    taken = [carrier.additional_properties, carrier.item_additional_properties]
    carrier.additional_properties, carrier.item_additional_properties = {}, {}
    return taken


def _part(part: Any) -> Any:
    match part:
        case {"type": "data" | "uri", "uri": str(uri)}:
            filename = (part.get("additional_properties") or {}).get("filename")
            return media(part, part.get("media_type"), url=uri, filename=filename)
        case {"type": "hosted_file", "file_id": str(file_id)}:
            return media(part, part.get("media_type"), file_id=file_id, filename=part.get("name"))
    return part


def _replacement(target: Any, parts: list[Any], screened: list[Any]) -> Any:
    """The framework can put text in the place of text, but not in the place of an image."""
    if any(isinstance(old, Media) and new is not old.original for old, new in zip(parts, screened, strict=True)):
        return "\n".join(map(as_text, screened))
    return screened if isinstance(target, list) else screened[0]
