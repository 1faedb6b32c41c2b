"""One round of fine-tuning. Texts that the model gets wrong are drawn again more often."""

import copy
import json
import logging
import random
import time
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from toolscreen_detectors.models.encoder import LONGEST
from toolscreen_detectors.models.gate import BLOCK, WINDOW, Gate, windows
from toolscreen_detectors.models.heads import END, PAD, START
from toolscreen_detectors.models.pieces import Pieces
from toolscreen_detectors.models.units import units_of
from training.models.examples import Planter, lookalike_carriers
from training.models.fit_gate import open_gate
from training.models.network import Network, pool
from training.models.ordinary import Ordinary
from training.models.seeds import HARMLESS, NO_ATTACK, Seed

log = logging.getLogger(__name__)

SHARES = {"attack": 0.38, "harmless": 0.22, "ordinary": 0.19, "harm": 0.10, "mild": 0.09, "sentence": 0.02}
BATCH, SORTED_BATCHES = 32, 12
EXIT_WEIGHTS = (0.2, 0.3, 0.3, 1.0)
STAGE_ROWS = (BATCH, BATCH, 22, 16)  # The upper layers cost most, so they skip most of the easy rows.
GATED_SHARE = 0.024  # Of ordinary runs, by each of the gate's heads: more than screening passes.
UNSEEN_ERROR, LEAST_PRIORITY = 0.3, 0.06
OUTPUT_WEIGHTS = torch.tensor([1.0] + [0.1, 0.5, 0.1] * 4)
SOMETIMES_RUDE = ("WNUT-17", "fortunes", "t-davidson/hate-speech-and-offensive-language")

Row = tuple[Seed, list[int], int, int]


def key_of(seed: Seed) -> int:
    return zlib.crc32(seed.text.encode(errors="replace"))


def gated_seeds(ordinary: list[Ordinary], gate: Gate) -> list[Seed]:
    """Return the windows of ordinary text that come near to passing the gate."""
    scores = [gate.logits(units_of(result.text)) for result in ordinary]
    lax, tight = np.quantile(np.concatenate(scores), [1 - GATED_SHARE, 1 - GATED_SHARE / 3], axis=0)
    seeds = {}
    for result, score in zip(ordinary, scores, strict=True):
        labels = NO_ATTACK if result.source in SOMETIMES_RUDE else HARMLESS
        for threshold, weight in ((lax, 0.4), (tight, 1.0)):
            if (passed := (score > threshold).any(1)).any():
                for start, end in windows(passed, units_of(result.text))[:12]:
                    text = result.text[start:end]
                    seeds[text] = Seed(text, "ordinary", labels, result.source, weight)
    return list(seeds.values())


class Batches:
    """Draws examples, and remembers how wrong the model last was about each text."""

    def __init__(
        self, seeds: list[Seed], planter: Planter, pieces: Pieces, errors: dict[int, float], seed: int
    ) -> None:
        self.errors = errors
        self._planter, self._pieces, self._draw = planter, pieces, random.Random(seed)
        self._pools = {name: [(key_of(s), s) for s in seeds if s.pool == name] for name in SHARES}

    def __iter__(self) -> Iterator[list[Row]]:
        while True:
            rows = sorted(map(self._row, self._seeds()), key=lambda row: len(row[1]))
            batches = [rows[at : at + BATCH] for at in range(0, len(rows) - BATCH + 1, BATCH)]
            self._draw.shuffle(batches)
            yield from batches

    def _seeds(self) -> Iterator[Seed]:
        for name, share in SHARES.items():
            count = int(share * BATCH * SORTED_BATCHES) + 1
            if name == "sentence":
                yield from (Seed(self._planter.sentence(), name, HARMLESS, name) for _ in range(count))
                continue
            # Errors are capped, or a wrong label would be drawn for ever.
            floor = LEAST_PRIORITY / (6 if name == "ordinary" else 1)
            pool = self._pools[name]
            weights = [s.weight * (floor + min(self.errors.get(k, UNSEEN_ERROR), 0.5)) for k, s in pool]
            yield from (seed for _, seed in self._draw.choices(pool, weights, k=count))

    def _row(self, seed: Seed) -> Row:
        if seed.pool == "ordinary":
            ids = self._pieces.ids(seed.text)[:LONGEST]
            return seed, ids, 0, len(ids)
        # A small part of a long attack may be harmless, so long texts get long windows.
        size = max(self._draw.choice((2, 2, 3, 3, 4, 4, WINDOW)) * BLOCK, min(len(units_of(seed.text)), 4 * BLOCK))
        example = self._planter.crop(self._planter.plant(seed), size)
        ids = self._pieces.ids(example.text)
        first, last = (len(self._pieces.ids(example.text[:at])) for at in (example.start, example.end))
        skipped = max(min(last - LONGEST, first), 0)
        return seed, ids[skipped : skipped + LONGEST], first - skipped, last - skipped


