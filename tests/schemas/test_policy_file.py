import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from toolscreen_schemas import PolicyError, parse_policy
from toolscreen_schemas.contracts import contracts

FULL = """\
mode: enforce
rules:
  injection: block
  secrets: block
  pii: {action: redact, allow: [IP_ADDRESS], names: linked}
  harm: {action: block, levels: 8, thresholds: {Hate: 4, Sexual: 4, SelfHarm: 4, Violence: 4}}
  blocklist: block
  unreadable: redact
blocklists: {projects: [Bluefinch, Grünspecht]}
classifications: [public, internal, confidential]
tools:
  "hr.*": {classification: confidential, consumers: [support]}
  "mail.send": {restore: [EMAIL_ADDRESS]}
consumers:
  summariser: {clearance: internal, max_redacted: 0.5}
  support: {clearance: confidential, rules: {pii: {allow: [EMAIL_ADDRESS, PHONE_NUMBER, PERSON]}}}
"""


def test_the_stated_defaults_are_the_defaults():
    assert parse_policy(FULL).global_rules == parse_policy("").global_rules


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_is_the_same_policy(encoding):
    assert parse_policy(FULL.replace("\n", "\r\n").encode(encoding)).digest == parse_policy(FULL).digest


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("mode: enforce\nrules:\n  secret: block", "line 3: rules.secret: unknown key; the nearest is 'secrets'"),
        ("tools:\n  a.b:\n    rules:\n      pii: {alow: []}", "line 4: .*nearest is 'allow'"),
        ("detectors:\n  classifiers:\n    - model: m\n      lables: {}", "line 4: .*nearest is 'labels'"),
        ("rules:\n  pii: block\n  pii: allow", "line 3: 'pii' is given twice"),
        ("rules:\n  pii: deny", "line 2: .*'allow', 'flag', 'redact' or 'block'"),
        ("mode: enforce\nrules:\n  pii: {allow: [EMAIL]}", "line 2: .*'EMAIL' .* nearest is 'EMAIL_ADDRESS'"),
        ("rules:\n\tpii: block", "line 2: not valid YAML"),
        ("blocklists:\n  a: Bluefinch", "line 2: .*should be a list"),
        ("blocklists:\n  a:\n    - x\n    - 007", "line 4: .*put it in quotes"),
        ("tools:\n  a.b:\n    consumers: [suport]", "line 3: .*'suport' is not listed under consumers"),
        ("consumers:\n  a:\n    clearance: top", "line 3: .*'top' is not among the classifications"),
        ("mode:\xa0enforce\nrules: {}".encode(), "line 2: not valid YAML: .*no-break spaces"),
        ("- block", "line 1: the policy: should hold"),
        (FULL.encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_line(source, message):
    with pytest.raises(PolicyError, match=message):
        parse_policy(source)


def test_an_override_replaces_only_what_it_states():
    rules = parse_policy("preset: coding\nrules: {harm: {thresholds: {Hate: 2}}}").global_rules
    assert (rules.secrets.action, rules.harm.action) == ("redact", "flag")
    assert (rules.harm.thresholds.Hate, rules.harm.thresholds.Sexual) == (2, 4)


def test_the_json_schema_agrees_with_the_parser():
    schema = json.loads(contracts()["policy.schema.json"])
    jsonschema.validate(yaml.safe_load(FULL), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"rules": {"pii": "deny"}}, schema)


@pytest.mark.parametrize("name", contracts())
def test_generated_files_are_current(name):
    assert (Path(__file__).parents[2] / "schemas" / name).read_text() == contracts()[name], "run `make generate`"
