from agents import Agent, Runner, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from support.hosts import DONE, named
from toolscreen.integrations.openai_agents import screen_agent


def scripted(script):
    def respond(call):
        results = {i["call_id"]: str(i["output"]) for i in call.input if i.get("type") == "function_call_output"}
        calls = script.next_calls(results, repr(call.input))
        return [function_call(tool, {"text": text}, call_id=id) for id, tool, text in calls] or [
            assistant_message(DONE)
        ]

    return ScriptedModel([ModelStep.respond(respond) for _ in range(len(script.turns) + 1)])


async def run(screener, tools, script, **options):
    tools = [function_tool(named(*tool), failure_error_function=lambda _, error: str(error)) for tool in tools.items()]
    agent = Agent("helper", model=scripted(script), tools=tools)
    result = Runner.run_streamed(screen_agent(agent, screener, **options) if screener else agent, "Go.")
    items = [event.item async for event in result.stream_events() if event.type == "run_item_stream_event"]
    script.events = repr([(item.raw_item, getattr(item, "output", None)) for item in items])
    script.history, script.answer = repr(result.to_input_list()), result.final_output
