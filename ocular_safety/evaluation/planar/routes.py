"""Plans a route through a known map, as a global planner would for the path follower."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse

from ocular_safety.arrays import Flags, Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.simulation.world import Point

ROUNDING = 0.2  # m, enough to smooth the steps of the grid away
_COMFORT = 0.7  # m beside the robot, below which a way counts as longer
_AVERSION = 12.0
_MOVES = (1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (2, -1), (1, 2), (1, -2)


@dataclass(frozen=True)
class Grid:
    blocked: Flags  # [x][y]
    corner: Point  # m
    cell_size: float  # m

    def centres(self, cells: Integers) -> Floats:
        points: Floats = (cells + 0.5) * self.cell_size + self.corner
        return points


class Router:
    def __init__(self, grid: Grid, least_clearance: float) -> None:
        self._grid, (width, height) = grid, grid.blocked.shape
        framed = np.pad(~grid.blocked, 1)
        clearance = (ndimage.distance_transform_edt(framed)[1:-1, 1:-1] - 0.5) * grid.cell_size
        self.clearance: Floats = clearance
        is_open = np.pad(clearance >= least_clearance, 2)
        crowding = np.maximum(1.0 - (clearance - least_clearance) / _COMFORT, 0.0)
        cost = 1.0 + _AVERSION * crowding.ravel() ** 4
        x, y = np.nonzero(is_open[2:-2, 2:-2])
        edges = []
        for dx, dy in _MOVES:
            first = (x * height + y)[is_open[x + dx + 2, y + dy + 2]]
            second = first + dx * height + dy
            edges.append((np.hypot(dx, dy) * (cost[first] + cost[second]) / 2.0, first, second))
        weights, starts, ends = map(np.concatenate, zip(*edges, strict=True))
        self._graph = sparse.csr_matrix((weights, (starts, ends)), (width * height,) * 2)

    def costs(self, start: Point, limit: float = np.inf) -> tuple[Floats, Floats]:
        """Of the best way to each cell, in metres of open ground, and the cell before it."""
        size = self._grid.cell_size
        costs, previous = sparse.csgraph.dijkstra(
            self._graph, False, self._index(start), return_predecessors=True, limit=limit / size
        )
        return costs.reshape(self.clearance.shape) * size, previous

    def route(self, start: Point, goal: Point, limit: float = np.inf) -> list[Point]:
        """The points between the two."""
        previous, cells = self.costs(start, limit)[1], [self._index(goal)]
        while previous[cells[-1]] >= 0:
            cells.append(int(previous[cells[-1]]))
        if len(cells) == 1:
            raise InputError("no way to the goal is wide enough for the robot")
        between = np.column_stack(np.unravel_index(cells[-2:0:-1], self.clearance.shape))
        return [(x, y) for x, y in self._grid.centres(between).round(3).tolist()]

    def _index(self, point: Point) -> int:
        cell = (np.subtract(point, self._grid.corner) / self._grid.cell_size).astype(int)
        return int(np.ravel_multi_index(tuple(cell), self.clearance.shape))
