"""CPU time that screening adds to one tool call, through each way of connecting an agent.

Each framework runs a scripted agent bare and then screened, and the difference is given. For the proxy it is the
proxy process's own time; for the round trip, the agent's process without the worker (see kafka_speed.py for that).
"""

import argparse
import asyncio
import gc
import io
import random
import statistics
import sys
import time
from contextlib import closing, redirect_stdout
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters
from ordinary import as_records, generate

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import hosts
from support.kafka import Kafka
from toolscreen import Policy, RoundTrip, Screen
from toolscreen.admission import Admission, Incoming
from toolscreen.integrations.parts import as_text
from toolscreen.keys import Keyring

SIZES = {"2 KB": (2000, 36), "200 KB": (200_000, 6)}  # bytes, and results in a run
SHAPES = ("prose", "json", "logs")
CALLS_PER_RUN = 6  # a framework's own cost grows with the history, which would drown the difference


def contents(size, count, seed):
    chance = random.Random(seed)
    return [generate(SHAPES[number % len(SHAPES)], size, chance) for number in range(count)]


async def cpu_ms(work, batch, clock=time.process_time):
    began = clock()
    await work(batch)
    return 1000 * (clock() - began) / len(batch)


async def report(label, work, bare=None, clock=time.process_time):
    for each in filter(None, (work, bare)):
        await each(contents(2000, CALLS_PER_RUN, seed=0))
    gc.freeze()  # or a full collection over six frameworks' objects lands on one unlucky row
    cells = []
    for size, count in SIZES.values():
        batches = [contents(size, count, seed) for seed in (1, 2, 3)]
        costs = [await cpu_ms(work, batch, clock) - (await cpu_ms(bare, batch) if bare else 0) for batch in batches]
        cells.append(statistics.median(costs))
    print(f"| {label} | " + " | ".join(f"{cell:.1f}" for cell in cells) + " |", flush=True)


def one_by_one(check):
    async def work(batch):
        for content in batch:
            await check(content)

    return work


def through(host, screen):
    async def work(batch):
        for first in range(0, len(batch), CALLS_PER_RUN):
            calls = [(f"call_{n}", "look_up", str(n)) for n in range(first, first + CALLS_PER_RUN)]
            await hosts.run(host, screen, {"look_up": lambda number: batch[int(number)]}, calls)

    return work


async def proxy():
    arguments = ["-m", "toolscreen", "mcp-proxy", sys.executable, hosts.MCP_SERVER]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
        (process,) = psutil.Process().children()
        echo = one_by_one(lambda content: client.call_tool("echo", {"text": as_text(content)[::-1]}))
        await report("`mcp-proxy`, which gets each result twice", echo, clock=lambda: sum(process.cpu_times()[:2]))


async def round_trip(broker):
    with redirect_stdout(io.StringIO()), closing(Kafka(broker)) as kafka:  # the worker's log
        kafka.start_worker()
        async with RoundTrip(settings=kafka.settings) as trip:
            with redirect_stdout(sys.__stdout__):
                await report("`RoundTrip`", one_by_one(lambda content: trip.check(tool="look_up", content=content)))
            waits = []
            for content in contents(2000, 200, seed=4):
                began = time.monotonic()
                await trip.check(tool="look_up", content=content)
                waits.append(1000 * (time.monotonic() - began))
    slow = statistics.quantiles(waits, n=100)[98]
    print(f"\nOne round trip at a time, 2 KB: median {statistics.median(waits):.0f} ms, 99th percentile {slow:.0f} ms")


async def main(broker):
    admission, screen = Admission(Policy(), Keyring.temporary()), Screen()

    async def alone(content):
        admission.screen([Incoming(*as_records([content]))])

    print(f"| CPU ms for each result | {' | '.join(SIZES)} |\n|---|{'---|' * len(SIZES)}")
    await report("Admission alone, one result at a time", one_by_one(alone))
    await report("`Screen`", one_by_one(lambda content: screen.check(tool="look_up", content=content)))
    for host in (name for name in hosts.HOSTS if name != "mcp"):  # the proxy's row covers that
        await report(f"`Screen` in {host}", through(host, screen), through(host, None))
    await proxy()
    if broker:
        await round_trip(broker)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--broker", help="a Kafka, to measure the round trip too")
    asyncio.run(main(parser.parse_args().broker))
