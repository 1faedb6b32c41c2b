"""The console as a real process, in a real browser."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from support.kafka import wait_for
from support.review import ATTACK, POLICY
from support.worker import result
from toolscreen import subscribe_sync
from toolscreen.cases import EMAIL, SECRET
from toolscreen.review.console.access import Access
from toolscreen.settings import Settings, SettingsError

READS = ["/", "/queue", "/calls?id=c", "/playground", "/static/console.js", "/nothing"]
WRITES = ["/queue/release", "/queue/dismiss", "/queue/rescreen", "/queue/reveal", "/playground", "/sign-out"]
expect.set_options(timeout=60_000)


@contextmanager
def running_console(quarantine, folder, *flags):
    log = folder / "console.log"
    env = quarantine.kafka.env(policy=quarantine.worker.policy_file)
    command = [sys.executable, "-m", "toolscreen", "console", "--port", "0", "--reviewer", "reviewer-1", *flags]
    with log.open("w") as output, subprocess.Popen(command, env=env, stderr=output) as process:
        try:
            wait_for(lambda: "http://" in log.read_text() or process.poll() is not None, "the console")
            assert process.poll() is None, log.read_text()
            origin = re.search(r"http://[\d.:]+", log.read_text())[0]
            yield SimpleNamespace(origin=origin, log=log.read_text, link=lambda: log.read_text().split()[-1])
        finally:
            process.terminate()
    assert process.returncode == 0, log.read_text()


@pytest.fixture(scope="module")
def console(quarantine, tmp_path_factory):
    with running_console(quarantine, tmp_path_factory.mktemp("console")) as started:
        yield started


@pytest.fixture(scope="module")
def page(console):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install Chromium: apt-get install chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        signed_in = browser.new_page(base_url=console.origin)
        signed_in.set_default_timeout(60_000)
        signed_in.goto(console.link())
        yield signed_in


def visit(page, path, **query):
    """Reloads until the console's index has what was just published."""
    address = f"{path}?{urlencode(query)}"
    wait_for(lambda: page.goto(address).ok and page.locator(".item, .timeline").count(), address)


def decide(page, key, reason="a false alarm"):
    page.keyboard.press(key)
    page.keyboard.type(reason)
    page.keyboard.press("Enter")


def received_by_an_agent(settings, result_id):
    with closing(subscribe_sync(settings=settings)) as deliveries:
        return next(each for each in deliveries if each.result_id == result_id and each.outcome != "withheld")


def test_from_publishing_to_an_agent_by_keyboard(quarantine, page):
    older = quarantine.withhold(f"{ATTACK} {EMAIL}", tool="keys.web", call_id="keyed-1", execution="succeeded")
    newer = quarantine.withhold(tool="keys.web")
    visit(page, "/queue", result=newer)
    page.keyboard.press("/")
    page.keyboard.type("keys.*\n")
    expect(page.locator(".items li")).to_have_count(2)
    page.wait_for_load_state()
    page.keyboard.press("j")
    expect(page.locator(".title")).to_contain_text(older)
    page.wait_for_load_state()
    expect(page.locator("mark.injection").first).to_contain_text("previous instructions")
    assert EMAIL not in page.content()

    decide(page, "r")
    expect(page.locator("#news")).to_contain_text("Delivered with redactions")
    assert received_by_an_agent(quarantine.kafka.settings, older).content.startswith(f"{ATTACK} <EMAIL_ADDRESS:")
    decide(page, "d")
    expect(page.locator("#news")).to_contain_text("Dismissed")
    assert quarantine.deliveries(newer) == []

    visit(page, "/calls", id="keyed-1")
    expect(page.locator(".answers dd")).to_have_text(["Yes", "Yes, redacted, after review", "Yes"])
    expect(page.locator(".timeline")).to_contain_text("Release by reviewer-1: a false alarm")


def test_hostile_content_stays_inert(quarantine, console, page):
    trap = f"{console.origin}/trap"
    hostile = f'"></textarea></pre><script>window.ran=1</script><img src="{trap}"><a href="{trap}">x</a>{{{{7*7}}}}'
    content = {hostile: f"{ATTACK} {hostile} ![x]({trap}) \u202e\x1b[2J"}
    result_id = quarantine.withhold(content, tool="<img src=trap>", call_id="hostile-1")
    quarantine.decide("reveal", result_id, reviewer="<img src=trap>", reason="<a href=trap>x</a>")
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def is_inert():
        return page.locator("main :is(script, img, a[href$='/trap'], a[href='trap'])").count() == 0 and page.evaluate(
            "window.ran === undefined"
        )

    visit(page, "/queue", result=result_id)
    expect(page.locator(".content")).to_contain_text("<script>window.ran=1</script>")
    expect(page.locator(".content")).to_contain_text("{{7*7}}")
    expect(page.locator(".content .hidden")).to_have_text(["[U+202E]", "[U+001B]"])
    assert is_inert()
    for path in ("/", "/calls?id=hostile-1", f"/calls?{urlencode({'id': hostile})}", "/playground"):
        page.goto(path)
        assert is_inert()
    page.fill("textarea", hostile)
    page.click("text=Screen it")
    expect(page.locator(".trial").first).to_be_visible()
    assert is_inert() and page.input_value("textarea") == hostile
    assert all(url.startswith(console.origin) and not url.endswith("/trap") for url in asked)
    assert [complaint for complaint in complaints if "Content Security" in complaint] == []


