"""The web server, and what every answer passes through."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Final

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from aiokafka.errors import KafkaError

from toolscreen.kafka import KafkaProblem
from toolscreen.review.console.access import SIGN_IN_PATH, Access
from toolscreen.review.console.pages import Pages
from toolscreen.review.console.watch import Watch
from toolscreen.review.desk import open_desk
from toolscreen.review.items import ReviewError
from toolscreen.settings import Settings
from toolscreen_schemas import PolicyError

log = logging.getLogger(__name__)

_LARGEST_FORM: Final = 4 << 20
_HEADERS: Final = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@asynccontextmanager
async def running_console(settings: Settings, reviewer: str, announce: Callable[[str], None]) -> AsyncIterator[None]:
    """`announce` is given the address to open: a new one-time link after each sign-in, or the proxy's."""
    access = Access(settings, reviewer, announce)
    async with open_desk(settings) as desk:
        desk.keyring  # noqa: B018 - a missing key, or a bad policy, is refused now and not at the first item
        await asyncio.to_thread(desk.masker.remark, "ready")
        watch = Watch(desk)
        pages = Pages(desk, watch, access)
        app = web.Application(middlewares=[_guard(access, pages)], client_max_size=_LARGEST_FORM)
        app.add_routes(pages.routes())
        app.on_response_prepare.append(_add_headers)
        # aiohttp's own logs quote requests, which hold sign-in links and pasted results.
        runner = web.AppRunner(app, access_log=None, logger=logging.Logger("", logging.CRITICAL), shutdown_timeout=2)
        await runner.setup()
        watching = asyncio.create_task(watch.run())
        try:
            await _listen(runner, settings)
            access.start(runner.addresses[0][1])
            yield
        finally:
            watching.cancel()
            await runner.cleanup()
            await asyncio.wait([watching])


async def _listen(runner: web.AppRunner, settings: Settings) -> None:
    try:
        await web.TCPSite(runner, settings.console_host, settings.console_port).start()
    except OSError as error:
        raise ReviewError(f"The console cannot listen: {error.strerror}. Choose another --port or --host.") from None


def _guard(access: Access, pages: Pages) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        access.check_host(request)
        if request.path == SIGN_IN_PATH and request.method == "GET":
            return access.sign_in(request)
        access.reviewer(request)
        if request.method not in ("GET", "HEAD"):
            await access.check_form(request)
        try:
            return await handler(request)
        except web.HTTPException:
            raise
        except (ReviewError, PolicyError) as error:
            return pages.problem(request, str(error), status=400)
        except (KafkaProblem, KafkaError) as error:
            return pages.problem(request, f"Kafka failed a request. {error}", status=503)
        except Exception as error:  # its message may quote content
            log.error("%s failed with %s", request.match_info.handler.__name__, type(error).__name__)
            return pages.problem(request, f"The console failed with {type(error).__name__}.", status=500)

    return guard


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
