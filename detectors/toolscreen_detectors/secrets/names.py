"""What the name of a key, a variable, a header or a column says about its value."""

import re
from enum import Enum, auto
from functools import lru_cache

from toolscreen_detectors.secrets.values import Setting, is_password, is_token, is_typed_out, word_set

FOREIGN_PASSWORD = (
    "密码", "密碼", "口令", "パスワード", "비밀번호", "пароль", "паролем", "contraseña", "passwort",
    "kennwort", "senha", "mot de passe", "wachtwoord", "parola", "şifre", "hasło", "lösenord", "salasana", "heslo",
    "jelszó", "adgangskode", "passord", "kata sandi", "mật khẩu",
)  # fmt: skip
FOREIGN_KEY = (
    "密钥", "秘钥", "密鑰", "金鑰", "令牌", "私钥", "授权码", "トークン", "apiキー", "토큰", "api 키",
    "токен", "ключ api", "api-ключ",
    "api-schlüssel", "clé api", "jeton d'accès", "clé d'api", "clave api",
    "clave de api", "chave de api", "chave da api",
)  # fmt: skip
KEYWORDS = (
    "pass", "pwd", "pw", "psk", "secret", "token", "key", "auth", "credential", "session", "sessid", "bearer",
    "_pat", "_salt", "_cookie", ".license", "_license", "-license", "api_hash", "_pepper", "jwt",
    *FOREIGN_PASSWORD, *FOREIGN_KEY,
)  # fmt: skip
"""Every name that `holder` accepts has one of these in it."""


class Holder(Enum):
    PASSWORD = auto()  # anything that a person might choose
    SECRET = auto()  # mostly random, sometimes chosen
    TOKEN = auto()  # random
    MAYBE = auto()  # only a long random value counts

    @property
    def category(self) -> str:
        return "PASSWORD" if self is Holder.PASSWORD else "CREDENTIAL"

    def holds(self, value: str, setting: Setting) -> bool:
        if self is Holder.PASSWORD:
            return is_password(value, setting) or is_token(value, setting)
        if self is Holder.SECRET and len(value) >= 8 and re.search(r"\d\D|\d{3}|[!@#$%^&*]", value):
            chosen = is_password(value, setting) and not re.fullmatch(r"\d+|[a-z]+(?:[-_/.][a-z0-9]{1,10})+", value)
            return (chosen and not is_typed_out(value)) or is_token(value, setting, 12)
        return is_token(value, setting, 20 if self is Holder.MAYBE else 14)


_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SUFFIXES = word_set(
    """value val str string plain plaintext text raw b base hex prod production live dev staging test old new
    backup primary secondary confirm confirmation data v"""
)
_PASSWORD = re.compile(
    r"[a-z]*(?:passwords?|passwd|passphrase|passcode)|(?:db|user|admin|root|my|sql|ftp|smtp)?pwd|psk"
)
_SHORT_PASSWORD = re.compile(r"(?:db|user|admin|root|ssh|smtp|ftp|require|store|key|mysql|bind)(?:pass|pw)|masterauth")
_NOT_A_PASS = word_set("""boarding first second last next render day season bus one single multi proxy fastcgi""")
_NOT_A_TOKEN = re.compile(
    r"next|prev|pag(?:e|ing|ination)|continu|cursor|marker|sync|delta|resum|start|forward|backward|idempoten|request"
    r"|client$|creation|change|lock|csrf|xsrf|forgery|authenticity|verif|cancel|publi|device|push|contract|address"
    r"|upload|task|job|scroll|sequence|version|tracking|correlation|captcha|(?:^| )(?:base|quote|from|to|in|out)$"
)
_SECRET_KEY = re.compile(
    r"(?:api|secret|access|private|priv|auth|signing|encryption|master|licen[cs]e|app|application|account|shared|client"
    r"|subscription|session|service|admin|hmac|aes|jwt|crypto|cipher|secure|security|server|role|storage|webhook"
    r"|functions?|write|deploy|developer|recovery|unseal|preshared|decryption|validation|stream|ingest(?:ion)?"
    r"|integration|gossip|sas|mac|totp|otp|transaction|merchant)$"
)
_OTHER_KEY = re.compile(
    r"pub|primary|foreign|cache|idempoten|object|partition|sort|range|hash|row|issue|project|ssh|host|gpg|pgp|dedup|site"
    r"|lookup|unique|kms|file|path|group|index|map|storage|bucket|message|record|item|entity|search|shard|(?:^| )s$"
    r"|node|user|event|data|trace|request|lock|next|start|last|instrumentation|socket|(?:^| )id$"
)
_SESSIONS = frozenset(("sessionid", "jsessionid", "phpsessid"))


@lru_cache(maxsize=4096)
def holder(name: str) -> Holder | None:
    """What a name such as `DB_PASSWORD`, `x-api-key` or `clientSecret` holds; None for `nextPageToken`."""
    if name.lower().endswith(FOREIGN_PASSWORD):
        return Holder.PASSWORD
    if name.lower().endswith(FOREIGN_KEY):
        return Holder.TOKEN
    words = [word.lower() for word in _WORD.findall(name)]
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    if not words:
        return None
    *first, last = words
    before = " ".join(first)
    if (
        _PASSWORD.fullmatch(last)
        or _SHORT_PASSWORD.fullmatch(last)
        or words[-2:] in (["pass", "word"], ["pass", "phrase"])
    ):
        return Holder.PASSWORD
    if last in ("pass", "pw"):
        return None if first and first[-1] in _NOT_A_PASS else Holder.PASSWORD if first else Holder.SECRET
    if last.endswith(("secret", "secrets")):
        return Holder.SECRET
    if last.endswith(("token", "tokens")):
        kind = f"{before} {last.removesuffix('s').removesuffix('token')}".strip()
        return None if _NOT_A_TOKEN.search(kind) else Holder.TOKEN
    if last.endswith(("key", "keys")):
        return _key_holder(f"{before} {last.removesuffix('s').removesuffix('key')}".strip(), name)
    if last in ("auth", "authorization", "credential", "credentials", "bearer"):
        return Holder.TOKEN
    if words[-2:] == ["api", "hash"] or (last in ("pat", "salt", "pepper", "cookie") and name.isupper()):
        return Holder.MAYBE
    return Holder.MAYBE if last in (*_SESSIONS, "license", "jwt") else None


def _key_holder(kind: str, name: str) -> Holder | None:
    if "pub" in kind or "site" in kind or name == "signingkey":  # Git's names a public key
        return None
    if secret := _SECRET_KEY.search(kind):
        return Holder.SECRET if secret[0] in ("secret", "api", "encryption", "signing", "shared") else Holder.TOKEN
    # MAILGUN_KEY is a credential; a bare "key" or a "cacheKey" is not.
    return Holder.MAYBE if kind and ("_" in name or "." in name) and not _OTHER_KEY.search(kind) else None
