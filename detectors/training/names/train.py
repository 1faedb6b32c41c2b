"""Train the name tagger and write its weights.

python train.py CORPUS TAUGHT.jsonl LEXICON.npz OUT.npz
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from examples import Piece, examples
from torch import nn

from toolscreen_detectors.pii import words

COMMON_WORDS = 6000
LEXICON_SIZE, COMMON_SIZE, FRAGMENT_SIZE, SHAPE_SIZE, HIDDEN = 8, 12, 6, 6, 64
LEVELS = 6  # lexicon entries are stored as whole numbers from -6 to 6
PLAUSIBLE = 0.1  # a word less likely than this to be a name is read only beside one that is more so
HIDDEN_PER_STEP = 0.08
EPOCHS, BATCH = 4, 512


class Tagger(nn.Module):
    def __init__(self, known: int) -> None:
        super().__init__()
        self.squeeze = nn.Sequential(nn.Linear(known, 48), nn.ReLU(), nn.Linear(48, LEXICON_SIZE), nn.Tanh())
        self.common = nn.Embedding(COMMON_WORDS + 1, COMMON_SIZE, padding_idx=0)
        self.fragments = nn.Embedding(words.FRAGMENT_BUCKETS, FRAGMENT_SIZE)
        self.shapes = nn.Embedding(words.SHAPES, SHAPE_SIZE)
        width = LEXICON_SIZE + COMMON_SIZE + FRAGMENT_SIZE + SHAPE_SIZE
        self.hidden = nn.Linear(width * (2 * words.REACH + 1), HIDDEN)
        self.out = nn.Linear(HIDDEN, 1)
        self.alone = nn.Sequential(nn.Linear(LEXICON_SIZE, 32), nn.ReLU(), nn.Linear(32, 1))
        with torch.no_grad():
            self.common.weight *= 0.05
            self.fragments.weight *= 0.05

    def forward(self, known: torch.Tensor, tokens: torch.Tensor, windows: torch.Tensor) -> torch.Tensor:
        """`tokens` has a row per distinct token: lexicon row, common-word row, shape, is it capitalised, fragments."""

        def kept(chance: float) -> torch.Tensor:
            return torch.rand(len(tokens), 1) < chance

        capitalised = tokens[:, 3:4].bool()
        facts = known[tokens[:, 0]].float()
        facts[:, -2:] *= kept(0.5)  # the made-up names all come from these lists, and real ones do not
        familiar = kept(0.9) | ~capitalised
        vectors = torch.cat(
            [
                self.squeeze(facts) * (tokens[:, :1] > 0) * familiar,
                self.common(tokens[:, 1]) * familiar * kept(0.85),
                self.fragments(tokens[:, 4:]).mean(1) * capitalised * kept(0.7),
                self.shapes(tokens[:, 2]),
            ],
            dim=1,
        )
        # Neighbours are hidden at random, the far ones most, so that a familiar phrase cannot outweigh a plain name.
        distance = torch.arange(-words.REACH, words.REACH + 1).abs()
        seen = torch.rand(windows.shape) >= distance * HIDDEN_PER_STEP
        read = (nn.functional.embedding(windows, vectors) * seen[..., None]).flatten(1)
        return self.out(nn.functional.dropout(self.hidden(read).relu(), 0.15)).squeeze(1)


def tokenise(texts: list[list[Piece]]) -> tuple[list[str], list[float]]:
    edge = ["\n"] * words.REACH
    tokens, labels = list(edge), [0.0] * len(edge)
    for pieces in texts:
        chances = [chance for text, chance in pieces for _ in text]
        for token in words.TOKEN.finditer("".join(text for text, _ in pieces)):
            tokens.append(token[0])
            labels.append(chances[token.start()])
        tokens += edge
        labels += [0.0] * len(edge)
    return tokens, labels


def main(corpus: Path, taught: Path, lexicon_file: Path, out: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    lexicon = np.load(lexicon_file)
    lexicon_rows = {word: row for row, word in enumerate(str(lexicon["words"]).split("\n"), 1)}
    known = torch.from_numpy(np.pad(np.hstack([lexicon["vectors"] * 4, lexicon["facts"] * 2]), ((1, 0), (0, 0))))

    tokens, labels = tokenise(examples(corpus, taught))
    distinct = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
    shapes = {token: words.shape(token) for token in distinct}
    unnamed = (words.BLANKED, words.NUMBER, words.CODE)
    counts = Counter(t.lower() for t, name in zip(tokens, labels, strict=True) if not name and shapes[t] not in unnamed)
    common = {word: row for row, (word, _) in enumerate(counts.most_common(COMMON_WORDS), 1)}
    table = torch.tensor(
        [
            [
                lexicon_rows.get(words.lexicon_form(token), 0),
                common.get(token.lower(), 0),
                shape,
                shape in words.CAPITALISED,
                *words.fragments(token),
            ]
            for token, shape in shapes.items()
        ]
    )
    ids, targets = torch.tensor([distinct[token] for token in tokens]), torch.tensor(labels)
    uncommon_lower = (table[:, 2] == words.LOWER) & (table[:, 1] == 0)
    candidates = torch.nonzero((table[:, 3].bool() | uncommon_lower)[ids]).squeeze(1)

    model = Tagger(known.shape[1])
    steps = EPOCHS * -(-len(candidates) // BATCH)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        losses = []
        for batch in candidates[torch.randperm(len(candidates))].split(BATCH):
            used, windows = ids[batch[:, None] + torch.arange(-words.REACH, words.REACH + 1)].unique(
                return_inverse=True
            )
            loss = nn.functional.binary_cross_entropy_with_logits(model(known, table[used], windows), targets[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"pass {epoch + 1} over {len(candidates)} words: loss {np.mean(losses):.4f}", flush=True)
    titled = candidates[(table[ids[candidates], 2] == words.TITLE) & (table[ids[candidates], 0] > 0)]
    fit_alone(model, known, table[ids[titled], 0], targets[titled])
    save(model.requires_grad_(False), known[1:], list(lexicon_rows), list(common), out)


def fit_alone(model: Tagger, known: torch.Tensor, rows: torch.Tensor, targets: torch.Tensor) -> None:
    """How likely a capitalised word is to be a name, whatever its context."""
    entries = model.squeeze(known.float()).detach()
    optimiser = torch.optim.Adam(model.alone.parameters(), 1e-2)
    for batch in torch.randint(len(rows), (1000, BATCH)):
        loss = nn.functional.binary_cross_entropy_with_logits(model.alone(entries[rows[batch]])[:, 0], targets[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def save(model: Tagger, known: torch.Tensor, lexicon: list[str], common: list[str], out: Path) -> None:
    keys, order = np.unique([words.key(word) for word in lexicon], return_index=True)
    entries = model.squeeze(known.float())[order]
    hidden = model.hidden.weight.numpy().reshape(HIDDEN, 2 * words.REACH + 1, -1).copy()
    hidden[..., :LEXICON_SIZE] /= LEVELS
    np.savez_compressed(
        out,
        key_steps=np.diff(keys, prepend=0).astype(np.uint32),
        lexicon=(entries * LEVELS).round().numpy().astype(np.int8),
        plausible=np.packbits(model.alone(entries)[:, 0].sigmoid().numpy() > PLAUSIBLE),
        common_words=np.frombuffer(" ".join(common).encode(), np.uint8),
        common=model.common.weight.half().numpy(),
        fragments=model.fragments.weight.half().numpy(),
        shapes=model.shapes.weight.numpy(),
        hidden=hidden.reshape(HIDDEN, -1).T,
        hidden_bias=model.hidden.bias.numpy(),
        out=model.out.weight.numpy()[0],
        out_bias=model.out.bias.numpy(),
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
