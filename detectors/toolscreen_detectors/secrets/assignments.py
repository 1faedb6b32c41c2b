"""Values known only by the name beside them, in configuration, code, markup and prose."""

import re

from toolscreen_detectors.secrets.names import FOREIGN_KEY, FOREIGN_PASSWORD, Holder
from toolscreen_detectors.secrets.values import REDACTED, Setting, is_password
from toolscreen_detectors.spans import Span

_NAME_TAIL = re.compile(r"(?:[A-Za-z0-9_]|[-.](?=[A-Za-z])(?!equals\()){0,40}+")
_REVERSED_NAME = re.compile(r"[A-Za-z0-9_.-]*+(?: [A-Za-z]++)?")
_PROSE_NAME = re.compile(
    r"(?i)(?:api|secret|access|private|licen[cs]e|auth|signing|encryption|master|account|app|unseal|recovery|stream|server|transaction)"
    r" key"
    r"|(?:boarding|day|season|bus) pass"
)
_VALUE_KEY = r"""["']?(?:(?:\w{1,12}:)?\w{0,12}[vV]alue|content|default)["']?"""
_ABOUT = r"(?:[ ](?:for|of|on|to|in|at|you|I|we|that|für|de|do|du|pour|para|для|от)(?:[ ][^\s:=]{1,40}){1,5}?)?"
_IS = (
    r"(?:[ ](?:is|was|has[ ]been|will[ ]be|are|remains))?(?:[ ](?:now|still|currently))?"
    r"(?:[ ](?:(?:re)?set|changed|updated|rotated))?[ ](?:to|is|was|now|still|be|ist|lautet|es|est|é|[-–—])[ ]?:?"
)
# What may stand between a name and its value. The first that fits is taken.
_SEPARATORS = {
    # name: DB_PASSWORD, value: X; a Terraform variable's default; a property list
    "pair": rf"""["']?,?\s{{1,40}}{_VALUE_KEY} ?[:=] *|["']?,{_VALUE_KEY}:|["']?:\s{{1,40}}+\{{?\s*+{_VALUE_KEY}: *"""
    r"""|" \{[^{}]{0,200}?default {1,20}= |</(?:key|name)>\s{0,40}<(?:string|value)>""",
    # <password>X</password>
    "tag": r"""["']?(?: [\w:]{1,20}="[^"<>]{0,200}"){0,3}>\s{0,40}+(?:<value>)?(?:<!\[CDATA\[)?(?=[^<]{1,4096}+</)""",
    # password: str = X
    "typed": r"(?:\??: ?| )&?(?:[sS]tr(?:ing)?|SecretStr|Optional\[str\]) *= *|\[\d*\] *= *",
    # X on the next line
    "block": r": [|>][-+]?\r?\n +|: *+\r?\n[ \t]*+(?=[^\s:]{6,200}+ *+(?:\r?\n|$))",
    "assign": r"""(?:["'`]\]?|\*\*|</\w{1,6}>)?(?: ?\([\w ]{1,24}\)| \d)?[ \t]{0,40}+"""
    r"""(?:={2,3}(?= *["'])|=>|:=|\?=|->|[:=：＝])(?:\*\*(?= )|</\w{1,6}>)?[ \t]{0,40}(?:<code>|!!str )?""",
    # put("password", "X"), setPassword("X"), env.PASSWORD || "X"
    "call": r"""(?:["'], *+|(?:\.equals)?\(|(?:["']\)?)? ?(?:\|\||\?\?) |["']\) or )(?=["'])""",
    # a table of names and values
    "cell": r"(?:\*\*|`)? *+\| +|,(?=[^\s,]{6,60}+(?:\r?\n|$))|</t[dh]>\s{0,40}<td>",
    # the password for the database is X
    "said": rf"{_ABOUT}(?::|'s|,(?= \S{{6,40}}, [a-z]+ )|{_IS})\s{{1,4}}"
    r"| ?(?:(?:已经?|被)?(?:[修更]?改|重置|[设設][置定]?|更新)?[为為成]|就?是|は|[는은]) ?[:：]? ?",
    # --password X, a router's "password 7 X", and Chinese, which needs no space
    "space": r" [07] |[ \t]{1,40}|(?<=[^\x00-\x7f])",
}
_SEPARATOR = re.compile("|".join(f"(?P<{how}>{pattern})" for how, pattern in _SEPARATORS.items()))
_QUOTED = re.compile(
    r"""(?:[bruf@]|\w{1,12}\()?(?:"{2}|'{2})?(?:"((?:[^"\\\n]|\\.)++)"|'((?:[^'\\\n]|\\.|''(?!'))++)'|`([^`\n]++)`"""
    r"|[“‘「«]([^”’」»\n]{1,256}+)[”’」»]|\*\*([^*\s]{1,256}+)\*\*)"
)
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|bot|[a-z-]{0,12}key|oauth|jwt|ssws|splunk|ntlm|negotiate) +(?=\S{8})")
# An unquoted value ends where the next parameter, tag or escaped line begins.
_PARAMETER = r"[;&,](?:[A-Za-z]{1,2}?[a-z]++(?:[ _.-]?[A-Za-z][a-z]++){0,3}+\d?|[A-Z_]{3,24}+|[a-z])="
_MARKUP = r"""&amp;|&quot;|\)?\]\(|\\[nr"]|</|<br|\]\]>|["'`](?:[\s,;:.)\]}>/"']|$)"""
_BARE_CHARACTER = rf"(?!{_PARAMETER}|{_MARKUP})[!-~{REDACTED}\xa1-\u024f]"
_BARE = re.compile(f"""(?!["'`])(?:{_BARE_CHARACTER}){{1,257}}+""")
_BARE_REST = re.compile(f"(?:{_BARE_CHARACTER})*+")
_LINE_END = re.compile(r"[ \t]*(?:\r?\n|$|[ ]#)|;[A-Z]|</|\]\]>")
_NEXT_PARAMETER = re.compile(r"[&; ]\w{1,24}=")
_REST_OF_LINE = re.compile(r"[^\r\n]{1,100}+(?![^\r\n])")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_FOREIGN = frozenset((*FOREIGN_PASSWORD, *FOREIGN_KEY))


