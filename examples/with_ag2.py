import asyncio

from ag2 import Agent
from ag2.events import ToolCallEvent, ToolResultEvent
from ag2.testing import TestConfig

from toolscreen import Screen
from toolscreen.integrations.ag2 import ScreenMiddleware


def get_case() -> str:
    """Reads the open case."""
    return "Reach her at m.okafor@example.org."


config = TestConfig(ToolCallEvent("get_case"), "Done.")  # stands in for a model
agent = Agent("support", config=config, tools=[get_case], middleware=[ScreenMiddleware(Screen())])


async def main() -> None:
    reply = await agent.ask("What is the case about?")
    print([event.result.parts for event in await reply.history.get_events() if isinstance(event, ToolResultEvent)])


asyncio.run(main())
