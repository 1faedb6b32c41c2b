import asyncio

import agent_framework as af

from toolscreen import Screen
from toolscreen.integrations.agent_framework import screen_middleware


def get_case() -> str:
    """Reads the open case."""
    return "Reach her at m.okafor@example.org."


class StandIn(af.FunctionInvocationLayer, af.ChatMiddlewareLayer, af.BaseChatClient):
    """Stands in for a model: it calls the tool, and repeats the result."""

    async def _inner_get_response(self, *, messages, **_):
        result = messages[-1].contents[-1].result
        reply = result or af.Content.from_function_call("c-1", "get_case", arguments={})
        return af.ChatResponse(messages=[af.Message("assistant", [reply])])


agent = af.Agent(StandIn(), tools=[get_case], middleware=screen_middleware(Screen()))
print(asyncio.run(agent.run("What is the case about?")).text)
