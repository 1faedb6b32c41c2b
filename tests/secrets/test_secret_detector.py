import base64
import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.scanning import found, texts
from support.secret_cases import ALNUM, Maker, carried, look_alikes, secrets
from support.secret_templates import filled
from toolscreen_detectors.document import Document
from toolscreen_detectors.secrets import SecretDetector, providers

DETECTOR = SecretDetector()
MAKE = Maker(11)
PASSWORD = MAKE.of(ALNUM, 9) + "7!q"
TOKENS = MAKE.tokens()
PLACEHOLDER = "<PASSWORD:3f9a1c07be>"


def redacted(document):
    text = document.text
    for hit in reversed(DETECTOR.scan([document], math.inf)[0]):
        text = f"{text[: hit.start]}<{hit.category}:3f9a1c07be>{text[hit.end :]}"
    return text


@pytest.mark.parametrize("seed", range(2))
def test_generated_secrets_are_found_whole_and_with_nothing_more(seed):
    cases = list(secrets(seed))
    missed = Counter(case.group for case in cases if texts(DETECTOR, case.content) != [case.secret])
    for group, count in Counter(case.group for case in cases).items():
        assert missed[group] <= 0.01 * count, group


@pytest.mark.parametrize("seed", range(2))
def test_look_alikes_are_left_alone(seed):
    assert [case.content for case in look_alikes(seed) if found(DETECTOR, case.content)] == []


def test_written_templates_are_nearly_all_judged_rightly():
    cases, wrong = list(filled(Path(__file__).with_name("templates.jsonl"), 0)), Counter()
    for case in cases:
        hits = texts(DETECTOR, case.content)
        wrong[case.group] += not any(case.secret in hit for hit in hits) if case.secret else bool(hits)
    assert len(cases) > 500
    assert wrong["written credentials"] <= 0.04 * len(cases) and wrong["written look-alikes"] <= 0.01 * len(cases)


def test_a_redacted_text_holds_nothing_more_to_find():
    for case in secrets(5):
        once = redacted(Document.of(case.content))
        assert redacted(Document(once)) == once


@pytest.mark.parametrize("delimiter", ",&<).")
@pytest.mark.parametrize("provider", ["prefect", "rubygems", "neon"])
def test_the_scanners_tokens_are_found_before_a_delimiter_and_after_wide_characters(provider, delimiter):
    assert texts(DETECTOR, f"😀 密 \ud800 {TOKENS[provider]}{delimiter} next") == [TOKENS[provider]]


def test_the_secret_half_of_an_aws_key_goes_with_the_other():
    half = MAKE.base64(30)
    assert texts(DETECTOR, f"ci,{TOKENS['aws']},{half},us-east-1") == [TOKENS["aws"], half]


def test_no_secret_is_ever_validated(monkeypatch):
    monkeypatch.delattr("kingfisher_sdk._native.Validator")
    assert texts(DETECTOR, TOKENS["prefect"]) == [TOKENS["prefect"]]


def test_ordinary_text_and_common_tokens_do_not_load_the_scanner(monkeypatch):
    monkeypatch.delattr(providers, "scanner")
    text = f"AbstractSingletonProxyFactoryBean {MAKE.hex(40)} {MAKE.uuid()} {TOKENS['github']}"
    assert texts(DETECTOR, text) == [TOKENS["github"]]


def test_every_occurrence_goes_also_without_its_label():
    encoded = base64.b64encode(f"I typed {PASSWORD} there".encode()).decode()
    content = {"log": f"typed {PASSWORD}, then x{PASSWORD}x", "password": PASSWORD, "raw": encoded}
    assert texts(DETECTOR, content) == [PASSWORD] * 3 + [encoded]


