"""Robust least squares over windows of driving, for logarithms of the physical values."""

import itertools

import numpy as np
from scipy.sparse import csr_array

from ocular_safety.arrays import Floats
from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP, PHYSICAL, TURN_GAIN
from ocular_safety.training.model.response import LAG, LATENCY, SHARED, TURNING_ARM
from ocular_safety.training.model.windows import Windows

_SHARED, _OWN = len(SHARED), PHYSICAL.stop
_LEAST_NOISE = 0.003  # m/s or rad/s
_NUDGE = 0.02  # wide, to see past the steps that limits and substeps leave in the cost
_ROUNDS = 10
_SETTLED = 1e-4  # of the cost
_DAMPING, _MOST_DAMPING = 300.0, 1e8
_LEAPS = np.log([1.0, 0.03, 0.06, 0.12, 0.25, 0.5, 0.7, 1.4, 2.0, 4.0])
_LATENCY_SHARES = 0.25, 0.5, 0.75


class Problem:
    """Each sensor is weighed by its error at `values`. An idle value stays near `start`.

    The physics fits a skidding turn only roughly. So the body's turn is a problem of its own, which
    sets the turn's values and cannot bend the others.
    """

    def __init__(self, windows: Windows, values: Floats, start: Floats, is_turn: bool) -> None:
        self._windows, self._start = windows, start
        sizes = np.abs(windows.errors(np.exp(values)) * windows.trust).sum(axis=0)
        counts = np.maximum((windows.is_observed * windows.trust).sum(axis=0), 1e-9)
        self._noise = np.maximum(sizes / counts, _LEAST_NOISE)
        self._is_used = windows.is_observed & (sizes > 0.0) & ((np.arange(6) == 2) == is_turn)
        self._trust, self._sample = windows.trust[self._is_used], np.nonzero(self._is_used)[0]
        # The same number of every task is of one kind.
        index, kinds = np.arange(len(values)), np.arange(_SHARED + _OWN)
        self._kind = np.where(index < _SHARED, index, _SHARED + (index - _SHARED) % _OWN)
        self._kinds = kinds[np.isin(kinds, [TURNING_ARM, _SHARED + TURN_GAIN]) == is_turn]

    def solve(self, values: Floats, bounds: Floats) -> Floats:
        """Levenberg-Marquardt on the normal equations: SciPy's solvers take three times as long."""
        damping, cost = _DAMPING, self._cost(values)
        for _ in range(_ROUNDS):
            residuals, jacobian, information = self._linearise(values)
            descent, before = self._start - values - jacobian.T @ residuals, cost
            is_stuck = np.where(descent < 0.0, values <= bounds[0], values >= bounds[1])
            is_free = np.isin(self._kind, self._kinds) & ~is_stuck
            descent, information = descent * is_free, information * np.outer(is_free, is_free)
            while cost == before and damping < _MOST_DAMPING:
                move = np.linalg.solve(information + damping * np.eye(len(values)), descent)
                moved = np.clip(values + move, *bounds)
                if (lower := self._cost(moved)) < cost:
                    values, cost = moved, lower
                damping *= 8.0 if cost == before else 0.25
            if before - cost < _SETTLED * before:
                break
        return values

    def scan(self, values: Floats, bounds: Floats) -> Floats:
        """Leaps where slopes do not lead: a limit that does not bind has none."""
        if TURNING_ARM in self._kinds:
            tries = values + np.outer([*_LEAPS, np.log(8.0)], self._kind == TURNING_ARM)
            return np.asarray(min(np.clip(tries, *bounds), key=self._cost))
        tasks, values = self._windows.task[self._sample], values.copy()
        for limit in (DRIVE, BRAKE, GRIP):
            is_moved = self._kind == _SHARED + limit
            tries = np.clip(values + np.outer(_LEAPS, is_moved), *bounds)
            costs = np.array([np.bincount(tasks, self._residuals(x) ** 2) for x in tries])
            values[is_moved] = tries[costs.argmin(axis=0), is_moved]
        totals = np.exp(values[[LATENCY, LAG]]).sum() * np.array([0.7, 1.0, 1.4])
        parts = [(t * s, t * (1.0 - s)) for t, s in itertools.product(totals, _LATENCY_SHARES)]
        tries = np.tile(values, (1 + len(parts), 1))
        tries[1:, [LATENCY, LAG]] = np.log(parts)
        return np.asarray(min(np.clip(tries, *bounds), key=self._cost))

    def covariance(self, values: Floats) -> Floats:
        """The sandwich estimate over blocks, since errors within a manoeuvre go together."""
        residuals, jacobian, information = self._linearise(values)
        places = self._windows.block[self._sample], np.arange(len(residuals))
        shape = self._windows.block.max() + 1, len(residuals)  # a log may hold no turn at all
        pulls, inverse = (
            csr_array((residuals, places), shape) @ jacobian,
            np.linalg.inv(information),
        )
        covariance = inverse @ ((pulls.T @ pulls).toarray() + information) @ inverse
        return np.asarray(covariance * np.isin(self._kind, self._kinds))

    def _cost(self, values: Floats) -> float:
        return float(np.sum(self._residuals(values) ** 2) + np.sum((values - self._start) ** 2))

    def _residuals(self, values: Floats) -> Floats:
        """Their squares grow like an error's square while it is small, and then like its size."""
        errors = (self._windows.errors(np.exp(values)) / self._noise)[self._is_used]
        return np.asarray(self._trust * errors * np.sqrt(2.0 / (1.0 + np.sqrt(1.0 + errors**2))))

    def _linearise(self, values: Floats) -> tuple[Floats, csr_array, Floats]:
        """No sample belongs to two tasks, so one nudge serves all values of a kind."""
        residuals, kinds = self._residuals(values), self._kinds
        nudges = _NUDGE * (self._kind == kinds[:, None])
        slopes = np.column_stack(
            [self._residuals(values + nudge) - self._residuals(values - nudge) for nudge in nudges]
        ) / (2.0 * _NUDGE)
        columns = kinds + np.outer(_OWN * self._windows.task[self._sample], kinds >= _SHARED)
        starts = len(kinds) * np.arange(len(residuals) + 1)
        shape = len(residuals), len(values)
        jacobian = csr_array((slopes.ravel(), columns.ravel(), starts), shape)
        return residuals, jacobian, (jacobian.T @ jacobian).toarray() + np.eye(len(values))
