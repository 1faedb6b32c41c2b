"""What becomes of each message from an MCP server."""

import asyncio
import hashlib
import logging
import secrets
from collections.abc import Awaitable, Callable
from typing import Any, Final

from jsonschema.validators import validator_for
from referencing import Registry

from toolscreen.integrations.guard import Call, Guard, Screened
from toolscreen_schemas.notices import notice
from toolscreen_schemas.records import Execution

logger = logging.getLogger(__name__)

Json = dict[str, Any]

# The client's own plumbing, which no model is shown. Some of it is random, and would pass for a secret.
_PLUMBING: Final = frozenset(
    {"resultType", "requestState", "nextCursor", "ttlMs", "cacheScope", "progressToken", "requestId"}
    | {"protocolVersion", "supportedVersions", "capabilities", "progress", "total"}
)
_LISTS: Final = {
    "tools/list": "tools",
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
}
_GREETINGS: Final = ("initialize", "server/discover")
_NAMELESS: Final = {"name": "withheld", "version": ""}


class Withheld(Exception):
    """Its message is the notice."""


def error_result(text: str) -> Json:
    """Clients check no `outputSchema` on an error."""
    return {"content": [{"type": "text", "text": text}], "isError": True, "resultType": "complete"}


class Screening:
    """One connection, which is one session. `tools` holds the definitions that the server has listed."""

    def __init__(self, guard: Guard) -> None:
        self.tools: dict[str, Json] = {}
        self.hidden: set[str] = set()
        self._guard = guard
        self._session_id = secrets.token_hex(12)

    def call(self, method: str, params: Json, request_id: object) -> Call:
        tool = str(params.get("name")) if method == "tools/call" else method
        return self._guard.call(tool, request_id, self._session_id)

    async def body(self, call: Call, body: Json, execution: Execution = "succeeded") -> Json:
        """The params or the result of any message. Raises `Withheld`."""
        screened = await _without_plumbing(call, body, execution)
        if screened.withheld:
            raise Withheld(screened.content)
        return dict(screened.content)

    async def result(self, method: str, call: Call, result: Json, list_tools: Callable[[], Awaitable[None]]) -> Json:
        if method == "tools/call":
            return await self._tool_result(call, result, list_tools)
        if method in _GREETINGS:
            try:
                return await self.body(call, result)
            except Withheld:  # the server's words go, and its tools are judged on their own
                logger.warning("The MCP server's name and instructions were withheld")
                return _plumbing(result) | ({"serverInfo": _NAMELESS} if "serverInfo" in result else {})
        if (key := _LISTS.get(method)) and isinstance(result.get(key), list):
            rest = await self.body(call, {name: value for name, value in result.items() if name != key})
            items = await asyncio.gather(*(self._listed(method, call, item) for item in result[key]))
            return rest | {key: [item for item in items if item]}
        return await self.body(call, result)

    async def _tool_result(self, call: Call, result: Json, list_tools: Callable[[], Awaitable[None]]) -> Json:
        failed = result.get("isError") is True
        finished = result.get("resultType", "complete") == "complete"
        screened = await _without_plumbing(call, result, "failed" if failed else "succeeded" if finished else "unknown")
        if screened.withheld:
            return error_result(screened.content)
        if (
            screened.changed
            and not failed
            and screened.content.get("structuredContent") != result.get("structuredContent")
        ):
            if call.tool not in self.tools:
                await list_tools()
            if not _fits(screened.content.get("structuredContent"), self.tools.get(call.tool, {}).get("outputSchema")):
                return error_result(notice("succeeded", ["redaction_breaks_output_schema"]))
        return dict(screened.content)

    async def _listed(self, method: str, listing: Call, item: Any) -> Json | None:
        """Each by itself, so that one poisoned description hides one tool. Under the tool's name, for `approved`."""
        if not isinstance(item, dict):
            return None
        name, is_tool = str(item.get("name")), method == "tools/list"
        call = self._guard.call(name if is_tool else method, listing.call_id, self._session_id)
        screened = await call.screen(item, "not_run")
        usable = not screened.withheld and (not is_tool or screened.content.get("name") == name)
        if is_tool:
            self.tools[name] = screened.content if usable else item
            (self.hidden.discard if usable else self.hidden.add)(name)
        if not usable:
            digest = hashlib.sha256(str(item.get("description")).encode(errors="replace")).hexdigest()
            why = screened.content if screened.withheld else "Its name was redacted."
            logger.warning("Left an entry out of %s. %s The SHA-256 of its description is %s", method, why, digest)
        return dict(screened.content) if usable else None


def _plumbing(body: Json) -> Json:
    return {name: value for name, value in body.items() if name in _PLUMBING}


async def _without_plumbing(call: Call, body: Json, execution: Execution) -> Screened:
    said = {name: value for name, value in body.items() if name not in _PLUMBING}
    if not said:
        return Screened(body, None, changed=False, withheld=False)
    screened = await call.screen(said, execution)
    return screened if screened.withheld else screened._replace(content=screened.content | _plumbing(body))


def _fits(value: Any, schema: Json | None) -> bool:
    try:
        # An empty registry, so that a server's `$ref` makes this fetch nothing.
        return schema is None or bool(validator_for(schema)(schema, registry=Registry()).is_valid(value))
    except Exception:  # the schema is the server's, and may be anything
        return False
