"""The templates. Every value is escaped, and has its hidden characters spelled out."""

from datetime import UTC, datetime
from typing import Any, Final
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from toolscreen.review import wording
from toolscreen.review.excerpt import has_hidden, is_hidden
from toolscreen.review.items import moment

_AGES: Final = ((86_400, "d"), (3600, "h"), (60, "min"))


def url(path: str, *stated: dict[str, Any], **more: Any) -> str:
    query = {name: value for values in (*stated, more) for name, value in values.items() if value}
    return f"{path}?{urlencode(query, errors='replace')}" if query else path


def _visible(value: object) -> object:
    if not isinstance(value, str) or isinstance(value, Markup) or not has_hidden(value):
        return value
    return "".join(f"[U+{ord(character):04X}]" if is_hidden(character) else character for character in value)


def _age(at: int) -> str:
    seconds = (datetime.now(UTC) - moment(at)).total_seconds()
    return next((f"{seconds // size:.0f} {unit} ago" for size, unit in _AGES if seconds >= size), "just now")


TEMPLATES: Final = Environment(
    loader=PackageLoader(__package__ or ""),
    autoescape=True,
    finalize=_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(url=url, wording=wording)
TEMPLATES.filters.update(
    age=_age,
    moment=moment,
    number="{:,}".format,
    utc=lambda time: time.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S UTC"),
    words=lambda code: "personal data" if code == "pii" else code.replace("_", " "),
)
