"""Every command and the client, through each listener, each under its own role's ACLs."""

import asyncio
import json
import secrets
import shutil
import time
from contextlib import closing

import httpx
import pytest
import trustme
import yaml

from support.kafka import PATIENCE_S
from support.secured import BRIEF_SESSION_S, apply_acls, token
from support.worker import PATTERNS_ONLY, result
from toolscreen import KafkaProblem, Publisher, RoundTrip, Screen, Settings, subscribe_sync
from toolscreen.kafka import require_topics
from toolscreen.review.console.server import running_console

POLICY = PATTERNS_ONLY | {"consumers": {"support": {}}}


@pytest.mark.parametrize("way", ["tls", "mtls", "PLAIN", "SCRAM-SHA-512", "OAUTHBEARER"])
def test_a_results_whole_journey(secured, guarded, command, tmp_path, monkeypatch, way):
    def env(user):
        return guarded.env(policy=policy_file, **secured.settings(way, user))

    def client(user):
        return {"topic_prefix": guarded.settings.topic_prefix, **secured.settings(way, user)}

    policy_file, results_file = tmp_path / "policy.yaml", tmp_path / "results.jsonl"
    policy_file.write_text(yaml.safe_dump(POLICY))
    results_file.write_text(json.dumps(result("c-1", "secret-1")))

    assert command(env("admin"), "topics", "create", "--partitions", "1").count("created") == 10
    worker = guarded.start_worker(POLICY, create_topics=False, log_level="DEBUG", **secured.settings(way, "worker"))
    command(env("publisher"), "publish", str(results_file))
    with Publisher(**client("publisher")) as publisher:
        publisher.publish_sync(**result("c-2", "ask person-1", consumers=["support"]))
    with closing(subscribe_sync("support", **client("helpdesk"))) as deliveries:
        assert next(deliveries).outcome == "redacted"
    assert "c-1" in command(env("agent"), "tail", "notices", "--no-follow")
    assert "c-2" in command(env("auditor"), "tail", "--no-follow")
    withheld = json.loads(command(env("reviewer"), "quarantine", "list", "--json"))["result_id"]
    assert "TOKEN" in command(env("reviewer"), "quarantine", "show", withheld)
    command(env("reviewer"), "quarantine", "release", withheld, "--reason", "a test value", "--wait", "90")
    assert "a test value" in command(env("reviewer"), "trace", "c-1")
    assert "c-1" in command(env("agent"), "tail", "redacted", "--no-follow")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert asyncio.run(console_shows_lag(Settings(key=guarded.key, policy=policy_file, **client("reviewer"))))
    with Screen(policy_file, record_to_kafka=True, key=guarded.key, **client("recorder")) as screen:
        assert screen.check_sync(**result("c-3", "secret-3")).reasons == ["secret"]
    apply_acls(guarded, {"agent": "publisher"})
    with RoundTrip(timeout=PATIENCE_S, **client("agent")) as trip:
        assert trip.check_sync(**result("c-4")).outcome == "admitted"

    assert "starts over" not in worker.log
    for credential in (secured.passwords["worker"], *secured.tokens.issued):
        assert credential not in worker.log


async def console_shows_lag(settings):
    links = []
    async with running_console(settings, "reviewer", links.append), httpx.AsyncClient(trust_env=False) as browser:
        page = await browser.get(links[0], follow_redirects=True, timeout=PATIENCE_S)
        async with asyncio.timeout(PATIENCE_S):
            while "results not yet screened" not in page.text or "Still reading" in page.text:
                await asyncio.sleep(0.1)
                page = await browser.get(page.url.copy_with(path="/", query=None), timeout=PATIENCE_S)
        return "may be out of date" not in page.text


def test_a_worker_outlives_its_tokens_and_its_sessions(secured, guarded, monkeypatch):
    monkeypatch.setattr(secured.tokens, "lifetime_s", 2 * BRIEF_SESSION_S)
    guarded.start_worker(POLICY, **secured.settings("brief", "worker"))
    issued = len(secured.tokens.issued)

    for number in range(10):
        guarded.publish(result(f"c-{number}"))
        time.sleep(BRIEF_SESSION_S / 4)

    deliveries = guarded.read(guarded.topics.admitted, count=10)
    assert [delivery["call_id"] for delivery in deliveries] == [f"c-{number}" for number in range(10)]
    assert len(secured.tokens.issued) > issued


async def connects(**values):
    assert await require_topics(Settings(**values), []) == {}


async def test_a_token_file_is_read_at_each_connection(secured, tmp_path):
    path = tmp_path / "token"
    values = secured.settings("tls", "agent") | {"broker": secured.settings("PLAIN", "agent")["broker"]}
    values |= {"sasl_mechanism": "OAUTHBEARER", "oauth_token_file": path}

    path.write_text(token("agent", lifetime_s=-3600) + "\n")
    with pytest.raises(KafkaProblem, match="refused the sign-in"):
        await connects(**values)
    path.write_text(token("agent") + "\n")
    await connects(**values)


async def test_a_renewed_certificate_needs_no_restart(secured):
    values = secured.settings("mtls", "agent") | {"tls_cert": secured.certificate("agent", trustme.CA())}
    with pytest.raises(KafkaProblem, match="TLS"):
        await connects(**values)

    shutil.copy(secured.certificate("agent"), values["tls_cert"])
    await connects(**values)


async def test_a_private_key_may_have_a_password(secured):
    password = secrets.token_hex(8)
    values = secured.settings("mtls", "agent") | {"tls_cert": secured.certificate("agent", password=password)}
    with pytest.raises(ValueError, match="tls_key_password"):
        await connects(**values)
    await connects(**values, tls_key_password=password)


@pytest.mark.parametrize(
    ("way", "mistake", "cure"),
    [
        ("PLAIN", "password", "refused the sign-in"),
        ("SCRAM-SHA-256", "password", "refused the sign-in"),
        ("OAUTHBEARER", "password", "oauth_token_url answered with status 401"),
        ("clear", "mechanism", "refused the sign-in"),
        ("PLAIN", "no sign-in", "TOOLSCREEN_SASL_"),
        ("tls", "no tls", "TOOLSCREEN_TLS"),
        ("tls", "authority", "TLS failed"),
        ("tls", "host name", "TLS failed"),
        ("mtls", "no certificate", "TLS"),
    ],
)
def test_a_wrong_credential_gets_one_line_that_names_the_setting(secured, guarded, command, way, mistake, cure):
    values, password = secured.settings(way, "auditor"), secrets.token_hex(8)
    values |= {
        "password": {"sasl_password": password},
        "mechanism": {"sasl_mechanism": "PLAIN"},
        "no sign-in": dict.fromkeys(["sasl_mechanism", "sasl_username", "sasl_password"], ""),
        "no tls": {"tls_ca": ""},
        "authority": {"tls_ca": "", "tls": "true"},
        "host name": {"broker": values["broker"].replace("127.0.0.1", "localhost")},
        "no certificate": {"tls_cert": ""},
    }[mistake]

    [line] = command(guarded.env(**values), "tail", "--no-follow", status=1).splitlines()

    assert cure in line
    assert password not in line
