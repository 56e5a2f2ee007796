"""What the slow nodes tell the filter. The files in `msg/` describe each field."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ocular_safety.arrays import Flags, Floats, Integers
from ocular_safety.records.sensors import Triple

UNSEEN = 255
MAX_STRETCHES = 60
MAX_SPEEDS = 32
MAX_GRID_SIZE = 256
_FAR = 1e6  # m
_UNKNOWN = 0.0, math.nan, math.inf


@dataclass(frozen=True, slots=True)
class Response:
    """Each estimate is (least, likeliest, greatest). The likeliest is NaN if nothing shows it."""

    friction: Triple = _UNKNOWN
    load: Triple = _UNKNOWN
    brakes: Triple = _UNKNOWN
    is_untried: bool = False
    finding: str = ""


@dataclass(slots=True)
class Context:
    stamp: float
    frame: str
    bundle: str
    grid_pose: Triple
    cell_size: float
    cells: Integers  # [x][y]
    encodings: Floats  # [stretch][feature]
    familiar: Flags
    grip: Floats = field(default_factory=lambda: np.ones(1))  # [stretch], or one for all
    response: Response = field(default_factory=Response)

    def all_on(self, stretch: int) -> "Context":
        """The same, with one stretch as all the ground."""
        cells = np.full((1, 1), stretch, np.uint8)
        return replace(self, grid_pose=(-_FAR, -_FAR, 0.0), cell_size=2.0 * _FAR, cells=cells)


@dataclass(slots=True)
class CompactModel:
    """A stop from speed v takes v * lag + v^2 / (2 * braking)."""

    speeds: Floats  # [speed][axis]; the others are [stretch][speed][axis]
    braking: Floats
    lag: Floats
    spread: Floats
    drift: Floats


@dataclass(slots=True)
class Dynamics:
    context: Context
    bundle: str
    model: CompactModel


@dataclass(slots=True)
class Calibration:
    stamp: float
    bundle: str
    risk: float
    feature: Integers
    split: Floats
    left: Integers
    right: Integers
    thresholds: Floats
    counts: Integers
    top_speeds: Floats  # [leaf][axis]
    shifted: Integers = field(default_factory=lambda: np.zeros(0, np.int32))