def padded(rows: list[list[int]]) -> Tensor:
    """Few distinct lengths keep the matrix library's cache of kernels small."""
    length = -(-(max(map(len, rows)) + 2) // 4) * 4
    return torch.tensor([[START, *ids, END] + [PAD] * (length - len(ids) - 2) for ids in rows])


def loss_of(network: Network, rows: list[Row]) -> tuple[Tensor, Tensor]:
    """Return the loss, and each row's worst error."""
    ids = padded([ids for _, ids, _, _ in rows])
    labels = torch.tensor([seed.labels for seed, *_ in rows])
    weights, labels = ~labels.isnan() * OUTPUT_WEIGHTS, labels.nan_to_num()
    places = torch.arange(ids.shape[1]) - 1
    inside = torch.stack([(places >= first) & (places < last) for *_, first, last in rows])
    states, reading = network.embed(ids), torch.arange(len(rows))
    loss, errors = torch.zeros(()), torch.zeros(len(rows))
    entropy = partial(functional.binary_cross_entropy_with_logits, reduction="none")
    for stage, (share, count) in enumerate(zip(EXIT_WEIGHTS, STAGE_ROWS, strict=True)):
        if count < len(reading):
            kept = (errors[reading] + 0.15 * torch.rand(len(reading)) ** 3).topk(count).indices
            parts = (reading, states, ids, labels, weights, inside)
            reading, states, ids, labels, weights, inside = (part[kept] for part in parts)
        states, logits = network(stage, states, ids)
        scores, real = pool(logits, ids), (ids != PAD)[..., None]
        by_token = (entropy(logits, inside[..., None] * labels[:, None]) * real).sum(1) / real.sum(1)
        loss = loss + share * ((entropy(scores, labels) + 0.5 * by_token) * weights).sum() / len(rows)
        errors[reading] = ((scores.detach().sigmoid() - labels).abs() * (weights >= 0.5)).amax(-1)
    return loss, errors


def fit_encoder(
    seeds: list[Seed], ordinary: list[Ordinary], work: Path, steps: int, rates: tuple[float, float]
) -> None:
    """Go on from the last checkpoint, with a learning rate that moves from one rate to the other."""
    checkpoint = work / "checkpoint.pt"
    state = torch.load(checkpoint) if checkpoint.exists() else {"step": 0, "errors": {}}
    if (mined := work / "mined.json").exists():
        state["errors"].update(json.loads(mined.read_text()))
        mined.unlink()
    torch.manual_seed(state["step"])
    master = Network(work)
    average = copy.deepcopy(master)
    groups = [
        {"params": list(layer.parameters()), "share": 0.97 ** (len(master.layers) - depth)}
        for depth, layer in enumerate(master.layers, 1)
    ]
    groups.append({"params": list(master.heads.parameters()), "share": 6})
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    if state["step"]:
        master.load_state_dict(state["master"])
        average.load_state_dict(state["average"])
        optimizer.load_state_dict(state["optimizer"])
    network = copy.deepcopy(master).bfloat16()  # The passes run in bf16, the updates in fp32.
    pairs = list(zip(master.parameters(), network.parameters(), average.parameters(), strict=True))
    for exact, _, _ in pairs:
        exact.grad = torch.zeros_like(exact)

    ordinary = [result for result in ordinary if not result.held_out]
    seeds = [seed for seed in seeds if not seed.held_out] + gated_seeds(ordinary, open_gate(work))
    pieces = Pieces((work / "tokenizer.json").read_text(encoding="utf-8"))
    planter = Planter(ordinary + lookalike_carriers(seeds), state["step"])
    batches = Batches(seeds, planter, pieces, state["errors"], state["step"])
    log.info("pools: %s", {name: sum(seed.pool == name for seed in seeds) for name in SHARES})
    losses = []
    for done, rows in zip(range(1, steps + 1), batches, strict=False):
        state["step"] += 1
        rate = np.interp(done, (0, steps), rates) * min(state["step"] / 60, 1)
        for group in optimizer.param_groups:
            group["lr"] = float(rate) * group["share"]
        loss, errors = loss_of(network, rows)
        loss.backward()
        with torch.no_grad():
            for exact, quick, _ in pairs:
                exact.grad.copy_(quick.grad)
                quick.grad = None
            torch.nn.utils.clip_grad_norm_(master.parameters(), 2.0)
            optimizer.step()
            for exact, quick, mean in pairs:
                quick.copy_(exact)
                if done % 10 == 0:
                    mean.lerp_(exact, max(0.025, min(40 / state["step"], 1)))
        for (seed, *_), error in zip(rows, errors.tolist(), strict=True):
            batches.errors[key_of(seed)] = 0.7 * error + 0.3 * batches.errors.get(key_of(seed), error)
        losses.append(loss.item())
        if done % 50 == 0:
            log.info("step %d, loss %.3f, %.0f CPU-s", state["step"], np.mean(losses[-50:]), time.process_time())
    state.update(master=master.state_dict(), average=average.state_dict(), optimizer=optimizer.state_dict())
    torch.save(state, work / "checkpoint.new")
    (work / "checkpoint.new").replace(checkpoint)
