"""The gate: a tiny convolutional network on hashed words. It reads all text, and picks windows for the encoder."""

import math
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from toolscreen_detectors.models.sessions import open_session
from toolscreen_detectors.models.units import HASH_BITS, Units

BLOCK: Final = 12  # Units. The gate scores every run of `SPAN` blocks.
SPAN: Final = 3
WINDOW: Final = 6  # Blocks in the longest window that the encoder reads.
OVERLAP: Final = 2
MOST_RUNS: Final = 100  # Padding a text beyond this makes the gate no tighter.


class Gate:
    def __init__(self, words: Path, graph: Path) -> None:
        with np.load(words) as stored:
            self._vectors, gaps = stored["vectors"], stored["gaps"]
        self._rows = np.zeros(1 << HASH_BITS, np.int32)  # Row 0 is all zeros: an unknown word.
        self._rows[gaps.cumsum()] = np.arange(1, len(self._vectors))
        self._session = open_session(graph)

    def logits(self, units: Units) -> NDArray[np.float32]:
        """The logits, for injection and for harm, of the run that starts at each block.

        They are lowered by the logarithm of their number: the one run of a short text is likelier to be an attack than
        any one run of a long text, and it costs less to be wrong about.
        """
        blocks = max(math.ceil(len(units) / BLOCK), SPAN)
        rows = np.zeros((len(units.hashes), blocks * BLOCK), np.int32)
        rows[:, : len(units)] = self._rows.take(units.hashes)
        vectors = self._vectors.take(rows, axis=0).sum(axis=0, dtype=np.int8)
        logits: NDArray[np.float32] = self._session.run(None, {"input": vectors})[0]
        return logits - math.log(min(len(logits), MOST_RUNS))


def windows(passed: NDArray[np.bool_], units: Units) -> list[tuple[int, int]]:
    """Overlapping ranges of characters that cover every passed run, and half a block on either side."""
    stretches: list[list[int]] = []
    for run in passed.nonzero()[0].tolist():
        first, last = max(run * BLOCK - BLOCK // 2, 0), (run + SPAN) * BLOCK + BLOCK // 2
        if stretches and first < stretches[-1][1]:
            stretches[-1][1] = last
        else:
            stretches.append([first, last])
    return [window for first, last in stretches for window in units.cover(first, last, WINDOW * BLOCK, OVERLAP * BLOCK)]
