"""The short fault suite, on three nodes. `make soak` runs every fault, with default timeouts and far more results."""

from contextlib import closing

import pytest
from confluent_kafka.admin import AclBinding, AclOperation, AclPermissionType, ResourcePatternType, ResourceType

from support.exactly_once import CONSUMERS, POLICY, violations
from support.kafka import Kafka
from support.storm import Storm, three_nodes
from support.worker import result

SHORT_SET = [
    "kill -9 at fenced",
    "kill -9 at sent",
    "kill -9 at before_commit",
    "kill -9 at committing",
    "freeze at before_fence",
    "freeze at offsets_sent",
    "a worker joins and another leaves",
    "kill -9 of a transaction coordinator",
    "the whole cluster down",
    "a screening process killed",
    "aborted input",
    "a partition added",
]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with three_nodes(tmp_path_factory.mktemp("cluster")) as nodes:
        yield nodes
        nodes.kill(0, 1, 2)


@pytest.fixture
def kafka(cluster):
    with closing(Kafka(cluster.bootstrap, session_timeout_s=2)) as space:
        yield space


@pytest.mark.timeout(900)
def test_each_result_is_routed_once_and_in_order_whatever_fails(cluster, kafka):
    with Storm(cluster, kafka, seed=1, per_second=40) as storm:
        for fault in storm.random.sample(SHORT_SET, len(SHORT_SET)):
            print(f"{fault}: flowing again after {storm.strike(fault):.1f} s")
        storm.finish()
    assert len(kafka.read(kafka.topics.receipts)) > storm.published / 2
    assert violations(kafka) == {}


def test_results_wait_for_a_refused_topic_and_are_then_withheld(kafka):
    kafka.create_topics(CONSUMERS)
    closed = kafka.topics.agent_topic("admitted", "support")
    rule = (ResourceType.TOPIC, closed, ResourcePatternType.LITERAL, "User:*", "*")
    everything, no_writing = (
        AclBinding(*rule, AclOperation.ALL, AclPermissionType.ALLOW),
        AclBinding(*rule, AclOperation.WRITE, AclPermissionType.DENY),
    )
    for created in kafka.admin.create_acls([everything, no_writing]).values():
        created.result()
    worker = kafka.start_worker(POLICY, outage_pause_s=1)
    kafka.publish(result("c1", consumers=CONSUMERS))

    receipts = {receipt["consumer"]: receipt for receipt in kafka.read(kafka.topics.receipts, count=2)}
    assert (receipts["default"]["outcome"], receipts["support"]["reasons"]) == ("admitted", ["undeliverable"])
    assert worker.log.count(f"Cannot write to {closed}") > 1
    assert len(kafka.read(kafka.topics.admitted, count=1)) == 1
    assert len(kafka.read(kafka.topics.quarantined, kafka.topics.agent_topic("notices", "support"), count=2)) == 2
