"""The policy in force and the processes that screen with it. A changed policy file replaces both, between batches."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from toolscreen.admission import Admission, Limits
from toolscreen.kafka import KafkaProblem, Topics, require_topics
from toolscreen.keys import Keyring, KeyringError
from toolscreen.settings import Settings, SettingsError
from toolscreen.worker import routing
from toolscreen.worker.processes import Pool, ScreeningFailed
from toolscreen_schemas import Policy, PolicyError

log = logging.getLogger(__name__)

T = TypeVar("T")
_GRACE_S = 2  # lets a detector report its own timeout before its process is killed
_ROUTE_TOPICS = {"admitted": "admitted", "redacted": "redacted", "quarantined": "notices"}


class Screening:
    def __init__(self, settings: Settings) -> None:
        """Starts the processes, which load while the rest of the worker does. `loaded` waits for them."""
        self._settings = settings
        self.topics = Topics.of(settings)
        self.keyring = _keyring(settings)
        self._limits = Limits.of(settings)
        self._source = self._last_seen = self._read_file()
        self.policy = self._parse(self._source)
        self.refusal: str | None = None  # why the policy file, as it is now, is not in force
        self._unloadable: bytes | None = None
        self._pools = [self._start_pool(self._source)]  # the first is in force; another is loading or finishing

    async def loaded(self) -> None:
        try:
            await self._pools[0].loaded()
        except ScreeningFailed as error:
            raise PolicyError(str(error)) from None
        self._announce()

    async def call(self, function: Callable[..., T], *arguments: Any, size: int = 0) -> T:
        """Runs `function(admission, *arguments)` in a screening process. Raises ScreeningFailed on a crash or hang."""
        timeout_s = self.policy.detectors.timeout * (1 + size / 2**20) + _GRACE_S
        return await self._pools[0].call(function, arguments, size, timeout_s)

    def destinations(self, limits: Mapping[str, int]) -> routing.Destinations:
        agents = {
            consumer: {route: self.topics.agent_topic(kind, consumer) for route, kind in _ROUTE_TOPICS.items()}
            for consumer in self.policy.all_consumers
        }
        return routing.Destinations(agents, self.topics.quarantined, self.topics.receipts, limits)

    def without_detectors(self) -> Admission:
        """For withholding, which must work even when no screening process does."""
        return Admission(self.policy, self.keyring, self._limits)

    async def require_topics(self, policy: Policy) -> None:
        await require_topics(self._settings, self.topics.all(policy.consumers))

    async def reload(self) -> None:
        """Called every second. The old policy stays until the new one is known to work."""
        try:
            source, previous = self._read_file(), self._last_seen
            self._last_seen = source
            if source == self._source:
                self.refusal = None
            elif source == previous and source != self._unloadable:  # seen twice, so not caught half-written
                await self._replace(source)
        except (PolicyError, KafkaProblem, ScreeningFailed) as error:
            if self.refusal != str(error):
                log.error("The changed policy is refused, and the old one stays: %s", error)
            self.refusal = str(error)

    def close(self) -> None:
        for pool in self._pools:
            pool.close()

    async def _replace(self, source: bytes | None) -> None:
        policy = self._parse(source)
        await self.require_topics(policy)
        self._pools.append(self._start_pool(source))
        try:
            await self._pools[1].loaded()
            self._pools.reverse()
            self._source, self.policy, self.refusal, self._unloadable = source, policy, None, None
            self._announce()
            await self._pools[1].drain()
        except ScreeningFailed:
            self._unloadable = source  # loading is too dear to try every second
            raise
        finally:
            self._pools.pop().close()

    def _start_pool(self, source: bytes | None) -> Pool:
        logs = (self._settings.log_level, self._settings.log_format)
        return Pool(partial(routing.load, source, self.keyring, self._limits, logs), self._settings.processes)

    def _parse(self, source: bytes | None) -> Policy:
        return routing.read_policy(source, str(self._settings.policy))

    def _read_file(self) -> bytes | None:
        try:
            return self._settings.policy.read_bytes() if self._settings.policy else None
        except OSError as error:
            raise PolicyError(f"{self._settings.policy}: {error.strerror}") from None

    def _announce(self) -> None:
        log.info("Policy %s is in force", self.policy.digest)
        if self.policy.mode != "enforce":
            log.warning("NOT ENFORCING: the policy's mode is %s", self.policy.mode)


def _keyring(settings: Settings) -> Keyring:
    try:
        if keyring := settings.read_keys():
            return keyring
    except KeyringError as error:
        raise SettingsError(str(error)) from None
    raise SettingsError("The worker needs a key. Make one with `toolscreen keygen`, and set TOOLSCREEN_KEY to it.")
