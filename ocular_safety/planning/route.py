"""How far a goal is by the way around known obstacles, which has no dead ends."""

import heapq
import math

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.conformal.checks import finite_array
from ocular_safety.errors import InputError
from ocular_safety.jit import kernel
from ocular_safety.planning.planar_cost import ClearanceField

# Finite, so that a goal that seems walled in still has a direction.
_BLOCKED_SLOWNESS = 30.0


class RouteField:
    """The length (m) of the best way to `goal`, within a square around `centre`.

    Ground without a point counts as free, seen or not. Ground within `margin` (m) of a point
    counts up to twice, so the way rounds corners; within `robot_radius` it counts as blocked.
    """

    def __init__(
        self,
        points: ArrayLike,
        goal: ArrayLike,
        centre: ArrayLike,
        reach: float,
        cell_size: float = 0.06,
        robot_radius: float = 0.0,
        margin: float = 0.2,
    ) -> None:
        if not (0 < margin < math.inf and 0 <= robot_radius < math.inf):
            raise InputError("a route needs a positive margin, and a robot_radius of zero or more")
        clearance = ClearanceField(points, centre, reach, cell_size)
        middle, target = (
            finite_array("the centre", centre, (2,)),
            finite_array("the goal", goal, (2,)),
        )
        if np.abs(target - middle).max() > reach:
            raise InputError("the goal lies outside the route's square")
        self._cell_size, self._first = cell_size, middle - reach + cell_size / 2
        along = cell_size * np.arange(math.ceil(2 * reach / cell_size))
        centres = self._first + np.stack(np.meshgrid(along, along, indexing="ij"), axis=-1)
        room = clearance(centres) - robot_radius
        slowness = np.where(room > 0, 1 + np.maximum(1 - room / margin, 0) ** 2, _BLOCKED_SLOWNESS)
        straight = np.hypot(centres[..., 0] - target[0], centres[..., 1] - target[1])
        seeds = np.where(straight <= cell_size, straight, math.inf)
        self._lengths = _march(seeds, cell_size * slowness)

    def __call__(self, positions: Floats) -> Floats:
        """For positions (..., 2 or more). Outside the square, the straight way to it is added."""
        cells = (positions[..., :2].reshape(-1, 2) - self._first) / self._cell_size
        return _interpolate(self._lengths, cells, self._cell_size).reshape(positions.shape[:-1])


@kernel
def _march(seeds: Floats, crossing: Floats) -> Floats:
    """Fast marching, which unlike a graph search does not favour the grid's directions."""
    side = len(seeds)
    settled = np.full((side + 2, side + 2), math.inf)
    best = seeds.copy()
    front = [(seeds.flat[cell], cell) for cell in np.flatnonzero(np.isfinite(seeds))]
    heapq.heapify(front)
    while front:
        length, cell = heapq.heappop(front)
        x, y = divmod(cell, side)
        if settled[x + 1, y + 1] < math.inf:
            continue
        settled[x + 1, y + 1] = length
        for i, j in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
            if not (0 <= i < side and 0 <= j < side) or settled[i + 1, j + 1] < math.inf:
                continue
            by_x = min(settled[i, j + 1], settled[i + 2, j + 1])
            by_y = min(settled[i + 1, j], settled[i + 1, j + 2])
            if abs(by_x - by_y) >= crossing[i, j]:
                arrival = min(by_x, by_y) + crossing[i, j]
            else:
                arrival = (
                    by_x + by_y + math.sqrt(2 * crossing[i, j] ** 2 - (by_x - by_y) ** 2)
                ) / 2
            if arrival < best[i, j]:
                best[i, j] = arrival
                heapq.heappush(front, (arrival, i * side + j))
    return best


@kernel
def _interpolate(lengths: Floats, cells: Floats, cell_size: float) -> Floats:
    last = len(lengths) - 1
    values = np.full(len(cells), math.nan)
    for row in range(len(cells)):
        if math.isnan(cells[row, 0] + cells[row, 1]):
            continue
        x, y = min(max(cells[row, 0], 0.0), last), min(max(cells[row, 1], 0.0), last)
        i, j = min(int(x), last - 1), min(int(y), last - 1)
        low = lengths[i, j] + (x - i) * (lengths[i + 1, j] - lengths[i, j])
        high = lengths[i, j + 1] + (x - i) * (lengths[i + 1, j + 1] - lengths[i, j + 1])
        outside = math.sqrt((cells[row, 0] - x) ** 2 + (cells[row, 1] - y) ** 2)
        values[row] = low + (y - j) * (high - low) + cell_size * outside
    return values
