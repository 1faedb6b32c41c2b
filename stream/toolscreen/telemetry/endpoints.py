"""/metrics, /livez and /readyz. They share the worker's event loop, so a blocked worker fails its probes."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from aiohttp import web
from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder

from toolscreen.settings import Settings, SettingsError
from toolscreen.telemetry.health import why_not_alive, why_not_ready

if TYPE_CHECKING:
    from toolscreen.worker.membership import Membership


@asynccontextmanager
async def serving(settings: Settings, membership: "Membership", registry: CollectorRegistry) -> AsyncIterator[None]:
    async def metrics(request: web.Request) -> web.Response:
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=encode(registry), headers={"Content-Type": content_type})

    def probe(why_not: Callable[["Membership", float], list[str]]) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def answer(_: web.Request) -> web.Response:
            problems = why_not(membership, settings.stuck_after_s)
            return web.Response(status=503 if problems else 200, text="\n".join(problems or ["ok"]) + "\n")

        return answer

    app = web.Application()
    app.router.add_get("/metrics", metrics)
    app.router.add_get("/livez", probe(why_not_alive))
    app.router.add_get("/readyz", probe(why_not_ready))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.http_host, settings.http_port).start()
        except OSError as error:
            raise SettingsError(f"cannot listen on http_host and http_port: {error.strerror}") from None
        yield
    finally:
        await runner.cleanup()
