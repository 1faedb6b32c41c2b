"""Writes the trained network as one int8 ONNX graph for each stage. A graph reads one window, without padding."""

import shutil
from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor, nn

from toolscreen_detectors.models.encoder import LONGEST
from training.models.graph import Graph
from training.models.network import HEADS, WIDTH, Layer, Network

# Seven bits: with eight, the integer kernels of processors without VNNI overflow.
LARGEST_WEIGHT = 63
# A step back towards the base model costs little on familiar text, and helps on text from other sources.
BASE_SHARE = 0.25


def export(work: Path, target: Path) -> None:
    network = Network(work)
    tuned = torch.load(work / "checkpoint.pt", mmap=True)["average"]
    base = {name: value for name, value in network.state_dict().items() if name.startswith("layers.")}
    network.load_state_dict(tuned | {name: tuned[name].lerp(value, BASE_SHARE) for name, value in base.items()})
    for stage, head in enumerate(network.heads):
        if stage:
            graph, states = Graph(TensorProto.FLOAT, [1, "tokens", WIDTH]), "input"
        else:
            graph = Graph(TensorProto.INT64, ["tokens"])
            states = _embed(graph, network, work)
        for layer in network.stage_layers(stage):
            states = _layer(graph, states, layer)
        hidden = graph.add("com.microsoft.Gelu", _linear(graph, states, head[0].weight, head[0].bias))
        graph.save(target / f"stage{stage}.onnx", graph.dense(hidden, head[-1]), states)
    for name in ("tokenizer.json", "gate.npz", "gate.onnx"):
        shutil.copyfile(work / name, target / name)


def _embed(graph: Graph, network: Network, work: Path) -> str:
    packed = np.load(work / "embeddings.npz")
    codes = graph.add("Cast", graph.add("Gather", packed["codes"], "input"), to=TensorProto.INT32)
    words = graph.add("Reshape", graph.add("Gather", packed["book"], codes), np.array([1, -1, WIDTH]))
    words = graph.add("Mul", words, graph.add("Gather", packed["scales"], "input"))
    places = graph.add("Slice", network.places[: LONGEST + 2], np.array([0]), graph.add("Shape", "input"))
    return graph.add("LayerNormalization", graph.add("Add", words, places), *network.norm, epsilon=1e-12)


def _layer(graph: Graph, states: str, layer: Layer) -> str:
    joined = _linear(graph, states, layer.qkv.weight, layer.qkv.bias)
    parts = [graph.add("Slice", joined, *np.array([[at], [at + WIDTH], [2]])) for at in range(0, 3 * WIDTH, WIDTH)]
    mixed = graph.add("com.microsoft.MultiHeadAttention", *parts, num_heads=HEADS)
    states = _norm(graph, states, _linear(graph, mixed, layer.mix.weight, layer.mix.bias), layer.norm1)
    wide = graph.add("com.microsoft.Gelu", _linear(graph, states, layer.up.weight, layer.up.bias))
    return _norm(graph, states, _linear(graph, wide, layer.down.weight, layer.down.bias), layer.norm2)


def _linear(graph: Graph, states: str, weight: Tensor, bias: Tensor) -> str:
    scales = weight.abs().amax(1) / LARGEST_WEIGHT
    steps = (weight.T / scales).round().to(torch.int8)
    return graph.add("com.microsoft.DynamicQuantizeMatMul", states, steps, scales, "", bias)


def _norm(graph: Graph, states: str, change: str, norm: nn.LayerNorm) -> str:
    return graph.add("LayerNormalization", graph.add("Add", states, change), norm.weight, norm.bias, epsilon=norm.eps)
