"""What a reviewer asks of the worker."""

from typing import Annotated, Final, Literal

from pydantic import AwareDatetime, Field, StringConstraints

from toolscreen_schemas.records import FORMAT_VERSION, Identifier, Record, Verb

# One lane of one worker applies every decision, so no choice of key or partition can get a result delivered twice.
DECISIONS_PARTITION: Final = 0
LONGEST_REVIEWER: Final = 100
LONGEST_REASON: Final = 500


class Entry(Record):
    """Names one quarantine record. A result that is withheld again gets a new one."""

    result_id: Annotated[str, StringConstraints(min_length=1, max_length=300)]
    consumer: Identifier
    withheld_at: AwareDatetime = Field(description="The quarantine record's `screened_at`.")
    partition: int = Field(ge=0, lt=2**31, description="Of the quarantine record, in the quarantined topic.")
    offset: int = Field(ge=0, lt=2**62, description="Of its first part.")


class Decision(Entry):
    """A reviewer's decision. The content, the consumer and the findings to waive come from the quarantine record."""

    v: Literal[1] = FORMAT_VERSION
    decision: Verb
    reviewer: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_REVIEWER)]
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_REASON)]
