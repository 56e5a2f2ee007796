"""Writes ONNX models that the oldest supported ONNX Runtime can open."""

from collections.abc import Mapping

from onnx import GraphProto, helper

_OPSET, _IR_VERSION = 13, 7


def serialised(graph: GraphProto, metadata: Mapping[str, str] | None = None) -> bytes:
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    helper.set_model_props(model, dict(metadata or {}))
    return bytes(model.SerializeToString())
