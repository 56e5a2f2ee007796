"""One recording, as plain arrays."""

from dataclasses import dataclass, field

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.knowledge import Context
from ocular_safety.records.sensors import Scan

UNNAMED_FLOOR = "floor"


def _no_rows() -> Floats:
    return np.zeros((0, 4))


@dataclass
class Log:
    """Each array has a row a sample: the time in seconds, rising, and then the values.

    All is in the base frame. What a robot lacks stays empty.
    """

    name: str
    commands: Floats  # the velocity sent to the robot, one column an axis
    wheels: Floats = field(default_factory=_no_rows)  # the velocity that the encoders read
    imu: Floats = field(default_factory=_no_rows)  # acceleration ahead and left, and turn rate
    reference: Floats = field(default_factory=_no_rows)  # a pose that a skid does not fool
    scans: list[Scan] = field(default_factory=list)  # of one lidar
    lidar_mount: Floats = field(default_factory=lambda: np.eye(4))
    # From each time on, the robot is on the floor of that name. The first holds from the start.
    floors: list[tuple[float, str]] = field(default_factory=list)
    # What a camera saw. Stretch i + 1 is the floor `labels[i]`, and an encoding is its footprint.
    sights: list[Context] = field(default_factory=list)
    labels: tuple[int, ...] = ()
    is_exchangeable: bool = True  # false if its stops were searched out, and must not be scored
    notes: list[str] = field(default_factory=list)  # what was missing, or had to be assumed

    @property
    def duration(self) -> float:
        return float(np.ptp(self.commands[:, 0])) if len(self.commands) else 0.0

    def floor_at(self, time: float) -> str:
        names = [name for since, name in self.floors if since <= time]
        return names[-1] if names else self.floors[0][1] if self.floors else UNNAMED_FLOOR
