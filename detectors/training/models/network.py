"""The encoder in torch: a BERT with heads part-way up, where a harmless window can leave early."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from toolscreen_detectors.models.heads import OUTPUTS, PAD, POOLED_TOKENS
from training.models.vocabulary import base_weights

WIDTH, HEADS = 384, 12
EXITS = (2, 4, 7, 12)  # A head follows each of these layers.


class Layer(nn.Module):
    def __init__(self, base: dict[str, Tensor], prefix: str) -> None:
        super().__init__()
        self.qkv, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)
        names = {
            "qkv": [f"attention.self.{part}" for part in ("query", "key", "value")],
            "mix": ["attention.output.dense"],
            "norm1": ["attention.output.LayerNorm"],
            "up": ["intermediate.dense"],
            "down": ["output.dense"],
            "norm2": ["output.LayerNorm"],
        }
        self.load_state_dict(
            {
                f"{ours}.{kind}": torch.cat([base[f"{prefix}.{name}.{kind}"] for name in theirs])
                for ours, theirs in names.items()
                for kind in ("weight", "bias")
            }
        )

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        batch, length, _ = states.shape
        query, key, value = self.qkv(states).view(batch, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        weights = (query @ key.transpose(-1, -2) * (WIDTH / HEADS) ** -0.5 + bias).float().softmax(-1).bfloat16()
        mixed = (weights @ value).transpose(1, 2).reshape(batch, length, WIDTH)
        states = self.norm1(states + self.mix(mixed))
        return self.norm2(states + self.down(functional.gelu(self.up(states))))


class Network(nn.Module):
    def __init__(self, work: Path) -> None:
        super().__init__()
        base = {name: torch.from_numpy(value) for name, value in base_weights().items()}
        packed = np.load(work / "embeddings.npz")
        table = packed["book"][packed["codes"]].reshape(-1, WIDTH) * packed["scales"]
        self.table = torch.from_numpy(table).float()
        self.places = (
            base["embeddings.position_embeddings.weight"]
            + base["embeddings.token_type_embeddings.weight"][0]
            + torch.from_numpy(packed["centre"])
        )
        self.norm = [base[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")]
        self.layers = nn.ModuleList(Layer(base, f"encoder.layer.{i}") for i in range(EXITS[-1]))
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(WIDTH, 128), nn.GELU(), nn.Linear(128, OUTPUTS)) for _ in EXITS
        )
        for head in self.heads:
            nn.init.constant_(head[-1].bias, -2.5)

    def embed(self, ids: Tensor) -> Tensor:
        states = functional.layer_norm(self.table[ids] + self.places[: ids.shape[1]], (WIDTH,), *self.norm, 1e-12)
        return functional.dropout(states, 0.1, self.training).bfloat16()

    def stage_layers(self, stage: int) -> list[Layer]:
        return list(self.layers)[(0, *EXITS)[stage] : EXITS[stage]]

    def forward(self, stage: int, states: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Return the states after a stage, and its head's logits for each token."""
        bias = ((ids == PAD) * -1e4).bfloat16()[:, None, None, :]
        for layer in self.stage_layers(stage):
            states = layer(states, bias)
        return states, self.heads[stage](states).float()


def pool(logits: Tensor, ids: Tensor) -> Tensor:
    """Return each window's logits from its tokens'."""
    real = ids != PAD
    top = logits.masked_fill(~real[..., None], -1e4).topk(min(POOLED_TOKENS, ids.shape[1]), dim=-2).values
    counted = real[:, : top.shape[-2], None]
    return (top * counted).sum(-2) / counted.sum(-2)
