"""OpenAI Agents SDK: `agent = screen_agent(Agent(...), screen)`."""

import copy
import json
import weakref
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Final, TypeVar, Unpack

from toolscreen.client.results import as_json
from toolscreen.client.screener import Screener
from toolscreen.integrations import needs_extra
from toolscreen.integrations.guard import Call, Guard, Options, Refused
from toolscreen.integrations.parts import as_text
from toolscreen_schemas.records import Execution

with needs_extra("openai-agents"):
    import agents
    from agents import ToolGuardrailFunctionOutput as Answer
    from agents.tool_context import ToolContext

AnyAgent = TypeVar("AnyAgent", bound=agents.Agent[Any])
Invoke = Callable[[ToolContext[Any], str], Awaitable[Any]]

_NAME: Final = "toolscreen"
_WITHOUT_HOOKS: Final = (
    agents.ShellTool,
    agents.LocalShellTool,
    agents.ComputerTool,
    agents.ApplyPatchTool,
    agents.CustomTool,
)


def screen_agent(agent: AnyAgent, screener: Screener, /, **options: Unpack[Options]) -> AnyAgent:
    """Screens the function tools and MCP servers that the agent has now, and those of the agents it hands off to.

    It changes the agent, and returns it. A session is a `RunConfig.group_id`, or else one run.
    """
    hooks, waiting, seen = _Hooks(Guard(screener, **options)), list[Any]([agent]), set()
    while waiting:
        each = waiting.pop()
        if isinstance(each, agents.Handoff):
            each = each._agent_ref and each._agent_ref()
        if each is None or id(each) in seen:
            continue
        seen.add(id(each))
        each.tools = [hooks.screened(tool) for tool in each.tools]
        for server in each.mcp_servers:
            hooks.add_guardrails(server, wrapped=False)
        waiting += each.handoffs
    return agent


class _Hooks:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._returned: weakref.WeakSet[ToolContext[Any]] = weakref.WeakSet()

    def screened(self, tool: agents.Tool) -> agents.Tool:
        if isinstance(tool, _WITHOUT_HOOKS):
            raise TypeError(
                f"The SDK has no hook for the output of a {type(tool).__name__}. Make it a function tool, or add it "
                "after `screen_agent` to leave it unscreened."
            )
        if not isinstance(tool, agents.FunctionTool) or _is_screened(tool):
            return tool
        tool = copy.copy(tool)
        # Beneath the SDK's error handler, where there is one: above it, a failure looks like a result.
        if inner := getattr(tool.on_invoke_tool, "_invoke_tool_impl", None):
            tool.on_invoke_tool._invoke_tool_impl = self._restoring(inner)  # type: ignore[attr-defined]
            vars(tool.on_invoke_tool._invoke_tool_impl).update(vars(inner))  # type: ignore[attr-defined]
        else:
            tool.on_invoke_tool = self._restoring(tool.on_invoke_tool)
        self.add_guardrails(tool, wrapped=True)
        return tool

    def add_guardrails(self, owner: Any, *, wrapped: bool) -> None:
        if _is_screened(owner):
            return
        theirs = owner.tool_output_guardrails or ()

        async def before(data: agents.ToolInputGuardrailData) -> Answer:
            try:
                self._call(data.context).restore_json(data.context.tool_arguments, possible=wrapped)
            except Refused as refusal:
                return Answer.reject_content(str(refusal))
            return Answer.allow()

        async def after(data: agents.ToolOutputGuardrailData) -> Answer:
            outcome: Execution = "succeeded" if data.context in self._returned else "failed"
            return await _screen(self._call(data.context), data, theirs, outcome if wrapped else "unknown")

        owner.tool_input_guardrails = [*(owner.tool_input_guardrails or ()), agents.ToolInputGuardrail(before, _NAME)]
        owner.tool_output_guardrails = [agents.ToolOutputGuardrail(after, _NAME)]

    def _restoring(self, invoke: Invoke) -> Invoke:
        async def restoring(context: ToolContext[Any], arguments: str) -> Any:
            restored = self._call(context).restore_json(arguments)
            if restored != arguments:
                context._function_tool_arguments = None  # parsed for an approval rule, with the placeholders
            output = await invoke(context, restored)
            self._returned.add(context)
            return output

        return restoring

    def _call(self, context: ToolContext[Any]) -> Call:
        group_id = context.run_config.group_id if context.run_config else None
        session_id = group_id or self._guard.session_while(context.usage)  # one object for the whole run
        return self._guard.call(context.qualified_tool_name, context.tool_call_id, session_id, context)


def _is_screened(owner: Any) -> bool:
    return any(guardrail.name == _NAME for guardrail in owner.tool_output_guardrails or ())


async def _screen(
    call: Call,
    data: agents.ToolOutputGuardrailData,
    theirs: Sequence[agents.ToolOutputGuardrail[Any]],
    execution: Execution,
) -> Answer:
    """The SDK stops at the first guardrail that replaces the output. So the tool's own run here, before ours."""
    for guardrail in theirs:
        answer = await guardrail.run(data)
        if answer.behavior["type"] == "raise_exception":
            return answer
        if answer.behavior["type"] == "reject_content":
            screened = await call.screen(answer.behavior["message"], execution)
            return Answer.reject_content(as_text(screened.content), answer.output_info)
    shown = _shown(data.output)
    content, extra = _forms(data.output, shown)
    screened = await call.screen(content, execution, extra)
    if not screened.changed and _shown(data.output) == shown:
        return Answer.allow()
    if isinstance(shown, list) and not screened.withheld:
        return Answer.reject_content("\n".join(block.get("text") or as_text(block) for block in screened.content))
    return Answer.reject_content(as_text(screened.content))


def _shown(output: Any) -> Any:
    """What the SDK sends: a list of content blocks, or `str(output)`."""
    return agents.ItemHelpers._convert_tool_output(output)


def _forms(output: Any, shown: Any) -> tuple[Any, str | None]:
    """Data is read with its structure. An object's `str` may say more than its JSON, and is then read as well."""
    if isinstance(output, str) or isinstance(shown, list):
        return shown, None
    try:
        data = json.loads(as_json(copy.copy(output)))  # a generator cannot be copied, and is not used up
    except (ValueError, TypeError):
        return shown, None
    return data, None if str(data) == shown else shown
