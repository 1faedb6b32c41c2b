"""What can be checked of the Compose file and the image without a Docker engine."""

import json
import tomllib
from pathlib import Path

import pytest

from support.deploy import DEPLOY, ROOT, run_tool
from toolscreen.keys import generate_key
from toolscreen.settings import Settings
from toolscreen_schemas import load_policy

SECRETS = {"TOOLSCREEN_KEY": generate_key(), "GRAFANA_PASSWORD": generate_key()}


def config(env, works=True):
    arguments = ["--file", DEPLOY / "compose.yaml", "config", "--format", "json"]
    return run_tool("docker-compose", *arguments, env=env, works=works)


@pytest.fixture(scope="module")
def services():
    return json.loads(config(SECRETS))["services"]


def test_ports_are_published_on_loopback_only(services):
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 3


@pytest.mark.parametrize("name", SECRETS)
def test_there_is_no_default_key_or_password(name):
    assert f"required variable {name} is missing" in config(SECRETS | {name: ""}, works=False)


def test_every_mounted_file_exists(services):
    mounts = [mount for service in services.values() for mount in service.get("volumes", ())]
    files = [Path(mount["source"]) for mount in mounts if mount["type"] == "bind"]
    assert len(files) == 6
    assert all(path.exists() for path in files)


def test_the_workers_variables_are_settings_that_fit_its_kafka(services):
    variables = services["worker"]["environment"]
    settings = Settings(**{name.removeprefix("TOOLSCREEN_").lower(): value for name, value in variables.items()})

    assert f"://{settings.broker}" in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    [mount] = services["worker"]["volumes"]
    assert load_policy(mount["source"] / settings.policy.relative_to(mount["target"])).mode == "enforce"


def test_the_images_context_has_all_that_the_wheel_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {*project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"], project["project"]["readme"]}
    let_in = {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}

    assert needed <= let_in
    assert all((ROOT / path).exists() for path in let_in)
