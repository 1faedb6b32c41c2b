"""The records that travel on toolscreen's topics. Readers ignore fields that they do not know."""

from datetime import datetime
from typing import Annotated, Any, Final, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

FORMAT_VERSION: Final = 1
DEFAULT_CONSUMER: Final = "default"

Execution = Literal["succeeded", "failed", "not_run", "unknown"]
Outcome = Literal["admitted", "redacted", "withheld"]
Route = Literal["admitted", "redacted", "quarantined"]
Stage = Literal["screening", "review"]
Scan = Literal["complete", "incomplete", "skipped"]
Mode = Literal["enforce", "monitor", "observe"]
Action = Literal["allow", "flag", "redact", "block"]
Kind = Literal["injection", "secret", "pii", "harm", "blocklist", "unreadable"]
DetectorStatus = Literal["complete", "failed", "timed_out", "skipped"]
Verb = Literal["release", "dismiss", "rescreen", "reveal"]
ReviewStatus = Literal["applied", "already_decided", "not_found", "cannot_unseal", "consumer_removed", "scan_failed"]
Identifier = Annotated[str, StringConstraints(min_length=1, max_length=256)]


class Record(BaseModel):
    # A validation message must not repeat what it was given: that is unscreened content.
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, defer_build=True)


class ToolResult(Record):
    """What a tool returned, before screening."""

    v: Literal[1] = FORMAT_VERSION
    call_id: Identifier
    tool: Identifier
    content: Any = Field(repr=False, description="Any JSON value. When `execution` is `failed`, the error.")
    execution: Execution = "unknown"
    session_id: Identifier | None = None
    agent: Identifier | None = None
    consumers: Annotated[tuple[Identifier, ...], Field(min_length=1, max_length=16)] | None = Field(
        default=None, description="Who should get it. Left out: the tool's consumers in the policy, else `default`."
    )
    classification: Identifier | None = None

    @field_validator("consumers")
    @classmethod
    def _without_repeats(cls, consumers: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return consumers and tuple(dict.fromkeys(consumers))


class Source(Record):
    """Where a result stands in Kafka."""

    topic: str
    partition: int
    offset: int

    @property
    def result_id(self) -> str:
        return f"{self.topic}:{self.partition}:{self.offset}"


class Place(Record):
    """A stretch of one string, key or number of the original content."""

    path: str = Field(description="Such as `$.rows[3].email`. `[#2]` is an object's third member, its key unsaid.")
    start: int = Field(description="In code points.")
    end: int
    in_key: bool = Field(default=False, description="The stretch is in the member's key, not in its value.")


class Finding(Place):
    """Something that a detector found, and what the policy says to do about it. It never holds the text."""

    kind: Kind
    category: str
    detector: str
    score: float | None = None
    severity: int | None = None
    action: Action


class Redaction(Place):
    """A placeholder, and where its value stood."""

    placeholder: str
    category: str
    escapes: int | None = Field(
        default=0, description="How often the stretch is JSON-escaped. Null: it is a blob with the value inside."
    )


class About(Record):
    """What every output says of its result. Sensitive or hostile identifiers are replaced by keyed digests."""

    v: Literal[1] = FORMAT_VERSION
    result_id: str
    call_id: str | None = Field(description="Null only when a malformed record has none.")
    tool: str | None
    session_id: str | None = None
    consumer: str
    execution: Execution = Field(description="Whether the tool ran. Screening cannot undo a call.")
    reasons: list[str]
    source: Source | None = Field(default=None, description="Null for a result screened in process.")


class Delivery(About):
    """What an agent gets: the content, a redacted copy, or a notice in its place."""

    stage: Stage = "screening"
    outcome: Outcome
    enforced: bool
    redactions: list[Redaction] = Field(default_factory=list)
    key_id: str | None = Field(default=None, description="Names the key behind the placeholders, which change with it.")
    content: Any = Field(repr=False)


class DetectorReport(Record):
    name: str
    version: str
    status: DetectorStatus


class Review(Record):
    """Who decided what about a withheld result, and why."""

    decision: Verb
    reviewer: str
    reason: str = Field(description="With secrets and personal data masked.")
    decision_id: str = Field(description="The decision's topic, partition and offset.")
    withheld_at: datetime = Field(description="The `screened_at` of the quarantine record that it is about.")
    status: ReviewStatus = Field(default="applied", description="Unless it is `applied`, nothing was delivered.")


class Receipt(About):
    """The audit record of one result for one consumer. It holds none of the content."""

    receipt_id: str
    agent: str | None = None
    stage: Stage = "screening"
    outcome: Outcome = Field(description="Whether content was released.")
    scan: Scan = Field(description="Whether the scan finished.")
    mode: Mode
    would_be: Outcome = Field(description="The outcome under `mode: enforce`.")
    findings: list[Finding] = Field(description="At most 50, the strictest first.")
    finding_count: int
    harm: dict[str, int | None] = Field(description="Severity by category; null where no detector covered it.")
    detectors: list[DetectorReport]
    policy_digest: str
    key_id: str = Field(description="Names the key that made the digests and placeholders.")
    content_digest: str = Field(description="Empty for a review that did not screen the content.")
    delivered_digest: str | None
    published_at: datetime | None
    screened_at: datetime
    review: Review | None = None


class QuarantineRecord(About):
    """A withheld result: the reasons in clear, the original sealed."""

    scan: Scan
    findings: list[Finding] = Field(description="At most 500, the strictest first.")
    finding_count: int
    screened_at: datetime
    key_id: str = Field(description="Names the key that sealed the original.")
    sealed: str = Field(repr=False, description="The sealed original in base64, or this record's part of it.")
    part: int = Field(default=0, description="An original too large for one record goes on in parts 1, 2, ...")
    parts: int = 1
