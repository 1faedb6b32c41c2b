"""MCP has no model of its own: the script calls through a real client, and is given whole results."""

import asyncio

from mcp import Client
from mcp.client._memory import InMemoryTransport
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from support.hosts import DONE, named
from toolscreen.integrations.mcp import screened


def reporting(function):
    def tool(text):
        try:
            return function(text)
        except RuntimeError as error:
            raise ToolError(str(error)) from error

    return tool


async def run(screener, tools, script, **options):
    server, results = MCPServer("tools", log_level="CRITICAL"), {}
    for name, function in tools.items():
        server.add_tool(named(name, reporting(function)))
    transport = InMemoryTransport(server)
    async with Client(screened(transport, screener, **options) if screener else transport) as client:
        while calls := script.next_calls(texts(results), repr(results)):
            answers = await asyncio.gather(*(client.call_tool(tool, {"text": text}) for _, tool, text in calls))
            results |= {call[0]: answer for call, answer in zip(calls, answers, strict=True)}
    script.history = script.events = repr(results)
    script.answer = DONE


def texts(results):
    return {id: "\n".join(getattr(b, "text", repr(b)) for b in result.content) for id, result in results.items()}
