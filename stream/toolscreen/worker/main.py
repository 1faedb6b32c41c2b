"""A worker's life, from its checks at the start to the signal that stops it."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import TYPE_CHECKING, Any

from aiokafka.errors import KafkaError

from toolscreen.kafka import KafkaProblem
from toolscreen.settings import Settings
from toolscreen.worker.child import collect_less
from toolscreen.worker.processes import ScreeningFailed
from toolscreen.worker.screening import Screening

if TYPE_CHECKING:
    from toolscreen.worker.app import WorkerApp

log = logging.getLogger(__name__)

READY = "The worker is ready"


async def serve(settings: Settings) -> None:
    """Runs a worker until SIGINT or SIGTERM."""
    if settings.log_level != "DEBUG":
        logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # it logs every retry; a lane says what matters
    asyncio.get_running_loop().set_exception_handler(_log_stray_error)
    work = asyncio.create_task(_run(settings))
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, lambda: work.cancelling() or work.cancel())
    await asyncio.wait([work])
    if not work.cancelled():
        work.result()
    log.info("The worker has stopped")


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator["WorkerApp"]:
    """A worker in this event loop, once it reads all of its partitions."""
    with closing(Screening(settings)) as screening:
        await screening.require_topics(screening.policy)
        from toolscreen.worker.app import WorkerApp  # Faust loads while the screening processes do

        app = WorkerApp(settings, screening)
        async with app.observer.watching(app.membership):
            await screening.loaded()
            try:
                await app.start()
                while not app.membership.ready:
                    _raise_if_broken(app)
                    await asyncio.sleep(0.02)
                yield app
            finally:
                await app.stop()


async def _run(settings: Settings) -> None:
    async with running(settings) as app:
        collect_less()
        log.info("%s: screening %s", READY, app.screening.topics.results)
        while True:
            _raise_if_broken(app)
            await asyncio.sleep(1)


def _log_stray_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A discarded producer leaves failed futures behind. asyncio would log each, with whatever its message holds."""
    error = context.get("exception")
    level = logging.DEBUG if isinstance(error, KafkaError | ScreeningFailed | None) else logging.WARNING
    log.log(level, "A background task ended with %s", type(error).__name__)


def _raise_if_broken(app: "WorkerApp") -> None:
    if app.membership.refusal:
        raise KafkaProblem(app.membership.refusal)
    if app.crash_reason:
        raise app.crash_reason
