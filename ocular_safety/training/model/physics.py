"""Fits the physical parameters, and says which of them the driving has not shown."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from ocular_safety.arrays import Flags, Floats
from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP, PHYSICAL
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.training.model.drives import Timeline
from ocular_safety.training.model.ellipsoid import Ellipsoid
from ocular_safety.training.model.response import LATENCY, SHARED
from ocular_safety.training.model.windows import Windows

# Hard bounds on a task's physical numbers, and on those that all tasks share.
TASK_BOUNDS = np.log([[0.2, 0.2, 0.2, 0.2, 0.05], [20.0, 100.0, 100.0, 2.0, 3.0]])
_SHARED_BOUNDS = np.log([[0.001, 0.002, 0.02, 0.02], [1.5, 0.7, 5.0, 10.0]])
_SHARED, _OWN = len(SHARED), PHYSICAL.stop
_LEAST_NOISE = 0.003  # m/s or rad/s
_NUDGE = 2e-3
_TELLING = 3  # windows that need to show a limit at work
_CLEARLY = 50.0  # squared deviations by which such a window fits worse without the limit


@dataclass(frozen=True)
class Physics:
    """Logarithms of the shared values, followed by those of each task."""

    ellipsoid: Ellipsoid
    is_limit_seen: Flags  # [task][grip, drive, brake]; if not, its value is a lower bound
    hardest: Floats  # [task], m/s²


def split(values: Floats) -> tuple[Floats, Floats]:
    """[shared value] and [task][number]."""
    return values[:_SHARED], values[_SHARED:].reshape(-1, _OWN)


def fit_physics(timeline: Timeline, robot: RobotParameters) -> Physics:
    windows, count = Windows(timeline, robot.kind == "differential"), timeline.task_count
    hardest = np.array([windows.hardest(task) for task in range(count)])
    bounds = np.hstack([_SHARED_BOUNDS, np.tile(TASK_BOUNDS, count)])
    radius = outer_radius(robot.footprint)
    # A limit has a gradient only while it binds, so each starts from below.
    own = np.column_stack([0.8 * hardest, 1.2 * hardest, 1.2 * hardest, np.ones((count, 2))])
    start = np.log(np.maximum([0.05, 0.05, 0.7 * radius, radius, *own.flat], 1e-3))
    # Without wheels, weak brakes look just like a slippery floor, and are counted as one.
    is_blind = np.bincount(windows.task, windows.is_observed[:, 3]) == 0
    split(start)[1][is_blind, BRAKE] = np.inf
    start = np.clip(start, bounds[0] + _NUDGE, bounds[1] - _NUDGE)

    tries = np.tile(start, (12, 1))
    tries[:, LATENCY] = np.log(np.geomspace(0.02, 1.0, len(tries)))
    values = start = min(tries, key=lambda x: np.abs(windows.errors(np.exp(x))).sum())
    for _ in range(2):
        problem = _Problem(windows, values, start)
        values = least_squares(
            problem.residuals, values, problem.jacobian, bounds, ftol=1e-4, max_nfev=20
        ).x

    problem = _Problem(windows, values, start)
    is_seen = np.column_stack([problem.shows(values, limit) for limit in (GRIP, DRIVE, BRAKE)])
    is_seen[is_blind, BRAKE] = False
    is_known = np.ones(len(values), dtype=bool)
    split(is_known)[1][:, :3] = is_seen
    split(values)[1][:, :3][~is_seen] = np.tile(TASK_BOUNDS[1, :3], (count, 1))[~is_seen]
    covariance = problem.covariance(values) * np.outer(is_known, is_known)
    return Physics(Ellipsoid(values, covariance), is_seen, hardest)


class _Problem:
    """Robust least squares, with each sensor weighed by its error at `values`."""

    def __init__(self, windows: Windows, values: Floats, start: Floats) -> None:
        self._windows, self._start = windows, start
        sizes = np.abs(windows.errors(np.exp(values))).sum(axis=0)
        self._noise = np.maximum(
            sizes / np.maximum(windows.is_observed.sum(axis=0), 1), _LEAST_NOISE
        )
        self._is_used = windows.is_observed & (sizes > 0.0)
        self._sample = np.nonzero(self._is_used)[0]

    def residuals(self, values: Floats) -> Floats:
        """The last rows hold a value near its start when nothing else does."""
        errors = self._scaled(values)[self._is_used]
        softened = errors * np.sqrt(2.0 / (1.0 + np.sqrt(1.0 + errors**2)))
        return np.concatenate([softened, values - self._start])

    def jacobian(self, values: Floats) -> Floats:
        """No sample belongs to two tasks, so one nudge serves the same number of them all."""
        rows, base = np.arange(len(self._sample)), self.residuals(values)
        jacobian = np.vstack([np.zeros((len(rows), len(values))), np.eye(len(values))])
        for column in range(_SHARED + _OWN):
            columns = column + (column >= _SHARED) * _OWN * self._windows.task[self._sample]
            nudged = values + _NUDGE * np.isin(np.arange(len(values)), columns)
            jacobian[rows, columns] = (self.residuals(nudged) - base)[rows] / _NUDGE
        return jacobian

    def covariance(self, values: Floats) -> Floats:
        """The sandwich estimate over blocks, since errors within a manoeuvre go together."""
        jacobian, rows = self.jacobian(values), len(self._sample)
        pulls = jacobian[:rows] * self.residuals(values)[:rows, None]
        _, firsts = np.unique(self._windows.block[self._sample], return_index=True)
        pulls = np.add.reduceat(pulls, firsts)
        information = jacobian.T @ jacobian
        inverse = np.linalg.inv(information)
        return np.asarray(inverse @ (pulls.T @ pulls + information) @ inverse)

    def shows(self, values: Floats, limit: int) -> Flags:
        """For each task, whether its speed is explained clearly worse with this limit doubled."""
        raised, windows = values.copy(), self._windows
        split(raised)[1][:, limit] += np.log(2.0)
        columns = [0, 1] if limit == GRIP else [0, 1, 3, 4]
        fitted, without = (
            np.bincount(windows.window, np.square(self._scaled(x)[:, columns]).sum(axis=1))
            for x in (values, raised)
        )
        task = windows.task[np.unique(windows.window, return_index=True)[1]]
        is_telling = without > 2.0 * fitted + _CLEARLY
        return (np.bincount(task, is_telling) >= _TELLING) & (
            np.bincount(task, without - fitted) > 0
        )

    def _scaled(self, values: Floats) -> Floats:
        return np.asarray(self._windows.errors(np.exp(values)) / self._noise)
