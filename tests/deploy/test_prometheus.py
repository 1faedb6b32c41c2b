"""The alerts and the dashboard, against a real Prometheus that scrapes a real worker."""

import re
import subprocess
from contextlib import suppress

import httpx
import pytest
import yaml

from support.deploy import ALERTS, DASHBOARD, DEPLOY, ROOT, run_tool, tool
from support.kafka import wait_for
from support.telemetry import Endpoints
from support.worker import PATTERNS_ONLY, result
from toolscreen.broker import free_port

FOLDER = DEPLOY / "prometheus"


@pytest.fixture(scope="module")
def query(module_kafka, tmp_path_factory):
    program, folder, endpoints = tool("prometheus"), tmp_path_factory.mktemp("prometheus"), Endpoints()
    module_kafka.start_worker(PATTERNS_ONLY | {"mode": "monitor"}, http_port=endpoints.port)
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(FOLDER / "alerts.yaml")],
        "scrape_configs": [
            {"job_name": "toolscreen", "static_configs": [{"targets": [f"127.0.0.1:{endpoints.port}"]}]}
        ],
    }
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    client = httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=30)

    def ask(expression):
        """None until Prometheus is up."""
        with suppress(httpx.ConnectError):
            answer = client.get("/api/v1/query", params={"query": expression})
            return None if answer.status_code == 503 else answer.raise_for_status().json()["data"]["result"]

    options = [f"--web.listen-address={address}", "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    with client, subprocess.Popen([program, *options], cwd=folder) as prometheus:
        try:
            module_kafka.publish(result("c"), result("c", "person-1"), b"not a result")
            wait_for(lambda: ask("sum(rate(toolscreen_results_total[1m]))"))
            yield ask
        finally:
            prometheus.kill()


def test_promtool_accepts_the_configuration_and_the_rules_pass_their_tests():
    assert f"{len(ALERTS)} rules found" in run_tool("promtool", "check", "config", FOLDER / "prometheus.yml")
    run_tool("promtool", "test", "rules", FOLDER / "alerts.test.yaml")
    assert all(alert["alert"] in (FOLDER / "alerts.test.yaml").read_text() for alert in ALERTS)


def test_the_metrics_in_the_manual_are_the_workers_and_deploy_names_no_other(query):
    def named(text):
        return {re.sub("_(bucket|sum|count)$", "", name) for name in re.findall(r"\btoolscreen_[a-z_]+", text)}

    scraped = named(str(query('{__name__=~"toolscreen_.+"}')))
    used = named("".join(path.read_text() for path in DEPLOY.rglob("*") if path.suffix in (".yaml", ".json")))

    assert used == scraped == named((ROOT / "docs" / "operations.md").read_text())


def test_every_label_that_an_alert_groups_by_exists(query):
    grouped = [(alert, labels) for alert in ALERTS for labels in re.findall(r"by \((.*?)\)", alert["expr"])]
    assert grouped
    for alert, labels in grouped:
        sample = query(re.search(r"toolscreen_\w+", alert["expr"])[0])[0]
        assert set(labels.split(", ")) <= sample["metric"].keys(), alert["alert"]


def test_every_panel_has_data_for_its_legend(query):
    for target in (target for panel in DASHBOARD["panels"] for target in panel["targets"]):
        expression = re.sub(r"\$__\w+", "5m", target["expr"])
        series = wait_for(lambda expression=expression: query(expression), expression)
        assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= series[0]["metric"].keys()


def test_a_worker_that_does_not_enforce_sets_off_that_alert_and_no_other(query):
    wait_for(lambda: [series["metric"]["alertname"] for series in query("ALERTS")] == ["ToolscreenNotEnforcing"])
