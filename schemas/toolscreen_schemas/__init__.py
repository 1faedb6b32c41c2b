"""What is said: toolscreen's records and its policy."""

from toolscreen_schemas.policy import Policy
from toolscreen_schemas.policy_file import PolicyError, load_policy, parse_policy
from toolscreen_schemas.records import Delivery, Finding, QuarantineRecord, Receipt, Redaction, Source, ToolResult

__all__ = [
    "Delivery",
    "Finding",
    "Policy",
    "PolicyError",
    "QuarantineRecord",
    "Receipt",
    "Redaction",
    "Source",
    "ToolResult",
    "load_policy",
    "parse_policy",
]
