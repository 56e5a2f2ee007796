"""What the slow nodes tell the filter. The files in `msg/` describe each field."""

from dataclasses import dataclass

from ocular_safety.arrays import Flags, Floats, Integers
from ocular_safety.records.sensors import Triple

UNSEEN = 255
MAX_STRETCHES = 60
MAX_SPEEDS = 32
MAX_GRID_SIZE = 256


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