def name_around(text: str, start: int, end: int) -> tuple[str, int]:
    """The whole name that has a keyword at `start:end`, and where it ends."""
    if text[start:end].lower() in _FOREIGN:
        return text[start:end], end + 2 * text.startswith("si", end)  # Turkish: "its password"
    tail, head = _NAME_TAIL.match(text, end), _REVERSED_NAME.match(text[max(0, start - 48) : start][::-1])
    end = tail.end() if tail else end
    name = text[start - (head.end() if head else 0) : end]
    # "API key" is one name, and so is "next token". In "the key" or "export KEY", the first word is no part of it.
    if " " in name and not _PROSE_NAME.fullmatch(name) and not name.lower().endswith(" token"):
        name = name.rpartition(" ")[2]
    return name, end


def assigned(text: str, name: str, end: int, held: Holder) -> Span | None:
    """The secret that follows a name which ends at `end`."""
    separator = _SEPARATOR.match(text, end)
    if not separator:
        return None
    how, start = separator.lastgroup, separator.end()
    if how == "space" and (
        name.lower() in ("credential", "credentials", "pass") or text.endswith("/", 0, end - len(name))
    ):
        return None  # "using credential" comes before an id, and /etc/passwd is a path
    if how == "space" and held is not Holder.PASSWORD and not name.startswith("-"):
        held = Holder.MAYBE
    if text.endswith((":secret:", "checksum/secret: "), 0, start):
        return None  # part of an ARN, or Helm's digest of a Secret
    if how == "call" and separator[0] == "(" and not re.search(r"(?:^|\.)(?:set|with|[a-z]+$)", name):
        return None
    if quoted := _QUOTED.match(text, start):
        start, stop = quoted.span(quoted.lastindex or 0)
        # A name in a list is followed by the next name, and code in a sentence is set in backticks.
        listed = how in ("call", "space") and not separator[0].endswith("(") and not name.startswith("-")
        data = not listed and quoted[0][0] in "\"'“「"
        return judged(text, start, stop, held, Setting.LITERAL if data else Setting.PROSE)
    if scheme := _SCHEME.match(text, start):
        start = scheme.end()
    bare = _BARE.match(text, start)
    if not bare:
        return None
    stop = bare.end()
    setting = Setting.PROSE
    if how == "tag" or (how in ("assign", "pair") and _is_config(text, name, end, separator[0], stop)):
        setting = Setting.CONFIG
    # In a file, a closing full stop or bracket is part of the value. In a sentence or in code it is not.
    if setting is Setting.PROSE or text[stop - 1] in ",;":
        stop = _without_punctuation(text, start, stop)
    if how == "space" and not name.startswith("-") and not re.search(r"[\d!@#$%^&*]|-.+-.+-", text[start:stop]):
        return None
    secret = judged(text, start, stop, held, setting)
    if secret and len(bare[0]) > 256 and (rest := _BARE_REST.match(text, bare.end())):
        return secret._replace(end=_without_punctuation(text, start, rest.end()))
    if not secret and held is Holder.PASSWORD and how == "assign" and (line := _REST_OF_LINE.match(text, start)):
        phrase = line[0].rstrip()
        if (
            phrase.islower()
            and " " in phrase
            and re.fullmatch(r"[a-z ]+", phrase)
            and is_password(phrase, Setting.CONFIG)
        ):
            return Span(start, start + len(phrase), held.category)
    return secret


def judged(text: str, start: int, end: int, held: Holder, setting: Setting) -> Span | None:
    """The value at `start:end` if it is a secret, less a scheme such as "Bearer" and any placeholder at its edges."""
    if scheme := _SCHEME.match(text, start, end):
        start = scheme.end()
    value = text[start:end]
    if not held.holds(value.replace(REDACTED, "").strip()[:256], setting):
        return None
    edges = REDACTED + " \r\n"
    return Span(end - len(value.lstrip(edges)), start + len(value.rstrip(edges)), held.category)


def _is_config(text: str, name: str, name_end: int, separator: str, stop: int) -> bool:
    """Whether an unquoted value is data: `NAME=value`, a connection string's part, or a line of `name: value`."""
    if separator == "=" and (name.isupper() or name.startswith("-")):
        return bool(_LINE_END.match(text, stop)) or text[stop] in " ;"
    if separator == "=" and _NEXT_PARAMETER.match(text, stop):
        return True
    if not _LINE_END.match(text, stop) or text[stop - 1] in ",;" or (separator.strip() == "=" != separator):
        return False
    before = text[max(0, name_end - len(name) - 40) : name_end - len(name)].rpartition("\n")[2]
    return not before.strip(" \t-+") or before.endswith((";", "&", "?"))


def _without_punctuation(text: str, start: int, stop: int) -> int:
    for _ in range(4):
        last = text[stop - 1]
        if stop - start > 1 and (last in ".,;:" or (last in _CLOSERS and _CLOSERS[last] not in text[start:stop])):
            stop -= 1
    return stop
