import hashlib
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from support.kafka import Kafka, local_cluster
from toolscreen.broker import BrokerError, LocalCluster, jars
from toolscreen.broker.java import find_java

SETTINGS_XML = """<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <servers><server><id>ours</id><username>build</username><password>a/b</password></server></servers>
  <mirrors>
    <mirror><id>other</id><mirrorOf>*,!central</mirrorOf><url>https://other.example</url></mirror>
    <mirror><id>ours</id><mirrorOf>*</mirrorOf><url>https://mirror.example/maven/</url></mirror>
  </mirrors>
</settings>"""


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A Maven mirror that serves one jar."""
    jar = tmp_path / "mirror/example/thing/1/thing-1.jar"
    jar.parent.mkdir(parents=True)
    jar.write_bytes(b"the jar")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")) as web:
        monkeypatch.setenv("TOOLSCREEN_MAVEN_MIRROR", f"http://127.0.0.1:{web.server_port}")
        threading.Thread(target=web.serve_forever, args=[0.02]).start()
        yield
        web.shutdown()


def test_a_jar_comes_from_the_mirror_and_must_match_its_sum(mirror, tmp_path):
    target = tmp_path / "cache/thing.jar"
    with pytest.raises(BrokerError, match="pinned SHA-256"):
        jars.fetch("example:thing:1", hashlib.sha256(b"another jar").hexdigest(), target)
    with pytest.raises(BrokerError, match="Cannot fetch example:thing:2"):
        jars.fetch("example:thing:2", "", target)
    assert not list(target.parent.iterdir())
    jars.fetch("example:thing:1", hashlib.sha256(b"the jar").hexdigest(), target)
    assert target.read_bytes() == b"the jar"


def test_the_mirror_in_mavens_settings_is_used_with_its_credentials(tmp_path, monkeypatch):
    monkeypatch.delenv("TOOLSCREEN_MAVEN_MIRROR", raising=False)
    assert jars.maven_mirror(tmp_path / "settings.xml") is None
    (tmp_path / "settings.xml").write_text(SETTINGS_XML)
    assert jars.maven_mirror(tmp_path / "settings.xml") == "https://build:a%2Fb" + "@mirror.example/maven"


def test_without_java_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(BrokerError, match=r"needs Java 17.*apt install"):
        find_java.__wrapped__()


@contextmanager
def broker_command(port, data):
    command = [sys.executable, "-m", "toolscreen", "broker", "--port", str(port), "--data", data]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert f"ready on 127.0.0.1:{port}" in process.stdout.readline()
            (java,) = psutil.Process(process.pid).children()
            yield java
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    assert not java.is_running()


def test_the_broker_listens_on_loopback_only_and_keeps_its_records(tmp_path):
    (port,) = local_cluster(tmp_path).ports
    data = tmp_path / "my data é"
    with broker_command(port, data) as java:
        assert {c.laddr.ip for c in java.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
        with pytest.raises(BrokerError, match="Choose another with --port"), LocalCluster(tmp_path, [port]):
            pass
        kafka = Kafka(f"127.0.0.1:{port}")
        kafka.create_topics()
        kafka.publish({"kept": True})
    with broker_command(port, data), closing(kafka):
        assert kafka.read(kafka.topics.results, count=1) == [{"kept": True}]
