"""What the output topics have refused. Learning it from Kafka's answers needs no right to read their configuration."""

import logging
import time

log = logging.getLogger(__name__)

_FORGET_AFTER_S = 120  # then we try again, so that a raised limit or a new ACL needs no restart


class Refusals:
    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._limits: dict[str, tuple[int, float]] = {}
        self._denied_since: dict[str, float] = {}

    def limits(self) -> dict[str, int]:
        """For each topic that has refused something, a size that no record above would get in."""
        now = time.monotonic()
        return {topic: limit for topic, (limit, until) in self._limits.items() if now < until}

    def too_large(self, topic: str, size: int) -> None:
        log.warning("%s refused %d bytes as too large; raise its max.message.bytes", topic, size)
        self._limit(topic, size - 1)

    def denied(self, topic: str) -> None:
        """A missing ACL or topic is often put right soon, so results wait for a while before they are withheld."""
        log.error("Cannot write to %s: it is missing, or an ACL forbids it", topic)
        if time.monotonic() - self._denied_since.setdefault(topic, time.monotonic()) >= self._patience_s:
            self._limit(topic, 0)

    def accepted(self, topic: str) -> None:
        self._denied_since.pop(topic, None)

    def _limit(self, topic: str, limit: int) -> None:
        self._limits[topic] = (min(limit, self.limits().get(topic, limit)), time.monotonic() + _FORGET_AFTER_S)
