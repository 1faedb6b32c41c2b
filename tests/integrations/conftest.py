from contextlib import closing

import pytest

from support import hosts
from support.kafka import Kafka
from toolscreen import RoundTrip, Screen

POLICY = {
    "tools": {
        "send_mail": {"restore": ["EMAIL_ADDRESS", "PERSON"]},
        "take_note": {"placeholders": "pass"},
    },
}


@pytest.fixture(scope="session")
def space(broker):
    with closing(Kafka(broker)) as kafka:
        kafka.start_worker(POLICY)
        yield kafka


@pytest.fixture(scope="session")
def receipts():
    return []


@pytest.fixture(scope="session")
def screen(receipts):
    return Screen(POLICY, on_receipt=receipts.append)


@pytest.fixture(scope="session")
def round_trip(space):
    with RoundTrip(settings=space.settings, policy=POLICY, timeout=90) as trip:
        yield trip


@pytest.fixture(params=["screen", "round_trip"])
def screener(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=hosts.HOSTS)
def host(request):
    return request.param
