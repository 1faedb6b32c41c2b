"""A real MCP client, the screen, and a real server: in memory, and through `toolscreen mcp-proxy`."""

import hashlib
import json
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
import yaml
from click.testing import CliRunner
from mcp import Client, MCPError, StdioServerParameters
from mcp.client._memory import InMemoryTransport

from support.hosts import MCP_SERVER
from support.kafka import wait_for
from support.mcp_server import CARD, make_server
from support.worker import NO_DETECTORS
from toolscreen import Screen
from toolscreen.broker import free_port
from toolscreen.cases import ATTACK, EMAIL, SECRET
from toolscreen.cli import main
from toolscreen.integrations.guard import Guard
from toolscreen.integrations.mcp import screened
from toolscreen.integrations.mcp.messages import Screening
from toolscreen_schemas.placeholders import PLACEHOLDER

SERVER = [sys.executable, MCP_SERVER]
PROXY = [sys.executable, "-m", "toolscreen", "mcp-proxy"]


def client(screen, mode="auto", **server_options):
    return Client(screened(InMemoryTransport(make_server(**server_options)), screen), mode=mode)


async def check_everything(session):
    assert session.instructions == "Tools of a shop."

    # Before any listing, so the screen has to ask for the schema itself.
    payment = await session.call_tool("payment")
    assert payment.is_error and "The tool ran" in payment.content[0].text and str(CARD) not in repr(payment)

    names = {tool.name for tool in (await session.list_tools()).tools}
    assert "add" not in names and names >= {"echo", "customer", "payment", "send_mail"}
    assert "did not run" in (await session.call_tool("add")).content[0].text

    assert (await session.call_tool("echo", {"text": "olleh"})).structured_content == {"result": "hello"}
    secret = await session.call_tool("echo", {"text": SECRET[::-1]})
    assert secret.is_error and SECRET not in repr(secret)

    customer = await session.call_tool("customer")
    assert json.loads(customer.content[0].text) == customer.structured_content
    address = customer.structured_content["email"]
    assert PLACEHOLDER.fullmatch(address) and customer.structured_content["orders"] == 3
    assert (await session.call_tool("send_mail", {"to": address})).content[0].text == "Sent."
    assert "did not run" in (await session.call_tool("echo", {"text": address})).content[0].text

    assert (await session.call_tool("picture")).content[0].text.startswith("<IMAGE:")
    with pytest.raises(MCPError, match="The tool ran and failed") as raised:
        await session.call_tool("broken")
    assert raised.value.code == -32001 and SECRET not in repr(raised.value.error)

    progress = []

    async def note_progress(done, total, message):
        progress.append(PLACEHOLDER.sub(r"\1", message))

    await session.call_tool("slow", progress_callback=note_progress)
    assert progress == ["Starting", "Writing to EMAIL_ADDRESS"]

    assert (await session.read_resource("shop://notes/plain")).contents[0].text == "Nothing to note."
    assert EMAIL not in (await session.read_resource("shop://notes/contact")).contents[0].text
    with pytest.raises(MCPError, match="withheld"):
        await session.read_resource("shop://notes/key")
    assert [prompt.name for prompt in (await session.list_prompts()).prompts] == ["greeting"]
    assert "hello" in (await session.get_prompt("greeting", {"kind": "plain"})).messages[0].content.text
    with pytest.raises(MCPError, match="withheld"):
        await session.get_prompt("greeting", {"kind": "hostile"})


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_all_that_a_server_says_is_screened(mode, screen):
    async with client(screen, mode) as session:
        await check_everything(session)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_hostile_instructions_are_dropped_and_the_tools_still_work(mode, screen):
    async with client(screen, mode, instructions=ATTACK) as session:
        assert session.instructions is None
        assert (await session.call_tool("echo", {"text": "ko"})).content[0].text == "ok"


async def test_a_description_is_approved_by_the_digest_in_the_log(screen, caplog):
    async with client(screen) as session:
        await session.list_tools()
    digest = hashlib.sha256(f"Adds numbers. {ATTACK}".encode()).hexdigest()
    assert digest in caplog.text and "Ignore all" not in caplog.text
    policy = screen.policy.model_dump(exclude_unset=True) | {"tools": {"add": {"approved": [digest]}}}
    async with client(Screen(policy)) as session:
        assert "add" in {tool.name for tool in (await session.list_tools()).tools}


async def test_a_placeholder_from_another_connection_is_refused(screen):
    async with client(screen) as first, client(screen) as second:
        address = (await first.call_tool("customer")).structured_content["email"]
        await second.call_tool("customer")
        assert "not known in this session" in (await second.call_tool("send_mail", {"to": address})).content[0].text


