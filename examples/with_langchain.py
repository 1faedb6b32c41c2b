from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from toolscreen import Screen
from toolscreen.integrations.langchain import ScreenMiddleware


def get_case() -> str:
    """Reads the open case."""
    return "Reach her at m.okafor@example.org."


class StandIn(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


model = StandIn(messages=iter([AIMessage("", tool_calls=[{"id": "c-1", "name": "get_case", "args": {}}]), "Done."]))
agent = create_agent(model, [get_case], middleware=[ScreenMiddleware(Screen())])
print(agent.invoke({"messages": ["What is the case about?"]})["messages"][-2].content)
