"""Turns a function written with NumPy's operators into an ONNX model, so it is written once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from onnx import NodeProto, TensorProto, helper, numpy_helper

from ocular_safety.training.onnx_graphs import serialised

_OPERATORS = {
    "add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div", "negative": "Neg",
    "matmul": "MatMul", "minimum": "Min", "maximum": "Max", "absolute": "Abs", "sign": "Sign",
    "sqrt": "Sqrt", "exp": "Exp", "tanh": "Tanh", "sin": "Sin", "cos": "Cos",
}  # fmt: skip


class _Traced(NDArrayOperatorsMixin):
    def __init__(self, name: str, nodes: list[NodeProto], constants: list[TensorProto]) -> None:
        self.name, self._nodes, self._constants = name, nodes, constants

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> "_Traced":
        name = f"value_{len(self._nodes)}"
        sources = [self._name_of(value) for value in inputs]
        self._nodes.append(helper.make_node(_OPERATORS[ufunc.__name__], sources, [name]))
        return _Traced(name, self._nodes, self._constants)

    def _name_of(self, value: Any) -> str:
        if isinstance(value, _Traced):
            return value.name
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
        return name


def trace(
    function: Callable[..., Sequence[Any]],
    inputs: Mapping[str, int],
    outputs: Mapping[str, int],
    metadata: Mapping[str, str],
) -> bytes:
    """Inputs and outputs are float32 [batch, columns], and given as names with their columns."""
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []
    results = function(*(_Traced(name, nodes, constants) for name in inputs))
    for result, name in zip(results, outputs, strict=True):
        nodes.append(helper.make_node("Identity", [result.name], [name]))
    given, returned = (
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, ["batch", c]) for n, c in part.items()]
        for part in (inputs, outputs)
    )
    return serialised(helper.make_graph(nodes, "dynamics", given, returned, constants), metadata)
