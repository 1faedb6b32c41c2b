"""JSON that keeps every number's exact value and every key's place."""

from typing import Any, Final

import jiter
import msgspec

_ENCODER: Final = msgspec.json.Encoder(decimal_format="number")


def from_json(data: bytes) -> Any:
    """Fractions become `Decimal`. Raises `ValueError` for NaN, a repeated key or a lone surrogate too."""
    return jiter.from_json(
        data, allow_inf_nan=False, catch_duplicate_keys=True, float_mode="decimal", cache_mode="keys"
    )


def to_json(value: Any) -> bytes:
    return _ENCODER.encode(value)
