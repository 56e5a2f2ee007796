"""What the gyro's last second adds to a model that sees only the present velocity."""

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.studies.warthog.forecasts import DELAY, PREDICTED_ROWS, Forecasts
from ocular_safety.studies.warthog.logs import AHEAD, Run

_SECOND = 20  # rows
_MEANS = 2, 5, 10, _SECOND  # rows over which the turn rate is smoothed
_RIDGE = 10.0
_OUTLYING = 2.0  # deviations, beyond which an outcome counts for less


def corrected(run: Run, steps: Integers, forecasts: Forecasts, roughness: float) -> Forecasts:
    """Adds the gyro's `roughness`-fold jitter to the std, and takes off the error to be expected.

    That is a ridge regression on the outcomes that this run has shown so far.
    """
    std = np.hypot(forecasts.std, roughness * _jitter(run.velocity[steps, :, 2]))
    errors = (forecasts.errors / std).ravel()
    inputs = (_inputs(run, steps, forecasts.errors) / std[..., None]).reshape(len(errors), -1)
    weighted = inputs / np.maximum(np.abs(errors) / _OUTLYING, 1.0)[:, None]
    squares = np.cumsum(weighted[:, :, None] * inputs[:, None], axis=0)
    products = np.cumsum(weighted * errors[:, None], axis=0)[..., None]
    weights = np.linalg.solve(squares + _RIDGE * np.eye(inputs.shape[1]), products)[..., 0]
    errors[DELAY:] -= (weights[:-DELAY] * inputs[DELAY:]).sum(axis=1)
    return Forecasts(errors.reshape(std.shape) * std, std)


def _jitter(gyro: Floats) -> Floats:
    """The mean size of second differences, to which a steady change adds nothing."""
    sizes = np.abs(np.diff(gyro, 2, axis=1))
    ends = PREDICTED_ROWS - 1
    return np.column_stack([sizes[:, max(end - _SECOND, 0) : end].mean(axis=1) for end in ends])


def _inputs(run: Run, steps: Integers, errors: Floats) -> Floats:
    """[step][prediction][input]. Each comes twice: for a new command, and for a settled one."""
    gyro = run.velocity[steps, :, 2]
    past = gyro[:, np.maximum(PREDICTED_ROWS[:, None] - np.arange(_SECOND), 0)]
    now, predicted = past[..., 0], gyro[:, PREDICTED_ROWS + AHEAD] - errors
    smoothing = [past[..., :rows].mean(axis=2) - now for rows in _MEANS]
    latest = [np.pad(errors, ((0, 0), (lag, 0)))[:, :-lag] for lag in (DELAY, DELAY + 1)]
    command = run.commands[steps][:, PREDICTED_ROWS, 2]
    inputs = np.dstack([*smoothing, *latest, predicted - now, now, command])
    newness = np.exp(-PREDICTED_ROWS / _SECOND)[:, None]
    return np.dstack([inputs * newness, inputs * (1.0 - newness)])
