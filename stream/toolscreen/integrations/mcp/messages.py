"""What becomes of each message from an MCP server."""

import asyncio
import hashlib
import json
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

_LISTS: Final = {
    "tools/list": "tools",
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
}
_GREETINGS: Final = ("initialize", "server/discover")
# The client's own plumbing, by method. No model is shown it, and a cursor or a token would pass for a secret.
_PLUMBING: Final = {
    **dict.fromkeys(_LISTS, ("nextCursor", "ttlMs")),
    **dict.fromkeys(_GREETINGS, ("protocolVersion", "supportedVersions", "capabilities", "ttlMs")),
    "notifications/progress": ("progressToken", "progress", "total"),
    "notifications/cancelled": ("requestId",),
}
_FIXED_WORDS: Final = {"resultType": ("complete", "input_required"), "cacheScope": ("public", "private")}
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

    async def body(self, method: str, call: Call, body: Json, execution: Execution = "succeeded") -> Json:
        """The params or the result of any message. Raises `Withheld`."""
        screened = await _without_plumbing(method, call, body, execution)
        if screened.withheld:
            raise Withheld(screened.content)
        return dict(screened.content)

    async def result(self, method: str, call: Call, result: Json, list_tools: Callable[[], Awaitable[None]]) -> Json:
        if method == "tools/call":
            return await self._tool_result(call, result, list_tools)
        if method in _GREETINGS:
            plumbing = _plumbing(method, result)
            said = {name: value for name, value in result.items() if name not in plumbing}
            nameless = {"serverInfo": _NAMELESS} if "serverInfo" in result else {}
            # If its words go, its tools are still judged on their own.
            return (await _approvable(method, call, said, "instructions") or nameless) | plumbing
        if (key := _LISTS.get(method)) and isinstance(result.get(key), list):
            rest = await self.body(method, call, {name: value for name, value in result.items() if name != key})
            items = await asyncio.gather(*(self._listed(method, call, item) for item in result[key]))
            return rest | {key: [item for item in items if item]}
        return await self.body(method, call, result)

    async def _tool_result(self, call: Call, result: Json, list_tools: Callable[[], Awaitable[None]]) -> Json:
        failed = result.get("isError") is True
        finished = result.get("resultType", "complete") == "complete"
        execution: Execution = "failed" if failed else "succeeded" if finished else "unknown"
        screened = await _without_plumbing("tools/call", call, result, execution)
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
        listed = await _approvable(method, call, item, "description")
        if not is_tool:
            return listed
        usable = listed is not None and listed.get("name") == name
        self.tools[name] = listed or item
        (self.hidden.discard if usable else self.hidden.add)(name)
        return listed if usable else None


async def _approvable(method: str, call: Call, body: Json, prose: str) -> Json | None:
    """Its prose and the rest are each one text, so that a policy can approve either by the digest that is logged."""
    rest = dict(body)
    texts = {prose: rest.pop(prose)} if isinstance(body.get(prose), str) else {}
    texts["definition"] = json.dumps(rest, ensure_ascii=False, sort_keys=True)
    for part, text in texts.items():
        screened = await call.screen(text, "not_run")
        if screened.withheld:
            digest = hashlib.sha256(text.encode()).hexdigest()
            logger.warning("%s: the %s with SHA-256 %s was withheld. %s", method, part, digest, screened.content)
            return None
        if screened.changed:
            body = body | {prose: screened.content} if part == prose else _with_rest(body, prose, screened.content)
    return body


def _with_rest(body: Json, prose: str, rest: str) -> Json:
    return ({prose: body[prose]} if prose in body else {}) | dict(json.loads(rest))


def _plumbing(method: str, body: Json) -> Json:
    names = _PLUMBING.get(method, ("requestState",) if body.get("resultType") == "input_required" else ())
    return {name: value for name, value in body.items() if name in names or value in _FIXED_WORDS.get(name, ())}


async def _without_plumbing(method: str, call: Call, body: Json, execution: Execution) -> Screened:
    plumbing = _plumbing(method, body)
    said = {name: value for name, value in body.items() if name not in plumbing}
    if not said:
        return Screened(body, None, changed=False, withheld=False)
    screened = await call.screen(said, execution)
    return screened if screened.withheld else screened._replace(content=screened.content | plumbing)


def _fits(value: Any, schema: Json | None) -> bool:
    try:
        # An empty registry, so that a server's `$ref` makes this fetch nothing.
        return schema is None or bool(validator_for(schema)(schema, registry=Registry()).is_valid(value))
    except Exception:  # the schema is the server's, and may be anything
        return False
