import os
from contextlib import closing

import pytest


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_outside():
    """A developer's own TOOLSCREEN_* and OTEL_* variables must not point the tests at a real deployment."""
    ours = ("TOOLSCREEN_TEST_", "TOOLSCREEN_MAVEN_")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("TOOLSCREEN_", "OTEL_")) and not name.startswith(ours):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """A real Kafka's address: the cluster in TOOLSCREEN_TEST_BROKER, else one in Docker, else the local one."""
    from support.kafka import docker_answers, local_cluster

    if named := os.environ.get("TOOLSCREEN_TEST_BROKER"):
        yield named
    elif docker_answers():
        from testcontainers.community.kafka import KafkaContainer

        with KafkaContainer().with_kraft().with_env("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000") as container:
            yield container.get_bootstrap_server()
    else:
        with local_cluster(tmp_path_factory.mktemp("kafka")) as cluster:
            yield cluster.bootstrap


@pytest.fixture
def kafka(broker):
    """Topics of this test's own on the real Kafka. Call `create_topics` first."""
    from support.kafka import Kafka

    with closing(Kafka(broker)) as space:
        yield space


@pytest.fixture(scope="module")
def module_kafka(broker):
    """As `kafka`, for a module whose tests share one worker."""
    from support.kafka import Kafka

    with closing(Kafka(broker)) as space:
        yield space
