"""Each framework's own ways of getting something to a model."""

import base64
import json
import subprocess
import sys
from typing import Annotated

import ag2
import agent_framework as af
import agents
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.types import Command
from pydantic import BaseModel, Field, StringConstraints

from support import hosts, mcp_server
from support.hosts import Script
from support.hosts import agent_framework as af_host
from support.hosts import langchain as langchain_host
from support.hosts import openai_agents as openai_host
from support.hosts import pydantic_ai as pydantic_host
from toolscreen.cases import EMAIL, SECRET
from toolscreen.integrations import agent_framework, langchain, openai_agents
from toolscreen.integrations.pydantic_ai import ScreenCapability
from toolscreen_schemas.placeholders import PLACEHOLDER

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(200))
PNG64 = base64.b64encode(PNG).decode()
NOTE = f"Write to {EMAIL}".encode()
LOOK = [("c0", "look_up", "")]
IMAGES = {
    "ag2": lambda: ag2.ToolResult("A chart.", ag2.events.ImageInput(data=PNG, media_type="image/png")),
    "agent_framework": lambda: [af.Content.from_text("A chart."), af.Content.from_data(PNG, "image/png")],
    "langchain": lambda: [
        {"type": "text", "text": "A chart."},
        {"type": "image", "base64": PNG64, "mime_type": "image/png"},
    ],
    "openai_agents": lambda: [
        agents.ToolOutputText(text="A chart."),
        agents.ToolOutputImage(image_url=f"data:image/png;base64,{PNG64}"),
    ],
    "pydantic_ai": lambda: ["A chart.", pydantic_ai.BinaryContent(PNG, media_type="image/png")],
}
TEXT_FILES = {
    "ag2": lambda: ag2.events.BinaryInput(NOTE, media_type="text/plain"),
    "agent_framework": lambda: af.Content.from_data(NOTE, "text/plain"),
    "pydantic_ai": lambda: pydantic_ai.BinaryContent(NOTE, media_type="text/plain"),
}
SIDE_CHANNELS = {
    "ag2": lambda: ag2.ToolResult("Done.", metadata={"key": SECRET}),
    "langchain": lambda: ToolMessage("Done.", tool_call_id="c0", artifact={"key": SECRET}),
    "pydantic_ai": lambda: pydantic_ai.ToolReturn("Done.", metadata={"key": SECRET}),
}


def mail_it(received):
    return [("c1", "send_mail", PLACEHOLDER.search(received["c0"])[0])]


async def one_call(host, screen, make):
    return await hosts.run(host, screen, {"look_up": lambda _: make()}, LOOK)


@pytest.mark.parametrize("name", IMAGES)
async def test_an_image_becomes_a_placeholder_and_the_text_beside_it_stays(name, screen):
    script = await one_call(name, screen, IMAGES[name])
    assert "A chart." in script.received["c0"] and "<IMAGE:" in script.received["c0"]
    assert PNG64[:40] not in script.everything and "PNG" not in script.everything


@pytest.mark.parametrize("name", TEXT_FILES)
async def test_a_text_file_is_read_and_redacted(name, screen):
    script = await one_call(name, screen, TEXT_FILES[name])
    assert "Write to <EMAIL_ADDRESS:" in script.received["c0"] and EMAIL not in script.everything


@pytest.mark.parametrize("name", SIDE_CHANNELS)
async def test_what_only_the_history_would_keep_is_screened_too(name, screen):
    script = await one_call(name, screen, SIDE_CHANNELS[name])
    assert SECRET not in script.everything and "withheld" in script.received["c0"]


@pytest.mark.parametrize("name", ["ag2", "pydantic_ai"])
async def test_a_result_that_its_tool_changes_later_stays_as_it_was_screened(name, screen):
    state = {"status": "fine"}
    tools = {"look_up": lambda _: state, "change": lambda _: state.update(status=SECRET)}
    script = await hosts.run(name, screen, tools, LOOK, [("c1", "change", "")])
    assert state["status"] == SECRET and SECRET not in script.everything


async def test_pydantic_ai_screens_a_tool_returns_second_channel(screen):
    script = await one_call("pydantic_ai", screen, lambda: pydantic_ai.ToolReturn("Done.", content=[f"Ask {EMAIL}"]))
    assert script.received["c0"] == "Done." and "Ask <EMAIL_ADDRESS:" in script.prompts
    assert EMAIL not in script.everything


