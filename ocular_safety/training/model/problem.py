"""Robust least squares over windows of driving, for logarithms of the physical values."""

import itertools

import numpy as np
from scipy.sparse import csr_array

from ocular_safety.arrays import Floats, Integers
from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP, PHYSICAL
from ocular_safety.training.model.response import LAG, LATENCY, SHARED
from ocular_safety.training.model.windows import Windows

_SHARED, _OWN = len(SHARED), PHYSICAL.stop
_LEAST_NOISE = 0.003  # m/s or rad/s
_NUDGE = 2e-3
_ROUNDS = 8
_SETTLED = 1e-4  # of the cost
_REACH = 0.3  # of one move; a limit that leaps clear of the data never comes back
_LEAPS = np.log([1.0, 0.03, 0.06, 0.12, 0.25, 0.5, 0.7, 1.4, 2.0, 4.0])
_LATENCY_SHARES = 0.25, 0.5, 0.75
_DAMPINGS = 0.0, 0.1, 1.0, 10.0


class Problem:
    """Each sensor is weighed by its error at `values`. An idle value stays near `start`."""

    def __init__(self, windows: Windows, values: Floats, start: Floats) -> None:
        self._windows, self._start = windows, start
        sizes = np.abs(windows.errors(np.exp(values)) * windows.trust).sum(axis=0)
        counts = np.maximum((windows.is_observed * windows.trust).sum(axis=0), 1e-9)
        self._noise = np.maximum(sizes / counts, _LEAST_NOISE)
        self._is_used = windows.is_observed & (sizes > 0.0)
        self._trust, self._sample = windows.trust[self._is_used], np.nonzero(self._is_used)[0]

    def solve(self, values: Floats, bounds: Floats) -> Floats:
        """Levenberg-Marquardt on the normal equations: SciPy's solvers take three times as long."""
        for _ in range(_ROUNDS):
            residuals, jacobian, information = self._linearise(values)
            descent, before = self._start - values - jacobian.T @ residuals, self._cost(values)
            damped = (information + d * np.diag(np.diag(information)) for d in _DAMPINGS)
            moves = (np.linalg.solve(matrix, descent) for matrix in damped)
            tries = (np.clip(values + np.clip(move, -_REACH, _REACH), *bounds) for move in moves)
            values = next((x for x in tries if self._cost(x) < before), values)
            if before - self._cost(values) < _SETTLED * before:
                break
        return values

    def scan(self, values: Floats, bounds: Floats) -> Floats:
        """Leaps where slopes do not lead: a limit that does not bind has none."""
        tasks, values = self._windows.task[self._sample], values.copy()
        for limit in (DRIVE, BRAKE, GRIP):
            is_moved = _kinds(values) == _SHARED + limit
            tries = np.clip(values + np.outer(_LEAPS, is_moved), *bounds)
            costs = np.array([np.bincount(tasks, self._residuals(x) ** 2) for x in tries])
            values[is_moved] = tries[costs.argmin(axis=0), is_moved]
        delay, tries = np.exp(values[[LATENCY, LAG]]).sum(), [values]
        for total, share in itertools.product(delay * np.array([0.7, 1.0, 1.4]), _LATENCY_SHARES):
            tries.append(values.copy())
            tries[-1][[LATENCY, LAG]] = np.log([total * share, total * (1.0 - share)])
        return min(np.clip(tries, *bounds), key=self._cost)

    def covariance(self, values: Floats) -> Floats:
        """The sandwich estimate over blocks, since errors within a manoeuvre go together."""
        residuals, jacobian, information = self._linearise(values)
        places = self._windows.block[self._sample], np.arange(len(residuals))
        pulls, inverse = csr_array((residuals, places)) @ jacobian, np.linalg.inv(information)
        return np.asarray(inverse @ ((pulls.T @ pulls).toarray() + information) @ inverse)

    def _cost(self, values: Floats) -> float:
        return float(
            np.square(self._residuals(values)).sum() + np.square(values - self._start).sum()
        )

    def _residuals(self, values: Floats) -> Floats:
        """Their squares grow like an error's square while it is small, and then like its size."""
        errors = (self._windows.errors(np.exp(values)) / self._noise)[self._is_used]
        return np.asarray(self._trust * errors * np.sqrt(2.0 / (1.0 + np.sqrt(1.0 + errors**2))))

    def _linearise(self, values: Floats) -> tuple[Floats, csr_array, Floats]:
        """No sample belongs to two tasks, so one nudge serves the same number of them all."""
        residuals, kinds = self._residuals(values), np.arange(_SHARED + _OWN)
        kind = _kinds(values)
        nudged = np.column_stack([self._residuals(values + _NUDGE * (kind == k)) for k in kinds])
        columns = kinds + np.outer(_OWN * self._windows.task[self._sample], kinds >= _SHARED)
        slopes = (nudged - residuals[:, None]) / _NUDGE
        starts = len(kinds) * np.arange(len(residuals) + 1)
        jacobian = csr_array((slopes.ravel(), columns.ravel(), starts))
        return residuals, jacobian, (jacobian.T @ jacobian).toarray() + np.eye(len(values))


def _kinds(values: Floats) -> Integers:
    """Numbers each value, so that the tasks' own repeat."""
    index = np.arange(len(values))
    return np.where(index < _SHARED, index, _SHARED + (index - _SHARED) % _OWN)
