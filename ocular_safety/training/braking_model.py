"""The built-in dynamics model: a delay, then each axis follows its command at the floor's limit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from scipy.optimize import least_squares

from ocular_safety.arrays import Floats
from ocular_safety.dynamics.model import INPUTS, OUTPUTS
from ocular_safety.parameters.schema import RobotParameters
from ocular_safety.records.motion import Stop
from ocular_safety.robots.planar.stops import stop_errors

_SHORT_STOP = 0.05  # m; keeps the shortest stops from outweighing the others
_SHARPNESS = 50.0  # of the choice among floors, over the squared gap between the nearest two
_OPSET, _IR_VERSION = 13, 7


@dataclass(frozen=True)
class BrakingFit:
    latency: float
    braking: Floats  # [floor], m/s²
    spread: Floats  # [floor], as a share of the change in speed
    drift: Floats


def fit_braking(stops: Sequence[Stop], robot: RobotParameters, floor_count: int) -> BrakingFit:
    """Least squares on length = v * latency + v^2 / (2 * braking of the floor)."""
    floors = np.array([stop.stretch - 1 for stop in stops])
    speeds = np.array([np.hypot(*stop.velocity[:2]) for stop in stops])
    along, across = np.array([stop_errors(stop, robot, robot.latency) for stop in stops]).T

    def skid(values: Floats) -> Floats:
        return np.asarray(speeds**2 / (2.0 * values[1:][floors]))

    def errors(values: Floats) -> Floats:
        return np.asarray(along - speeds * values[0] - skid(values))

    guess = [robot.latency] + [robot.braking[0]] * floor_count
    values = least_squares(lambda x: errors(x) / (along + _SHORT_STOP), guess, bounds=(0, np.inf)).x

    def share_of_skid(error: Floats) -> Floats:
        return np.sqrt(np.bincount(floors, error**2) / np.bincount(floors, skid(values) ** 2))

    spread, drift = share_of_skid(errors(values)), share_of_skid(across)
    return BrakingFit(float(values[0]), values[1:], spread, drift)


def export_model(fit: BrakingFit, prototypes: Floats, robot: RobotParameters, step: float) -> bytes:
    """The context weighs the floors by its distance from their typical encodings."""
    gaps = np.square(prototypes[:, None] - prototypes).sum(axis=2)
    sharpness = _SHARPNESS / gaps.min(where=gaps > 0.0, initial=np.inf)
    # Turning is not fitted, and keeps the rate that the robot's parameters give.
    turning = np.full_like(fit.braking, robot.braking[2])
    constants = {
        "slope": 2.0 * sharpness * prototypes.T,
        "offset": -sharpness * np.square(prototypes).sum(axis=1),
        "limits": np.column_stack([fit.braking, fit.braking, turning]) * step,
        "spreads": fit.spread[:, None],
        "drifts": fit.drift[:, None],
        "crosswise": np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]]),
    }
    steps = [
        ("Gemm", "context slope offset", "nearness"),
        ("Softmax", "nearness", "weights"),
        ("MatMul", "weights limits", "limit"),
        ("Neg", "limit", "least"),
        ("Sub", "command velocity", "wanted"),
        ("Min", "wanted limit", "capped"),
        ("Max", "capped least", "change"),
        ("Add", "velocity change", "next_velocity"),
        ("Abs", "change", "size"),
        ("MatMul", "weights spreads", "spread"),
        ("Mul", "size spread", "along"),
        ("MatMul", "size crosswise", "other_size"),
        ("MatMul", "weights drifts", "drift"),
        ("Mul", "other_size drift", "across"),
        ("Add", "along across", "std"),
    ]
    tensors = [
        helper.make_tensor_value_info(
            name, TensorProto.FLOAT, ["batch", prototypes.shape[1] if name == "context" else 3]
        )
        for name in (*INPUTS, *OUTPUTS)
    ]
    graph = helper.make_graph(
        [helper.make_node(kind, sources.split(), [target]) for kind, sources, target in steps],
        "braking",
        tensors[: len(INPUTS)],
        tensors[len(INPUTS) :],
        [
            numpy_helper.from_array(values.astype(np.float32), name)
            for name, values in constants.items()
        ],
    )
    model = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION
    )
    return bytes(model.SerializeToString())
