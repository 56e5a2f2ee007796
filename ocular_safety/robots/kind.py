"""What the filter needs from a kind of robot."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.knowledge import Context
from ocular_safety.records.motion import BrakingTable


@dataclass(slots=True)
class Linearisation:
    """Constraints `low <= [gradients; identity] @ x <= high` on a correction x.

    x[0] changes the speed along the commanded path, and the others leave that path. They are
    scaled so that the nearest command has the least |x|.
    """

    gradients: Floats  # [variable][row], each column ending in the identity's 1
    low: Floats
    high: Floats
    feasible: Floats | None = None  # a correction that is known to fit, if the kind has one

    @classmethod
    def empty(cls, rows: int, variables: int) -> "Linearisation":
        size = rows + variables
        return cls(np.ones((variables, rows + 1)), -np.ones(size), np.ones(size))


class Robot(Protocol):
    """One decision is a call of `begin`, any of the queries, and then `record`.

    Velocities have one entry an axis. A cause is a phrase for people, empty where all is well.
    Parameters, positions and motions are those of the kind's own schema and estimator.
    """

    axes: int
    linearisation: Linearisation
    doubt: int  # the greatest `Doubt` that the last envelope relied on

    def configure(self, parameters: Any, is_docking: bool) -> None:
        """Takes limits, margins and zones anew."""

    def use_table(self, table: BrakingTable, context: Context | None, position: Any) -> None:
        """Stops now follow `table`, on the ground that `context` saw from `position`."""

    def begin(self, now: float, motion: Any, hold: float) -> None:
        """Predicts through the commands in flight. A candidate will stand for `hold` seconds."""

    def zone(self, command: Floats) -> tuple[float, str]:
        """The factor that the strictest zone puts on a command, and that zone's name."""

    def limit(self, command: Floats, scale: float) -> tuple[Floats, str]:
        """The nearest velocity to the scaled command within all limits, and which one applied."""

    def is_permitted(self, candidate: Floats, command: Floats, /) -> bool:
        """Whether `candidate` is finite, within top speed, and no faster than `command`."""

    def obstruction(self, candidate: Floats, last_resort: bool) -> str:
        """What lies in the exact envelope. A last resort brakes fully and only avoids contact."""

    def linearise(self, candidate: Floats, may_steer: bool, /) -> bool:
        """Fills `linearisation` from the last obstruction. False if no correction can help."""

    def corrected(self, candidate: Floats, correction: Floats) -> Floats:
        """The velocity that a solution of the linearisation stands for."""

    def ramp(self, command: Floats) -> Floats:
        """The last output, slowed by full braking, and no faster than `command`."""

    def record(self, now: float, output: Floats, /) -> None:
        """Notes a velocity that was sent."""

    def forget(self) -> None:
        """Drops what was sent and sensed, after the clock has jumped."""

    def stop_paths(self, candidate: Floats) -> list[Floats]:
        """The paths that bound the envelope, as [pose][axis] from the robot's present position."""


def call_each_method(robot: Robot, motion: Any) -> None:
    """Compiles a robot's kernels, so that no real command waits for that."""
    robot.begin(0.0, motion, 0.1)
    command = np.full(robot.axes, 0.01)
    robot.zone(command)
    robot.limit(command, 1.0)
    robot.is_permitted(command, command)
    robot.obstruction(command, last_resort=False)
    robot.linearise(command, True)
    robot.corrected(command, np.zeros(len(robot.linearisation.gradients)))
    robot.record(0.0, robot.ramp(command))
    robot.stop_paths(command)
