"""A KRaft cluster of one or more nodes on loopback, each a Java process of ours."""

import base64
import json
import socket
import subprocess
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from toolscreen.broker.jars import Progress, classpath
from toolscreen.broker.java import BrokerError, find_java

HOST = "127.0.0.1"
_START_TIMEOUT_S = 180
_JVM_FLAGS = (
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",  # starts in half the time, and is still far faster than screening
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",  # says "Kafka Server started"
)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


class LocalCluster:
    """Runs a node on each of `ports`, with its files under `data`. Nodes are numbered from 0.

    `properties` is given a node's number and its default properties, and returns those to add or replace.
    `format_arguments` go to Kafka's storage tool, such as `--add-scram`.
    """

    def __init__(
        self,
        data: Path,
        ports: Sequence[int],
        properties: Callable[[int, Mapping[str, str]], Mapping[str, str]] = lambda node, defaults: {},
        format_arguments: Sequence[str] = (),
        progress: Progress = lambda message: None,
    ) -> None:
        self.ports = list(ports)
        self.bootstrap = ",".join(f"{HOST}:{port}" for port in ports)
        self.processes: dict[int, subprocess.Popen[bytes]] = {}
        self._data = data.absolute()
        self._properties = properties
        self._format_arguments = format_arguments
        self._progress = progress
        self._java: list[str] = []

    def __enter__(self) -> Self:
        try:
            self._prepare()
            self._progress("Starting Apache Kafka")
            self.start(*range(len(self.ports)))
        except BaseException:
            self.kill(*self.processes)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, *nodes: int) -> None:
        """Starts these nodes, or starts them again, and returns when they serve clients."""
        for node in nodes:
            with self.log(node).open("wb") as log:
                command = [*self._java, "kafka.Kafka", str(self._properties_file(node))]
                self.processes[node] = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        deadline = time.monotonic() + _START_TIMEOUT_S
        for node in nodes:
            while "Kafka Server started" not in (said := self.log(node).read_text(errors="replace")):
                if self.processes[node].poll() is not None or time.monotonic() > deadline:
                    raise BrokerError(f"Kafka did not start: {_cause(said)}")
                time.sleep(0.1)

    def kill(self, *nodes: int) -> None:
        for node in nodes:
            self.processes[node].kill()
            self.processes[node].wait()

    def stop(self) -> None:
        for process in self.processes.values():
            process.terminate()
        try:
            for process in self.processes.values():
                process.wait(timeout=20)
        except subprocess.TimeoutExpired:  # the last node of several waits for a quorum that is gone
            self.kill(*self.processes)

    def log(self, node: int) -> Path:
        return self._data / f"node-{node}.log"

    def _properties_file(self, node: int) -> Path:
        return self._data / f"node-{node}.properties"

    def _prepare(self) -> None:
        java = find_java()
        with ExitStack() as held:  # held together, so that no two ports are the same
            for port in self.ports:
                try:
                    held.enter_context(socket.create_server((HOST, port)))
                except OSError as error:
                    raise BrokerError(
                        f"Cannot listen on {HOST}:{port}: {error.strerror}. Choose another with --port."
                    ) from None
            controllers = [held.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in self.ports]
        self._java = [java, *_JVM_FLAGS, "-cp", classpath(self._progress)]
        identity = self._data / "cluster-id"
        try:
            self._data.mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold unscreened results
            if not identity.exists():
                # The first byte is fixed because Kafka's tool would take an id that starts with "-" for an option.
                identity.write_bytes(base64.urlsafe_b64encode(b"t" + uuid.uuid4().bytes[1:]).rstrip(b"="))
            for node in range(len(self.ports)):
                defaults = self._defaults(node, controllers)
                properties = {**defaults, **self._properties(node, defaults)}
                self._properties_file(node).write_text("".join(f"{k}={_escaped(v)}\n" for k, v in properties.items()))
        except OSError as error:
            raise BrokerError(f"Cannot write to {self._data}: {error.strerror}. Choose another with --data.") from None
        self._progress("Preparing Kafka's storage")
        with ThreadPoolExecutor() as threads:
            list(threads.map(lambda node: self._format(node, identity.read_text()), range(len(self.ports))))

    def _format(self, node: int, cluster_id: str) -> None:
        if (self._data / f"node-{node}" / "meta.properties").exists():
            return
        arguments = ["format", "-t", cluster_id, "-c", str(self._properties_file(node)), *self._format_arguments]
        command = [*self._java, "kafka.tools.StorageTool", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode:
            raise BrokerError(f"Kafka could not prepare {self._data}: {_cause(done.stderr + done.stdout)}")

    def _defaults(self, node: int, controllers: Sequence[int]) -> dict[str, str]:
        replicas = min(3, len(self.ports))
        clients = f"PLAINTEXT://{HOST}:{self.ports[node]}"
        return {
            "process.roles": "broker,controller",
            "node.id": str(node),
            "log.dirs": str(self._data / f"node-{node}"),
            "listeners": f"{clients},CONTROLLER://{HOST}:{controllers[node]}",
            "advertised.listeners": clients,
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name": "PLAINTEXT",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": ",".join(f"{n}@{HOST}:{port}" for n, port in enumerate(controllers)),
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": str(replicas),
            "offsets.topic.num.partitions": "3",
            "transaction.state.log.replication.factor": str(replicas),
            "transaction.state.log.min.isr": str(replicas // 2 + 1),
            "transaction.state.log.num.partitions": "3",
            "transaction.abort.timed.out.transaction.cleanup.interval.ms": "2000",
            "group.coordinator.append.linger.ms": "0",  # else each transaction's offsets wait to be written
            "group.initial.rebalance.delay.ms": "0",
            "group.min.session.timeout.ms": "1000",
            "log.cleaner.dedupe.buffer.size": str(8 << 20),
        }


def _escaped(value: str) -> str:
    """A value as a Java properties file needs it, so that any folder name survives."""
    return json.dumps(value)[1:-1]


def _cause(log: str) -> str:
    lines = [line for line in log.splitlines() if line and not line.startswith("\t")]
    return "\n".join(lines[-6:]) or "it wrote no log"
