"""Workers on a three-node Kafka under steady load, and the faults to do to them."""

import asyncio
import itertools
import json
import random
import signal
import threading
import time
import uuid
from functools import partial

from aiokafka import AIOKafkaConsumer, TopicPartition
from confluent_kafka.admin import NewPartitions

from support.exactly_once import CONSUMERS, POLICY, numbered
from support.faulty_worker import STEPS
from support.kafka import local_cluster, wait_for
from toolscreen.kafka import client_options, connected

_RECOVERY_PATIENCE_S = 180


def three_nodes(folder):
    """Has an authorizer, which allows everything on a topic until that topic has an ACL."""
    word = uuid.uuid4().hex
    authorizer = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": "true",
        # The controllers must elect a leader before any ACL is known, so they sign in as a super user.
        "super.users": "User:node",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
        "sasl.enabled.mechanisms": "PLAIN",
        "sasl.mechanism.controller.protocol": "PLAIN",
        "listener.name.controller.plain.sasl.jaas.config": (
            "org.apache.kafka.common.security.plain.PlainLoginModule required "
            f'username="node" password="{word}" user_node="{word}";'
        ),
    }
    return local_cluster(folder, 3, properties=lambda node, defaults: authorizer)


class Storm:
    def __init__(self, cluster, kafka, *, seed, per_second, size=200, outage_s=2, workers=2, policy=POLICY, **settings):
        self.cluster, self.kafka, self.random = cluster, kafka, random.Random(seed)
        self.partitions, self.published, self._outage_s = 4, 0, outage_s
        self._per_second, self._size, self._numbers = per_second, size, itertools.count()
        self._new_worker = partial(kafka.start_worker, policy, wait=False, faulty=True, create_topics=False, **settings)
        kafka.create_topics(CONSUMERS, self.partitions)
        self.workers = [self._new_worker() for _ in range(workers)]
        self._producer = kafka.producer(**{"message.timeout.ms": 0, "topic.metadata.propagation.max.ms": 600_000})
        self._calm, self._counting = threading.Event(), threading.Lock()
        self._load = threading.Thread(target=self._publish_steadily, daemon=True)

    def __enter__(self):
        self._settle()
        self._load.start()
        return self

    def __exit__(self, *_):
        self._calm.set()
        self._load.join()

    def faults(self):
        """Every kind of fault, by name."""
        return {
            **{f"kill -9 at {step}": partial(self.kill_at, step) for step in STEPS},
            **{f"freeze at {step}": partial(self.freeze_at, step) for step in STEPS},
            "a worker joins and another leaves": self.join_and_leave,
            "kill -9 of a transaction coordinator": self.kill_coordinator,
            "kill -9 of a broker": lambda: self.kill_broker(self.random.randrange(3)),
            "the whole cluster down": self.take_cluster_down,
            "a screening process killed": partial(self.signal_screening, signal.SIGKILL),
            "a screening process hung": partial(self.signal_screening, signal.SIGSTOP),
            "aborted input": self.abort_input,
            "a partition added": self.add_partition,
        }

    def strike(self, name):
        """Does one fault, and returns the seconds from it until every partition flowed again."""
        seconds = self.faults()[name]()
        self._settle()
        return seconds

    def finish(self, at_least=0):
        self.__exit__()
        while self.published < at_least:
            self._publish(min(1000, at_least - self.published))
            self._producer.flush()
        assert self._producer.flush(_RECOVERY_PATIENCE_S) == 0
        self.caught_up()
        wait_for(self._outputs_are_stable, "the last commits' markers")

    def kill_at(self, step):
        victim = self._fault_at(step, "SIGKILL")
        victim.process.wait()
        seconds = self.caught_up()
        self.workers.append(self._new_worker())
        return seconds

    def freeze_at(self, step):
        """The others take over its partitions, and then it wakes up believing that they are still its own."""
        victim = self._fault_at(step, "SIGSTOP")
        seconds = self.caught_up()
        assignments = victim.log.count("Assigned")
        victim.process.send_signal(signal.SIGCONT)
        victim.wait_for_log("Assigned", assignments + 1)
        self.workers.append(victim)
        return seconds

    def join_and_leave(self):
        self.workers.append(self._new_worker().wait_until_ready())
        assert self.workers.pop(0).stop() == 0
        return self.caught_up()

    def kill_coordinator(self):
        async def coordinator(transactional_id):
            async with connected(self.kafka.settings) as admin:
                return await admin._client.coordinator_lookup(1, transactional_id)

        lane = f"{self.kafka.settings.worker_group}-{self.kafka.topics.results}-{self.random.randrange(4)}"
        return self.kill_broker(asyncio.run(coordinator(lane)))

    def kill_broker(self, node):
        self.cluster.kill(node)
        seconds = self.caught_up()
        self.cluster.start(node)
        self._wait_for_replicas()
        return seconds

    def take_cluster_down(self):
        self.cluster.kill(0, 1, 2)
        time.sleep(self._outage_s)
        self.cluster.start(0, 1, 2)
        seconds = self.caught_up()
        self._wait_for_replicas()
        return seconds

    def signal_screening(self, number):
        for process in self.random.choice(self.workers).screening_processes():
            process.send_signal(number)
        return self.caught_up()

    def abort_input(self):
        producer = self.kafka.producer(**{"transactional.id": f"{self.kafka.settings.topic_prefix}-publisher"})
        producer.init_transactions()
        for end in (producer.abort_transaction, producer.commit_transaction, producer.abort_transaction):
            producer.begin_transaction()
            self._send(producer, 20)
            producer.flush()
            end()
        return self.caught_up()

    def add_partition(self):
        more = NewPartitions(self.kafka.topics.results, self.partitions + 1)
        self.kafka.admin.create_partitions([more])[more.topic].result()
        wait_for(lambda: len(self._producer.list_topics(more.topic).topics[more.topic].partitions) > self.partitions)
        self.partitions += 1
        return self.caught_up()

    def caught_up(self):
        """Waits until a result published from now on has been screened on every partition. Gives the seconds."""
        began = time.monotonic()
        reports = []
        self._publish(self.partitions, on_delivery=lambda *report: reports.append(report))
        wait_for(lambda: self._producer.poll(0) >= 0 and len(reports) == self.partitions, "Kafka", _RECOVERY_PATIENCE_S)
        assert not any(error for error, _ in reports), reports
        sent = {message.partition(): message.offset() for _, message in reports}

        def screened():
            committed = self.kafka.committed(self.partitions)
            return all(committed[partition] > offset for partition, offset in sent.items())

        wait_for(screened, f"commits past {sent}", _RECOVERY_PATIENCE_S)
        return time.monotonic() - began

    def _fault_at(self, step, signal_name):
        if step in ("before_fence", "fenced"):  # only a lane that is starting passes these
            victim = self._new_worker()
            leaving = self.workers.pop(0)
            victim.arm(step, signal_name)
            assert leaving.stop() == 0
        else:
            victim = self.workers.pop(self.random.randrange(len(self.workers)))
            victim.arm(step, signal_name)
        wait_for(lambda: not victim.switch(step).exists(), f"the step {step}")
        return victim

    def _settle(self):
        for worker in self.workers:
            worker.wait_until_ready(_RECOVERY_PATIENCE_S)
            assert worker.process.poll() is None, worker.log
        self.caught_up()

    def _wait_for_replicas(self):
        def in_sync():
            topics = self._producer.list_topics(timeout=60).topics.values()
            return all(len(partition.isrs) == 3 for topic in topics for partition in topic.partitions.values())

        wait_for(in_sync, "every replica to be in sync", _RECOVERY_PATIENCE_S)

    def _outputs_are_stable(self):
        """A commit's markers reach its topics one by one, so its offset can show before its outputs do."""
        outputs = set(self.kafka.topics.all(CONSUMERS)) - {self.kafka.topics.results, self.kafka.topics.decisions}

        async def ends(isolation):
            places = [TopicPartition(topic, partition) for topic in outputs for partition in range(4)]
            async with AIOKafkaConsumer(**client_options(self.kafka.settings), isolation_level=isolation) as consumer:
                return await consumer.end_offsets(places)

        return asyncio.run(ends("read_committed")) == asyncio.run(ends("read_uncommitted"))

    def _publish_steadily(self):
        while not self._calm.wait(1):
            self._publish(self._per_second)

    def _publish(self, count, **options):
        self._send(self._producer, count, **options)
        with self._counting:
            self.published += count

    def _send(self, producer, count, **options):
        for turn in range(count):
            value = json.dumps(numbered(next(self._numbers), self._size))
            producer.produce(self.kafka.topics.results, value, partition=turn % self.partitions, **options)
        producer.poll(0)
