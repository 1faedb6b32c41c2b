"""The JSON Schemas and the AsyncAPI file. `make generate` writes them beside this package."""

import json
import sys
from pathlib import Path
from typing import Any, Final

import yaml
from pydantic import BaseModel

from toolscreen_schemas.decisions import Decision
from toolscreen_schemas.policy import Policy
from toolscreen_schemas.records import FORMAT_VERSION, Delivery, Finding, QuarantineRecord, Receipt, ToolResult

_MODELS: Final[dict[str, type[BaseModel]]] = {
    "tool-result": ToolResult,
    "delivery": Delivery,
    "quarantine-record": QuarantineRecord,
    "receipt": Receipt,
    "decision": Decision,
    "finding": Finding,
    "policy": Policy,
}
# Topic: its record, whether the worker receives or sends it, and what it is for.
_TOPICS: Final = {
    "results": ("tool-result", "receive", "Unscreened tool results. Only the worker may read them."),
    "admitted": ("delivery", "send", "Results delivered unchanged."),
    "redacted": ("delivery", "send", "Results with placeholders, screened again."),
    "notices": ("delivery", "send", "Notices in place of withheld results."),
    "quarantined": ("quarantine-record", "send", "Withheld results, sealed, for reviewers."),
    "receipts": ("receipt", "send", "One receipt for each result and consumer, and for each review."),
    "decisions": ("decision", "receive", "Reviewers' decisions, keyed by result, on partition 0."),
}


def contracts() -> dict[str, str]:
    """Each file's text, by its name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    files = {
        f"{name}.schema.json": json.dumps(dialect | model.model_json_schema(), indent=2) + "\n"
        for name, model in _MODELS.items()
    }
    return files | {"asyncapi.yaml": yaml.safe_dump(_asyncapi(), sort_keys=False, width=120)}


def _asyncapi() -> dict[str, Any]:
    about = (
        "Read with isolation.level=read_committed. A consumer other than `default` has its own admitted, redacted "
        "and notices topics, such as toolscreen.admitted.support."
    )
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "toolscreen", "version": str(FORMAT_VERSION), "description": about},
        "defaultContentType": "application/json",
        "channels": {
            topic: {
                "address": f"toolscreen.{topic}",
                "description": purpose,
                "messages": {record: {"payload": {"$ref": f"./{record}.schema.json"}}},
            }
            for topic, (record, _, purpose) in _TOPICS.items()
        },
        "operations": {
            f"{action}-{topic}": {"action": action, "channel": {"$ref": f"#/channels/{topic}"}}
            for topic, (_, action, _) in _TOPICS.items()
        },
    }


if __name__ == "__main__":
    for file_name, text in contracts().items():
        Path(sys.argv[1], file_name).write_text(text)
