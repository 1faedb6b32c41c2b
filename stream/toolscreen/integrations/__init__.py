"""Agent frameworks behind the screen. Each module needs the extra of its name, and takes a `Screen` or `RoundTrip`."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError(f"{error}. Install it with: pip install 'toolscreen[{extra}]'", name=error.name) from error
