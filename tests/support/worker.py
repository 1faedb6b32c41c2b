"""A real worker process for tests."""

import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

from support import faulty_worker
from support.kafka import PATIENCE_S, wait_for
from toolscreen.worker.main import READY
from toolscreen_schemas import Policy

# A policy that loads quickly, for tests about Kafka and not about detection.
NO_DETECTORS = {
    "detectors": {"built_in": []},
    "rules": dict.fromkeys(["injection", "secrets", "pii", "harm", "unreadable"], "allow"),
}
# Quick to load too: it withholds `secret-123` and redacts `person-123`.
PATTERNS_ONLY = {
    "detectors": {"built_in": []},
    "rules": NO_DETECTORS["rules"] | {"secrets": "block", "pii": "redact"},
    "patterns": {"TOKEN": {"regex": r"secret-\d+", "kind": "secret"}, "MEMBER": {"regex": r"person-\d+"}},
}


def result(call_id, content="The shop opens at nine.", **fields):
    return {"call_id": call_id, "tool": "shop.hours", "content": content, **fields}


class Worker:
    """`policy` is YAML, a dict or None. A `faulty` one obeys `switch`. Other keywords are settings."""

    def __init__(self, kafka, policy=None, *, faulty=False, env=None, create_topics=True, **settings):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "worker.log")
        self.policy_file = Path(self._folder.name, "policy.yaml")
        if policy is not None:
            self.set_policy(policy)
            settings["policy"] = self.policy_file
        if create_topics:
            kafka.create_topics(Policy(**yaml.safe_load(self.policy_file.read_text())).consumers if policy else ())
        with self._log.open("wb") as log:
            program = ["-P", faulty_worker.__file__] if faulty else ["-m", "toolscreen"]
            env = kafka.env(**settings) | {"FAULTS": self._folder.name} | (env or {})
            self.process = subprocess.Popen([sys.executable, *program, "worker"], env=env, stdout=log, stderr=log)

    def switch(self, name):
        """The file that sets off a fault in support.faulty_worker."""
        return Path(self._folder.name, name)

    def arm(self, step, signal_name):
        """Makes the worker send itself this signal when it next reaches this step of a transaction."""
        self.switch("arming").write_text(signal_name)
        self.switch("arming").rename(self.switch(step))

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def set_policy(self, policy):
        self.policy_file.write_text(policy if isinstance(policy, str) else yaml.safe_dump(policy))

    def wait_for_log(self, text, count=1, timeout=PATIENCE_S):
        wait_for(
            lambda: self.log.count(text) >= count or self.process.poll() is not None, f"{text!r} in the log", timeout
        )
        assert self.log.count(text) >= count, self.log

    def wait_until_ready(self, timeout=PATIENCE_S):
        self.wait_for_log(READY, timeout=timeout)
        return self

    def screening_processes(self):
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                found += [child] * ("spawn_main" in " ".join(child.cmdline()))
        return found

    def stop(self):
        """Sends SIGTERM, and returns the exit status."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(PATIENCE_S)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        with suppress(psutil.Error):
            for child in self.screening_processes() if self.process.poll() is None else ():
                child.kill()
        self.kill()
        print(self.log[-3000:])  # pytest shows it when the test fails
        self._folder.cleanup()
