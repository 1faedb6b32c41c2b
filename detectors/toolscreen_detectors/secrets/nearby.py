"""Values that look like a credential by themselves, and stand near a word for one in no form that a rule knows."""

import re
from functools import partial

from toolscreen_detectors.secrets.formats import Format
from toolscreen_detectors.secrets.names import FOREIGN_PASSWORD, Holder
from toolscreen_detectors.secrets.values import Setting, is_password, is_random
from toolscreen_detectors.spans import Span

_OPENS = r"""(?:(?<=[\s"'`(>:=%;])|(?<= -p)|(?<=neo4j/))"""
_CLOSES = r"""(?=[.,)]?(?:[\s"'`<;]|\\[rn]|$))"""
_NO_USER = r"""(?i:(?<!login: )(?<!login": ")(?<!name: )(?<!name": ")(?<!name=)(?<!user: )(?<!user )(?<! as ))"""
_SYMBOL = "[!#$%*^&@]"
# Letters, digits and a symbol, or words that end in a number.
_CHOSEN = (
    rf"(?=[\w+-]{{0,24}}{_SYMBOL})(?=[^\s\d]{{0,24}}\d)[A-Za-z0-9][\w!#$%*^&@+-]{{7,27}}+"
    r"|[A-Z][a-z]{3,14}(?:[A-Z][a-z]{2,12}\d|\d\d)\d{0,3}+"
    r"|[a-z]{4,14}[A-Z][a-z]{2,12}\d{2,4}+|[a-z]{5,20}(?:19|20)\d\d"
    r"""|(?:(?<=, ["'])|(?<= [-/][pP] ))[a-z]{4,14}\d{2,4}+"""  # plainer, as an argument
)
_NOT_CHOSEN = re.compile(r".*%[0-9A-Fa-f]{2}.*|\w+#\d+|[\w-]+@[\d.]+|\d+%.*|[A-Za-z]+(?:32|64|128|256|384|512|365)")
_PASSWORD_WORDS = (
    "password", "passwd", "passphrase", "login", "log in", "logon", "creds", "credential", "add_user", "adduser",
    "useradd", "create-user", "username", "7z ", "rar ", "\npass ", " pw ", "wifi", "wi-fi", " -u ", "signtool",
    "<pass>", "pwd", "net user", "keychain", "clave:", "haslo", "_auth", "-secrets", "userlist",
    *FOREIGN_PASSWORD,
)  # fmt: skip

_RANDOM = r"[\w+/-]{24,200}+={0,2}"
_ARGUMENTS = r"\s{0,24}(?:[^()\n]|\([^()\n]{0,60}\)){0,120}?"
_CALLS = (
    "sign", "verify", "jwt.encode", "jwt.decode", "login", "client", "auth", "authenticate", "credential",
    "credentials", "fernet", "hmac", "hmac.new", "aes.new", "encrypt", "decrypt", "cipheriv", "keyspec", "cookieparser",
    "access_token", "accesstoken", "totp", "from_slice", "gateway", "api_key", "apikey", "secret",
)  # fmt: skip
_COMMANDS = (
    " login ", "cypress run ", "codecov", " secret set ", " secrets set ", " alias set ", "openssl enc ", "nuget push ",
)  # fmt: skip
_KEY_FILES = ("master.key", ".vault-token", "/secrets/", "/token\n", "_token\n", ".token\n", "vault_pass", ".cookie\n")
# Words and punctuation, with no label of their own that would make the value something else.
_THEN_RANDOM = re.compile(
    r"""(?>[^\w/.]|\.(?!\w)|(?i:key|value|k)\b|[^\W\d_]{1,15}+(?=[ ,)])|[\w.]{1,40}+(?=\((?:["']|\)\.))){1,28}?"""
    r"""(?<![\w/.@#|-])(\w[\w+/%-]{19,300}+={0,2})(?![\w(]|\.\w|["']?[:=])"""
)
_ABOUT_AN_ID = re.compile(
    r"(?i)\b(?:ids?|sha|hash|digest|commit|fingerprint|public|named?|for|request|with|version|checked"
    r"|to|from|by|at|address|contract|mint|tx|trace)\b"
)


def after_name(text: str, name: str, end: int, held: Holder) -> Span | None:
    """A random string a few words after a name for a credential, which ends at `end`."""
    # A name can turn up in base64 or in a path, and "using credential" comes before an id.
    if text.endswith(("+", "/", "using "), 0, end - len(name)) or re.search(r"\d[a-z]|\d$", name):
        return None
    match = _THEN_RANDOM.match(text, end)
    if not match or _ABOUT_AN_ID.search(text, end, match.start(1)) or not _is_key(match[1].replace("%", ""), 20):
        return None
    return Span(*match.span(1), held.category)


def _looks_chosen(value: str) -> bool:
    return not _NOT_CHOSEN.fullmatch(value) and is_password(value, Setting.PROSE)


def _is_key(value: str, shortest: int = 24) -> bool:
    """Not a UUID, which is more often the id of a client."""
    return is_random(value, shortest) and not re.fullmatch(r"\w{8}(?:-\w{4}){3}-\w{12}|AC[0-9a-f]{32}", value)


