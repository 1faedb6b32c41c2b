"""Builds a small ONNX graph, node by node."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn


class Graph:
    """A graph with one input, named `input`. Nodes are named by what `add` returns."""

    def __init__(self, kind: int, shape: list[int | str]) -> None:
        self._input = helper.make_tensor_value_info("input", kind, shape)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray | torch.Tensor, **attributes: object) -> str:
        domain, _, operator = operator.rpartition(".")
        output = f"node{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def dense(self, values: str, linear: nn.Linear) -> str:
        return self.add("Add", self.add("MatMul", values, linear.weight.T), linear.bias)

    def save(self, path: Path, *outputs: str) -> None:
        described = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, path.stem, [self._input], described, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=operators, ir_version=8), path)

    def _constant(self, value: np.ndarray | torch.Tensor) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else value
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name
