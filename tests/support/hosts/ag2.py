import json

from ag2 import Agent, MemoryStream, events
from ag2.testing import TestConfig
from pydantic_core import to_json

from support.hosts import DONE, named
from toolscreen.integrations.ag2 import ScreenMiddleware


def text_of(result):
    parts = [
        part.content
        if isinstance(part, events.TextInput)
        else to_json(part.data, fallback=str, bytes_mode="hex").decode()
        if hasattr(part, "data")
        else repr(part)
        for part in result.result.parts
    ]
    return "\n".join(parts)


def in_full(event):
    """An event's `repr` is cut short."""
    if isinstance(event, events.ToolResultsEvent):
        return "\n".join(map(in_full, event.results))
    if isinstance(event, events.ToolResultEvent):
        return f"{text_of(event)} {event.result.metadata} {getattr(event, 'error', '')}"
    if isinstance(event, events.ToolCallEvent):
        return f"{event.arguments} {event.serialized_arguments}"
    return repr(event)


class Scripted(TestConfig):
    def __init__(self, script):
        super().__init__()
        self.script = script

    def create(self):
        return self.respond

    async def respond(self, messages, context, **_):
        results = [r for message in messages if isinstance(message, events.ToolResultsEvent) for r in message.results]
        calls = self.script.next_calls({r.parent_id: text_of(r) for r in results}, "\n".join(map(in_full, messages)))
        if not calls:
            return events.ModelResponse(events.ModelMessage(DONE))
        made = [events.ToolCallEvent(tool, id=id, arguments=json.dumps({"text": text})) for id, tool, text in calls]
        return events.ModelResponse(tool_calls=events.ToolCallsEvent(made))


async def run(screener, tools, script, middleware=(), **options):
    middleware = [ScreenMiddleware(screener, **options)] if screener else middleware
    tools = [named(*tool) for tool in tools.items()]
    agent, stream, seen = (
        Agent("helper", config=Scripted(script), tools=tools, middleware=middleware),
        MemoryStream(),
        [],
    )

    async def watch(event: events.BaseEvent):
        seen.append(in_full(event))

    stream.subscribe(watch)
    script.answer = (await agent.ask("Go.", stream=stream)).body
    script.events = "\n".join(seen)
    script.history = "\n".join(map(in_full, await stream.history.get_events()))
