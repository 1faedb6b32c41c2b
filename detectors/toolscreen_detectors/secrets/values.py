"""Tells a real credential from what usually stands in its place: a word, a variable, a path, a placeholder."""

import re
from enum import IntEnum

REDACTED = "\x1a"
"""Stands for each character of one of our own placeholders."""


class Setting(IntEnum):
    """How surely the place where a value stands holds data, and not words or code."""

    PROSE = 0  # "the password is X", or an unquoted right-hand side that may be an expression
    CONFIG = 1  # the rest of a line of YAML or of an environment file
    LITERAL = 2  # in quotes, or a JSON value


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_STAND_IN = re.compile(
    r"""
    # a template's blank
      \$\{.*\}|\$\(.*\)|^\$[{(]|\{\{.*\}\}|^\{[{%]|^\}\}|<%.*%>|^<[%?]|\#\{.*\}|\{[\w.\[\]'"()]*(?:![rs])?\}
    | %\(\w+\)[sr]|^%\w+%$|^%[sv]|^<[^<>]*>$|^<[\w -]*$|^\[[\w -]*\]$|^\([\w -]*\)$|^__\w+__$|^@\w+@$
    # a variable, or a pointer into a store of secrets
    | ^\$(?:env:)?[a-z_]+\d{0,2}(?:$|(?:->|[./\[:])[a-z_'"{])|(?-i:^\$[A-Z][A-Z0-9_]*$)|^[a-z]{1,9}:`
    | ^!(?:vault|ref|secret|env|sub|getatt)\b|^enc[(\[]|^@Microsoft\.KeyVault|^\w+://[^@]*$|^projects/
    | ^(?:vault|op|ref\+\w+|arn|env|file|secret|ssm|classpath|urn):
    # a mask
    | \*{3}|[•●]{2}|x{5}|(?<![a-z0-9])x{3}|\#{4}|\.{3}|…|_{4}|0{12}|redacted
    # a manual's example
    | (?:^|[\W_])your(?:[\W_]|[a-z]*(?:key|token|secret|pass))|example|placeholder|dummy|sample|[_ -]here$|^QWxhZGRpbj
    | change[_ -]?(?:me|it|this)|replace[_ -]?(?:me|this|with)|^(?:insert|enter|paste|put|add)[_ -]
    | (?<![a-z])(?:fake|mock|todo|fixme|foobar)(?![a-z])|not[_-]?a?[_-]?real|1234567890|0123456789|abcdefgh
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PUBLIC = re.compile(
    r"(?:pk_(?:live|test)_|pk\.eyJ|pk-lf-|phc_|sb_publishable_|pub(?:key)?[-_]|ssh-|ecdsa-|sha\d+[-:]|(?:iauth|tok|acct|cus)_[A-Za-z0-9]{14,24}$)"
    r"|0x[0-9a-fA-F]{40}$"
)
_SOMETHING_ELSE = re.compile(
    r"""
    # a path, a file or a host
      (?:~|\.{1,2})?(?:/[\w.@-]+)+/?|[A-Za-z]:\\.*
    | [\w./-]+\.(?:txt|pem|key|json|ya?ml|html?|php|py|js|ts|md|rst|conf|cfg|ini|crt|gpg|xml|java|go|rb|com|org|net
      |svg|png)
      (?::\d+)*
    # a version, a date, an e-mail address
    | [\^~=<>v]{0,2}\d+(?:\.[\dx]+)+(?:[-+][\w.]+)?
    | \d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|\d\d?[:/]\d\d?[:/]\d{2,4}
    | [\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}
    # a length, an algorithm, a column's type, an option, a regular expression
    | (?i:\d+\+?-?(?:char(?:acter)?s?|digits?|bits?|bytes?|days?|hours?)(?:-[a-z]+)*
      | (?:base|sha|aes|utf|argon|pbkdf|u?int|oauth|md|rsa|scram-sha)-?\d+[a-z]{0,2}(?:[-_][a-z]+\d*)*
      | (?:n?varchar2?|char|string|text)\(\d+\)?)
    | b64enc|omitempty\W*|-{1,2}[a-z][a-z-]*|\^\W.*\$|\(\?.*|(?:required|nullable)\|.*
    # a test, a licence, a rule for passwords
    | Test[A-Z_]\w*[A-Za-z]|Test[A-Z]\w*_\w+|[AL]?GPL-.*|[2M]FA-[a-z]+|(?i:min|max)\w*(?i:chars?|characters)
    """,
    re.VERBOSE,
)
_EXPRESSION = re.compile(r"[!&*@:(\[{]{0,2}([A-Za-z_$][\w$]*)(?:(?:\??\.|::|->)[A-Za-z_]|[(\[<]|!\()")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PRONOUNCEABLE = re.compile(r"(?!.*(?:[^aeiouy]{5}|q[^ul]|[jvz][^aeiouy]|[^aeiouyn]x))(?=.*[aeiouy]).{3,}")
_SHORT_WORDS = word_set(
    """a an as at by db do id if in io is it js my no of ok on or os pw to up cfg cmd ctx dsn ftp gpg html http
    https jwt msg pwd sdk sql src ssh ssl std str tls tmp xml aws gcp kms smtp"""
)
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_TYPED_OUT = re.compile(r"(?i)(?<![a-z0-9])(?:abcd?[_-]?123|123[_-]?abc|a1b2c3|deadbeef|xyz789|12345678)")
_BLOB = re.compile(r"[A-Za-z0-9+/\r\n]{120}[+/]")
_TOKEN = re.compile(r"[\w+/=.~:%$!*@#^&|?-]+", re.ASCII)
_HEX = re.compile(r"[0-9a-fA-F-]+")
_NAME = re.compile(r"[A-Za-z_-]+[0-9]?")
_DECORATED = re.compile(r"[*&@(\[{`]+[A-Za-z_-]+\W*|[A-Za-z_-]+[*)\]}`]+\W*")  # a pointer, or emphasis
_EXCLAIMED = re.compile(r"[A-Za-z][a-z'/-]+!*")
_WORDY_PART = re.compile(r"(?<![^-_./:])(?=[a-z]*[aeiou])[a-z]{2,}(?![^-_./:])")
_LOWER_IDENTIFIER = re.compile(r"[a-z]+(?:[_.]+[a-z]+)+")
_PHRASE = re.compile(r"[a-z]+([-. ])[a-z]+(?:\1[a-z]+)+")
# A value made of these talks about a password, and is not one.
_TALK = re.compile(r"pass(?:word|wd|phrase)?|pwd|secret|token|credential")
_COMMON = word_set(
    """a about access account admin again all an and any anything api are argument array ask at auth available bad
    be before below bind blank bool boolean buffer by bytes can cannot changed char characters check config
    confirm create current data database db default denied different disabled do does empty enabled encoded
    encrypted enter env error expired failed false field file for forgot forgotten form from function generated
    get has hash hashed have hidden if in incorrect input integer invalid is it key label least length login
    long manual masked match missing must my name never new nil no none not nothing null number object of off
    old on one only option optional options or other output param params pending plain plaintext please prompt
    protected provided random raw read removed required reset same see self set should show some something str
    string strong success test testing text that the this to too true type unchanged undefined unknown unset
    update updated use used user username valid value var weak will with wrong compat files systemd shadow yes
    you your contrasena passwort kennwort mot passe senha wachtwoord obligatoire requis incorrecte erforderlich
    obligatorio salasana heslo adgangskode passord"""
)


def is_stand_in(value: str) -> bool:
    """A placeholder, a mask, a reference to a variable, or a documentation's example."""
    return len(set(value)) < 3 or _STAND_IN.search(value) is not None


def in_blob(text: str, start: int) -> bool:
    """Whether an offset lies deep in base64, where any prefix turns up by chance."""
    return start > 120 and text[start - 1] in "+/" and _BLOB.match(text, start - 121) is not None


def is_typed_out(value: str) -> bool:
    """A person's idea of random, as in a manual."""
    return len(value) < 48 and _TYPED_OUT.search(value) is not None


def is_words(value: str) -> bool:
    """Whether most of a string reads as words, as an identifier does."""
    value = value[:200]
    numbers = len(_NUMBER.findall(value))
    words = (word.lower() for word in _WORDS.findall(value))
    readable = sum(len(word) for word in words if word in _SHORT_WORDS or _PRONOUNCEABLE.match(word))
    return numbers < 3 and readable >= 0.72 * (sum(map(str.isalpha, value)) + numbers)


def is_random(value: str, shortest: int = 16) -> bool:
    """Whether a value looks made by a machine to be unguessable."""
    if len(value) < shortest or not _TOKEN.fullmatch(value) or len(set(value)) < 7 or is_typed_out(value):
        return False
    if _HEX.fullmatch(value):
        return not value.replace("-", "").isdigit() and not is_stand_in(value)
    if _PUBLIC.match(value) or is_stand_in(value):
        return False
    if _SOMETHING_ELSE.fullmatch(value) and (
        value[0] != "/" or not value.replace("/", "").isalnum() or value.islower()
    ):
        return False
    # A readable prefix does not make the random part after it any less so.
    longest = max(re.split(r"[-_./:]", value), key=len)
    if len(longest) < 12 and len(_WORDY_PART.findall(value)) >= 2:
        return False
    if longest.isdigit() or is_words(longest) or len(longest) < 8:
        return not is_words(re.sub(r"\d{3,}", "", value)) and any(map(str.isdigit, value))
    return not (longest.isalpha() and longest.islower() and len(longest) < 20)


def is_token(value: str, setting: Setting, shortest: int = 16) -> bool:
    return not (setting < Setting.LITERAL and _is_expression(value)) and is_random(value, shortest)


def is_password(value: str, setting: Setting) -> bool:
    """Whether a value that stands where a password would is one. The surer the setting, the less it must show."""
    if not 4 <= len(value) <= 256 or is_stand_in(value) or _PUBLIC.match(value):
        return False
    if not value.isascii() and sum(not c.isascii() for c in value) * 3 > len(value):
        return False
    if _SOMETHING_ELSE.fullmatch(value) or (setting < Setting.LITERAL and _is_expression(value)):
        return False
    if value.isdigit():
        return len(value) >= 6
    words = [word.lower() for word in _WORDS.findall(value)]
    if " " in value:
        plain = _PHRASE.fullmatch(value) or re.fullmatch(r"[\w!@#$%^&*-]+(?: [\w!@#$%^&*-]+){1,7}", value)
        chosen = (len(words) >= 4 and value.islower()) or any(map(str.isdigit, value))
        return bool(plain) and chosen and setting > Setting.PROSE and not _is_talk(words, any_common=True)
    if len(value) < 6 or not words:
        return setting is Setting.LITERAL and bool(words) and any(map(str.isdigit, value)) and not _is_talk(words)
    if not value.isascii() and value.isalpha():
        return False
    if setting is Setting.PROSE and _LOWER_IDENTIFIER.fullmatch(value):
        return False
    if _DECORATED.fullmatch(value) and is_words(value):
        return False
    if setting is Setting.PROSE and _EXCLAIMED.fullmatch(value) and value.count("-") < 3 and is_words(value):
        return False
    if _NAME.fullmatch(value.rstrip(":?.")) and (is_words(value) or len(value) < 10):
        return _is_chosen_name(value, words, setting)
    return not (re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+|[a-z]+(?:[/|.][a-z_]+)+", value) and is_words(value))


def _is_chosen_name(value: str, words: list[str], setting: Setting) -> bool:
    """For a value that could as well be a word or an identifier."""
    if setting > Setting.PROSE and value.istitle() and value[-1].isdigit():
        return True
    if _is_talk(words) or value[-1] in ":?.":
        return False
    if _PHRASE.fullmatch(value) and len(words) >= 4:
        return not _is_talk(words, any_common=True)
    if value[-1].isdigit() and "_" not in value:
        return True
    if not value.isupper() and sum(map(str.isupper, value[1:])) >= (len(value) / 3 if is_words(value) else 2):
        return True
    if setting is Setting.LITERAL:
        return not (value.isupper() and "_" in value)
    chosen = value.islower() or (value[0].isupper() and not value.isupper() and not _is_talk(words, any_common=True))
    return setting is Setting.CONFIG and chosen and "_" not in value


def _is_talk(words: list[str], any_common: bool = False) -> bool:
    common = any if any_common else all
    return common(word in _COMMON for word in words) or _TALK.search("".join(words)) is not None


def _is_expression(value: str) -> bool:
    code = _EXPRESSION.match(value)
    return (
        code is not None
        and (len(code[1]) < 3 or is_words(code[1]) or code[1].islower())
        and (is_words(value) or bool(re.search(r"""[(\[]['"]?$|\(\)|\(['"]""", value)))
    )
