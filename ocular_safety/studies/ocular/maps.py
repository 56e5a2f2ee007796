"""The seven maps. Lengths are in metres, in the world frame."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ocular_safety.arrays import Flags, Floats

FLOOR, SLIPPERY, WALL = LABELS = range(3)
GOAL_RADIUS = 0.25


class Box(NamedTuple):
    """[x0, x1] by [y0, y1], turned by `yaw` (rad) about its centre."""

    x0: float
    x1: float
    y0: float
    y1: float
    yaw: float = 0.0

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    @property
    def half_size(self) -> tuple[float, float]:
        return (self.x1 - self.x0) / 2, (self.y1 - self.y0) / 2

    def holds(self, points: Floats) -> Flags:
        along, across = np.abs(into_frame(points - self.centre, self.yaw)).T
        inside: Flags = ((along <= self.half_size[0]) & (across <= self.half_size[1])).T
        return inside


def into_frame(vectors: Floats, yaw: float) -> Floats:
    """World vectors (..., 2), as seen from a frame that is turned by `yaw`."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    turned: Floats = vectors @ np.array([[cos, -sin], [sin, cos]])
    return turned


@dataclass(frozen=True)
class Map:
    """A square from the origin. Whatever no `free` box holds is wall; those boxes are unturned."""

    world: str  # "planar" has the cone sensor, and "camera" PyBullet's camera
    name: str
    size: float
    free: tuple[Box, ...]
    slippery: tuple[Box, ...]
    start: tuple[float, float]
    goals: tuple[tuple[float, float], ...]

    def is_free(self, points: Floats) -> Flags:
        return _any_holds(self.free, points)

    def is_slippery(self, points: Floats) -> Flags:
        return _any_holds(self.slippery, points)

    def walls(self) -> list[Box]:
        """Boxes that together fill all that is not free."""
        xs = sorted({0.0, self.size, *(x for box in self.free for x in (box.x0, box.x1))})
        ys = sorted({0.0, self.size, *(y for box in self.free for y in (box.y0, box.y1))})
        walls = []
        for x0, x1 in itertools.pairwise(xs):
            tiles = [Box(x0, x1, y0, y1) for y0, y1 in itertools.pairwise(ys)]
            for free, run in itertools.groupby(tiles, lambda t: self.is_free(np.array(t.centre))):
                if not free:
                    column = list(run)
                    walls.append(Box(x0, x1, column[0].y0, column[-1].y1))
        return walls


def _any_holds(boxes: tuple[Box, ...], points: Floats) -> Flags:
    inside = np.zeros(points.shape[:-1], dtype=bool)
    for box in boxes:
        inside |= box.holds(points)
    return inside


# The planar maps were measured from the animations of LUCCa, the same authors' earlier method.
MAPS = (
    Map(
        "planar", "S", 4.2,
        free=(Box(0.3, 2.55, 0.15, 1.1), Box(1.65, 2.55, 0.15, 4.05), Box(1.65, 4.05, 3.1, 4.05)),
        slippery=(Box(1.35, 2.85, 0.0, 4.2),),
        start=(0.8, 0.6), goals=((2.1, 2.1), (3.4, 3.6)),
    ),
    Map(
        "planar", "L", 4.2,
        free=(Box(0.15, 4.05, 3.3, 4.05), Box(3.3, 4.05, 0.15, 4.05)),
        slippery=(Box(1.6, 4.2, 1.6, 4.2),),
        start=(0.8, 3.7), goals=((3.6, 3.6), (3.7, 0.8)),
    ),
    Map(
        "planar", "H", 4.2,
        free=(
            Box(0.15, 0.85, 0.15, 4.05), Box(3.35, 4.05, 0.15, 4.05), Box(0.85, 3.35, 1.83, 2.38),
        ),
        slippery=(Box(0.0, 4.2, 1.6, 2.6),),
        start=(0.45, 3.4), goals=((2.1, 2.1), (3.75, 0.6)),
    ),
    Map(
        "planar", "U", 4.2,
        free=(
            Box(0.15, 1.47, 0.15, 4.05), Box(2.73, 4.05, 0.15, 4.05), Box(0.15, 4.05, 3.43, 4.05),
        ),
        slippery=(Box(0.0, 4.2, 1.68, 4.2),),
        start=(0.8, 0.8), goals=((2.1, 3.71), (3.4, 0.8)),
    ),
    Map(
        "camera", "dock", 4.8,
        free=(Box(0.2, 4.6, 0.2, 1.0), Box(2.9, 3.7, 0.2, 4.6), Box(0.6, 3.7, 3.8, 4.6)),
        slippery=(Box(1.9, 4.3, 0.0, 1.7, 0.3), Box(2.2, 4.2, 3.0, 4.8, -0.4)),
        start=(0.6, 0.6), goals=((3.3, 0.9), (3.3, 4.1), (1.1, 4.2)),
    ),
    Map(
        "camera", "aisles", 4.8,
        free=(
            Box(0.2, 1.0, 0.2, 4.0), Box(0.2, 2.8, 3.2, 4.0),
            Box(2.0, 2.8, 1.0, 4.0), Box(2.0, 4.6, 1.0, 1.8),
        ),
        slippery=(Box(-0.3, 2.0, 2.3, 4.4, 0.25), Box(1.7, 3.4, 0.7, 2.3, -0.5)),
        start=(0.6, 0.6), goals=((0.7, 3.6), (2.4, 3.5), (2.4, 1.5), (4.1, 1.4)),
    ),
    Map(
        "camera", "gate", 4.8,
        free=(Box(0.2, 2.0, 0.2, 4.2), Box(2.0, 2.8, 3.3, 4.0), Box(2.8, 4.0, 0.2, 4.2)),
        slippery=(Box(0.3, 4.3, 2.3, 4.4, 0.2),),
        start=(1.0, 0.7), goals=((2.4, 3.65), (3.4, 0.8)),
    ),
)  # fmt: skip
