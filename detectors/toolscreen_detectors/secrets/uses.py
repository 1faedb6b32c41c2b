"""Credentials known by the URL, header, command, call or sentence that they are used in."""

from toolscreen_detectors.disguises.encodings import from_base64
from toolscreen_detectors.secrets.formats import Format
from toolscreen_detectors.secrets.values import Setting, is_password, is_random, is_stand_in

_ARGUMENT = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`\\]{1,200}+))"""
_QUOTED = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})')"""
_OTHER_QUOTED = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.]{1,40})"""
_OPTIONS = r"(?: (?:[^\n|;&]|\\\n){0,200}?)? "


def _chosen(value: str) -> bool:
    return is_password(value, Setting.LITERAL) or is_random(value)


def _typed(value: str) -> bool:
    return is_password(value, Setting.CONFIG) or is_random(value)


def _unmistakable(value: str) -> bool:
    return is_password(value, Setting.PROSE) or is_random(value)


def _is_login(encoded: str) -> bool:
    login = from_base64(encoded) or ""
    return ":" in login and not is_stand_in(encoded) and _chosen(login.partition(":")[2])


USES = (
    Format(
        "PASSWORD",
        ("://",),
        r"""://(?!(\w++):\1@)[^\s:/?#"'<>\[]{0,100}+:(?!\d{1,5}[/?#,])([^\s/"<>]{1,200}|[^\s"<>@]{1,200})@(?=[\w\[\x1a${])""",
        _chosen,
        needs="@",
    ),
    Format(
        "CREDENTIAL",
        ("://",),
        r"://([\w-]{20,200}+)(?::(?:x-oauth-basic)?)?@(?![\w.-]{0,60}sentry)",
        is_random,
        needs="@",
    ),
    Format("PASSWORD", ("@tcp(",), r"(?<=\w):([^\s:]{1,60})@tcp\(", _chosen, reach_back=60),
    Format("PASSWORD", ("thin:", "sqlplus "), r"(?:thin:|sqlplus )\w{1,40}/([^\s@]{1,60})@", _chosen),
    Format(
        "CREDENTIAL",
        ("sig=", "signature=", "?key=", "&key=", "?appid=", "&appid="),
        r"(?:(?<=[?&;])sig|(?<=X-Amz-)Signature|(?<=X-Goog-)Signature"
        r"|(?<=, )Signature|[?&]key|[?&]appid)=(?![0-9a-f]{8}-)([\w%+/=-]{32,}+)",
        is_random,
    ),
    Format("CREDENTIAL", ("basic ",), r"Basic ([A-Za-z0-9+/]{12,}+={0,2})(?!\w)", _is_login),
    Format("CREDENTIAL", ('"d"', "\nd: "), r"""(?:"d": ?"|\nd: )([\w-]{43,}+)(?=["\n])""", is_random),
    Format("PASSWORD", ("mysql", "mariadb"), rf"(?:mysql|mariadb)\w{{0,8}}{_OPTIONS}-p{_ARGUMENT}", _typed),
    Format(
        "PASSWORD",
        ("sshpass", " login", "mongo", "sqlcmd", "ipmitool"),
        rf"(?:sshpass| login|mongo\w{{0,8}}|sqlcmd|ipmitool){_OPTIONS}-[pP] (?!\d+:\d)(?!\d{{1,5}}\s){_ARGUMENT}",
        _typed,
    ),
    Format(
        "PASSWORD", ("redis-cli", "ldap"), rf"(?:redis-cli{_OPTIONS}-a|ldap\w{{3,8}}{_OPTIONS}-w) {_ARGUMENT}", _typed
    ),
    Format(
        "PASSWORD",
        (" -u ", " /u:", " --username "),
        rf" (?:-u |/u:|--username )[^\s,]{{1,60}}(?:,|{_OPTIONS}(?:-[pP] |/p:))(?!\d+:\d)(?!\d{{1,5}}\s){_ARGUMENT}",
        lambda value: _unmistakable(value) and not set(value) & set("/=,") and not (value.islower() and "_" in value),
    ),
    Format("PASSWORD", ("add_user ", "change_password "), rf"\w+ \S{{1,60}} {_ARGUMENT}", _unmistakable),
    Format("PASSWORD", ("wifi:",), r"WIFI:[^\n]{0,80}?(?<=[:;])P:([^;\n]{8,63});", _chosen),
    Format("PASSWORD", ("htpasswd",), rf"htpasswd -\w{{0,4}}b\w{{0,4}} \S+ \S+ {_ARGUMENT}", _typed),
    Format(
        "PASSWORD",
        (" -u", " --user", "-user "),
        r"""(?: -u ?| --user[ =]|-user )(?:"[^\s:"]{1,80}:([^"\n]{1,200})"|'[^\s:']{1,80}:([^'\n]{1,200})'"""
        r"""|[^\s:"'$]{1,80}:(?!:)([^\s"'`]{1,200}+))""",
        _unmistakable,
    ),
    Format("PASSWORD", ("echo ",), r"""echo ["']?\w{1,40}:([^\s"']{1,100})["']? ?\| ?(?:sudo )?chpasswd""", _chosen),
    Format("PASSWORD", ("identified ",), rf"IDENTIFIED (?:WITH \w+ )?BY {_ARGUMENT}", _typed),
    Format("PASSWORD", ("identified ",), rf"identified (?:with \w+ )?by {_QUOTED}(?=\s*;)", _typed),
    Format("PASSWORD", ("-securestring",), rf"-SecureString (?:-String )?{_QUOTED}", _chosen),
    Format(
        "PASSWORD",
        ("auth=(", "auth(", "login(", "credential(", "credentials(", "authenticate(", "getconnection("),
        rf"(?i)[a-z]+=?\((?:{_OTHER_QUOTED}, ?){{1,2}}{_QUOTED}\)",
        _unmistakable,
    ),
    Format(
        "PRIVATE_KEY",
        ("mnemonic", "seed phrase", "seed_phrase", "recovery phrase", "助记词"),
        r"""(?i:mnemonic|(?:seed|recovery)[ _]phrase|助记词)["']?(?: is)?[ :=：]{1,3}["']?"""
        r"""([a-z]{3,8}(?: [a-z]{3,8}){11,23})\b""",
        lambda words: len(set(words.split())) > 9 and not {"the", "and", "for"} & set(words.split()),
    ),
    Format(
        "PASSWORD",
        ("connect(", "new pdo("),
        rf"(?:connect|new PDO)\(\$?{_OTHER_QUOTED}, ?(?:\d{{2,5}}, ?)?{_OTHER_QUOTED}, ?{_QUOTED}",
        _unmistakable,
    ),
    Format(
        "PASSWORD",
        ("enable secret ", "secret 0 ", "snmp-server ", "auth ", "/user:", "zip "),
        rf"(?:(?:enable )?secret \d|enable secret|snmp-server community|AUTH(?: default)?"
        rf"|/user:\S{{1,60}}|zip -P) {_ARGUMENT}",
        _unmistakable,
    ),
    Format(
        "PASSWORD",
        (
            " as the password",
            " as your password",
            " is the password",
            " is your password",
            " is your temporary password",
        ),
        r"""(?<!\S)["'`]?([^\s"'`]{6,40}+)["'`]? [ai]s (?:the|your)(?: temporary)? password\b(?! [a-z]{5})""",
        _unmistakable,
        reach_back=42,
    ),
    Format(
        "CREDENTIAL",
        tuple(f"{word} key{verb}" for word in ("the", "this", "your", "my", "new") for verb in (" is", ":")),
        r"""\w+ key(?: is:?|:) ["'`]?([\w+/-]{24,}+=*)""",
        lambda key: is_random(key) and not key.islower() and not key.isupper(),
    ),
    Format(
        "PASSWORD",
        ("log in as ", "login as ", "sign in as "),
        r"(?i:log ?in|sign in) as \S{1,60} (?:with|using|/) ([!-~]{6,60}?)(?=[.,]?(?:\s|$))",
        lambda value: _unmistakable(value) and not value.isupper(),
    ),
    Format(
        "PASSWORD",
        ("pin: ", "pin is ", 'pin": ', "pin="),
        r"""(?:(?<![A-Za-z] )(?<![A-Za-z_])pin(?=.{1,4}\d{6})|(?<![A-Za-z])PIN(?= is))(?: is |"?: "?|=)(\d{4,8})\b""",
        lambda pin: len(set(pin)) > 2,
    ),
    Format(
        "PASSWORD",
        ("securestring",),
        r"""SecureString"?,?\s{1,40}"?Value"?: "?([^\s"]{4,}+)""",
        _chosen,
    ),
    Format("PASSWORD", (":$6$", ":$y$", ":$5$", ":$1$"), r":(\$\w\$[\w./$=]{20,200}+):\d*:", is_random),
    Format("PASSWORD", ("bitlocker", "recovery key"), r"(?s).{9,80}?\b(\d{6}(?:-\d{6}){7})\b", bool),
    Format("PASSWORD", (":5432:",), r":5432:[\w*-]{1,63}:[\w*-]{1,63}:(\S{1,200}+)", _typed),
    Format(
        "PASSWORD",
        ("login", "credentials", "creds", "password", "账号密码"),
        r"(?i)(?:login|credentials|creds|(?<=/)password|账号密码)(?: (?:is|are|with|as):? |[:：] ?)"
        r"[\w.@\x1a-]{2,60}(?: ?/ ?|:)"
        r"""([!#-&(-~]{5,100}?)(?=[.,;)]?(?:[^!#-&(-~]|$))""",
        lambda value: is_password(value, Setting.PROSE) and "/" not in value and not value.isdigit(),
    ),
)
