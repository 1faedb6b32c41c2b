"""Working through the quarantine: an index of it, a safe view of each item, decisions, and the console."""
