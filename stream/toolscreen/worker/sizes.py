"""Sizes of records on the way out."""

from toolscreen.worker.handler import Output

_BATCH_BYTES = 900_000  # within Kafka's default limit of 1 MiB
_LARGEST = 96 << 20  # a broker hangs up on a request past 100 MiB, without saying why
_FRAMING = 100  # a batch's and a record's own fields, at most


def batch_bytes(limit: int | None) -> int:
    """How much to put in one batch. `limit` is only an upper bound on the topic's, so each refusal halves this."""
    return min(_BATCH_BYTES, limit // 2) if limit else _BATCH_BYTES


def fits(output: Output, limit: int | None) -> bool:
    headers = sum(len(name) + len(value) + 4 for name, value in output.headers)
    return len(output.value) + len(output.key or b"") + headers + _FRAMING <= (_LARGEST if limit is None else limit)
