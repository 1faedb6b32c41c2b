"""Each real framework, driven by a scripted model. Every module has `run(screener, tools, script, **options)`.

A tool is a function of one string, `text`. With no screener the framework runs bare. Each is set up to show the model
as much of an exception as it can.
"""

import os
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

os.environ |= {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "AGENT_FRAMEWORK_USER_AGENT_DISABLED": "true",
}

HOSTS = ("ag2", "agent_framework", "langchain", "langgraph", "openai_agents", "pydantic_ai", "mcp")
DONE = "All done."
MCP_SERVER = str(Path(__file__).parent.with_name("mcp_server.py"))


@dataclass
class Script:
    """Each turn is a list of (call id, tool, text), or a function from what the model has `received` to one."""

    turns: list
    received: dict = field(default_factory=dict)  # by call id, as text
    prompts: str = ""  # everything that the model was sent
    history: str = ""
    events: str = ""
    answer: str = ""

    def next_calls(self, received, prompt):
        self.received |= received
        self.prompts += prompt
        turn = self.turns.pop(0) if self.turns else []
        return turn(self.received) if callable(turn) else turn

    @property
    def everything(self):
        return "\n".join([*self.received.values(), self.prompts, self.history, self.events])


async def run(host, screener, tools, *turns, **options):
    script = Script(list(turns))
    await import_module(f"{__name__}.{host}").run(screener, tools, script, **options)
    return script


def named(name, function):
    def tool(text: str):
        """A tool."""
        return function(text)

    tool.__name__ = name
    return tool
