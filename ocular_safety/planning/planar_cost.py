"""The cost of reaching a goal among obstacles, for a state that begins (x, y, vx, vy)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import distance_transform_edt

from ocular_safety.arrays import Floats, Integers
from ocular_safety.conformal.checks import finite_array
from ocular_safety.errors import InputError
from ocular_safety.jit import Structs, kernel, struct

_DEPTH_THAT_DOUBLES = 0.1  # m, of a collision's cost
_NUMBERS = "region_radius", "max_speed", "robot_radius", "urgency"
_WEIGHTS = "collision_weight", "overlap_weight", "speeding_weight"
_SETTINGS = struct(**dict.fromkeys(_NUMBERS + _WEIGHTS, "f8"))


class ClearanceField:
    """The distance (m) to the nearest obstacle point, looked up in a square around `centre`.

    It never overstates the distance to a point in the square. Outside the square it is zero.
    """

    def __init__(
        self, points: ArrayLike, centre: ArrayLike, reach: float, cell_size: float = 0.03
    ) -> None:
        if not 0 < cell_size < reach < math.inf:
            raise InputError("a clearance field needs a cell size, and a reach beyond it")
        self._cell_size = cell_size
        # One more cell on every side stands for everything outside.
        self._side = math.ceil(2 * reach / cell_size) + 2
        self._corner = finite_array("the centre", centre, (2,)) - reach - cell_size
        free = np.ones(self._side**2, dtype=bool)
        free[self._cells(finite_array("obstacle points", points, (None, 2)))] = False
        inside = free.reshape(self._side, self._side)[1:-1, 1:-1]
        cells = np.full(inside.shape, math.inf) if inside.all() else distance_transform_edt(inside)
        # A point and a position may each lie half a diagonal from the centre of their cell.
        self._distances = np.pad(np.maximum(cells - math.sqrt(2), 0.0) * cell_size, 1).ravel()

    def __call__(self, positions: Floats) -> Floats:
        distances: Floats = self._distances[self._cells(positions)]
        return distances

    def _cells(self, positions: Floats) -> Integers:
        along_x, along_y = (
            np.clip((positions[..., axis] - start) / self._cell_size, 0, self._side - 1)
            for axis, start in enumerate(self._corner)
        )
        cells: Integers = along_x.astype(np.intp) * self._side + along_y.astype(np.intp)
        return cells


@dataclass(frozen=True)
class PlanarCost:
    """The mean over the horizon of the distance to the goal, collisions and excess speed.

    A step pays for the share of the disc around its prediction region, by radius, that obstacles
    cut off, and more if its mean collides. So do all after it, since no plan leads through a wall.
    """

    goal: tuple[float, float]  # m
    clearance: ClearanceField
    region_radius: float  # standard deviations; see `LinearGaussian.region_radius`
    max_speed: float  # m/s
    robot_radius: float = 0.0  # m
    urgency: float = 1.0  # the weight of the distance to the goal; see `Impatience`
    collision_weight: float = 5.0  # m
    overlap_weight: float = 1.0  # m
    speeding_weight: float = 20.0  # s
    route: Callable[[Floats], Floats] | None = None  # a `RouteField`, in place of the straight way

    def __call__(self, means: Floats, covariances: Floats) -> Floats:
        if self.route is None:
            to_goal = np.sqrt(
                (means[..., 0] - self.goal[0]) ** 2 + (means[..., 1] - self.goal[1]) ** 2
            )
        else:
            to_goal = self.route(means)
        settings = np.array([tuple(getattr(self, name) for name in _NUMBERS + _WEIGHTS)], _SETTINGS)
        return _mean_costs(settings, means, covariances, self.clearance(means), to_goal)


@kernel
def _mean_costs(
    settings: Structs, means: Floats, covariances: Floats, clearances: Floats, to_goal: Floats
) -> Floats:
    own, (horizon, samples) = settings[0], clearances.shape
    overlaps, depths, totals = np.zeros(samples), np.full(samples, -math.inf), np.zeros(samples)
    for step in range(horizon):
        for sample in range(samples):
            xx, xy = covariances[step, sample, 0, 0], covariances[step, sample, 0, 1]
            yy, clearance = covariances[step, sample, 1, 1], clearances[step, sample]
            widest_variance = (xx + yy) / 2 + math.sqrt(((xx - yy) / 2) ** 2 + xy**2)
            needed = own.robot_radius + own.region_radius * math.sqrt(widest_variance)
            overlaps[sample] = overlap = max(overlaps[sample], 1 - clearance / needed)
            # Depth counts, or a robot that starts too close could go closer for nothing.
            depths[sample] = depth = max(depths[sample], own.robot_radius - clearance)
            contact = 1 + depth / _DEPTH_THAT_DOUBLES if depth >= 0 else 0.0
            speed = math.sqrt(means[step, sample, 2] ** 2 + means[step, sample, 3] ** 2)
            speeding = own.speeding_weight * max(speed - own.max_speed, 0.0)
            safety = own.overlap_weight * overlap + own.collision_weight * contact
            totals[sample] += own.urgency * (to_goal[step, sample] + speeding) + safety
    totals /= horizon
    return totals


class Impatience:
    """Raises a cost's urgency while the robot nears its goal too slowly. Use one for each goal.

    Without it a short horizon can wait for ever at the edge of uncertain ground.
    """

    def __init__(self, min_progress: float = 0.15, gain: float = 5.0, limit: float = 5.0) -> None:
        """Urgency gains `gain` for each metre lost against `min_progress` (m/s), up to `limit`."""
        self._min_progress, self._gain, self._limit = min_progress, gain, limit
        self._distance, self._urgency = math.inf, 1.0

    def update(self, distance: float, elapsed: float) -> float:
        """The urgency, given the distance (m) to the goal and the time (s) since the last call."""
        lost = self._min_progress * elapsed - (self._distance - distance)
        self._distance = distance
        self._urgency = min(max(self._urgency + self._gain * lost, 1.0), self._limit)
        return self._urgency