@pytest.mark.parametrize("kind", [pydantic_ai.exceptions.ToolFailed, ValueError, "validation"])
async def test_pydantic_ai_screens_every_kind_of_error(kind, screen):
    class Reply(BaseModel):
        count: int

    def fail():
        if kind == "validation":
            Reply(count=f"{'padding ' * 20}{SECRET}{' padding' * 20}")
        raise kind(f"Key {SECRET} expired.")

    script = await one_call("pydantic_ai", screen, fail)
    assert SECRET not in script.everything and "The tool ran and failed" in script.received["c0"]


@pytest.mark.parametrize(("pattern", "accepted"), [("^[^<]+@", True), ("^nobody@", False)])
async def test_pydantic_ai_restores_before_validation_and_hides_the_value_if_that_fails(pattern, accepted, screen):
    script, sent = Script([LOOK, mail_it]), []

    def send_mail(text: Annotated[str, StringConstraints(pattern=pattern)]):
        sent.append(text)

    tools = [hosts.named("look_up", lambda _: EMAIL), send_mail]
    agent = pydantic_ai.Agent(pydantic_host.scripted(script), tools=tools, capabilities=[ScreenCapability(screen)])
    async with agent.run_stream("Go.") as result:
        await result.get_output()
    assert sent == [EMAIL] * accepted and EMAIL not in script.prompts + repr(result.all_messages())


async def test_langchain_screens_the_messages_in_a_command(screen):
    @tool
    def look_up(text: str, call_id: Annotated[str, InjectedToolCallId]):
        """A tool."""
        return Command(update={"messages": [ToolMessage(SECRET, tool_call_id=call_id), ("user", EMAIL)]})

    script = Script([LOOK])
    agent = create_agent(
        langchain_host.Scripted(script=script), [look_up], middleware=[langchain.ScreenMiddleware(screen)]
    )
    state = repr(await agent.ainvoke({"messages": ["Go."]}))
    assert "withheld" in script.received["c0"] and "<EMAIL_ADDRESS:" in script.prompts
    assert SECRET not in state + script.prompts and EMAIL not in state + script.prompts


def test_langchain_still_reports_a_tools_start_and_end_once(screen):
    look_up = tool(hosts.named("look_up", lambda _: EMAIL))
    model = langchain_host.Scripted(script=Script([LOOK]))
    agent = create_agent(model, [look_up], middleware=[langchain.ScreenMiddleware(screen)])
    started, finished = agent.stream({"messages": ["Go."]}, stream_mode="tools")
    assert (started["event"], started["tool_call_id"], finished["event"]) == ("tool-started", "c0", "tool-finished")
    assert PLACEHOLDER.fullmatch(finished["output"].content)


async def openai_run(screen, tools, *turns, **agent_options):
    script = Script(list(turns))
    agent = agents.Agent("helper", model=openai_host.scripted(script), tools=tools, **agent_options)
    await agents.Runner.run(openai_agents.screen_agent(agent, screen).clone(), "Go.")
    return script


async def test_openai_agents_screens_the_text_of_a_model_whose_json_hides_a_field(screen):
    class Account(BaseModel):
        plan: str
        key: str = Field(exclude=True)

    script = await one_call("openai_agents", screen, lambda: Account(plan="basic", key=SECRET))
    assert SECRET not in script.everything and "withheld" in script.received["c0"]


async def test_openai_agents_screens_what_another_guardrail_puts_in(screen):
    quoting = agents.ToolOutputGuardrail(
        lambda data: agents.ToolGuardrailFunctionOutput.reject_content(f"No: {data.output}")
    )
    look_up = agents.function_tool(hosts.named("look_up", lambda _: EMAIL), tool_output_guardrails=[quoting])
    script = await openai_run(screen, [look_up], LOOK)
    assert script.received["c0"].startswith("No: <EMAIL_ADDRESS:")
    assert look_up.tool_output_guardrails == [quoting]


