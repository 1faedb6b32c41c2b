"""`make soak`: many results through every kind of fault, on three Kafka nodes, with the default timeouts."""

import argparse
import itertools
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from support.exactly_once import violations
from support.kafka import Kafka
from support.storm import Storm, three_nodes

_SECONDS_PER_FAULT = 30  # about; it spreads the results over the faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=int, default=100_000)
    parser.add_argument("--faults", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    per_second = max(20, options.results // (options.faults * _SECONDS_PER_FAULT))
    began = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        three_nodes(Path(folder)) as cluster,
        closing(Kafka(cluster.bootstrap)) as kafka,
    ):
        with Storm(cluster, kafka, seed=options.seed, per_second=per_second, size=2000, outage_s=35) as storm:
            kinds = list(storm.faults())
            rounds = (fault for _ in itertools.count() for fault in storm.random.sample(kinds, len(kinds)))
            for number, fault in enumerate(itertools.islice(rounds, options.faults), 1):
                print(f"{number:3} {fault}: flowing again after {storm.strike(fault):.1f} s", flush=True)
            storm.finish(at_least=options.results)
        wrong = violations(kafka)
        print(f"{storm.published} results, {options.faults} faults, {time.monotonic() - began:.0f} s")
        print(f"Violations: {wrong or 'none'}", flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
