"""`Publisher`, `subscribe` and `RoundTrip`, with a real broker and worker."""

import asyncio
import itertools
import json
import subprocess
import sys
import uuid
from contextlib import aclosing, closing

import pytest
from confluent_kafka.admin import NewPartitions

from support.kafka import Kafka, local_cluster, wait_for
from support.worker import PATTERNS_ONLY
from toolscreen import KafkaProblem, Publisher, RoundTrip, subscribe, subscribe_sync
from toolscreen.broker import free_port
from toolscreen.client.inbox import Inbox

CONSUMERS = ("support", "ordered", "traced", "acks")
POLICY = PATTERNS_ONLY | {"consumers": {name: {} for name in CONSUMERS}}


@pytest.fixture(scope="module")
def live(module_kafka):
    module_kafka.create_topics(CONSUMERS, partitions=2)
    module_kafka.start_worker(POLICY)
    return module_kafka


def delivery(result_id, content, **fields):
    about = {"call_id": "c", "tool": "t", "consumer": "default", "execution": "succeeded", "reasons": []}
    return {"result_id": result_id, "outcome": "admitted", "enforced": True, "content": content, **about, **fields}


async def take(count, *arguments, **options):
    taken = []
    async with aclosing(subscribe(*arguments, **options)) as deliveries:
        async for each in deliveries:
            taken.append(each)
            if len(taken) == count:
                break
    return taken


async def test_a_subscriber_gets_all_three_kinds_and_a_sessions_order(live):
    contents = ["secret-1", "person-1", *range(30)]
    async with Publisher(settings=live.settings) as publisher:
        ids = [await publisher.publish(tool="t", content=c, session_id="s", consumers=["ordered"]) for c in contents]
    got = await take(len(ids), "ordered", settings=live.settings)
    outcomes = {each.result_id: each.outcome for each in got}
    assert [outcomes[result_id] for result_id in ids] == ["withheld", "redacted"] + ["admitted"] * 30
    assert [each.content for each in got if each.outcome == "admitted"] == list(range(30))


def test_only_what_was_handled_is_acknowledged(live):
    with Publisher(live.settings.broker, topic_prefix=live.settings.topic_prefix) as publisher:
        for number in range(4):
            publisher.publish_sync(tool="t", content=number, session_id="s", consumers=["acks"])
    with pytest.raises(ZeroDivisionError), closing(subscribe_sync("acks", settings=live.settings)) as deliveries:
        for each in deliveries:
            1 / (each.content - 2)
    with closing(subscribe_sync("acks", settings=live.settings)) as deliveries:
        assert [each.content for each in itertools.islice(deliveries, 2)] == [2, 3]


async def test_a_subscriber_sees_no_aborted_record_and_skips_what_is_no_delivery(kafka):
    kafka.create_topics()
    producer = kafka.producer(**{"transactional.id": uuid.uuid4().hex})
    producer.init_transactions()
    producer.begin_transaction()
    producer.produce(kafka.topics.admitted, json.dumps(delivery("r:0:0", "aborted")))
    producer.flush()
    producer.abort_transaction()
    kafka.publish(b"junk", None, delivery("r:0:0", "committed"), topic=kafka.topics.admitted, key=b"k")
    assert [each.content for each in await take(1, settings=kafka.settings)] == ["committed"]


def test_the_trace_goes_from_the_publisher_to_the_subscriber(live):
    program = """
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from toolscreen import Publisher, subscribe_sync
trace.set_tracer_provider(TracerProvider())
with trace.get_tracer("app").start_as_current_span("tool") as span:
    Publisher().publish_sync(tool="t", content="fine", consumers=["traced"])
for delivery in subscribe_sync("traced"):
    received = trace.get_current_span(delivery.trace_context)
    assert received.get_span_context().trace_id == span.get_span_context().trace_id
    assert received.name.startswith("receive ")
    break
"""
    ran = subprocess.run([sys.executable, "-c", program], env=live.env(), capture_output=True, text=True, timeout=200)
    assert (ran.returncode, ran.stderr) == (0, "")


async def test_failures_to_publish_name_their_cure(kafka):
    with pytest.raises(KafkaProblem, match="toolscreen broker"):
        await Publisher(f"127.0.0.1:{free_port()}").publish(tool="t", content="")
    async with Publisher(settings=kafka.settings) as publisher:
        with pytest.raises(KafkaProblem, match="toolscreen topics create"):
            await publisher.publish(tool="t", content="")
        kafka.create_topics()
        with pytest.raises(KafkaProblem, match="takes at most"):
            await publisher.publish(tool="t", content="x" * (17 << 20))
        assert await publisher.publish(tool="t", content="") == f"{kafka.topics.results}:0:0"


