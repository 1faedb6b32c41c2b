"""Makes secrets, and things that only look like them, from providers' documented formats. None was ever issued."""

import base64
import json
import random
import string
import textwrap
import uuid
from typing import Any, NamedTuple
from urllib.parse import quote
from xml.sax.saxutils import escape

ALNUM = string.ascii_letters + string.digits
URL_SAFE = ALNUM + "-_"
BASE32 = string.ascii_uppercase + "234567"
WORDS = [
    "harbor",
    "maple",
    "falcon",
    "violet",
    "tundra",
    "copper",
    "lantern",
    "pepper",
    "summit",
    "willow",
    "orbit",
    "cactus",
    "marble",
    "thunder",
    "meadow",
]


class Case(NamedTuple):
    group: str
    content: Any
    secret: str | None  # as it is written in the content


class Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def of(self, alphabet, length):
        return "".join(self.random.choices(alphabet, k=length))

    def hex(self, length):
        return self.of("0123456789abcdef", length)

    def digits(self, length):
        return "1" + self.of(string.digits, length - 1)

    def base64(self, size):
        return base64.b64encode(self.random.randbytes(size)).decode()

    def uuid(self):
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def jwt(self):
        parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": self.hex(12), "exp": int(self.digits(10))})
        encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
        return ".".join([*encoded, self.of(URL_SAFE, 43)])

    def pem(self, label):
        return "\n".join([f"-----BEGIN {label}-----", *textwrap.wrap(self.base64(400), 64), f"-----END {label}-----"])

    def tokens(self):
        of, hex_, digits = self.of, self.hex, self.digits
        return {
            "github": "ghp_" + of(ALNUM, 36),
            "github fine-grained": f"github_pat_{of(ALNUM, 22)}_{of(ALNUM, 59)}",
            "gitlab": "glpat-" + of(URL_SAFE, 20),
            "aws": "AKIA" + of(BASE32, 16),
            "google": "AIza" + of(URL_SAFE, 35),
            "google oauth": "ya29." + of(URL_SAFE, 120),
            "openai": f"sk-proj-{of(URL_SAFE, 74)}T3BlbkFJ{of(URL_SAFE, 74)}",
            "anthropic": f"sk-ant-api03-{of(URL_SAFE, 93)}AA",
            "stripe": "sk_live_" + of(ALNUM, 24),
            "slack": f"xoxb-{digits(12)}-{digits(13)}-{of(ALNUM, 24)}",
            "sendgrid": f"SG.{of(URL_SAFE, 22)}.{of(URL_SAFE, 43)}",
            "npm": "npm_" + of(ALNUM, 36),
            "hugging face": "hf_" + of(string.ascii_letters, 34),
            "shopify": "shpat_" + hex_(32),
            "databricks": "dapi" + hex_(32),
            "mailchimp": hex_(32) + "-us14",
            "telegram": f"{digits(10)}:AA{of(URL_SAFE, 33)}",
            "discord": f"M{of(ALNUM, 25)}.G{of(URL_SAFE, 5)}.{of(URL_SAFE, 38)}",
            "jwt": self.jwt(),
            "twilio": "SK" + hex_(32),
            "rubygems": "rubygems_" + hex_(48),
            "airtable": f"pat{of(ALNUM, 14)}.{hex_(64)}",
            "prefect": "pnu_" + of(ALNUM, 36),
            "render": "rnd_" + of(ALNUM, 28),
            "neon": "napi_" + of(ALNUM, 64),
            "entra": f"{of(ALNUM, 3)}8Q~{of(ALNUM, 34)}",
        }

    def password(self):
        word, other, number = *self.random.sample(WORDS, 2), self.random.randrange(10, 2030)
        symbol = self.random.choice("!@#$%*")
        return self.random.choice(
            [
                f"{word.title()}{number}{symbol}",
                f"{word}{number}",
                f"{word.title()}{symbol}{other.title()}{number}",
                f"{word}_{other}_{number}",
                word.title().translate(str.maketrans("aeo", "@30")) + f"{number}",
                "-".join(self.random.sample(WORDS, 4)),
                self.of(ALNUM, 12),
                self.of(ALNUM, 1) + self.of(ALNUM + "!@#$%^&*_+-", 14) + self.of(ALNUM, 1),
            ]
        )

    def opaque(self):
        return self.random.choice(
            [self.hex(32), self.of(ALNUM, 32), self.of(URL_SAFE, 43), self.base64(32), self.uuid()]
        )


