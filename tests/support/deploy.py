"""The files in deploy/, and the real tools that check them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
ALERTS = yaml.safe_load((DEPLOY / "prometheus" / "alerts.yaml").read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((DEPLOY / "grafana" / "dashboard.json").read_text())


def tool(name):
    """Without it the test is skipped, or under CI fails."""
    found = shutil.which(name, path=ROOT / ".tools" / "bin") or shutil.which(name)
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is missing: run .ci/tools")


def run_tool(name, *arguments, env=None, works=True):
    """Its output, or if it should not work, its complaint."""
    done = subprocess.run([tool(name), *arguments], env=os.environ | (env or {}), capture_output=True, text=True)
    assert (done.returncode == 0) == works, done.stdout + done.stderr
    return done.stdout if works else done.stderr
