from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool as as_tool

from support.hosts import DONE, named
from toolscreen.integrations.langchain import ScreenMiddleware


class Scripted(BaseChatModel):
    script: Any

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        results = {m.tool_call_id: str(m.content) for m in messages if isinstance(m, ToolMessage)}
        calls = self.script.next_calls(results, repr(messages))
        made = [{"id": id, "name": tool, "args": {"text": text}} for id, tool, text in calls]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("" if calls else DONE, tool_calls=made))])


async def run(screener, tools, script, **options):
    middleware = [ToolRetryMiddleware(max_retries=0), *([ScreenMiddleware(screener, **options)] if screener else [])]
    agent = create_agent(Scripted(script=script), [as_tool(named(*t)) for t in tools.items()], middleware=middleware)
    events = [event async for event in agent.astream_events({"messages": ["Go."]}, version="v2")]
    messages = events[-1]["data"]["output"]["messages"]
    script.events = repr([event["data"] for event in events if event["event"].startswith(("on_tool", "on_chain"))])
    script.history, script.answer = repr(messages), messages[-1].content
