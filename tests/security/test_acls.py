"""What each role may and may not do, tried with a client that toolscreen does not use."""

import subprocess
from contextlib import closing

import pytest
from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    ConsumerGroupTopicPartitions,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient

from support.kafka import PATIENCE_S, Kafka, wait_for
from support.secured import ACLS, ROLES, apply_acls, bindings
from toolscreen.kafka import Topics
from toolscreen.settings import Settings

DEFAULTS = {"admitted", "redacted", "notices"}
SUPPORTS = {f"{kind}.support" for kind in DEFAULTS}
ALL = DEFAULTS | SUPPORTS | {"results", "quarantined", "receipts", "decisions"}
MAY_READ_AND_WRITE = {
    "admin": (set(), set()),
    "worker": ({"results", "decisions", "quarantined"}, ALL - {"results"}),
    "publisher": (set(), {"results"}),
    "agent": (DEFAULTS, set()),
    "helpdesk": (SUPPORTS, set()),
    "reviewer": ({"quarantined", "receipts"}, {"decisions"}),
    "recorder": (set(), {"quarantined", "receipts"}),
    "auditor": ({"receipts"}, set()),
}


@pytest.fixture(scope="module")
def space(secured):
    with closing(Kafka(secured.cluster.bootstrap)) as kafka:
        apply_acls(kafka)
        kafka.create_topics(["support"])
        for topic in kafka.topics.all(["support"]):
            kafka.publish(b"{}", topic=topic)
        yield kafka


def signed_in(secured, user):
    values = secured.settings("clear", user)
    return {
        "bootstrap.servers": values["broker"],
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": values["sasl_mechanism"],
        "sasl.username": user,
        "sasl.password": values["sasl_password"],
        "log_level": 0,
    }


def allowed(error):
    assert error is None or error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED, error
    return error is None


@pytest.mark.parametrize("user", ROLES)
def test_a_role_reads_its_own_topics_and_no_others(secured, space, user):
    prefix, answers = f"{space.settings.topic_prefix}.", {}
    config = signed_in(secured, user) | {"group.id": "unused", "enable.auto.commit": False}
    with closing(Consumer(config)) as consumer:
        for kind in ALL:
            if error := consumer.list_topics(prefix + kind, timeout=PATIENCE_S).topics[prefix + kind].error:
                answers[kind] = allowed(error)
        consumer.assign([TopicPartition(prefix + kind, 0, OFFSET_BEGINNING) for kind in ALL - answers.keys()])

        def all_answered():
            for message in consumer.consume(100, 0.1):
                if message.topic():
                    answers.setdefault(message.topic().removeprefix(prefix), allowed(message.error()))
            return answers.keys() == ALL

        wait_for(all_answered)

    assert {kind for kind in ALL if answers[kind]} == MAY_READ_AND_WRITE[user][0]


@pytest.mark.parametrize("user", ROLES)
def test_a_role_writes_its_own_topics_and_no_others(secured, space, user):
    producer, answers = Producer(signed_in(secured, user)), {}
    for kind in ALL:
        try:
            topic = f"{space.settings.topic_prefix}.{kind}"
            producer.produce(topic, b"{}", on_delivery=lambda error, _, kind=kind: answers.update({kind: error}))
        except KafkaException as refusal:
            answers[kind] = refusal.args[0]
    assert producer.flush(PATIENCE_S) == 0

    assert {kind for kind in ALL if allowed(answers[kind])} == MAY_READ_AND_WRITE[user][1]


@pytest.mark.parametrize(
    ("user", "group", "may"),
    [
        ("helpdesk", "agents.support.main", True),
        ("helpdesk", "agents.support-eu.main", False),
        ("helpdesk", "agents.default.main", False),
        ("helpdesk", "worker", False),
        ("reviewer", "worker", False),
    ],
)
def test_a_role_moves_only_its_own_groups_offsets(secured, space, user, group, may):
    topic = space.topics.receipts if user == "reviewer" else space.topics.agent_topic("admitted", "support")
    admin = AdminClient(signed_in(secured, user))
    offsets = ConsumerGroupTopicPartitions(f"{space.settings.topic_prefix}.{group}", [TopicPartition(topic, 0, 1)])

    def commit():
        [answer] = admin.alter_consumer_group_offsets([offsets]).values()
        error = answer.exception().args[0] if answer.exception() else answer.result().topic_partitions[0].error
        name = error.name() if error else "done"
        return "COORDINATOR" not in name and name  # a new broker's coordinator takes a moment

    assert wait_for(commit) == ("done" if may else "GROUP_AUTHORIZATION_FAILED")


def test_only_the_worker_has_its_transactional_ids(secured, space):
    producer = Producer(signed_in(secured, "publisher") | {"transactional.id": f"{space.settings.worker_group}-0"})
    with pytest.raises(KafkaException, match="TRANSACTIONAL_ID_AUTHORIZATION_FAILED"):
        producer.init_transactions(PATIENCE_S)


def test_a_command_that_an_acl_refuses_says_so(secured, space, command):
    env = space.env(**secured.settings("clear", "reviewer"))
    assert "hides it from this user" in command(env, "tail", "admitted", "--no-follow", status=1)
    assert "TopicAuthorizationFailed" in command(env, "tail", "results", "--no-follow", status=1)


def test_the_script_follows_renamed_topics(space):
    names = {f"topic_{kind}": f"our-{kind}" for kind in ALL - SUPPORTS}
    granted = {binding.name for binding in bindings("worker:a,b", "User:w", space.env(group="screens", **names))}
    assert granted == {*Topics.of(Settings(**names)).all(["a", "b"]), "screens", "screens-"}


@pytest.mark.parametrize("arguments", [[], ["agent"], ["agents", "User:a"], ["agent:a,b", "User:a"], ["agent", "a"]])
def test_a_wrong_call_grants_nothing(space, arguments):
    done = subprocess.run([ACLS, *arguments], env=space.env() | {"KAFKA_ACLS": "echo"}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Usage")
