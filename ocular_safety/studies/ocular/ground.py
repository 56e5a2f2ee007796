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
    """A square of `side` cells, whose centre lies `ahead` (m) of the robot."""

    side: int
    ahead: float


VIEW = Window(side=32, ahead=16 * CELL_SIZE)
PATCH = Window(side=8, ahead=0.0)


def map_grid(map_: Map) -> GroundGrid:
    return GroundGrid((0.0, 0.0, 0.0), CELL_SIZE, round(map_.size / CELL_SIZE))


def no_votes(map_: Map) -> Integers:
    side = map_grid(map_).side
    return np.zeros((1 + len(LABELS), side, side), dtype=np.int32)


def footprints(
    votes: Integers, poses: Floats, window: Window, in_view: Flags | None = None
) -> Floats:
    """Class shares (poses, classes, side, side) at each (x, y, yaw), unknown outside `in_view`."""
    windows = _cut(votes, poses, window.side, window.ahead, CELL_SIZE)
    return class_shares(windows if in_view is None else windows * in_view)


def field_of_view(views: Floats) -> Flags:
    """The cells that the sensor saw in more than a stray few of these views."""
    return np.asarray(views[:, UNKNOWN_CHANNEL].mean(axis=0) < 0.9)


@kernel
def _cut(votes: Integers, poses: Floats, side: int, ahead: float, cell_size: float) -> Integers:
    classes, extent, _ = votes.shape
    windows = np.zeros((len(poses), classes, side, side), dtype=votes.dtype)
    for number in range(len(poses)):
        cos, sin = math.cos(poses[number, 2]), math.sin(poses[number, 2])
        for i in range(side):
            for j in range(side):
                forward, left = ahead / cell_size + i - (side - 1) / 2, j - (side - 1) / 2
                x = poses[number, 0] / cell_size + cos * forward - sin * left
                y = poses[number, 1] / cell_size + sin * forward + cos * left
                if 0 <= x < extent and 0 <= y < extent:
                    for channel in range(classes):
                        windows[number, channel, i, j] = votes[channel, int(x), int(y)]
    return windows
