"""The policy: which rules apply to which tool and consumer."""

import hashlib
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Annotated, Any, Final, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from toolscreen_schemas.detector_settings import DetectorSettings
from toolscreen_schemas.records import DEFAULT_CONSUMER, FORMAT_VERSION, Mode
from toolscreen_schemas.rules import PII_CATEGORIES, Category, Rules, Section

UNLABELLED: Final = "internal"
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")]  # fit for a topic's name
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)]
Preset = Literal["coding", "support"]

PRESETS: Final[dict[Preset, dict[str, Any]]] = {
    # Authors' names belong to source files and commit logs.
    "coding": {"secrets": "redact", "harm": "flag", "pii": {"names": "none"}},
    "support": {"secrets": "redact", "harm": "flag"},
}


class Pattern(Section):
    regex: str = Field(min_length=1, description="In RE2's syntax.")
    kind: Literal["pii", "secret", "blocklist", "injection"] = Field(default="pii", description="Whose rule applies.")


class ToolPolicy(Section):
    rules: Rules = Field(default_factory=Rules)
    classification: Name | None = Field(default=None, description="A result's own label can only raise this.")
    consumers: Annotated[tuple[Name, ...], Field(min_length=1)] | None = Field(
        default=None, description="A result's own list can only narrow this."
    )
    exempt: tuple[Phrase, ...] = Field(default=(), description="Values known to be harmless.")
    approved: tuple[Sha256, ...] = Field(default=(), description="SHA-256 digests of texts that pass as they are.")
    restore: tuple[Category, ...] = Field(default=(), description="Placeholders that turn back in its arguments.")
    placeholders: Literal["refuse", "pass"] = Field(default="refuse", description="For a call with any other one.")


class ConsumerPolicy(Section):
    rules: Rules = Field(default_factory=Rules)
    clearance: Name = UNLABELLED
    max_redacted: float = Field(default=1, ge=0, le=1, description="Withhold when a larger share would be redacted.")


class Policy(Section):
    """What toolscreen does about what it finds."""

    v: Literal[1] = FORMAT_VERSION
    mode: Mode = "enforce"
    preset: Preset | None = None
    rules: Rules = Field(default_factory=Rules)
    blocklists: dict[Name, tuple[Phrase, ...]] = Field(default_factory=dict)
    patterns: dict[Category, Pattern] = Field(default_factory=dict)
    exempt: tuple[Phrase, ...] = Field(default=(), description="Values known to be harmless.")
    classifications: tuple[Name, ...] = Field(default=("public", UNLABELLED, "confidential"), description="Rising.")
    tools: dict[str, ToolPolicy] = Field(default_factory=dict, description="By name; `*` and `?` are wildcards.")
    consumers: dict[Name, ConsumerPolicy] = Field(default_factory=dict)
    detectors: DetectorSettings = Field(default_factory=DetectorSettings)

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if UNLABELLED not in self.classifications:
            raise ValueError(f"classifications must include '{UNLABELLED}', which unlabelled results count as")
        labels = {f"tools.{name}.classification": tool.classification for name, tool in self.tools.items()}
        labels |= {f"consumers.{name}.clearance": consumer.clearance for name, consumer in self.consumers.items()}
        for where, label in labels.items():
            if label is not None and label not in self.classifications:
                raise ValueError(f"{where}: '{label}' is not among the classifications")
        for name, tool in self.tools.items():
            if unknown := set(tool.consumers or ()) - self.all_consumers.keys():
                raise ValueError(f"tools.{name}.consumers: '{min(unknown)}' is not listed under consumers")
        return self

    @model_validator(mode="after")
    def _categories_exist(self) -> Self:
        """Only with the built-in detectors: others bring categories of their own."""
        if self.detectors.azure or self.detectors.pii.recognizers or self.detectors.pii.spacy_model:
            return self
        known = [*PII_CATEGORIES, *self.patterns]
        allowed = {"rules": self.rules} | {f"tools.{name}.rules": tool.rules for name, tool in self.tools.items()}
        allowed |= {f"consumers.{name}.rules": consumer.rules for name, consumer in self.consumers.items()}
        for where, rules in allowed.items():
            for category in set(rules.pii.allow).difference(known):
                nearest = get_close_matches(category, known, n=1, cutoff=0)[0]
                raise ValueError(f"{where}: '{category}' is no category of personal data; the nearest is '{nearest}'")
        return self

    @cached_property
    def digest(self) -> str:
        # Only what was stated: an override that repeats a default differs from no override.
        return hashlib.sha256(self.model_dump_json(exclude_unset=True).encode()).hexdigest()[:32]

    @cached_property
    def all_consumers(self) -> dict[str, ConsumerPolicy]:
        return {DEFAULT_CONSUMER: ConsumerPolicy()} | self.consumers

    @cached_property
    def global_rules(self) -> Rules:
        return Rules.model_validate(PRESETS[self.preset] if self.preset else {}).overridden_by(self.rules)

    @cached_property
    def possible_rules(self) -> list[Rules]:
        """The global rules, and each tool's and consumer's on top of them."""
        sections: list[ToolPolicy | ConsumerPolicy] = [*self.tools.values(), *self.consumers.values()]
        return [self.global_rules, *(self.global_rules.overridden_by(section.rules) for section in sections)]

    def for_tool(self, tool: str) -> ToolPolicy:
        """All entries that match, as one, with the global rules and exemptions. A longer pattern's rules win."""
        names = sorted((name for name in self.tools if fnmatchcase(tool, name)), key=lambda n: (n == tool, len(n)))
        entries = [self.tools[name] for name in names]
        labels = [entry.classification for entry in entries if entry.classification]
        lists = [entry.consumers for entry in entries if entry.consumers]
        stated = [entry.placeholders for entry in entries if "placeholders" in entry.model_fields_set]
        return ToolPolicy.model_construct(  # not validated: two lists of consumers may have none in common
            rules=self.global_rules.overridden_by(*(entry.rules for entry in entries)),
            classification=max(labels, key=self.classifications.index, default=None),
            consumers=tuple(name for name in lists[0] if all(name in other for other in lists)) if lists else None,
            exempt=self.exempt + tuple(value for entry in entries for value in entry.exempt),
            approved=tuple(digest for entry in entries for digest in entry.approved),
            restore=tuple(category for entry in entries for category in entry.restore),
            placeholders=stated[-1] if stated else "refuse",
        )
