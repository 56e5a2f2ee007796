"""How the robot moves, and how it stops."""

import math
from dataclasses import dataclass
from enum import IntEnum

from ocular_safety.arrays import Floats, Integers
from ocular_safety.records.sensors import Triple


@dataclass(slots=True)
class Motion:
    """An estimate. `position` is in the estimator's own frame, which drifts but never jumps."""

    stamp: float
    position: Triple
    velocity: Triple
    # Gravity along the ground, ahead and to the left, and more of unknown direction; m/s².
    slope: Triple = (0.0, 0.0, 0.0)
    # Ahead and to the left, by sensors that spinning wheels cannot fool; NaN without them.
    over_ground: tuple[float, float] = (math.nan, math.nan)


@dataclass(slots=True)
class Stop:
    """One abrupt stop that really happened, on one kind of ground."""

    velocity: Floats  # when zero was sent
    path: Floats  # [sample][axis], from the position at that time until rest
    stretch: int
    encoding: Floats


class Doubt(IntEnum):
    """Why an entry of a `BrakingTable` holds the fallback."""

    NONE = 0
    FEW_STOPS = 1
    UNFAMILIAR = 2
    UNSEEN = 3
    SHIFTED = 4


@dataclass(slots=True)
class BrakingTable:
    """What a stop may rely on, calibrated error included. The last stretch is unseen ground."""

    speeds: Floats  # [speed][axis]; the others are [stretch][speed][axis]
    braking: Floats
    lag: Floats
    drift: Floats  # sideways error for each metre travelled
    doubt: Integers
    stretch: Floats | float = 1.0  # how much longer these stops are than the predicted ones
