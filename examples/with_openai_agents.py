from agents import Agent, RunConfig, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from toolscreen import Screen
from toolscreen.integrations.openai_agents import screen_agent


@function_tool
def get_case() -> str:
    """Reads the open case."""
    return "Reach her at m.okafor@example.org."


model = ScriptedModel([[function_call("get_case", {}, call_id="c-1")], [assistant_message("Done.")]])
agent = screen_agent(Agent("support", model=model, tools=[get_case]), Screen())
Runner.run_sync(agent, "What is the case about?", run_config=RunConfig(tracing_disabled=True))
print(model.calls[-1].input[-1]["output"])
