"""A support agent writes to a customer whose address it never sees. A function stands in for the model."""

from pathlib import Path

from pydantic_ai import Agent, ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

from toolscreen import Screen
from toolscreen.integrations.pydantic_ai import ScreenCapability


def get_customer() -> dict[str, str]:
    return {"plan": "basic", "email": "m.okafor@example.org"}


def send_mail(to: str) -> str:
    print("The tool got:", to)
    return f"Sent to {to}."


def model(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
    last = messages[-1].parts[-1]
    print("The model got:", last.content)
    if last.part_kind == "user-prompt":
        return ModelResponse([ToolCallPart("get_customer")])
    if last.tool_name == "get_customer":
        return ModelResponse([ToolCallPart("send_mail", {"to": last.content["email"]})])
    return ModelResponse([TextPart("Done.")])


screen = Screen(Path(__file__).with_name("policy.yaml"))
agent = Agent(FunctionModel(model), tools=[get_customer, send_mail], capabilities=[ScreenCapability(screen)])
agent.run_sync("Write to the customer.")
