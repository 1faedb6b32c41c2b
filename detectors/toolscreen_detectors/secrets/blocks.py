"""Lists of names and values in which the list, not the name, marks a secret.

Each function takes the offset of its anchor, and returns the secrets and the offset up to which it has read.
"""

import re

from toolscreen_detectors.secrets.values import REDACTED, is_random, is_stand_in
from toolscreen_detectors.spans import Span

_COOKIES = re.compile(r"""(?i)cookies?["']?(?: ?[:=]|,|(?= )) ?["']?((?:[\w.%-]{1,80}+=[^\s;"']*+(?:; ?)?)++)""")
_COOKIE = re.compile(r"([\w.%-]++)=([^\s;]*+)")
_SESSION = re.compile(r"(?i)sess|sid\b|auth|token|jwt|login|logged|remember|key|secret|identity")
_HARMLESS = re.compile(r"(?i)[cx]srf|^_+(?:hj|ga|gid|gcl|fb|cf|utm|pk|uet)|consent|awsalb|^ajs|^amp|visit|anon|track")

_MANIFEST_REACH = 4096
_KIND = re.compile(r"""[\s},"]{0,40}kind"?: "?(\w+)""")
_DATA = re.compile(r"""(?:(?<![A-Za-z])data|(?<=string)Data)"?:(?: \{)?\r?\n""")
_DATUM = re.compile(r"""( *+)"?([\w.-]++)"?: ["']?([^\s"']++)["']?,?(?:\r?\n|$)""")
_NO_DATUM = re.compile(r"(?i)kind|type|apiVersion|immutable")
_PUBLIC_DATUM = re.compile(r"(?i)(?:user|name|namespace|host|port|database|\.crt|\.pub)$")


def cookies(text: str, start: int) -> tuple[list[Span], int]:
    """The cookies that log someone in. A server sets many others, so there the name must say so."""
    header = _COOKIES.match(text, start)
    if not header:
        return [], start
    sent = not text.endswith("-", 0, start)
    found = []
    for cookie in _COOKIE.finditer(text, *header.span(1)):
        named, value = _SESSION.search(cookie[1]), cookie[2].replace(REDACTED, "")[:256]
        if (named or sent) and not _HARMLESS.search(cookie[1]) and is_random(value, 12 if named else 24):
            found.append(Span(*cookie.span(2), "SESSION_COOKIE"))
    return found, header.end()


def kubernetes_data(text: str, start: int) -> tuple[list[Span], int]:
    """The values of a Kubernetes Span, whose `kind` may come before or after them."""
    data = _DATA.match(text, start)
    if not data:
        return [], start
    found, end, indent = [], data.end(), None
    while (datum := _DATUM.match(text, end)) and indent in (None, datum[1]) and not _NO_DATUM.fullmatch(datum[2]):
        end, indent = datum.end(), datum[1]
        value = datum[3]
        if (
            len(value) >= 8
            and REDACTED not in value
            and not _PUBLIC_DATUM.search(datum[2])
            and not is_stand_in(value[:256])
        ):
            found.append(Span(*datum.span(3), "CREDENTIAL"))
    if not found:
        return [], end
    kind = _KIND.match(text, end) or _KIND.match(text, text.rfind("kind", max(0, start - _MANIFEST_REACH), start))
    return found if kind and kind[1] == "Secret" else [], end


BLOCKS = (("cookie", cookies), ("data:", kubernetes_data), ('data":', kubernetes_data))
