"""The topics' names."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from toolscreen.settings import Settings, SettingsError

AGENT_KINDS = ("admitted", "redacted", "notices")
_PRIVATE_KINDS = ("results", "quarantined", "receipts", "decisions")


@dataclass(frozen=True, slots=True)
class Topics:
    results: str
    admitted: str
    redacted: str
    notices: str
    quarantined: str
    receipts: str
    decisions: str

    @classmethod
    def of(cls, settings: Settings) -> Self:
        kinds = AGENT_KINDS + _PRIVATE_KINDS
        names = {kind: getattr(settings, f"topic_{kind}") or f"{settings.topic_prefix}.{kind}" for kind in kinds}
        for kind in _PRIVATE_KINDS:
            # Sharing one of these would show agents unscreened content, or feed the worker its own output.
            if list(names.values()).count(names[kind]) > 1:
                raise SettingsError(f"the {kind} topic needs a name of its own, and {names[kind]} is used twice")
        return cls(**names)

    def agent_topic(self, kind: str, consumer: str = "default") -> str:
        """One of a consumer's own topics. `kind` is admitted, redacted or notices."""
        name: str = getattr(self, kind)
        return name if consumer == "default" else f"{name}.{consumer}"

    def agent_topics(self, consumer: str = "default") -> list[str]:
        """The topics that one consumer's agents read: three, or fewer where they share a name."""
        return list(dict.fromkeys(self.agent_topic(kind, consumer) for kind in AGENT_KINDS))

    def all(self, consumers: Iterable[str] = ()) -> list[str]:
        """Every topic that a worker needs for the default consumer and these."""
        agents = [name for consumer in dict.fromkeys(["default", *consumers]) for name in self.agent_topics(consumer)]
        return [self.results, *agents, self.quarantined, self.receipts, self.decisions]
