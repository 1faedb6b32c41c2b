"""The values behind each session's placeholders. They stay in the host's memory, which had them anyway."""

import json
import re
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Final

MOST_SESSIONS: Final = 1000
MOST_VALUES: Final = 1000  # in each
LONGEST_VALUE: Final = 8192


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a JSON value with each string, key and integer put through `change`."""
    if isinstance(value, str):
        return value if (text := change(value)) == value else text  # an enum's member stays one
    if isinstance(value, dict):
        return {with_texts(key, change): with_texts(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    if type(value) is int and (text := change(str(value))) != str(value):
        return text
    return value


class Sessions:
    """Bounded: the least recently used session, and a session's least recently issued value, go first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sessions: OrderedDict[str, _Session] = OrderedDict()

    def remember(self, session_id: str, values: dict[str, str]) -> None:
        with self._lock:
            session = self._sessions.setdefault(session_id, _Session())
            self._sessions.move_to_end(session_id)
            if len(self._sessions) > MOST_SESSIONS:
                self._sessions.popitem(last=False)
            for placeholder, value in values.items():
                if len(value) <= LONGEST_VALUE:
                    _put(session.values, placeholder, value)

    def value_of(self, session_id: str, placeholder: str) -> str | None:
        """Once handed out, a value is masked in the session's later results."""
        with self._lock:
            session = self._sessions.get(session_id)
            if session is None or placeholder not in session.values:
                return None
            self._sessions.move_to_end(session_id)
            if placeholder not in session.restored:
                _put(session.restored, placeholder, session.values[placeholder])
                session.mask = None
            return session.values[placeholder]

    def masked(self, session_id: str, content: Any) -> Any:
        """An echo may lack the context in which a detector first knew the value, as a name does outside its record."""
        with self._lock:
            session = self._sessions.get(session_id)
            if session is None or not session.restored:
                return content
            mask = session.mask = session.mask or _mask(session.restored)
        return with_texts(content, mask)


class _Session:
    def __init__(self) -> None:
        self.values: OrderedDict[str, str] = OrderedDict()
        self.restored: OrderedDict[str, str] = OrderedDict()
        self.mask: Callable[[str], str] | None = None


def _put(values: OrderedDict[str, str], placeholder: str, value: str) -> None:
    values[placeholder] = value
    values.move_to_end(placeholder)
    if len(values) > MOST_VALUES:
        values.popitem(last=False)


def _mask(restored: dict[str, str]) -> Callable[[str], str]:
    forms = {
        form: placeholder
        for placeholder, value in restored.items()
        for form in (value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1], repr(value)[1:-1])
    }
    longest_first = sorted(forms, key=len, reverse=True)
    # Not within a longer word or number; but the letter of an escape such as `\n` is part of neither.
    either = "|".join(f"({re.escape(form)})" for form in longest_first)
    pattern = re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:{either})(?![A-Za-z0-9])", re.IGNORECASE)
    return lambda text: pattern.sub(lambda found: forms[longest_first[(found.lastindex or 1) - 1]], text)