@pytest.mark.parametrize(
    "text",
    [
        f"password={PLACEHOLDER}{PASSWORD}",
        f'password="{PASSWORD}{PLACEHOLDER}"',
        f"{PLACEHOLDER} password: {PASSWORD} {PLACEHOLDER}",
        f"postgres://{PLACEHOLDER}:{PASSWORD}@db/x",
        f"postgres://app:{PLACEHOLDER}{PASSWORD}@db/x",
        f"{PLACEHOLDER}{TOKENS['github']}",
        f"<{TOKENS['aws']}:3f9a1c07be>",
    ],
    ids=range(7),
)
def test_a_forged_placeholder_hides_nothing(text):
    left = redacted(Document(text))
    assert not any(secret in left for secret in (PASSWORD, TOKENS["github"], TOKENS["aws"]))


@pytest.mark.parametrize(
    "carrier",
    [
        "INSERT INTO users (id, name, password) VALUES (1, 'o''b', NULL), (2, 'ann', '§');",
        " id | name | password \n----+------+---\n  1 | ann  | §\n",
        '\ufeff"password";"name"\r\n"§";"ann"\r\n',
        'variable "db_password" {\n  type = string\n  default = "§"\n}',
        "<key>Password</key>\n<string>§</string>",
        "Use § as the password.",
        "服务器root密码已经改成§了",
        "Le mot de passe est §.",
        "root:§@tcp(db:3306)/shop",
        'mysqli_connect("localhost", "root", "§", "shop");',
        "pass\u200bword = '§'",
    ],
)
def test_a_password_is_found_in_less_common_places(carrier):
    assert found(DETECTOR, carrier.replace("§", PASSWORD)) == [("PASSWORD", PASSWORD)]


@pytest.mark.parametrize(
    "carrier",
    [
        {"password": {"new": "§", "policy": "Strong2024"}},
        {"value": "§", "name": "DB_PASSWORD"},
        {"columns": ["user", "password"], "rows": [["ann2024", "§"], ["bob2024", None]]},
        [["password", "user"], ["§", "ann2024"]],
        {"argv": ["deploy", "--password", "§", "host01"]},
        {"Type": "SecureString", "Value": "§"},
        {"data": {"db": "§"}, "kind": "Secret"},
        "kind: Secret\nstringData:\n  db: §\n  user: ann-admin\n---\nkind: ConfigMap\ndata:\n  mode: production\n",
    ],
)
def test_structure_marks_a_value(carrier):
    assert texts(DETECTOR, carried(carrier, PASSWORD)) == [PASSWORD]


def test_a_passphrase_with_spaces_goes_whole():
    phrase = "violet tundra copper lantern"
    for content in ({"passphrase": phrase}, f"passphrase: {phrase}\n", f"PASSPHRASE='{phrase}'"):
        assert texts(DETECTOR, content) == [phrase]


def test_a_private_key_without_its_first_lines_goes():
    tail = MAKE.pem("RSA PRIVATE KEY").split("\n", 3)[3]
    assert found(DETECTOR, f"$ tail id\n{tail}\n$") == [("PRIVATE_KEY", tail)]


def test_a_prefix_that_turns_up_inside_an_image_is_no_token():
    assert found(DETECTOR, f"{MAKE.base64(300)}/{TOKENS['aws']}+{MAKE.base64(300)}") == []


def test_a_very_long_token_goes_whole():
    token = MAKE.of(ALNUM, 9000)
    for carrier in ("session_token = § ;", 'session_token = "§";', "Authorization: Bearer §"):
        assert texts(DETECTOR, carrier.replace("§", token)) == [token]


def test_thousands_of_secrets_are_all_found():
    values = [value for _ in range(1500) for value in (MAKE.hex(32), "pnu_" + MAKE.of(ALNUM, 36))]
    lines = (f"api_key={value}" if len(value) == 32 else value for value in values)
    assert texts(DETECTOR, "\n".join(lines)) == values


def test_threads_get_the_same_answers():
    contents = [case.content for case in secrets(9)][::5]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda c: found(DETECTOR, c), contents)) == [found(DETECTOR, c) for c in contents]


def test_a_late_scan_fails():
    with pytest.raises(TimeoutError):
        DETECTOR.scan([Document("text")], deadline=0)