def test_many_processes_with_thousands_in_flight_and_one_call_id_get_their_own(live):
    program = """
import asyncio, os
from toolscreen import RoundTrip
async def main():
    trip, mine = RoundTrip(timeout=200), [[os.getpid(), n] for n in range(1500)]
    got = await asyncio.gather(*(trip.check(tool="t", call_id="c", session_id=f"s{c[1] % 7}", content=c) for c in mine))
    assert [delivery.content for delivery in got] == mine
asyncio.run(main())
"""
    agents = [subprocess.Popen([sys.executable, "-c", program], env=live.env()) for _ in range(3)]
    assert [agent.wait(250) for agent in agents] == [0, 0, 0]


def test_a_round_trip_serves_one_consumer_from_any_loop(live):
    with RoundTrip(settings=live.settings, consumer="support", timeout=90) as trip:
        got = [asyncio.run(trip.check(tool="t", content=content)) for content in ("fine", "person-1")]
        got += [trip.check_sync(tool="t", content=content) for content in ("secret-1", object(), "x" * (17 << 20))]
    assert [each.reasons[:1] for each in got] == [[], ["pii"], ["secret"], ["malformed"], ["too_large"]]
    assert {each.consumer for each in got} == {"support"}


async def test_a_delivery_that_overtakes_the_answer_to_its_send_is_kept_and_no_longer():
    inbox, early = Inbox(), json.dumps(delivery("r:0:1", "")).encode()
    with inbox.sending():
        inbox.arrive(early)
        inbox.arrive(json.dumps(delivery("r:0:2", "")).encode())
        assert inbox.expect("r:0:1").result() == early
    assert not inbox.expect("r:0:2").done()


async def test_a_timeout_gives_a_notice_and_the_late_or_released_delivery_can_be_fetched(kafka):
    kafka.create_topics()
    async with RoundTrip(settings=kafka.settings, timeout=1) as trip:
        while (notice := await trip.check(tool="t", content="late", execution="succeeded")).reasons != ["timeout"]:
            pass  # a loaded machine may take that second to connect
        assert notice.outcome == "withheld" and "The tool ran" in notice.content and "late" not in notice.content
        assert await trip.fetch(notice.result_id) is None
        kafka.publish(
            delivery(notice.result_id, "late"), delivery(f"{notice.result_id}0", "x"), topic=kafka.topics.admitted
        )
        assert (await trip.fetch(notice.result_id)).content == "late"
        kafka.publish(delivery(notice.result_id, "released", stage="review"), topic=kafka.topics.redacted)
        assert trip.fetch_sync(notice.result_id).content == "released"


async def test_a_round_trip_follows_partitions_that_are_added(kafka):
    kafka.create_topics()
    async with RoundTrip(settings=kafka.settings, timeout=90) as trip:
        waiting = asyncio.create_task(trip.check(tool="t", content=""))
        await asyncio.to_thread(kafka.read, kafka.topics.results, count=1)
        kafka.admin.create_partitions([NewPartitions(kafka.topics.admitted, 2)])[kafka.topics.admitted].result()
        wait_for(
            lambda: len(kafka.admin.list_topics(kafka.topics.admitted).topics[kafka.topics.admitted].partitions) == 2
        )
        kafka.publish(delivery(f"{kafka.topics.results}:0:0", "found"), topic=kafka.topics.admitted, partition=1)
        assert (await waiting).content == "found"


def test_a_round_trip_gives_notices_while_the_broker_is_down_and_then_works_again(tmp_path):
    with local_cluster(tmp_path) as cluster, closing(Kafka(cluster.bootstrap)) as kafka:
        kafka.start_worker(PATTERNS_ONLY)
        with RoundTrip(settings=kafka.settings, timeout=2) as trip:

            def works():
                return trip.check_sync(tool="t", content="fine").content == "fine"

            wait_for(works, "a first delivery")
            cluster.kill(0)
            assert trip.check_sync(tool="t", content="fine").reasons == ["unavailable"]
            cluster.start(0)
            wait_for(works, "a delivery after the restart", timeout=200)
