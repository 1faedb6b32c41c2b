"""Credentials known by their own shape, or by the URL, header or command that they are used in."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from toolscreen_detectors.disguises.encodings import from_base64
from toolscreen_detectors.secrets.spans import Secret
from toolscreen_detectors.secrets.values import REDACTED, Setting, is_password, is_random, is_stand_in

_LONGEST_LOGIN = 310


@dataclass(frozen=True)
class Format:
    """`pattern` is tried where one of the lower-case `anchors` starts. Its last matched group is the secret."""

    category: str
    anchors: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool]
    reach_back: int = 0  # for a pattern that starts before its anchor
    needs: str = ""  # a rare character that is in every match, for a pattern whose anchor is common

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)

    def at(self, text: str, start: int) -> tuple[Secret | None, int]:
        """The secret at an anchor, and the offset up to which this format need not be tried again."""
        if self.needs:
            needed = text.find(self.needs, start) % (len(text) + 1)
            if needed - start > _LONGEST_LOGIN:
                return None, needed - _LONGEST_LOGIN
        for offset in range(max(0, start - self.reach_back), start + 1):
            if match := self._compiled.match(text, offset):
                group = match.lastindex or 0
                accepted = self.accepts(match[group].replace(REDACTED, "")[:256])
                return Secret(*match.span(group), self.category) if accepted else None, match.end()
        return None, start


def _issued(token: str) -> bool:
    """The part after a provider's prefix is random, unless this is an example or an identifier that starts alike."""
    return is_random(token, 12)


def _chosen(value: str) -> bool:
    return is_password(value, Setting.LITERAL) or is_random(value)


def _typed(value: str) -> bool:
    return is_password(value, Setting.CONFIG) or is_random(value)


def _unmistakable(value: str) -> bool:
    return is_password(value, Setting.PROSE) or is_random(value)


