"""What the driver is asked to do, and what it reports back."""

import math
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.drive.room import Room
from ocular_safety.records.sensors import Triple

STEADY = 0.75  # s of an unchanged command before a stop
SPARE = 0.2  # m that a plan keeps clear, since the robot does not follow it exactly

_CORNERING = 0.85  # of the filter's cap
_BEARINGS = np.linspace(-math.pi, math.pi, 72, endpoint=False)
_TURN_COST = 0.1  # of the free length, for each radian
_LEAST_TURN = 0.15  # rad


@dataclass(frozen=True)
class Manoeuvre:
    """From rest, each of `velocities` for `hold` seconds once the filter passes it; then zero.

    The robot steers for a `heading` while it speeds up, or without `velocities` on the spot.
    """

    velocities: tuple[Floats, ...] = ()
    hold: float = STEADY
    heading: float | None = None

    def run(self, robot: RobotParameters) -> float:
        """The metres driven before the zero."""
        speeds = [math.hypot(*velocity[:2]) for velocity in self.velocities]
        return float(speeds[0] * self.ramp(robot) / 2.0 + sum(speeds) * self.hold)

    def ramp(self, robot: RobotParameters) -> float:
        """The seconds to reach the first velocity. The filter allows `robot.braking` at least."""
        first = self.velocities[0]
        return float(max(abs(first[axis]) / robot.braking[axis] for axis in np.flatnonzero(first)))


@dataclass
class Outcome:
    manoeuvre: Manoeuvre
    zero_at: float = math.inf
    is_complete: bool = False  # or else the filter, or the area's edge, cut it short
    fixes: list[tuple[float, float, float, float]] = field(default_factory=list)  # time and pose
    wheels: list[tuple[float, float, float, float]] = field(default_factory=list)  # and velocity


class Programme(Protocol):
    def choose(self, room: Room, pose: Triple) -> Manoeuvre | None:
        """None when there is nothing left to do. The robot is at rest."""

    def learn(self, room: Room, outcome: Outcome) -> None: ...


def cornering(parameters: Parameters) -> float:
    """The sideways acceleration that a manoeuvre may ask for, m/s²."""
    return _CORNERING * parameters.cornering_share * parameters.robot.braking[0]


def roomiest_turn(
    room: Room, pose: Triple, side: float, may_reverse: bool
) -> tuple[Manoeuvre | None, float]:
    """The turn, if any, that gives the bearing `side` the longest straight run, and its length."""
    lengths = room.free_lengths(pose, side + _BEARINGS, 2.0 * SPARE)
    # A run needs width too.
    lengths = np.minimum(lengths, (np.roll(lengths, 1) + np.roll(lengths, -1)) / 2.0)
    turns = _BEARINGS
    if may_reverse:
        turns = (turns + math.pi / 2.0) % math.pi - math.pi / 2.0
    best = np.argmax(lengths * (1.0 - _TURN_COST * np.abs(turns)))
    turn = Manoeuvre(heading=pose[2] + turns[best]) if abs(turns[best]) >= _LEAST_TURN else None
    return turn, float(lengths[best])
