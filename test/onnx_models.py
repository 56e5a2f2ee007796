"""Small ONNX models, built by hand."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper


def onnx_model(steps, inputs, outputs, **constants):
    """Steps are (operator, inputs, output); `inputs` and `outputs` map names to shapes."""

    def tensors(shapes):
        return [helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in shapes.items()]

    graph = helper.make_graph(
        [helper.make_node(kind, sources.split(), [target]) for kind, sources, target in steps],
        "test",
        tensors(inputs),
        tensors(outputs),
        [numpy_helper.from_array(np.asarray(v, np.float32), n) for n, v in constants.items()],
    )
    opset = [helper.make_opsetid("", 13)]
    return helper.make_model(graph, opset_imports=opset, ir_version=7).SerializeToString()


def colour_segmenter(gain, size=("h", "w")):
    """Classes 1, 2 and 3 have `gain` times red, green and blue as logits, and class 0 has 0."""
    weights = gain * np.eye(4, 3, -1)[..., None, None]
    shapes = {"image": [1, 3, *size]}, {"logits": [1, 4, *size]}
    return onnx_model([("Conv", "image weights", "logits")], *shapes, weights=weights)


def dynamics_model(kept=1.0, loss=0.0, std=0.0, axes=3, features=4):
    """next = max(kept * velocity - loss, 0), with a fixed standard deviation."""
    steps = [
        ("Mul", "velocity kept", "scaled"),
        ("Sub", "scaled loss", "slowed"),
        ("Max", "slowed zero", "next_velocity"),
        ("Mul", "command zero", "zeros"),
        ("Add", "zeros noise", "std"),
    ]
    shape = ["n", axes]
    inputs = {"velocity": shape, "command": shape, "context": ["n", features]}
    outputs = {"next_velocity": shape, "std": shape}
    return onnx_model(steps, inputs, outputs, kept=kept, loss=loss, zero=0.0, noise=std)
