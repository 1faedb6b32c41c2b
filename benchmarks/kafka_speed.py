"""A real worker on a real Kafka: results per CPU-second, round trips, start-up and memory.

CPU time is that of the worker and all of its child processes; the broker's and the publisher's are not counted.
"""

import argparse
import asyncio
import io
import itertools
import json
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path

import psutil
from ordinary import as_records, contents

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.kafka import Kafka, local_cluster
from support.worker import NO_DETECTORS
from toolscreen.admission import Admission, Incoming
from toolscreen.client.round_trip import RoundTrip
from toolscreen.keys import Keyring
from toolscreen_schemas import Policy

PARTITIONS = 4
WARM_UP = 200
MB = 1 << 20


@contextmanager
def deployment(broker, policy, workers=1, processes=1):
    """Yields the topics, every process of the workers, and the seconds that they took to be ready."""
    kafka = Kafka(broker, processes=processes)
    try:
        kafka.create_topics(partitions=PARTITIONS)
        began = time.monotonic()
        started = [kafka.start_worker(policy, wait=False, create_topics=False) for _ in range(workers)]
        parents = [psutil.Process(worker.wait_until_ready().process.pid) for worker in started]
        yield kafka, parents, time.monotonic() - began
    finally:
        with redirect_stdout(io.StringIO()):  # the workers' logs
            kafka.close()


def family(parents):
    return [process for parent in parents for process in (parent, *parent.children())]


def cpu_seconds(parents):
    return sum(sum(process.cpu_times()[:4]) for process in family(parents))


def drain(kafka, parents, records, watch=lambda done: None):
    """Publishes in one transaction, so that the whole backlog appears at once. Gives CPU and wall seconds."""
    before = kafka.committed(PARTITIONS)
    producer = kafka.producer(**{"transactional.id": kafka.settings.topic_prefix, "transaction.timeout.ms": 900_000})
    producer.init_transactions()
    producer.begin_transaction()
    for count, record in enumerate(records, 1):
        producer.produce(kafka.topics.results, record, partition=count % PARTITIONS)
        if count % 10_000 == 0:
            producer.flush()
    producer.flush()
    cpu, began = cpu_seconds(parents), time.monotonic()
    producer.commit_transaction()
    while (done := sum(kafka.committed(PARTITIONS)) - sum(before)) < count + PARTITIONS:  # and a marker on each
        watch(done)
        time.sleep(0.1)
    return cpu_seconds(parents) - cpu, time.monotonic() - began


def throughput(label, broker, policy, records, **shape):
    with deployment(broker, policy, **shape) as (kafka, parents, ready_s):
        start_cpu_s = cpu_seconds(parents)
        drain(kafka, parents, records[:WARM_UP])
        cpu_s, wall_s = drain(kafka, parents, records[WARM_UP:])
        count = len(records) - WARM_UP
        memory = sorted((process.memory_info().rss // MB for process in family(parents)), reverse=True)
        print(f"{label}: {count / cpu_s:,.0f} per CPU-second, {count / wall_s:,.0f} per second")
        print(f"  ready in {ready_s:.1f} s ({start_cpu_s:.1f} CPU-seconds); MB per process: {memory}", flush=True)
    return count / cpu_s, count / wall_s


def in_process(records):
    admission = Admission(Policy(), Keyring.temporary())
    admission.prepare()
    admission.screen([Incoming(record) for record in records[:WARM_UP]])
    began = time.process_time()
    for first in range(WARM_UP, len(records), 256):
        admission.screen([Incoming(record) for record in records[first : first + 256]])
    return (len(records) - WARM_UP) / (time.process_time() - began)


async def round_trips(kafka, records, per_second):
    """Calls arrive at random, whether or not earlier ones have been answered. Gives each one's milliseconds."""
    chance, results = random.Random(1), [json.loads(record) for record in records]

    async def timed(screen, result, due):
        assert "timeout" not in (await screen.check(**result)).reasons
        return 1000 * (time.monotonic() - due)

    async with RoundTrip(settings=kafka.settings) as screen:
        for result in results[:WARM_UP]:
            await screen.check(**result)
        calls, due = [], time.monotonic()
        for result in results[WARM_UP:]:
            due += chance.expovariate(per_second)
            await asyncio.sleep(due - time.monotonic())
            calls.append(asyncio.create_task(timed(screen, result, due)))
        return await asyncio.gather(*calls)


def latency(broker, records, per_second):
    with deployment(broker, None) as (kafka, _, _):
        times = asyncio.run(round_trips(kafka, records[: WARM_UP + int(20 * per_second)], per_second))
    median, slow = statistics.median(times), statistics.quantiles(times, n=100)[98]
    print(f"Round trip at {per_second:.0f} per second: median {median:.0f} ms, 99th percentile {slow:.0f} ms")


def backlog(broker, records, count):
    peaks = [0] * 10
    with deployment(broker, NO_DETECTORS) as (kafka, parents, _):

        def watch(done):
            tenth = min(9, max(0, 10 * done // count))
            peaks[tenth] = max(peaks[tenth], sum(process.memory_info().rss for process in family(parents)) // MB)

        cpu_s, _ = drain(kafka, parents, itertools.islice(itertools.cycle(records), count), watch)
    print(f"Backlog of {count:,}, detectors off: {count / cpu_s:,.0f} per CPU-second; peak MB in each tenth: {peaks}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="labelled rows to take the contents from; else they are generated")
    parser.add_argument("--broker", help="an existing Kafka; else a local one is started")
    parser.add_argument("--backlog", type=int, metavar="N", help="only watch memory under a backlog of N results")
    options = parser.parse_args()
    generated = as_records(contents(None, 20_000))
    records = as_records(contents(options.corpus, 6000, seed=2))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = options.broker or stack.enter_context(local_cluster(folder)).bootstrap
        if options.backlog:
            backlog(broker, generated, options.backlog)
            return
        throughput("Detectors off, 2 KB", broker, NO_DETECTORS, generated)
        alone = in_process(records)
        print(f"Default policy, in process: {alone:,.0f} per CPU-second")
        per_cpu_second, per_second = throughput("Default policy, through Kafka", broker, None, records)
        print(f"  {per_cpu_second / alone:.0%} of the in-process figure")
        throughput("Two screening processes", broker, None, records, processes=2)
        throughput("Two workers", broker, None, records, workers=2)
        latency(broker, generated, 10)
        latency(broker, generated, per_second / 3)


if __name__ == "__main__":
    main()