NEARBY = (
    Format(
        "PASSWORD",
        _PASSWORD_WORDS,
        rf"(?i:{'|'.join(map(re.escape, _PASSWORD_WORDS))})(?<![A-Za-z](?=[\w-]))[^\n]{{0,50}}?"
        r"(?:\n{1,2}[^\n]{0,24}?)??"
        rf"{_OPENS}{_NO_USER}({_CHOSEN}){_CLOSES}",
        _looks_chosen,
    ),
    Format(
        "CREDENTIAL",
        tuple(f"{call}(" for call in _CALLS),
        rf"""[\w.]++\({_ARGUMENTS}(?<![Ii][Dd]=)(?<![Ii][Dd]: )["']({_RANDOM})["'](?!\s*:)""",
        _is_key,
    ),
    Format(
        "CREDENTIAL",
        _COMMANDS,
        rf"""[^\n|;&]{{1,120}}?(?<!-iv)(?<![-_]id)(?<!tenant)(?<!-u) ["']?(?!-)({_RANDOM})(?=["']?(?:\s|$))""",
        lambda value: is_random(value, 24) and "/" not in value[:1],
    ),
    Format(
        "PASSWORD",
        ("echo ",),
        r"""echo ["']?([^\s"']{6,100}+)["']? ?\| ?(?:sudo -S|.{0,80}password-stdin)""",
        _looks_chosen,
    ),
    Format(
        "CREDENTIAL", ("echo ",), rf"""echo (?:-n )?["']?({_RANDOM})["']? ?>[^\n]{{0,60}}(?:secret|token)""", _is_key
    ),
    # After a user's name among the arguments of a call that connects to something.
    Format(
        "PASSWORD",
        ("mysqli(", "sequelize(", "auth(", "credential(", "connection(", "ftp(", "userpwd"),
        r"""\w+[(,] ?(?:[^()\n]{0,100}?["'][\w.@\\\x1a-]{2,60}["'], ?["']|["']\w{2,40}:)"""
        r"""(?=[^"']*\d)([^\s"'/:.]{8,40})["']""",
        _looks_chosen,
    ),
    Format("PASSWORD", (" p/w",), r" p/w:? ([!-~]{8,40}+)", _looks_chosen),
    Format("PASSWORD", ("snmpwalk", "snmpget"), r"[^\n]{1,60}? -c (\S{6,60}+)", _looks_chosen),
    Format("CREDENTIAL", ("oauth:",), r"oauth:([a-z0-9]{30})\b", is_random),
    Format("PRIVATE_KEY", ("accounts: [",), r"""accounts: \[\s{0,20}["'](0x[0-9a-fA-F]{64})["']""", bool),
    Format("CREDENTIAL", ("keyname",), rf"""(?s:.{{7,80}}?)\bvalue"?: "?({_RANDOM})""", _is_key),
    Format("CREDENTIAL", ("?code=", "&code="), r"[?&]code=([\w%+/=-]{40,300}+)", is_random),
    Format(
        "CREDENTIAL",
        ("infura.io/", "alchemy.com/", "quiknode.pro/"),
        r"\w+\.\w+/(?:ws/)?(?:v\d/)?([\w-]{21,64}+)",
        is_random,
    ),
    Format(
        "CREDENTIAL",
        ("recovery code", "backup code"),
        r"(?i:\w+ codes?(?: is| are)?):?\s{1,8}(\w{4,8}(?:-\w{4,8}){1,7}+)\b",
        lambda code: is_random(code.replace("-", ""), 10),
    ),
    Format("CREDENTIAL", ('"oct"', ": oct\n"), r"""(?s:.{4,120}?)(?:"k": ?"|\nk: )([\w-]{22,}+)""", is_random),
    # A bare "key" is a credential beside a user's name, in a device's settings, and for encryption.
    Format(
        "CREDENTIAL",
        ("username", "encryption", "issuer", "audience", "tacacs", "radius", "pragma "),
        r"""(?s:.{6,90}?)(?<![\w-])(?<!ssh )(?<!public )[Kk]ey"?(?: ?[:=] ?| )["']?([\w+/-]{16,200}+={0,2})""",
        partial(_is_key, shortest=16),
    ),
    Format("CREDENTIAL", ("encrypt",), rf"""encrypt"? ?[:=] ?"?({_RANDOM})""", _is_key),
    Format(
        "CREDENTIAL",
        ("set value",),
        rf"""(?i)set value ?= ?'({_RANDOM})' where \w+ ?= ?'[\w.-]{{0,60}}(?:key|secret|token|password)'""",
        _is_key,
    ),
    Format("CREDENTIAL", _KEY_FILES, r"\S{1,60}+\r?\n([\w+/-]{20,200}+={0,2})(?=\s|$)", partial(_is_key, shortest=20)),
    Format(
        "CREDENTIAL",
        ("/reset/", "/reset-password/", "/password-reset/", "/reset_password/", "/magic/", "/magic-link/"),
        r"/[\w-]++/([\w-]{24,200}+)",
        is_random,
    ),
    Format(
        "CREDENTIAL",
        ("rtmp://", "rtmps://"),
        r"rtmps?://[\w.:-]{1,80}/\w{1,20}/([\w-]{20,200}+)",
        lambda key: is_random(key.replace("-", "")),
    ),
)