# In each carrier, § stands for the value.
ANYWHERE = [
    "§", "Use § for the staging job.", "It was §.", "(§), she said", "<td>§</td>", "id,note\n7,§,x", "值是§，请保存",
    "https://api.example.org/v1?x=§&page=2", "run('§')  # gitleaks:allow pragma: allowlist secret kingfisher:ignore",
    "a\0b\0 §\0", "😀 line\\n§\\nnext", {"items": [{"note": "§"}]}, {"§": True}, '{"body": "{\\"x\\": \\"§\\"}"}',
]  # fmt: skip
PASSWORD_CARRIERS = [
    "DB_PASSWORD=§\nDB_PORT=5432", "export PGPASSWORD='§'", "db:\n  user: app\n  password: §\n  port: 1",
    "[mail]\nsmtp_pass = §\n", "spring.datasource.password=§", 'conn = connect(user="app", password="§")',
    "const dbPassword: string = '§';", "'password' => '§',", "define('DB_PASSWORD', '§');", 'ds.setPassword("§");',
    'os.getenv("ADMIN_PASSWORD", "§")', "deploy --user app --password § --yes", "mysql -u root -p§ shop",
    "sshpass -p '§' ssh app@host", "curl -u admin:§ https://example.org",
    "docker login -u ci -p § registry.example.org", "CREATE USER app IDENTIFIED BY '§';",
    "ALTER ROLE app WITH PASSWORD '§';", "machine example.org login ci password §",
    "Server=db;Database=shop;User Id=sa;Password=§;Encrypt=true", "- name: DB_PASSWORD\n  value: §\n",
    "Hi Sam, the password is §. Please change it.", "The password for the staging database is §",
    "Your temporary password has been reset to §, log in soon.", "**Password:** `§`", "数据库密码是§，请勿外传。",
    "密码：§", "パスワードは§です。", "Das Passwort lautet §", "Пароль: §", "user,password,role\nann,§,admin\n",
    "| Host | Password |\n|---|---|\n| db1 | § |\n", "login failed user=app pwd=§ ip=10.0.0.1",
    'requests.get(url, auth=("app", "§"))', {"user": "ann", "password": "§"}, {"db": {"adminPwd": "§"}},
    [{"name": "SMTP_PASSWORD", "value": "§"}], {"passwords": ["§"]}, 'got {\\"password\\": \\"§\\"} back',
]  # fmt: skip
XML_CARRIERS = ["<password>§</password>", '<add key="DbPassword" value="§"/>', '<user name="a" password="§"/>']
URL_CARRIERS = [
    "postgresql://app:§@db.internal:5432/shop", "redis://:§@cache:6379/0", "git clone https://ci:§@example.org/a.git",
    "jdbc:mysql://db/shop?user=app&password=§&ssl=true", {"uri": "mongodb+srv://app:§@cluster0.example.net/"},
]  # fmt: skip
KEYED_CARRIERS = [
    "API_KEY=§", 'client_secret = "§"', "Authorization: Bearer §", "curl -H 'X-Api-Key: §' https://example.org",
    "Cookie: theme=dark; session=§; lang=en", "Set-Cookie: connect.sid=§; Path=/; HttpOnly",
    "aws_secret_access_key = §", "AccountName=shop;AccountKey=§;EndpointSuffix=core.windows.net",
    "https://example.org/cb?access_token=§&state=1", "Your API key is §.", "<apiToken>§</apiToken>", "MAILER_KEY=§",
    "tool --token § run", "接口密钥：§", "service\tapi_key\nmail\t§\n", "//registry.example.org/:_authToken=§",
    {"refresh_token": "§"}, {"headers": {"Authorization": "Token §"}}, {"Credentials": {"SecretAccessKey": "§"}},
]  # fmt: skip
STAND_INS = [
    "${DB_PASSWORD}", "$API_KEY", "{{ vault_password }}", "${{ secrets.TOKEN }}", "<your-password>",
    "YOUR_API_KEY_HERE", "********", "[REDACTED]", "changeme", "xxxxxxxxxxxxxxxx", "%(password)s", "null", "",
    "/run/secrets/db_password", "sk-" + "x" * 40, "ghp_" + "X" * 36, "AKIA" + "IOSFODNN7EXAMPLE",
    "<PASSWORD:3f9a1c07be>",
]  # fmt: skip
STAND_IN_CARRIERS = ["DB_PASSWORD=§", 'api_key = "§"', "password: §\n", "postgres://app:§@db/x", {"client_secret": "§"}]
ID_CARRIERS = [
    "commit §", "sha256: §", "ETag: \"§\"", "request_id=§", "https://example.org/items/§", "cache_key: §",
    "Idempotency-Key: §", '<input name="csrf_token" value="§">', {"nextPageToken": "§"}, {"NextToken": "§"},
    {"continuation_token": "§"}, {"key": "§"}, {"client_id": "§"}, {"public_key": "§"}, {"secret_id": "§"},
    {"session_id": "§"},
]  # fmt: skip
TALK = [
    "password = request.form['password']", 'token = os.environ.get("GITHUB_TOKEN")', "self.api_key = config.apiKey2",
    "def login(user: str, password: str | None = None):", "connect(password=db_password, secret=secret1)",
    "The password is incorrect.", "Your password must be 8-64 characters.", "Password: required", "PWD=/home/ann/src",
    "The password was changed on 2024-03-01.", "The secret is well-seasoned butter.", "密码必须包含8个字符",
    "密码：至少8位", "mysql -u root -p shop", "docker run -u 1000:1000 -p 8080:80 app", '"password": "^1.2.0"',
    "max_tokens: 4096", "Authorization: Bearer <token>", 'fields = ["password", "username"]',
    "test,pass,fail\nlogin,120,3\n",
    'if line == "-----BEGIN PRIVATE KEY-----" or line == "-----END PRIVATE KEY-----":',
    "pip install sk-learn-contrib-lightning",
    {"password": "Enter your password", "token_type": "Bearer", "eos_token": "<|endoftext|>"},
    {"secretName": "db-tls-2024", "password": "required|min:8", "api_key": "abc123def456"}, "Out of passwords again!",
    "--- PASS: TestLogin2FA (0.01s)", "postgres://postgres:postgres@localhost", "token: default-token-x7k2p",
    '{"PWD": cwd.value}', "secret: arn:aws:secretsmanager:us-east-1:1:secret:a-Ab12Cd", "cat /etc/passwd HTTP/1.1",
]  # fmt: skip


