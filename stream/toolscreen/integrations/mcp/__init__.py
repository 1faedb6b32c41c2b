"""MCP: `Client(screened(server, screen))`. It works on JSON-RPC messages, so every feature of a server stays usable."""

from toolscreen.integrations import needs_extra

with needs_extra("mcp"):
    from toolscreen.integrations.mcp.transport import screened

__all__ = ["screened"]
