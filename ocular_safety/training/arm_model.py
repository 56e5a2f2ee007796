"""An arm's dynamics model: for each class of payload, each joint changes speed at its own rate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import numpy_helper, parser

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ArmRobot
from ocular_safety.records.motion import Stop
from ocular_safety.robots.arm.stops import STRAY_TIME, travels

STEP = 0.005  # s
_FAST = 0.5  # of a joint's top speed, below which a stop says little of its braking
_LEAST_FAST = 3  # stops
# The model does not see the pose, so it describes the bad ones.
_BAD_POSES = 0.99
_HARDEST = 100.0  # rad/s² or m/s²
_SPREAD = 0.15  # of a braking distance
_LEAST_DRIFT = 0.05
_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
arm (float[batch, {0}] velocity, float[batch, {0}] command, float[batch, 1] context)
    => (float[batch, {0}] next_velocity, float[batch, {0}] std) {{
    off = Sub(context, masses)
    distance = Abs(off)
    class = ArgMin <axis = 1, keepdims = 0> (distance)
    most = Gather(steps, class)
    least = Neg(most)
    wanted = Sub(command, velocity)
    capped = Min(wanted, most)
    change = Max(capped, least)
    next_velocity = Add(velocity, change)
    size = Abs(change)
    own = Mul(size, spread)
    coupling = Gather(couplings, class)
    each = Mul(size, coupling)
    coupled = ReduceMax <axes = [1]> (each)
    others = Sub(coupled, each)
    std = Add(own, others)
}}"""


@dataclass(frozen=True)
class ArmFit:
    latency: float
    braking: Floats  # [class][joint]
    coupling: Floats  # [class][joint]: with the others, as a share of its change of speed


def fit_arm(classes: Sequence[Sequence[Stop]], robot: ArmRobot) -> ArmFit:
    speeds = [np.abs([stop.velocity for stop in stops]) for stops in classes]
    moves = [np.array([travels(stop) for stop in stops]).swapaxes(0, 1) for stops in classes]
    fast = [each >= _FAST * np.array(robot.max_velocity) for each in speeds]
    # A slow joint stops almost as soon as it is told to.
    every, travelled = np.vstack(speeds), np.vstack([onwards for onwards, _ in moves])
    is_slow = (every > 0.05 * np.array(robot.max_velocity)) & ~np.vstack(fast)
    times = travelled[is_slow] / every[is_slow]
    latency = min(float(np.quantile(times, 0.1)), robot.latency) if len(times) else robot.latency
    braking, top = np.tile(robot.braking, (len(classes), 1)), np.array(robot.max_velocity)
    drift = np.full_like(braking, _LEAST_DRIFT)
    for row, ((onwards, back), speed, is_fast) in enumerate(zip(moves, speeds, fast, strict=True)):
        for joint in np.flatnonzero(is_fast.sum(axis=0) >= _LEAST_FAST):
            travel, start = (values[is_fast[:, joint], joint] for values in (onwards, speed))
            inverse = np.quantile(2.0 * (travel - latency * start) / start**2, _BAD_POSES)
            braking[row, joint] = 1.0 / max(inverse, 1.0 / _HARDEST)
        # A heavier load never brakes better.
        braking[row] = braking[: row + 1].min(axis=0)
        strays = np.maximum(back, onwards - speed * latency - speed**2 / (2.0 * braking[row]))
        strays /= (speed / top).max(axis=1, keepdims=True) ** 2 * top * STRAY_TIME
        drift[row] = np.maximum(
            np.quantile(strays, _BAD_POSES, axis=0), drift[: row + 1].max(axis=0)
        )
    # `compact` gives the drift as a share of the whole stop, of which braking is only a part.
    return ArmFit(latency, braking, drift * (1.0 + 2.0 * braking * latency / top))


def export_arm(fit: ArmFit, masses: Floats) -> bytes:
    model = parser.parse_model(_GRAPH.format(fit.braking.shape[1]))
    constants = {
        "masses": masses,
        "steps": fit.braking * STEP,
        "spread": [_SPREAD],
        "couplings": fit.coupling,
    }
    model.graph.initializer.extend(
        numpy_helper.from_array(np.array(values, np.float32), name)
        for name, values in constants.items()
    )
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())
