"""A grid of class votes over a whole map, and the robot-frame windows that are cut from it."""

import math
from typing import NamedTuple

import numpy as np

from ocular_safety.arrays import Flags, Floats, Integers
from ocular_safety.jit import kernel
from ocular_safety.sensing.ground_projection import UNKNOWN_CHANNEL, GroundGrid, class_shares
from ocular_safety.studies.ocular.maps import LABELS, Map

CELL_SIZE = 0.03  # m


class Window(NamedTuple):
    """A square of `side` samples, `spacing` (m) apart, centred `ahead` (m) of the robot."""

    side: int
    spacing: float
    ahead: float


VIEW = Window(side=32, spacing=0.015, ahead=0.24)
PATCH = Window(side=8, spacing=0.01, ahead=0.0)


def map_grid(map_: Map) -> GroundGrid:
    return GroundGrid((0.0, 0.0, 0.0), CELL_SIZE, round(map_.size / CELL_SIZE))


def no_votes(map_: Map) -> Integers:
    side = map_grid(map_).side
    return np.zeros((1 + len(LABELS), side, side), dtype=np.int32)


def footprints(
    votes: Integers, poses: Floats, window: Window, in_view: Flags | None = None
) -> Floats:
    """Class shares (poses, classes, side, side) at each (x, y, yaw), unknown outside `in_view`."""
    windows = _cut(votes, poses, window.side, window.spacing, window.ahead)
    return class_shares(windows if in_view is None else windows * in_view)


def field_of_view(views: Floats) -> Flags:
    """The cells that the sensor saw in more than a stray few of these views."""
    return np.asarray(views[:, UNKNOWN_CHANNEL].mean(axis=0) < 0.9)


@kernel
def _cut(votes: Integers, poses: Floats, side: int, spacing: float, ahead: float) -> Integers:
    classes, extent, _ = votes.shape
    middle = (side - 1) / 2
    windows = np.zeros((len(poses), classes, side, side), dtype=votes.dtype)
    for number in range(len(poses)):
        cos, sin = math.cos(poses[number, 2]), math.sin(poses[number, 2])
        for i in range(side):
            for j in range(side):
                forward, left = ahead + (i - middle) * spacing, (j - middle) * spacing
                x = (poses[number, 0] + cos * forward - sin * left) / CELL_SIZE
                y = (poses[number, 1] + sin * forward + cos * left) / CELL_SIZE
                if 0 <= x < extent and 0 <= y < extent:
                    for channel in range(classes):
                        windows[number, channel, i, j] = votes[channel, int(x), int(y)]
    return windows
