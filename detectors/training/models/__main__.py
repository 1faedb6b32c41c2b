"""Rebuilds the shipped models: `python -m training.models CORPUS WORK`."""

import argparse
import logging
from pathlib import Path

from toolscreen_detectors.models.weights import SHIPPED
from training.models.calibrate import calibrate
from training.models.export import export
from training.models.fit_encoder import fit_encoder
from training.models.fit_gate import fit_gate
from training.models.gather import gather
from training.models.mine import mine
from training.models.ordinary import load_ordinary
from training.models.seeds import load_seeds
from training.models.vocabulary import build_vocabulary

GATE_STEPS = 3500
# Each round's steps, and its first and last learning rate. False alarms are mined between rounds.
ROUNDS = ((3800, 1e-4, 9e-5), (3000, 9e-5, 4e-5), (1900, 4e-5, 3e-6))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds benign/, harm/, injection/ and pii/")
    parser.add_argument("work", type=Path, help="for downloads and checkpoints")
    parser.add_argument("--into", type=Path, default=SHIPPED, help="where the finished files go")
    parser.add_argument("--effort", type=float, default=1.0, help="multiplies the number of steps")
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)

    gather(given.work / "ordinary")
    seeds, ordinary = load_seeds(given.corpus), load_ordinary(given.corpus, given.work / "ordinary")
    build_vocabulary([seed.text for seed in seeds] + [result.text[:600] for result in ordinary], given.work)
    fit_gate(seeds, ordinary, given.work, max(int(GATE_STEPS * given.effort), 5))
    (given.work / "checkpoint.pt").unlink(missing_ok=True)  # It belongs to an earlier vocabulary.
    given.into.mkdir(parents=True, exist_ok=True)
    for number, (steps, first, last) in enumerate(ROUNDS):
        if number:
            mine(ordinary, given.into, given.work)
        fit_encoder(seeds, ordinary, given.work, int(steps * given.effort), (first, last))
        export(given.work, given.into)
        calibrate(given.into, given.corpus)


if __name__ == "__main__":
    main()
