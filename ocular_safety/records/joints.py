"""What an arm sends, and how it moves. Joints are in rad or m."""

from dataclasses import dataclass

from ocular_safety.arrays import Floats
from ocular_safety.records.sensors import Triple


@dataclass(slots=True)
class JointState:
    """Each array has one entry a name, or none."""

    stamp: float
    names: tuple[str, ...]
    position: Floats
    velocity: Floats
    effort: Floats


@dataclass(slots=True)
class Wrench:
    """The force on the tool, N."""

    stamp: float
    frame: str
    force: Triple


@dataclass(slots=True)
class JointMotion:
    """In the order of `robot.joints`."""

    stamp: float
    values: Floats  # the positions, then the velocities
    effort: Floats | None = None