_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
# The commonest providers, whatever the length: lengths change, and a token that was cut short still tells too much.
_PREFIXES = (
    "sk-", "sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "whsec_", "github_pat_", "ghp_", "gho_", "ghu_",
    "ghs_", "ghr_", "glpat-", "glrt-", "gldt-", "glptt-", "xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-",
    "xapp-", "AIza", "GOCSPX-", "pypi-Ag", "dckr_pat_", "dop_v1_", "doo_v1_", "shpat_", "shpss_", "shpca_", "shppa_",
    "sq0atp-", "sq0csp-", "lin_api_", "tskey-", "sb_secret_", "nvapi-", "pplx-", "figd_", "PMAK-", "NRAK-", "glsa_",
    "ATATT", "ATBB", "xkeysib-", "AGE-SECRET-KEY-", "hvs.", "hvb.", "dp.pt.", "dp.st.", "sntrys_", "sntryu_",
    "pscale_tkn_", "pscale_pw_", "pscale_oauth_", "mdb_sa_sk_", "AKCp", "cfut_", "cfat_", "ramp_sec_", "xoxd-",
)  # fmt: skip
_SHORT_PREFIXES = (
    "hf_",
    "npm_",
    "gsk_",
    "r8_",
    "xai-",
    "ntn_",
    "secret_",
    "sbp_",
    "nfp_",
    "sk_",
    "key-",
    "pul-",
    "dapi",
)
_DOTTED_PREFIXES = ("ya29.", "SG.", "1//0", "sl.", "sk.eyJ", "dt0c01.", "xoxe.")
_ARGUMENT = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`\\]{1,200}+))"""
_QUOTED = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})')"""
_OTHER_QUOTED = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.]{1,40})"""
_OPTIONS = r"(?: (?:[^\n|;&]|\\\n){0,200}?)? "


def _prefixed(prefixes: tuple[str, ...], body: str) -> Format:
    pattern = f"{_START}(?:{'|'.join(map(re.escape, prefixes))}){body}"
    return Format("API_KEY", tuple(prefix.lower() for prefix in prefixes), pattern, _issued)


TOKENS = (
    _prefixed(_PREFIXES, r"[\w-]{18,}+(?:\.[\w-]{20,}+|\.[0-9a-z]{2}\.[0-9a-z]{9}\b)?(?:=+[0-9A-F]{8}\b)?"),
    _prefixed(_SHORT_PREFIXES, r"[A-Za-z0-9]{32,}+(?:-\d\b)?"),
    _prefixed(_DOTTED_PREFIXES, r"(?=[\w.-]{40})[\w-]++(?:\.[\w-]{8,}+)*+"),
    Format(
        "API_KEY",
        ("akia", "asia", "ltai", "akid"),
        rf"{_START}(?:A[KS]IA[A-Z0-9]{{16}}|LTAI[A-Za-z0-9]{{12,20}}|AKID[A-Za-z0-9]{{32}})(?![A-Za-z0-9])",
        lambda key: not is_stand_in(key) and (key[:4] != "ASIA" or _issued(key)),
    ),
    # The secret half of an AWS key has no shape of its own, and stands near the other half.
    Format(
        "API_KEY",
        ("akia", "asia"),
        r"A[KS]IA[A-Z0-9]{16}\b(?s:.{0,120}?)(?<![\w/+])([A-Za-z0-9/+]{40})(?![\w/+=])",
        lambda key: _issued(key) and not key.islower(),
    ),
    Format(
        "JWT",
        ("eyj",),
        rf"{_START}eyJ[\w-]{{8,}}+={{0,2}}(?:\.[\w-]*+={{0,2}}(?=\.[\w-])){{0,3}}+(?:\.[\w-]{{16,}}+)?",
        lambda token: (token.count(".") >= 2 or len(token) == 256) and "SflKxwRJSMeKKF2QT4fwpMeJf36P" not in token,
    ),
    Format("API_KEY", (":aa",), r"(?<!\d)\d{8,10}:AA[\w-]{32,34}(?![\w-])", _issued, reach_back=10),
    Format(
        "WEBHOOK_URL",
        ("hooks.slack.com/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "/bot/v2/hook/"),
        r"(?:hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/|/bot/v2/hook/)([\w/-]{24,}+)",
        _issued,
    ),
)
"""These read the text as it is, so that a token cannot pass dressed as a placeholder."""

USES = (
    Format(
        "PASSWORD",
        ("://",),
        r"""://[^\s:/?#"'<>\[]{0,100}+:(?!\d{1,5}[/?#,])([^\s/"<>]{1,200}|[^\s"<>@]{1,200})@(?=[\w\[\x1a${])""",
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
        ("sig=", "signature=", "?key=", "&key="),
        r"(?:(?<=[?&;])sig|(?<=X-Amz-)Signature|(?<=X-Goog-)Signature|[?&]key)=([\w%+/=-]{32,}+)",
        is_random,
    ),
    Format("CREDENTIAL", ("basic ",), r"Basic ([A-Za-z0-9+/]{12,}+={0,2})(?!\w)", lambda value: _is_login(value)),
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
        rf"(?:connect|new PDO)\(\$?{_OTHER_QUOTED}, ?{_OTHER_QUOTED}, ?{_QUOTED}",
        _unmistakable,
    ),
    Format(
        "PASSWORD",
        ("enable secret ", "snmp-server ", "auth ", "/user:", "zip "),
        rf"(?:enable secret(?: \d)?|snmp-server community|AUTH(?: default)?|/user:\S{{1,60}}|zip -P) {_ARGUMENT}",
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

_COOKIES = re.compile(r"""(?i)cookies?["']?(?: ?[:=]|,)? ?["']?((?:[\w.%-]{1,80}+=[^\s;"']*+(?:; ?)?)++)""")
_COOKIE = re.compile(r"([\w.%-]++)=([^\s;]*+)")
_SESSION = re.compile(
    r"(?i)^(?!.*(?:[cx]srf|_hj|_ga)).*(?:sess|sid\b|auth|token|jwt|login|logged|remember|key|secret|identity)"
)


def cookies(text: str, start: int) -> tuple[Iterator[Secret], int]:
    """The cookies that log someone in, in the header at `start`, and where it ends."""
    header = _COOKIES.match(text, start)
    if not header:
        return iter(()), start
    found = (
        Secret(*cookie.span(2), "SESSION_COOKIE")
        for cookie in _COOKIE.finditer(text, *header.span(1))
        if _SESSION.match(cookie[1]) and is_random(cookie[2].replace(REDACTED, "")[:256], 12)
    )
    return found, header.end()


def _is_login(encoded: str) -> bool:
    login = from_base64(encoded) or ""
    return ":" in login and _chosen(login.partition(":")[2])
