"""What an arm's filter needs of a point cloud."""

from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats


@dataclass(slots=True)
class ArmView:
    stamp: float
    frame: str  # the base frame
    mount: Floats  # [1][3][4]: the sensor's pose
    joints: Floats  # their positions at the stamp
    balls: Floats  # rows of x, y, z and radius, around all but the arm itself
    depths: Floats  # [face][cell][cell]: the nearest return in each direction, or infinity
    problem: str = ""

    @classmethod
    def unusable(cls, stamp: float, frame: str, problem: str) -> "ArmView":
        none = np.zeros(0)
        return cls(stamp, frame, none, none, none, np.zeros((6, 0, 0)), problem)
