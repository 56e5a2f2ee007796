"""Adapts a floor's few numbers to how the robot answers its commands, by a Kalman filter.

Slopes are taken across one deviation, so that a limit is felt before the estimate has reached it.
A step teaches nothing of a number that has no effect in it: cruising tells nothing of grip.
"""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.records.prior import Prior

_OUTLYING, _SURPRISING = 2.0, 4.0  # deviations
_DIVERGED = 20  # surprising steps in a row


class Adaptation:
    """For the numbers at the tail of `context`, which is the prior's mean.

    `step` is the model's, and `noise` the deviation of a measured velocity, or one for each axis.
    """

    def __init__(
        self,
        model: DynamicsModel,
        prior: Prior,
        context: Floats,
        step: float,
        noise: Floats | float = 0.015,
    ) -> None:
        self._model, self._prior, self._step = model, prior, step
        self._noise = 2.0 * np.square(noise)  # a step has a measured velocity at each end
        self._leading, tail = np.split(np.array(context, float), [len(context) - len(prior.std)])
        self.mean = np.clip(tail, prior.low, prior.high)  # what evidence fades to
        self.numbers, self._covariance = self.mean.copy(), np.diag(prior.std**2)
        self.surprise = 0.0  # of the latest step, in deviations
        self._surprises = 0

    @property
    def context(self) -> Floats:
        return np.concatenate([self._leading, self.numbers])

    @property
    def std(self) -> Floats:
        return np.sqrt(np.diag(self._covariance))

    @property
    def has_diverged(self) -> bool:
        """While true, the numbers are the prior's."""
        return self._surprises >= _DIVERGED

    def update(self, velocity: Floats, command: Floats, following: Floats) -> None:
        """Takes one step of the model, with the command that reached the motors during it.

        A step that is not finite is ignored, and so is a single surprise, such as a push.
        """
        if not np.isfinite([velocity, command, following]).all():
            return
        self.fade(float(np.linalg.norm(velocity)) * self._step)
        predicted, variance, slopes = self._linearise(velocity, command)
        error, doubt = following - predicted, slopes @ self._covariance @ slopes.T
        self.surprise = float((np.abs(error) / np.sqrt(np.diag(doubt) + variance)).max())
        self._surprises = 0 if self.surprise <= _SURPRISING else self._surprises + 1
        if self.has_diverged:
            self.numbers, self._covariance = self.mean.copy(), np.diag(self._prior.std**2)
        elif self._surprises != 1 and np.isfinite(self.surprise):
            noise = np.diag(variance * max(1.0, self.surprise / _OUTLYING) ** 2)
            gain = np.linalg.solve(doubt + noise, slopes @ self._covariance).T
            self.numbers = np.clip(self.numbers + gain @ error, self._prior.low, self._prior.high)
            kept = np.eye(len(gain)) - gain @ slopes
            self._covariance = kept @ self._covariance @ kept.T + gain @ noise @ gain.T

    def fade(self, distance: float) -> None:
        """Evidence is about the ground behind. `update` calls this for the steps that it sees."""
        kept = np.exp(-self._prior.forgetting * distance)
        self.numbers = self.mean + kept * (self.numbers - self.mean)
        self._covariance *= np.outer(kept, kept)
        self._covariance += np.diag((1.0 - kept**2) * self._prior.std**2)

    def _linearise(self, velocity: Floats, command: Floats) -> tuple[Floats, Floats, Floats]:
        """The next velocity, the variance of its measurement, and its slopes [axis][number]."""
        spread = np.maximum(self.std, 1e-6)
        tries = self.numbers + np.vstack([np.zeros_like(spread), np.diag(spread), -np.diag(spread)])
        *motion, leading = (
            np.repeat([values], len(tries), axis=0) for values in (velocity, command, self._leading)
        )
        predicted, std = self._model.predict(motion[0], motion[1], np.hstack([leading, tries]))
        above, below = np.split(predicted[1:], 2)
        return predicted[0], std[0] ** 2 + self._noise, (above - below).T / (2.0 * spread)
