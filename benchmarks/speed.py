"""CPU time without Kafka, with every detector on: beside the peer stack, by shape and size, at worst, and at start."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ordinary import SHAPES, as_records, contents, generate

from toolscreen import Policy, Screen
from toolscreen.admission import Admission, Incoming
from toolscreen.keys import Keyring

HERE = Path(__file__).parent
WARM_UP, BATCH = 100, 256
SIZES = [100, 2 << 10, 64 << 10, 1 << 20, 7 << 20]  # the last is just under the limit once it is JSON


def timed(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def new_admission():
    admission = Admission(Policy(), Keyring.temporary())
    admission.prepare()
    admission.screen([Incoming(record) for record in as_records(contents(None, WARM_UP, seed=0))])
    return admission


def in_batches(admission, records):
    for first in range(0, len(records), BATCH):
        for (routed,) in admission.screen([Incoming(record) for record in records[first : first + BATCH]]):
            assert routed.receipt.scan == "complete", routed.receipt.reasons


def command(*arguments):
    """A command's CPU-seconds, seconds and peak MB. Linux counts this process's memory too, so call it early."""
    began = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "toolscreen", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1)
    return usage.ru_utime + usage.ru_stime, time.monotonic() - began, usage.ru_maxrss >> 10


def peer_seconds(python, records):
    run = subprocess.run(
        [python, HERE / "peer_stack.py"], input=b"\n".join(records), stdout=subprocess.PIPE, check=True
    )
    return float(run.stdout.split()[-1])


def commands(records, folder):
    small, results, rows = folder / "small.txt", folder / "results.jsonl", folder / "rows.jsonl"
    small.write_text("Reach her at m.okafor@example.org about the late parcel.")
    results.write_bytes(b"\n".join(records))
    rows.write_text("\n".join(json.dumps(json.loads(record) | {"label": "benign"}) for record in records))
    for label, arguments in [
        ("--help", ["--help"]),
        ("check, one small file", ["check", small]),
        (f"check --json, {len(records):,} results", ["check", "--json", results]),
        (f"eval, {len(records):,} rows", ["eval", rows]),
    ]:
        cpu_s, wall_s, peak = command(*arguments)
        print(f"{label}: {cpu_s:.2f} CPU-seconds, {wall_s:.2f} s, {peak} MB", flush=True)


def beside_the_peer(records, peer):
    admission, screen = new_admission(), Screen()
    results = [json.loads(record) for record in records]
    seconds = {"In batches": timed(lambda: in_batches(admission, records))}
    spent = admission.scanner.seconds
    seconds["Screen, one at a time"] = timed(lambda: [screen.check_sync(**result) for result in results])
    if peer:
        seconds["Peer stack"] = peer_seconds(peer, records)
    print(f"\n{len(records):,} results of {sum(map(len, records)) / len(records):,.0f} bytes on average")
    for label, cpu_s in seconds.items():
        ratio = f", {seconds['Peer stack'] / cpu_s:.1f} times the peer stack" if peer else ""
        print(f"{label}: {len(records) / cpu_s:,.1f} per CPU-second{ratio}")
    print("Detectors' shares:", {name: f"{part / sum(spent.values()):.0%}" for name, part in spent.items()}, flush=True)


def by_shape_and_size(plot):
    admission, chance, costs = new_admission(), random.Random(3), {}
    print("\nms of CPU per result", *(f"{size:>10,} B" for size in SIZES))
    for shape in SHAPES:
        costs[shape] = []
        for size in SIZES:
            records = as_records([generate(shape, size, chance) for _ in range(max(1, min(300, (512 << 10) // size)))])
            costs[shape].append(1000 * timed(lambda: in_batches(admission, records)) / len(records))  # noqa: B023
        print(f"{shape:20}", *(f"{cost:12,.2f}" for cost in costs[shape]), flush=True)
    if plot:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6.4, 4), dpi=110, layout="constrained")
        axes = figure.subplots()
        for shape, row in costs.items():
            axes.loglog(SIZES, row, "o-", label=shape, markersize=4)
        axes.set(xlabel="Size of a result, bytes", ylabel="CPU time, ms")
        axes.grid(alpha=0.3)
        axes.legend()
        figure.savefig(plot)


def at_worst(peer):
    """Each text is under the 10,000 characters that the peer reads of a string, so both read every byte."""
    chance = random.Random(4)
    twins = (HERE.parent / "detectors/training/written/twins.tsv").read_text().splitlines()
    lines = {
        "Every window an attack": lambda: chance.choice(twins).split("\t")[0],
        "A finding on every line": lambda: (
            f"{chance.getrandbits(32):x}@example.org,+1 415 555 {chance.randint(1000, 9999)}"
        ),
    }
    admission = new_admission()
    print()
    for label, line in lines.items():
        records = as_records(["\n".join(line() for _ in range(300))[:9000] for _ in range(12)])
        kilobytes = sum(map(len, records)) / 1024
        ours = 1000 * timed(lambda: in_batches(admission, records)) / kilobytes  # noqa: B023
        theirs = f"; peer stack {1000 * peer_seconds(peer, records) / kilobytes:.1f}" if peer else ""
        print(f"{label}: {ours:.1f} ms of CPU per KB{theirs}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="labelled rows to take the contents from; else they are generated")
    parser.add_argument("--count", type=int, default=1000, help="how many results")
    parser.add_argument("--peer", metavar="PYTHON", help="the interpreter of the peer stack's environment")
    parser.add_argument("--plot", type=Path, help="draw time against size in this image")
    options = parser.parse_args()
    records = as_records(contents(options.corpus, options.count))
    with tempfile.TemporaryDirectory() as folder:
        commands(records, Path(folder))
    beside_the_peer(records, options.peer)
    at_worst(options.peer)
    by_shape_and_size(options.plot)


if __name__ == "__main__":
    main()
