"""Scores a stop, and finds the features that choose its leaf."""

from dataclasses import dataclass

from ocular_safety.arrays import Floats
from ocular_safety.dynamics.features import entry_features
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.records.knowledge import CompactModel
from ocular_safety.records.motion import Stop
from ocular_safety.robots.planar.stops import stop_score


@dataclass(frozen=True)
class Scored:
    score: float
    axis: int
    speed: float
    features: Floats


def score_stop(
    stop: Stop, robot: RobotParameters, model: CompactModel, encodings: Floats, error: float = 0.0
) -> Scored:
    """`model` was made from `encodings`, and `stop.stretch` is a row of both."""
    score, axis, speed_bin = stop_score(stop, robot, model, stop.stretch, error)
    features = entry_features(model.speeds, encodings[stop.stretch, None])[0, speed_bin, axis]
    return Scored(score, axis, abs(float(stop.velocity[axis])), features)