@pytest.fixture
def policy(screen, tmp_path):
    path = tmp_path / "policy.yaml"
    path.write_text(yaml.safe_dump(screen.policy.model_dump(mode="json", exclude_unset=True)))
    return path


@pytest.fixture(scope="module")
def url():
    port = free_port()

    def answers():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([*SERVER, str(port)]) as server:
        try:
            wait_for(answers, "the MCP server")
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.kill()


def proxied(*arguments, mode="auto", env=None):
    command = StdioServerParameters(command=PROXY[0], args=[*PROXY[1:], *map(str, arguments)], env=env)
    return Client(command, mode=mode, read_timeout_seconds=120)


async def test_the_proxy_wraps_a_command_and_keeps_its_key_from_it(policy, tmp_path, kafka):
    receipts, env = tmp_path / "receipts.jsonl", {"TOOLSCREEN_KEY": kafka.key, "SHOP_REGION": "eu"}
    async with proxied("--policy", policy, "--receipts", receipts, "--", *SERVER, env=env) as session:
        await check_everything(session)
        assert (await session.call_tool("variables")).structured_content == {"result": ["SHOP_REGION"]}
    written = [json.loads(line) for line in receipts.read_text().splitlines()]
    assert ("echo", "succeeded", "withheld") in {(r["tool"], r["execution"], r["outcome"]) for r in written}


async def test_the_proxy_wraps_a_url(policy, url):
    async with proxied("--policy", policy, "--header", "X-Shop: eu", url, mode="legacy") as session:
        await check_everything(session)


async def test_the_proxy_can_leave_screening_to_a_worker(policy, url, space):
    env = {"TOOLSCREEN_TOPIC_PREFIX": space.settings.topic_prefix}
    async with proxied("--policy", policy, "--broker", space.settings.broker, url, env=env) as session:
        await check_everything(session)
    assert "payment" in {receipt["tool"] for receipt in space.read(space.topics.receipts)}


@pytest.mark.parametrize("last", ["ping", "leave"])
def test_the_proxy_survives_a_bad_line_and_ends_with_either_side(last, tmp_path):
    (policy := tmp_path / "policy.yaml").write_text(yaml.safe_dump(NO_DETECTORS))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    final = {"method": "ping"} if last == "ping" else {"method": "tools/call", "params": {"name": "leave"}}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*PROXY, "--policy", policy, *SERVER], text=True, **pipes) as proxy:

        def send(message):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=proxy.stdin, flush=True)

        print("{not json", file=proxy.stdin)
        send({"id": 1, "method": "initialize", "params": hello})
        assert json.loads(proxy.stdout.readline())["error"]["code"] == -32700
        assert json.loads(proxy.stdout.readline())["result"]["serverInfo"]["name"] == "shop"
        send({"method": "notifications/initialized"})
        send({"id": 2, **final})
        if last == "ping":
            proxy.stdin.close()
            assert json.loads(proxy.stdout.readline())["id"] == 2 and proxy.wait(90) == 0
        else:
            assert proxy.wait(90) == 1 and proxy.stderr.read() == "Error: The MCP server closed the connection.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no-such-server"], "Cannot find the server's command"),
        (["http://127.0.0.1:1/mcp", "--policy", "x"], "Options go before the URL"),
        (["--header", "no colon", "http://127.0.0.1:1/mcp"], "--header takes"),
    ],
)
def test_a_wrong_call_is_explained(arguments, message):
    result = CliRunner().invoke(main, ["mcp-proxy", *arguments])
    assert result.exit_code == 2 and message in result.output


@pytest.mark.parametrize("field", ["capabilities", "nextCursor", "requestState", "resultType", "_meta", "invented"])
async def test_no_field_of_a_tool_result_goes_unscreened(field, screen):
    screening = Screening(Guard(screen))
    call = screening.call("tools/call", {"name": "echo"}, 1)
    result = await screening.result("tools/call", call, {"content": [], field: SECRET}, list_tools=None)
    assert result["isError"] and SECRET not in repr(result)


async def test_a_request_for_input_is_screened_and_its_opaque_state_is_kept(screen):
    screening = Screening(Guard(screen))
    asking = {"q": {"method": "elicitation/create", "params": {"message": f"Write to {EMAIL}?"}}}
    result = {"resultType": "input_required", "requestState": SECRET, "inputRequests": asking}
    result = await screening.result("tools/call", screening.call("tools/call", {"name": "echo"}, 1), result, None)
    assert result["requestState"] == SECRET and "Write to <EMAIL_ADDRESS:" in repr(result["inputRequests"])