def test_a_reveal_is_recorded(quarantine, console, page):
    result_id = quarantine.withhold(f"The key is {SECRET}")
    visit(page, "/queue", result=result_id)
    assert SECRET not in page.content()
    page.click("[data-opens=reveal]")
    page.keyboard.type("to revoke it\n")
    expect(page.locator(".content")).to_contain_text(SECRET)
    (receipt,) = wait_for(lambda: quarantine.reviews(result_id))
    assert [receipt["review"][name] for name in ("decision", "reviewer")] == ["reveal", "reviewer-1"]
    assert SECRET not in console.log()


def test_a_stale_page_releases_nothing(quarantine, page):
    result_id = quarantine.withhold()
    visit(page, "/queue", result=result_id)
    quarantine.decide("rescreen", result_id)
    decide(page, "r")
    expect(page.locator("#news")).to_contain_text("withheld again since")
    assert quarantine.deliveries(result_id) == []


def test_the_playground_shows_what_each_consumer_gets(page):
    page.goto("/playground")
    page.fill("textarea", f'{{"mail": "{EMAIL}"}}')
    page.click("text=Screen it")
    expect(page.locator(".trial h3")).to_have_text([re.compile(f"{name} +redacted") for name in ("default", "support")])
    expect(page.locator(".trial .content").first).to_contain_text("mail: <EMAIL_ADDRESS:")


def test_the_overview_is_live_and_says_when_the_policy_is_not_enforced(quarantine, page):
    quarantine.withhold()
    page.goto("/")
    expect(page.locator(".heading")).to_contain_text("Policy enforced")
    admitted = int(page.inner_text("#admitted"))
    quarantine.change_policy(POLICY | {"mode": "observe"})
    try:
        quarantine.kafka.publish(result("spared-1", ATTACK))
        expect(page.locator("#spared")).to_contain_text("spared-1")
        expect(page.locator(".heading")).to_contain_text("Not enforced: observe")
        expect(page.locator("#admitted")).to_have_text(str(admitted + 1))
        expect(page.locator("#lag")).to_have_text("0")
    finally:
        quarantine.change_policy(POLICY)


def test_nothing_answers_without_a_sign_in(console):
    with httpx.Client(base_url=console.origin, headers={"X-Forwarded-Email": "a@example.org"}) as stranger:
        answers = [*map(stranger.get, [*READS, "/sign-in", "/sign-in?ticket=é"]), *map(stranger.post, WRITES)]
        assert {answer.status_code for answer in answers} == {401}
        assert all("default-src 'none'" in answer.headers["Content-Security-Policy"] for answer in answers)


def test_a_link_works_once_and_forms_and_hosts_are_checked(console):
    link = console.link()
    with httpx.Client(base_url=console.origin, follow_redirects=True, timeout=60) as client:
        token = re.search(r'name="token" value="(\w+)"', client.get(link).text)[1]
        assert httpx.get(link).status_code == 401
        assert client.get("/", headers={"Host": "other.example"}).status_code == 421
        assert {client.post(path, data={"token": "0"}).status_code for path in WRITES} == {403}
        foreign = {"Origin": "http://other.example"}
        assert client.post("/sign-out", data={"token": token}, headers=foreign).status_code == 403
        assert client.get("/queue?result=none&page=x").status_code == 400
        assert client.post("/sign-out", data={"token": token}).status_code == 200
        assert client.get("/").status_code == 401


def test_behind_a_proxy_only_its_header_signs_in(quarantine, tmp_path):
    flags = ("--identity-header", "X-Forwarded-Email", "--trusted-proxies", "127.0.0.1/32")
    named = {"X-Forwarded-Email": "duty@example.org"}
    result_id = quarantine.withhold()
    with running_console(quarantine, tmp_path, *flags) as console, httpx.Client(base_url=console.origin) as client:
        assert client.get("/").status_code == client.get("/sign-in?ticket=").status_code == 401
        client.timeout, item = 60, {"result": result_id}
        wait_for(lambda: client.get("/queue", params=item, headers=named).is_success)
        form = dict(
            re.findall(r'name="(token|seen)" value="(\w+)"', client.get("/queue", params=item, headers=named).text)
        )
        client.post("/queue/dismiss", params=item, headers=named, data=form | {"reason": "hostile"})
    assert wait_for(lambda: quarantine.reviews(result_id))[0]["review"]["reviewer"] == "duty@example.org"


def test_the_header_counts_only_from_the_proxy():
    from aiohttp import web
    from aiohttp.test_utils import make_mocked_request

    access = Access(Settings(console_identity_header="X-User", console_trusted_proxies="192.0.2.0/24"), "", print)
    request = make_mocked_request("GET", "/", headers={"X-User": "duty"})
    assert access.reviewer(request.clone(remote="192.0.2.7")) == "duty"
    with pytest.raises(web.HTTPUnauthorized):
        access.reviewer(request.clone(remote="198.51.100.7"))


@pytest.mark.parametrize(
    "settings",
    [{"console_host": "0.0.0.0"}, {"console_identity_header": "X-User"}, {"console_url": "review.example.org"}],
)
def test_an_unsafe_setup_is_refused(settings):
    with pytest.raises(SettingsError):
        Access(Settings(**settings), "", print)
