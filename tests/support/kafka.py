"""A real Kafka for tests, written and read by a client that toolscreen does not use: confluent-kafka."""

import asyncio
import json
import os
import shutil
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient

from toolscreen.broker import BrokerError, LocalCluster, free_port
from toolscreen.broker.java import find_java
from toolscreen.kafka import Topics, client_options, create_topics
from toolscreen.keys import generate_key
from toolscreen.settings import Settings

PATIENCE_S = 90


def docker_answers():
    return shutil.which("docker") and subprocess.run(["docker", "info"], capture_output=True).returncode == 0


def local_cluster(folder, nodes=1, **options):
    """A LocalCluster on free ports, to be entered. Without Java the test is skipped, or under CI fails."""
    try:
        find_java()
    except BrokerError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return LocalCluster(folder, [free_port() for _ in range(nodes)], **options)


def wait_for(condition, what="the condition", timeout=PATIENCE_S):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.1)
    return value


class Kafka:
    """A topic prefix and a key of one's own on a cluster. Keywords are further settings."""

    def __init__(self, broker, **settings):
        self.key = generate_key()
        self._values = {"broker": broker, "topic_prefix": f"t{uuid.uuid4().hex[:10]}", "key": self.key, **settings}
        self.settings = Settings(**self._values)
        self.topics = Topics.of(self.settings)
        self.client_config = {"bootstrap.servers": broker, "log_level": 0, "reconnect.backoff.max.ms": 500}
        self.admin = AdminClient(self.client_config)
        self._closers, self._watcher = [], None

    def env(self, **settings):
        """The environment in which a toolscreen command uses these topics."""
        values = {f"TOOLSCREEN_{name.upper()}": str(value) for name, value in (self._values | settings).items()}
        return os.environ | values

    def create_topics(self, consumers=(), partitions=1):
        with ThreadPoolExecutor(1) as thread:  # so that async tests can call it too
            thread.submit(asyncio.run, create_topics(self.settings, consumers, partitions)).result()

    def producer(self, **config):
        return Producer({**self.client_config, "enable.idempotence": True, "message.max.bytes": 64 << 20, **config})

    def publish(self, *values, topic=None, config=None, **fields):
        """Sends dicts as JSON, and bytes or None as they are. `fields` are key, headers or partition."""
        producer, reports = self.producer(**config or {}), []
        for value in values:
            encoded = json.dumps(value).encode() if isinstance(value, dict) else value
            producer.produce(topic or self.topics.results, encoded, on_delivery=lambda *r: reports.append(r), **fields)
        assert producer.flush(PATIENCE_S) == 0
        assert not any(error for error, _ in reports), reports[0]
        return [f"{message.topic()}:{message.partition()}:{message.offset()}" for _, message in reports]  # result ids

    async def publish_with_header_key(self, key, *values, codec=0):
        """Sends a batch whose header key is any bytes, which no client's public interface allows."""

        class Raw(str):
            def encode(self, *_):
                return key

        async with AIOKafkaProducer(**client_options(self.settings)) as producer:
            batch = producer.create_batch()
            batch._builder = _DefaultRecordBatchBuilderPy(2, codec, 0, -1, -1, -1, 1 << 20)
            for value in values:
                batch.append(key=None, value=value, timestamp=None, headers=[(Raw(), b"\xfe"), ("good", b"1")])
            await (await producer.send_batch(batch, self.topics.results, partition=0))

    def messages(self, *topics, count=0, timeout=PATIENCE_S, isolation="read_committed"):
        """Yields every committed message of these topics, waiting until there are at least `count`."""
        config = {"group.id": "unused", "enable.auto.commit": False, "enable.partition.eof": True}
        config |= {"isolation.level": isolation, "fetch.wait.max.ms": 50, "fetch.queue.backoff.ms": 20}
        with closing(Consumer(self.client_config | config)) as consumer:
            known = consumer.list_topics(timeout=timeout).topics
            unread = {(topic, partition) for topic in topics for partition in known[topic].partitions}
            consumer.assign([TopicPartition(*place, OFFSET_BEGINNING) for place in unread])
            deadline, seen = time.monotonic() + timeout, 0
            while unread or seen < count:
                assert time.monotonic() < deadline, f"{seen} of {count} records came on {topics}"
                if (message := consumer.poll(0.2)) is None:
                    continue
                if not message.error():
                    seen += 1
                    unread.add((message.topic(), message.partition()))
                    yield message
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    unread.discard((message.topic(), message.partition()))
                elif message.error().fatal():
                    raise KafkaException(message.error())

    def read(self, *topics, count=0, timeout=PATIENCE_S):
        """As `messages`, but a list of the JSON values."""
        return [json.loads(message.value()) for message in self.messages(*topics, count=count, timeout=timeout)]

    def committed(self, partitions):
        """The workers' offset on each of the first `partitions` of the results topic; 0 where Kafka does not say."""
        if self._watcher is None:
            config = {"group.id": self.settings.worker_group, "enable.auto.commit": False}
            self._watcher = Consumer(self.client_config | config | {"isolation.level": "read_uncommitted"})
            self._closers.append(self._watcher.close)
        places = [TopicPartition(self.topics.results, partition) for partition in range(partitions)]
        try:
            return [max(0, place.offset) for place in self._watcher.committed(places, timeout=2)]
        except KafkaException:
            return [0] * partitions

    def start_worker(self, policy=None, wait=True, **options):
        """Starts a real worker process (see support.worker) and any missing topics. It is stopped with these topics."""
        from support.worker import Worker

        worker = Worker(self, policy, **options)
        self._closers.append(worker.close)
        return worker.wait_until_ready() if wait else worker

    def close(self):
        for close in self._closers:
            close()
        names = [name for name in self.admin.list_topics(timeout=30).topics if self.settings.topic_prefix in name]
        for deletion in self.admin.delete_topics(names).values() if names else ():
            deletion.exception()
