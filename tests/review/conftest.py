from contextlib import closing

import pytest

from support.kafka import Kafka
from support.review import POLICY, Quarantine
from toolscreen.review.index import index_path


@pytest.fixture(scope="session")
def quarantine(broker):
    """One worker for all of these tests. Each looks only at the results that it published."""
    with closing(Kafka(broker)) as kafka:
        kafka.create_topics(POLICY["consumers"], partitions=2)
        yield Quarantine(kafka, kafka.start_worker(POLICY))
        for file in index_path(kafka.settings).parent.glob(f"{index_path(kafka.settings).name}*"):
            file.unlink()
