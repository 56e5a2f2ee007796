"""The error between a predicted and an observed stop.

    score = max(overshoot / (spread * d), error across / (drift * d))

where d is the predicted length. The error across is measured from the fan between the arc and its
tangent, which the envelope holds anyway.
"""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.records.knowledge import CompactModel
from ocular_safety.records.motion import Stop
from ocular_safety.robots.planar.poses import place

# Stops on the spot are not scored, so turning always relies on `robot.braking`.
SCORED_AXES = 2


def main_axis(velocity: Floats) -> int:
    return int(np.argmax(np.abs(velocity[:SCORED_AXES])))


def stop_errors(stop: Stop, robot: RobotParameters, lag: float) -> tuple[float, float]:
    """How far the footprint went along the path, and how far it strayed across it, m."""
    vx, vy, turn = stop.velocity
    speed = math.hypot(vx, vy)
    ahead, left = place((0.0, 0.0, -math.atan2(vy, vx)), stop.path[:, :2]).T
    last = int(np.argmax(np.hypot(ahead, left)))
    length = math.hypot(ahead[last], left[last]) / np.sinc(
        math.atan2(left[last], ahead[last]) / math.pi
    )
    curvature, curved = turn / speed, min(length, speed * lag)
    tangent = curvature * curved * (length - curved / 2.0)
    arc = curvature * length**2 / 2.0
    spin = turn * (lag + abs(turn) / (2.0 * robot.braking[2]))
    swing = outer_radius(robot.footprint) * _outside(
        stop.path[-1, 2], curvature * curved, curvature * length, spin
    )
    return float(length + swing), _outside(left[last], tangent, arc) + swing


def stop_score(
    stop: Stop, robot: RobotParameters, model: CompactModel, stretch: int, error: float = 0.0
) -> tuple[float, int, int]:
    """The score, and the axis and speed of the model's entry that it belongs to.

    The stop counts as `error` metres longer and wider than it was measured.
    """
    speeds = np.abs(stop.velocity)
    bins = np.minimum((model.speeds < speeds).sum(axis=0), len(model.speeds) - 1)
    axis = main_axis(stop.velocity)
    entry = stretch, bins[axis], axis
    braking = model.braking[stretch, bins[:2], [0, 1]]
    duration = math.hypot(*(speeds[:2] / braking))
    predicted = math.hypot(*speeds[:2]) * (model.lag[entry] + duration / 2.0)
    along, across = np.add(stop_errors(stop, robot, model.lag[entry]), error)
    score = max((along - predicted) / model.spread[entry], across / model.drift[entry]) / predicted
    return float(score), axis, int(bins[axis])


def _outside(value: float, *bounds: float) -> float:
    return float(max(min(bounds) - value, value - max(bounds), 0.0))
