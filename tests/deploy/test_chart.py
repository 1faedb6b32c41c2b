import json
import os
import tomllib

import kubernetes_validate
import pytest
import yaml

from support.deploy import ALERTS, DASHBOARD, DEPLOY, ROOT, run_tool
from support.kafka import wait_for
from support.telemetry import Endpoints
from support.worker import PATTERNS_ONLY, result
from toolscreen.review.console.access import Access
from toolscreen.settings import Settings
from toolscreen_schemas import parse_policy

CHART = DEPLOY / "helm" / "toolscreen"
NO_CLUSTER = {"KUBECONFIG": os.devnull}
LEAST = {"image": {"repository": "example/toolscreen"}, "secretName": "worker", "settings": {"broker": "kafka:9093"}}
EVERYTHING = LEAST | {
    "settings": {"broker": "kafka:9093", "max_record_bytes": 16 << 20, "tls": True},
    "tlsSecretName": "tls",
    "serviceAccountName": "screen",
    "env": {"OTEL_TRACES_SAMPLER_ARG": 0.01},
    "podLabels": {"team": "agents"},
    "podAnnotations": {"note": "yes"},
    "tolerations": [{"key": "cpu", "operator": "Exists"}],
    "autoscaling": {"enabled": True, "prometheusUrl": "http://prometheus:9090"},
    "monitoring": {"enabled": True, "dashboard": True, "labels": {"release": "metrics"}},
    "console": {"enabled": True, "secretName": "reviewer"},
}


@pytest.fixture
def helm(tmp_path):
    def run(values, *arguments, works=True):
        (tmp_path / "values.json").write_text(json.dumps(values))
        return run_tool("helm", *arguments, CHART, "--values", tmp_path / "values.json", env=NO_CLUSTER, works=works)

    return run


@pytest.fixture
def render(helm):
    def objects(values):
        documents = filter(None, yaml.safe_load_all(helm(values, "template", "eu")))
        return {(one["kind"], one["metadata"]["name"].removeprefix("eu-toolscreen")): one for one in documents}

    return objects


def pod(objects, component):
    return objects["Deployment", f"-{component}"]["spec"]["template"]


def test_the_chart_passes_helms_lint_and_kubernetes_schemas(helm, render):
    helm(EVERYTHING, "lint", "--strict")
    built_in = [one for one in render(EVERYTHING).values() if "." not in one["apiVersion"]]
    assert len(built_in) == 6
    for one in built_in:
        kubernetes_validate.validate(one, kubernetes_validate.latest_version(), strict=True)


def test_by_default_there_are_only_workers(render):
    objects = render(LEAST)

    assert objects.keys() == {("ConfigMap", ""), ("Deployment", "-worker"), ("PodDisruptionBudget", "-worker")}
    assert parse_policy(objects["ConfigMap", ""]["data"]["policy.yaml"]).mode == "enforce"
    selected = objects["PodDisruptionBudget", "-worker"]["spec"]["selector"]["matchLabels"]
    assert selected == pod(objects, "worker")["metadata"]["labels"]


@pytest.mark.parametrize(("component", "secret"), [("worker", "worker"), ("console", "reviewer")])
def test_each_pod_is_confined_and_has_valid_settings(render, tmp_path, component, secret):
    objects = render(EVERYTHING)
    spec = pod(objects, component)["spec"]
    [container] = spec["containers"]

    assert spec["securityContext"]["runAsNonRoot"]
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert container["resources"]["limits"].keys() == {"cpu", "memory"}
    assert container["envFrom"] == [{"secretRef": {"name": secret}}]
    (tmp_path / "settings").write_text(objects["ConfigMap", ""]["data"][f"{component}.yaml"])
    assert Settings.load(tmp_path / "settings").max_record_bytes == 16 << 20


def test_the_console_accepts_the_charts_address(render, tmp_path):
    (tmp_path / "settings").write_text(render(EVERYTHING)["ConfigMap", ""]["data"]["console.yaml"])
    links = []
    Access(Settings.load(tmp_path / "settings"), "reviewer", links.append).start(8642)
    assert links[0].startswith("http://localhost:8642/")


def test_the_options_carry_the_alerts_and_the_dashboard_and_leave_replicas_to_the_scaler(render):
    objects = render(EVERYTHING)

    assert objects["PrometheusRule", ""]["spec"]["groups"][0]["rules"] == ALERTS
    assert json.loads(objects["ConfigMap", "-dashboard"]["data"]["toolscreen.json"]) == DASHBOARD
    assert "replicas" not in objects["Deployment", "-worker"]["spec"]
    assert objects["ScaledObject", "-worker"]["spec"]["scaleTargetRef"] == {"name": "eu-toolscreen-worker"}


def test_changed_settings_restart_the_workers_and_a_changed_policy_does_not(render):
    before = pod(render(LEAST), "worker")
    assert pod(render(LEAST | {"policy": "mode: observe"}), "worker") == before
    assert pod(render(LEAST | {"settings": {"broker": "other:9093"}}), "worker") != before


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"image": {"repository": ""}}, "image.repository is required"),
        ({"secretName": ""}, "worker's secretName is required"),
        ({"settings": {"broker": ""}}, "settings.broker is required"),
        ({"settings": {"broker": "kafka", "key": "0"}}, "put TOOLSCREEN_KEY in the Secret"),
        ({"console": {"enabled": True}}, "console's secretName is required"),
        ({"autoscaling": {"enabled": True}}, "prometheusUrl is required"),
    ],
)
def test_a_missing_or_unsafe_value_is_named(helm, values, complaint):
    assert complaint in helm(LEAST | values, "template", works=False)


def test_a_worker_with_the_charts_files_passes_its_probes(render, kafka, tmp_path):
    settings = {"broker": kafka.settings.broker, "max_record_bytes": 1000}
    objects = render(LEAST | {"settings": settings, "policy": yaml.safe_dump(PATTERNS_ONLY)})
    for name, text in objects["ConfigMap", ""]["data"].items():
        (tmp_path / name).write_text(text.replace("/etc/toolscreen/config", str(tmp_path)))
    [container], endpoints = pod(objects, "worker")["spec"]["containers"], Endpoints()
    assert container["args"] == ["worker", "--config", "/etc/toolscreen/config/worker.yaml"]

    kafka.start_worker(config=tmp_path / "worker.yaml", http_port=endpoints.port)
    kafka.publish(result("c", "person-1"), result("c", "x" * 1000))

    assert [r["reasons"][-1] for r in kafka.read(kafka.topics.receipts, count=2)] == ["pii", "too_large"]
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        wait_for(lambda probe=probe: endpoints.get(container[probe]["httpGet"]["path"]).status_code == 200)


def test_the_chart_is_for_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version
