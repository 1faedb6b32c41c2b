import json

from pydantic_ai import Agent, ModelRetry
from pydantic_ai.messages import ToolReturnPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from support.hosts import DONE, named
from toolscreen.integrations.pydantic_ai import ScreenCapability


def scripted(script):
    async def respond(messages, _):
        results = [part for message in messages for part in message.parts if isinstance(part, ToolReturnPart)]
        calls = script.next_calls({part.tool_call_id: part.model_response_str() for part in results}, repr(messages))
        made = [DeltaToolCall(tool, json.dumps({"text": text}), tool_call_id=id) for id, tool, text in calls]
        yield dict(enumerate(made)) or DONE

    return FunctionModel(stream_function=respond)


def retrying(function):
    def tool(text):
        try:
            return function(text)
        except RuntimeError as error:
            raise ModelRetry(str(error)) from error

    return tool


async def run(screener, tools, script, **options):
    events = []

    async def watch(_, stream):
        events.extend([event async for event in stream])

    tools = [named(name, retrying(function)) for name, function in tools.items()]
    capabilities = [ScreenCapability(screener, **options)] if screener else []
    agent = Agent(scripted(script), tools=tools, capabilities=capabilities, retries=10)
    result = await agent.run("Go.", event_stream_handler=watch)
    script.events, script.history, script.answer = repr(events), repr(result.all_messages()), result.output
