"""Who gets a result, and under which rules."""

from dataclasses import dataclass
from functools import lru_cache

from toolscreen_schemas.policy import UNLABELLED, Policy
from toolscreen_schemas.records import DEFAULT_CONSUMER
from toolscreen_schemas.rules import Rules


@dataclass(frozen=True, slots=True)
class Terms:
    """The policy as it applies to one tool's result for one consumer. `refusals` withhold it whatever it holds."""

    consumer: str
    rules: Rules
    kinds: frozenset[str]
    exempt: frozenset[str]
    approved: frozenset[str]
    max_redacted: float
    refusals: tuple[str, ...]


class Audience:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.terms = lru_cache(maxsize=4096)(self._terms)

    def _terms(self, tool: str, consumers: tuple[str, ...] | None, label: str | None) -> tuple[Terms, ...]:
        policy, levels = self._policy, self._policy.classifications
        entry = policy.for_tool(tool)
        labels = [stated for stated in (label, entry.classification) if stated] or [UNLABELLED]
        all_terms = []
        for name in consumers or entry.consumers or (DEFAULT_CONSUMER,):
            consumer = policy.all_consumers.get(name)
            refusals = []
            if consumer is None:
                refusals.append("unknown_consumer")
            elif entry.consumers is not None and name not in entry.consumers:
                refusals.append("consumer_not_allowed")
            if any(stated not in levels for stated in labels):
                refusals.append("unknown_classification")
            elif consumer and max(map(levels.index, labels)) > levels.index(consumer.clearance):
                refusals.append("clearance")
            rules = entry.rules.overridden_by(consumer.rules) if consumer else entry.rules
            all_terms.append(
                Terms(
                    consumer=name,
                    rules=rules,
                    kinds=rules.kinds,
                    exempt=frozenset(entry.exempt),
                    approved=frozenset(entry.approved),
                    max_redacted=consumer.max_redacted if consumer else 1,
                    refusals=tuple(refusals),
                )
            )
        return tuple(all_terms)
