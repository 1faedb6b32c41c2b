"""The Faust application.

Faust starts, supervises and stops the worker's services and timers. Its agents are not used: they acknowledge a
record that raises, and even under `exactly_once` send to output topics outside the transaction.
"""

from collections.abc import Iterable

import faust
import faust.app
from mode import ServiceT

from toolscreen.settings import Settings
from toolscreen.telemetry.observer import Observer
from toolscreen.worker.decisions import Decisions
from toolscreen.worker.handler import OpenHandler
from toolscreen.worker.membership import Membership
from toolscreen.worker.results import Results
from toolscreen.worker.screening import Screening


class WorkerApp(faust.App):
    mundane_level = "debug"

    class BootStrategy(faust.app.BootStrategy):
        def server(self) -> Iterable[ServiceT]:
            """None of Faust's own consumer, producer, tables or web server."""
            return []

    def __init__(self, settings: Settings, screening: Screening) -> None:
        # The prefix keeps Faust from reading general names, such as BROKER_URL, from the environment.
        super().__init__(settings.worker_group, env_prefix="TOOLSCREEN_FAUST_", web_enabled=False)
        self.observer = Observer(settings, screening)
        handlers: dict[str, OpenHandler] = {
            screening.topics.results: Results(screening, settings.outage_pause_s, self.observer).open,
            screening.topics.decisions: Decisions(settings, screening).open,
        }
        self.screening = screening
        self.membership = Membership(settings, handlers)
        self.add_dependency(self.membership)

    async def on_first_start(self) -> None:
        """Faust would make a data folder here. The worker keeps nothing on disk."""

    async def on_start(self) -> None:
        self.add_future(self._watch_policy())

    async def on_started(self) -> None:
        """Faust would wait for its tables here."""

    async def _watch_policy(self) -> None:
        while not self.should_stop:
            await self.sleep(1)
            await self.screening.reload()
