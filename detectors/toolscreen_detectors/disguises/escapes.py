"""The escapes of JSON, YAML, source code, HTML and URLs."""

import html
import re
from collections.abc import Iterator

from toolscreen_detectors.disguises.view import Edit

_HEX = "[0-9A-Fa-f]"
GATE = rf"""\\(?:[nrt"'/]|\r?\n|[xuU]{_HEX}{{2}}|u\{{|[0-3][0-7]{{2}})|&(?:#[0-9xX]|[A-Za-z0-9]{{2,}};)|%{_HEX}{{2}}"""
FORM_GATE = r"[?&][\w.]+=[^\s&+=]*\+[^\s&+=]+\+"

# An escape that was itself escaped (\\n, %2520, &amp;lt;) is undone in one step.
_ESCAPE = re.compile(
    rf"""\\(?<!\\\\)\\*+(?:
        (?P<short>[nrt"'/])
      | u(?P<high>[dD][89abAB]{_HEX}{{2}})\\+u(?P<low>[dD][c-fC-F]{_HEX}{{2}})
      | (?:u(?={_HEX}{{4}})|U00(?:00|(?={_HEX}{{6}})))(?P<code>(?<=U00){_HEX}{{6}}|{_HEX}{{4}})
      | u\{{(?P<braced>{_HEX}{{1,6}})\}}
      | x(?P<bytes>[c-fC-F]{_HEX}(?:\\+x[89abAB]{_HEX}){{1,3}}|{_HEX}{{2}})
      | (?P<octal>[01][0-7]{{2}})
      | (?P<fold>\r?\n[ \t]*(?:\\(?=[ ]))?)
    )
    | &(?:amp;)*(?P<entity>\#0*[0-9]{{1,7}};?|\#[xX]0*{_HEX}{{1,6}};?|[A-Za-z][A-Za-z0-9]{{1,31}};)
    | %(?:25)*(?P<percent>[c-fC-F]{_HEX}(?:%(?:25)*[89abAB]{_HEX}){{1,3}}|[2-7]{_HEX}|0[9aAdD])""",
    re.VERBOSE,
)
_SHORT = {"n": "\n", "r": "\r", "t": "\t"}
_BYTE_MARK = re.compile(r"\\+x|%(?:25)*")
_LEADING_ZEROS = re.compile(r"(?<=[#xX])0+(?=[0-9A-Fa-f])")
_FORM_VALUE = re.compile(r"[?&][\w.]++=([^\s&+=]*+\+[^\s&+=]++\+[^\s&\"'<>]*)")


def undo(text: str) -> Iterator[Edit]:
    known: dict[str, str] = {}
    for match in _ESCAPE.finditer(text):
        if (escape := match[0]) not in known:
            known[escape] = _meaning(match)
        yield match.start(), match.end(), known[escape]


def undo_form_spaces(text: str) -> Iterator[Edit]:
    """A query writes spaces as plus signs. One alone is left, since it may belong to an e-mail address."""
    for match in _FORM_VALUE.finditer(text):
        yield match.start(1), match.end(1), match[1].replace("+", " ")


def _meaning(match: re.Match[str]) -> str:
    kind = match.lastgroup or ""
    body = match[kind]
    if kind == "short":
        return _SHORT.get(body, body)
    if kind == "fold":
        return ""
    if kind == "entity":
        # Python refuses to read a number of thousands of digits, and a browser does not.
        return html.unescape("&" + _LEADING_ZEROS.sub("", body))
    if kind in ("bytes", "percent") and len(body) > 2:
        try:
            return bytes.fromhex(_BYTE_MARK.sub("", body)).decode()
        except UnicodeDecodeError:
            return match[0]
    if kind == "low":
        return bytes.fromhex(match["high"] + body).decode("utf-16-be")
    code = int(body, 8 if kind == "octal" else 16)
    return match[0] if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else chr(code)
