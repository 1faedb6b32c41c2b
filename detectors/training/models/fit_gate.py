"""Trains the gate.

A word's vector is its own plus a projection of the base model's, so that synonyms and translations that no example
holds get a sensible one. Look-alikes count for little: telling those from attacks is the encoder's job.
"""

import random
from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor, nn
from torch.nn import functional

from toolscreen_detectors.models.gate import BLOCK, SPAN, Gate
from toolscreen_detectors.models.units import HASH_BITS, units_of
from training.models.examples import Planter
from training.models.graph import Graph
from training.models.ordinary import Ordinary
from training.models.seeds import Seed
from training.models.word_vectors import word_vectors

BUCKETS, RUN = 1 << HASH_BITS, BLOCK * SPAN
ROWS, WIDTH, FILTERS, REACH = 150_000, 24, 96, 3
LARGEST = 31  # A unit's four vectors are added in int8.
EXAMPLES = {"attack": 160_000, "harm": 45_000, "harmless": 50_000}
BATCH = (80, 112, 72, 28, 20)  # Ordinary runs that look suspicious, any ordinary runs, and then the `EXAMPLES`.
HARD_SHARE = 0.08
RATES = (3e-3, 1e-3)  # Of the layers, and of the words' own vectors.


class GateNetwork(nn.Module):
    def __init__(self, known: Tensor) -> None:
        super().__init__()
        self.known = known.bfloat16()
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(known), WIDTH), freeze=False, sparse=True)
        self.project = nn.Linear(known.shape[1], WIDTH, bias=False)
        self.filters = nn.Linear(REACH * WIDTH, FILTERS)
        self.hidden, self.out = nn.Linear(2 * FILTERS, 64), nn.Linear(64, 2)

    def forward(self, rows: Tensor) -> Tensor:
        """Words and their own vectors are dropped at random, so that no single one carries a verdict."""
        rows = rows * (torch.rand(rows.shape[:2]) > 0.1)[..., None] * (torch.rand(rows.shape) > 0.1)
        present = np.bincount(rows.view(-1), minlength=len(self.known)) > 0
        used, places = torch.from_numpy(present.nonzero()[0]), torch.from_numpy(present.cumsum() - 1)[rows]
        own = self.own(used) * (torch.rand(len(used), 1) > 0.3) / 0.7
        return self.judge((self.project(self.known[used]) + own) * (used > 0)[:, None], places)

    def table(self) -> Tensor:
        table = self.project(self.known.float()) + self.own.weight
        table[0] = 0
        return table

    def judge(self, table: Tensor, rows: Tensor) -> Tensor:
        vectors = sum(table.index_select(0, place.reshape(-1)) for place in rows.unbind(-1))
        vectors = functional.pad(vectors.view(len(rows), RUN, WIDTH), (0, 0, REACH // 2, REACH // 2))
        found = self.filters(torch.cat([vectors[:, at : at + RUN] for at in range(REACH)], -1)).relu()
        pooled = functional.dropout(torch.cat([found.max(1).values, found.mean(1)], -1), 0.15, self.training)
        return self.out(self.hidden(pooled).relu()).float()


def open_gate(folder: Path) -> Gate:
    return Gate(folder / "gate.npz", folder / "gate.onnx")


def fit_gate(seeds: list[Seed], ordinary: list[Ordinary], work: Path, steps: int) -> None:
    torch.manual_seed(0)
    seeds, ordinary = ([item for item in items if not item.held_out] for items in (seeds, ordinary))
    pools = _runs(seeds, ordinary)
    words, vectors, frequency = word_vectors([*(s.text for s in seeds), *(r.text[:3000] for r in ordinary)], work)
    counts = [np.bincount(pool.ravel(), minlength=BUCKETS + 1)[:BUCKETS] for pool in pools]
    worth = (counts[0] + 2 * counts[1] + 2 * counts[2]) * np.where(frequency > 0, 8, 1) + frequency * 2e7
    kept = np.sort(np.argsort(-worth, kind="stable")[:ROWS])
    rows = np.zeros(BUCKETS + 1, np.int32)
    rows[kept] = np.arange(1, ROWS + 1)
    network = GateNetwork(functional.pad(torch.from_numpy(words[kept] @ vectors) * 4, (0, 0, 1, 0)))
    _train(network, [torch.from_numpy(rows[pool]) for pool in pools], steps)
    with torch.no_grad():
        _save(network, kept, work)


def _runs(seeds: list[Seed], ordinary: list[Ordinary]) -> list[np.ndarray]:
    """Return the hashes of ordinary runs and of each pool's, each as (run, unit, hash)."""
    draw, planter = random.Random(0), Planter(ordinary, 0)
    whole = (units_of(result.text[:8000]).hashes for result in ordinary)
    pools = [[hashes[:, at : at + RUN] for hashes in whole for at in range(0, hashes.shape[1], RUN)]]
    for name, count in EXAMPLES.items():
        chosen = [seed for seed in seeds if seed.pool == name]
        # The public rows bring other writers' words, which the gate needs even more than the encoder does.
        drawn = draw.choices(chosen, [seed.weight**0.5 for seed in chosen], k=count)
        pools.append([units_of(planter.crop(planter.plant(seed), RUN).text).hashes for seed in drawn])
    packed = [np.full((len(pool), RUN, 4), BUCKETS, np.int32) for pool in pools]
    for array, pool in zip(packed, pools, strict=True):
        for index, hashes in enumerate(pool):
            array[index, : hashes.shape[1]] = hashes.T
    return packed


def _train(network: GateNetwork, pools: list[Tensor], steps: int) -> None:
    dense = [value for name, value in network.named_parameters() if name != "own.weight"]
    optimizers = torch.optim.AdamW(dense, weight_decay=0.05), torch.optim.SparseAdam(network.own.parameters())
    sizes = torch.tensor(BATCH)
    labels = torch.tensor([[0.0, 0], [0, 0], [1, 0], [0, 1], [0, 0]]).repeat_interleave(sizes, 0)
    known = torch.tensor([[1.0, 1], [1, 1], [1, 0], [0, 1], [0.5, 1]]).repeat_interleave(sizes, 0)
    hard = pools[0]
    for step in range(steps):
        if step % (steps // 5) == 0 and step:
            hard = _hardest(network, pools[0])
        drawn = [pool[torch.randint(len(pool), (size,))] for pool, size in zip([hard, *pools], BATCH, strict=True)]
        with torch.autocast("cpu"):
            logits = network(torch.cat(drawn))
        functional.binary_cross_entropy_with_logits(logits, labels, known).backward()
        for optimizer, rate in zip(optimizers, RATES, strict=True):
            optimizer.param_groups[0]["lr"] = rate * min(1, 2 * (1 - step / steps))
            optimizer.step()
        network.zero_grad()


@torch.no_grad()
@torch.autocast("cpu")
def _hardest(network: GateNetwork, runs: Tensor) -> Tensor:
    table = network.eval().table().bfloat16()
    scores = torch.cat([network.judge(table, part).amax(1) for part in runs.split(512)])
    network.train()
    return runs[scores.topk(int(len(runs) * HARD_SHARE)).indices]


def _save(network: GateNetwork, kept: np.ndarray, work: Path) -> None:
    table = network.table()
    step = table.std() / 4  # Coarse steps cost no accuracy, and compress well.
    vectors = (table / step).round().clamp(-LARGEST, LARGEST).to(torch.int8).numpy()
    np.savez_compressed(work / "gate.npz", vectors=vectors, gaps=np.diff(kept, prepend=0).astype(np.int32))

    graph = Graph(TensorProto.INT8, ["units", WIDTH])
    padded = graph.add("Pad", graph.add("Cast", "input", to=TensorProto.FLOAT), np.array([REACH // 2, 0] * 2))
    ends = [*range(1 - REACH, 0), 1 << 31]
    shifted = [graph.add("Slice", padded, np.array([at]), np.array([end])) for at, end in enumerate(ends)]
    joined = graph.add("Concat", *shifted, axis=1)
    found = graph.add("Relu", graph.add("Gemm", joined, network.filters.weight.T * step, network.filters.bias))
    blocks = graph.add("Reshape", found, np.array([-1, BLOCK, FILTERS]))
    pooled = []
    ends = [*range(1 - SPAN, 0), 1 << 31]
    for within, across in (("ReduceMax", "Max"), ("ReduceMean", "Mean")):
        by_block = graph.add(within, blocks, axes=[1], keepdims=0)
        parts = [graph.add("Slice", by_block, np.array([at]), np.array([end])) for at, end in enumerate(ends)]
        pooled.append(graph.add(across, *parts))
    hidden = graph.add("Relu", graph.dense(graph.add("Concat", *pooled, axis=1), network.hidden))
    graph.save(work / "gate.onnx", graph.dense(hidden, network.out))