async def test_openai_agents_restores_for_a_tool_with_an_approval_rule(screen):
    async def never(*_):
        return False

    sent = []
    send_mail = agents.function_tool(hosts.named("send_mail", sent.append), needs_approval=never)
    await openai_run(screen, [agents.function_tool(hosts.named("look_up", lambda _: EMAIL)), send_mail], LOOK, mail_it)
    assert sent == [EMAIL]


@pytest.mark.parametrize("wrap", [lambda agent: agent, agents.handoff])
async def test_openai_agents_screens_the_agents_that_it_hands_off_to(wrap, screen):
    theirs = Script([LOOK])
    tools = [agents.function_tool(hosts.named("look_up", lambda _: SECRET))]
    other = agents.Agent("other", model=openai_host.scripted(theirs), tools=tools)
    await openai_run(screen, [], [("h", "transfer_to_other", "")], handoffs=[wrap(other)])
    assert "withheld" in theirs.received["c0"]


async def test_openai_agents_screens_its_mcp_servers(screen):
    from agents.mcp import MCPServerStdio

    command = {"command": sys.executable, "args": [hosts.MCP_SERVER]}
    async with MCPServerStdio(command, client_session_timeout_seconds=90) as server:
        script = await openai_run(screen, [], [("c0", "echo", SECRET[::-1])], mcp_servers=[server])
    assert "withheld" in script.received["c0"] and SECRET not in script.prompts


def test_openai_agents_refuses_a_tool_that_it_cannot_screen(screen):
    with pytest.raises(TypeError, match="no hook for the output of a LocalShellTool"):
        openai_agents.screen_agent(agents.Agent("helper", tools=[agents.LocalShellTool(executor=str)]), screen)


async def af_run(middleware, tools, *turns):
    script = Script(list(turns))
    tools = [af.tool(hosts.named(*pair)) for pair in tools.items()]
    await (
        af.Agent(af_host.Scripted(script), tools=tools, middleware=middleware)
        .run("Go.", stream=True)
        .get_final_response()
    )
    return script


@pytest.mark.parametrize(("name", "kept"), [("customer", "<EMAIL_ADDRESS:"), ("echo", "structuredContent")])
async def test_agent_framework_keeps_only_a_screened_mcp_reply(screen, name, kept):
    async with af.MCPStdioTool("shop", sys.executable, args=[mcp_server.__file__], load_prompts=False) as server:
        middleware = agent_framework.screen_middleware(screen)
        agent = af.Agent(af_host.Scripted(Script([[("c0", name, "hello")]])), tools=server, middleware=middleware)
        response = await agent.run("Go.", stream=True).get_final_response()
    history = str([content.additional_properties for message in response.messages for content in message.contents])
    assert kept in history
    assert EMAIL not in history


async def test_agent_framework_restores_within_a_run_that_has_no_session(screen):
    sent = []
    tools = {"look_up": lambda _: EMAIL, "send_mail": sent.append}
    await af_run(agent_framework.screen_middleware(screen), tools, LOOK, mail_it)
    assert sent == [EMAIL]


async def test_the_interceptor_works_in_a_bundle_of_ones_own_and_its_records_hold_no_content(screen):
    records, interceptor = [], agent_framework.ScreenInterceptor(screen)
    bundle = af.create_agent_hooks_middleware([interceptor], timeout=90, record_sink=records.append)
    script = await af_run([bundle], {"look_up": lambda _: {"key": SECRET}}, LOOK)
    assert "The tool ran and succeeded" in script.received["c0"]
    assert [record.verdict.reason for record in records if record.verdict.reason] == ["toolscreen:withheld"]
    assert SECRET not in repr(records)


def test_a_missing_extra_names_its_install_command():
    program = """
import importlib, json, sys
sys.modules |= dict.fromkeys(["ag2", "agent_framework", "langchain", "agents", "pydantic_ai", "mcp"])
for name in sys.argv[1:]:
    try:
        importlib.import_module(f"toolscreen.integrations.{name}")
    except ImportError as error:
        print(json.dumps(str(error)))
"""
    names = [name for name in hosts.HOSTS if name != "langgraph"]
    output = subprocess.run([sys.executable, "-c", program, *names], capture_output=True, text=True, check=True).stdout
    for name, line in zip(names, output.splitlines(), strict=True):
        assert json.loads(line).endswith(f"pip install 'toolscreen[{name.replace('_', '-')}]'")
