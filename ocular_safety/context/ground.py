"""Remembers the floor around the robot, including what has left the camera's view."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter

from ocular_safety.arrays import Flags, Floats, Integers
from ocular_safety.records.knowledge import UNSEEN, Context
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.poses import compose, invert
from ocular_safety.sensing.ground_projection import UNKNOWN_CHANNEL, GroundGrid

CELL_SIZE = 0.1  # m
TILE = 8  # cells along each side of a footprint
_TILES = 12
_SIDE = TILE * _TILES
_FULL_WEIGHT = 4.0  # pixels in a cell
_KEPT = 0.6  # of a cell's past, for each image that shows it
# Where labels disagree over a whole patch, the ground is no known floor. An edge between two
# floors is too thin to reach this share.
_PATCH, _MOST_DISSENT = 7, 0.2  # cells along a side, and the share of votes that lost their cell


class GroundMemory:
    """Weights [channel][x][y] on a grid that is fixed in the motion estimator's frame."""

    def __init__(self, channels: int) -> None:
        self._weights = np.zeros((channels, _SIDE, _SIDE), np.float32)
        self._corner = np.zeros(2, dtype=int)  # in cells

    def forget(self) -> None:
        self._weights.fill(0.0)

    def centre_on(self, position: Triple) -> GroundGrid:
        """Scrolls by whole cells, and returns the grid as the robot sees it."""
        corner = np.floor(np.array(position[:2]) / CELL_SIZE).astype(int) - _SIDE // 2
        dx, dy = np.clip(corner - self._corner, -_SIDE, _SIDE)
        if dx or dy:
            scrolled = np.zeros_like(self._weights)
            scrolled[:, _overlap(-dx), _overlap(-dy)] = self._weights[:, _overlap(dx), _overlap(dy)]
            self._weights, self._corner = scrolled, corner
        x, y = (corner * CELL_SIZE).tolist()
        return GroundGrid(compose(invert(position), (x, y, 0.0)), CELL_SIZE, _SIDE)

    def add(self, votes: Integers) -> None:
        counts = votes.astype(np.float32)
        totals = counts.sum(axis=0)
        self._weights *= np.where(totals > 0.0, np.float32(_KEPT), np.float32(1.0))
        self._weights += counts / np.maximum(totals, _FULL_WEIGHT)

    def unseen(self) -> Flags:
        return np.asarray(~self._weights.any(axis=0))

    def stretches(self) -> tuple[Integers, dict[int, Floats]]:
        """Each cell's leading channel, and a footprint for each channel that leads somewhere.

        The footprint is the tile where that stretch is best seen, with its gaps filled by its mean.
        """
        totals = self._weights.sum(axis=0)
        cells = self._weights.argmax(axis=0).astype(np.uint8)
        dissent = totals - self._weights.max(axis=0)
        cells[uniform_filter(dissent - _MOST_DISSENT * totals, _PATCH) > 0.0] = UNKNOWN_CHANNEL
        cells[totals == 0.0] = UNSEEN
        footprints = {}
        for channel in range(len(self._weights)):
            is_own = cells == channel
            evidence = (totals * is_own).reshape(_TILES, TILE, _TILES, TILE).sum(axis=(1, 3))
            if evidence.any():
                x, y = divmod(int(evidence.argmax()), _TILES)
                rows, columns = slice(x * TILE, (x + 1) * TILE), slice(y * TILE, (y + 1) * TILE)
                weights = self._weights[:, rows, columns] * is_own[rows, columns]
                mean = weights.sum(axis=(1, 2), keepdims=True)
                filled = np.where(is_own[rows, columns], weights, mean)
                footprints[channel] = filled / filled.sum(axis=0)
        return cells, footprints


def cell_distances(context: Context, point: Sequence[float], part: tuple[slice, slice]) -> Floats:
    """[x][y] from a point in the grid's frame to the middles of some cells, m."""
    middles = (np.arange(len(context.cells)) + 0.5) * context.cell_size
    return np.hypot(middles[part[0], None] - point[0], middles[part[1]] - point[1])


def cells_around(
    context: Context, point: Sequence[float], radius: float
) -> tuple[Floats, Integers]:
    """The distances and the stretches of the cells within `radius` of a point in the grid."""
    size = context.cell_size
    rows, columns = (
        slice(max(int((at - radius) / size), 0), max(int((at + radius) / size) + 1, 0))
        for at in point
    )
    distances = cell_distances(context, point, (rows, columns))
    return distances[distances <= radius], context.cells[rows, columns][distances <= radius]


def _overlap(shift: int) -> slice:
    return slice(max(shift, 0), _SIDE + min(shift, 0))
