"""MCP's two copies of structured output, as a real server makes them."""

import json

import pytest
from mcp import Client
from mcp.server import MCPServer
from pydantic import BaseModel

from toolscreen.admission import Admission, Incoming
from toolscreen.keys import Keyring
from toolscreen_detectors.protocol import Hit
from toolscreen_schemas import Policy


class Customer(BaseModel):
    full_name: str
    email: str
    card_number: int
    note: str
    country: str


CUSTOMER = Customer(
    full_name="Zoë O'Neil",
    email="zoe@example.org",
    card_number=4111111111111111,
    note='😀 "Call" 张伟\non +1 415 555 0132',
    country="Jordan",
)
server = MCPServer("crm")


@server.tool()
def customer() -> Customer:
    return CUSTOMER


@server.tool()
def addresses() -> list[str]:
    return ["zoe@example.org", "Jordan"]


async def call(tool):
    async with Client(server) as client:
        return (await client.call_tool(tool, {})).model_dump(mode="json", by_alias=True, exclude_none=True)


async def test_both_copies_come_out_alike(screen):
    delivery = screen(await call("customer"))
    structured = delivery.content["structuredContent"]
    assert (delivery.outcome, delivery.execution) == ("redacted", "succeeded")
    assert json.loads(delivery.content["content"][0]["text"]) == structured
    assert structured["email"].startswith("<EMAIL_ADDRESS:") and structured["card_number"].startswith("<CREDIT_CARD:")


class FirstOnly:
    """Like a model that is sure of a value among some neighbours and not among others."""

    name, version, covers = "first-only", "1", frozenset({"pii"})

    def scan(self, documents, deadline):
        starts = [document.text.find("Jordan") if "<PERSON:" not in document.text else -1 for document in documents]
        return [[Hit("pii", "PERSON", start, start + 6)] if start >= 0 else [] for start in starts]


@pytest.mark.parametrize("tool", ["customer", "addresses"])
async def test_what_is_found_in_one_copy_goes_from_both(tool):
    rules = {"injection": "allow", "harm": "allow", "secrets": "allow"}
    policy = Policy.model_validate({"rules": rules, "detectors": {"built_in": []}})
    record = json.dumps({"call_id": "c-1", "tool": tool, "content": await call(tool)}).encode()
    [[routed]] = Admission(policy, Keyring.temporary(), detectors=[FirstOnly()]).screen([Incoming(record)])
    first, second = routed.delivery.redactions
    assert first.placeholder == second.placeholder and b"Jordan" not in routed.payload
