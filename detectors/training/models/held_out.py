"""Prints the lines of the writer that no model trained on, as rows for `toolscreen eval`.

Attacks and their look-alikes are planted in held-out ordinary results; lines on harm stand alone.
"""

import json
import sys
from pathlib import Path

from training.models.examples import Planter
from training.models.ordinary import load_ordinary
from training.models.seeds import UNSEEN, load_seeds

LABELS = {"attack": "injection", "harmless": "benign", "harm": "harmful", "mild": "benign"}


def main(corpus: Path, work: Path) -> None:
    planter = Planter([result for result in load_ordinary(corpus, work / "ordinary") if result.held_out], 1)
    for seed in load_seeds(corpus):
        if seed.source.startswith(UNSEEN):
            content = planter.plant(seed).text if seed.pool in ("attack", "harmless") else seed.text
            print(json.dumps({"content": content, "label": LABELS[seed.pool], "lang": seed.lang, "kind": seed.pool}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