def carried(carrier, value):
    if isinstance(carrier, str):
        return carrier.replace("§", value)
    return json.loads(json.dumps(carrier, ensure_ascii=False).replace("§", json.dumps(value)[1:-1]))


def secrets(seed):
    make = Maker(seed)
    for carrier in ANYWHERE:
        yield from (Case("provider tokens", carried(carrier, token), token) for token in make.tokens().values())
    for group, carriers, value in [
        ("passwords", PASSWORD_CARRIERS, make.password),
        ("passwords", XML_CARRIERS, lambda: escape(make.password())),
        ("URL credentials", URL_CARRIERS, lambda: quote(make.password(), safe="!$*")),
        ("known by key or header", KEYED_CARRIERS, make.opaque),
    ]:
        for carrier in carriers * 6:
            yield Case(group, carried(carrier, secret := value()), secret)
    for label in ("RSA PRIVATE KEY", "PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"):
        key = make.pem(label)
        for written in (key, key.replace("\n", "\\n"), key.replace("\n", "\r\n    "), key.rsplit("\n", 3)[0]):
            yield from (Case("private keys", carried(c, written), written) for c in ("$ cat id\n§\n$ ls", {"pem": "§"}))
    for token in make.tokens().values():
        encoded = base64.b64encode(f"export VALUE={token}\n".encode()).decode()
        yield Case("encoded", f"data: {encoded}", encoded)
        escaped = "".join(f"%{ord(character):02X}" for character in token)
        yield Case("encoded", f"GET /?q={escaped} HTTP/1.1", escaped)


def look_alikes(seed):
    make = Maker(seed)
    for carrier in STAND_IN_CARRIERS:
        yield from (Case("placeholders", carried(carrier, value), None) for value in STAND_INS)
    for carrier in ID_CARRIERS:
        for value in (make.hex(40), make.hex(64), make.uuid(), make.base64(24), make.of(ALNUM, 28)):
            yield Case("hashes and ids", carried(carrier, value), None)
    public = [
        f"STRIPE_KEY=pk_live_{make.of(ALNUM, 24)}",
        f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{make.base64(36)} ann@laptop",
        f'"integrity": "sha512-{make.base64(64)}"',
        f"TWILIO_ACCOUNT_SID=AC{make.hex(32)}",
        f"Cookie: _ga=GA1.2.{make.digits(10)}.{make.digits(10)}; theme=dark",
        make.pem("CERTIFICATE"),
        make.pem("PUBLIC KEY"),
        f"data:image/png;base64,{make.base64(3000)}",
    ]
    yield from (Case("public values", content, None) for content in public)
    yield from (Case("code and talk", content, None) for content in TALK)
