"""Adapts a floor's few numbers to how the robot answers its commands.

A Kalman filter follows slow changes. It takes its slopes across one deviation, so that it sees a
limit before the estimate has reached it. A sudden change is too far for slopes: after a run of
odd steps, each limit is searched over its whole range for the value that explains them.
"""

import math
from collections import deque

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP, SPEED_GAIN, Estimate
from ocular_safety.parameters.robot import GRAVITY
from ocular_safety.records.prior import Prior

_ODD, _SURPRISING = 2.0, 4.0  # deviations
_CONVINCING = 30.0  # squared deviations that a jump needs to explain
_BAD_NEWS, _GOOD_NEWS = 2, 4  # odd steps in a row that move a limit down, and up; a push is one
_DIVERGED = 1.0  # s of surprises that no limit explains
_GRUDGE = 20.0  # times farther that bad news of a limit lasts
_SEARCHED = 64  # values of a limit
_SLIPPING = 0.1  # m/s between wheels and body
_IDENTIFIED = 0.7  # of the prior's deviation
_LIMITS = [GRIP, DRIVE, BRAKE]


class Adaptation:
    """For the built-in model's numbers, at the tail of `context`, which is the prior's mean.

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
        self._leading, tail = np.split(np.array(context, float), [-len(prior.std)])
        self.mean = np.clip(tail, prior.low, prior.high)  # what evidence fades to
        self.numbers, self._covariance = self.mean.copy(), np.diag(prior.std**2)
        self.surprise = 0.0  # of the latest step, in deviations
        self.has_diverged = False
        self._odd: deque[tuple[Floats, Floats, Floats]] = deque(maxlen=_GOOD_NEWS)
        self._surprises = 0

    @property
    def context(self) -> Floats:
        return np.concatenate([self._leading, self.numbers])

    @property
    def std(self) -> Floats:
        return np.sqrt(np.diag(self._covariance))

    def update(
        self, velocity: Floats, command: Floats, following: Floats, wheels: Floats | None = None
    ) -> None:
        """Takes one step of the model, with the command that reached the motors during it.

        `wheels`, at the step's end, tell a slippery floor from weak motors. Without them, the
        floor takes the blame. A step that is not finite is ignored.
        """
        sample = np.asarray(velocity), np.asarray(command), np.asarray(following)
        if not np.isfinite(sample).all():
            return
        self.fade(float(np.linalg.norm(sample[0])) * self._step)
        suspects = [GRIP]
        if wheels is not None:
            slip = np.multiply(wheels[:2], math.exp(self.numbers[SPEED_GAIN])) - sample[2][:2]
            suspects = [DRIVE, BRAKE] if math.hypot(*slip) < _SLIPPING else suspects

        spread = np.maximum(self.std, 1e-6)
        tries = self.numbers + np.vstack([np.zeros_like(spread), np.diag(spread), -np.diag(spread)])
        errors, noise = self._errors(sample, tries)
        above, below = np.split(errors[1:], 2)
        slopes = (below - above).T / (2.0 * spread) * (self._prior.std > 0.0)
        slopes[:, [limit for limit in _LIMITS if limit not in suspects]] = 0.0
        doubt = slopes @ self._covariance @ slopes.T
        self.surprise = float((np.abs(errors[0]) / np.sqrt(np.diag(doubt) + noise[0])).max())
        if self._is_settled_by_surprise(sample, suspects):
            return
        weighed = np.diag(noise[0] * max(1.0, self.surprise / 2.0) ** 2)
        gain = np.linalg.solve(doubt + weighed, slopes @ self._covariance).T
        self.numbers = np.clip(self.numbers + gain @ errors[0], self._prior.low, self._prior.high)
        kept = np.eye(len(spread)) - gain @ slopes
        self._covariance = kept @ self._covariance @ kept.T + gain @ weighed @ gain.T

    def fade(self, distance: float) -> None:
        """Evidence is about the ground behind. `update` calls this for the steps that it sees."""
        kept = np.exp(-self._prior.forgetting * distance)
        is_bad = self.numbers < self.mean
        is_bad[BRAKE + 1 :] = False
        lasting = np.where(is_bad, kept ** (1.0 / _GRUDGE), kept)
        self.numbers = self.mean + lasting * (self.numbers - self.mean)
        self._covariance *= np.outer(kept, kept)
        self._covariance += np.diag((1.0 - kept**2) * self._prior.std**2)

    def estimates(self) -> dict[str, Estimate]:
        """`payload` is the share of mass gained, and `wear` the share of braking force lost."""
        std, (_, drive, brake) = self.std, (self.numbers - self.mean)[_LIMITS]
        is_shown = (std < _IDENTIFIED * self._prior.std).tolist()
        friction = math.exp(self.numbers[GRIP]) / GRAVITY
        mass, force = math.exp(-drive), math.exp(brake - drive)
        return {
            "friction": Estimate(friction, friction * std[GRIP], "", is_shown[GRIP]),
            "payload": Estimate(mass - 1.0, mass * std[DRIVE], "", is_shown[DRIVE]),
            "wear": Estimate(
                1.0 - force, force * math.hypot(std[DRIVE], std[BRAKE]), "", is_shown[BRAKE]
            ),
        }

    def _errors(self, sample: tuple[Floats, ...], tries: Floats) -> tuple[Floats, Floats]:
        """What each row of numbers leaves unexplained, and the variance expected of that."""
        velocity, command, leading = (
            np.repeat(values[None], len(tries), axis=0) for values in (*sample[:2], self._leading)
        )
        predicted, std = self._model.predict(velocity, command, np.hstack([leading, tries]))
        return sample[2] - predicted, std**2 + self._noise

    def _is_settled_by_surprise(
        self, sample: tuple[Floats, Floats, Floats], suspects: list[int]
    ) -> bool:
        """False if the step is left to the filter."""
        self._odd.append(sample)
        if self.surprise <= _ODD:
            self._odd.clear()
        # Wheels that hold still show how much grip there is at least.
        if len(self._odd) >= _BAD_NEWS and any(
            self._jump(limit, may_fall=limit in suspects) for limit in sorted({GRIP, *suspects})
        ):
            self._odd.clear()
            self._surprises, self.has_diverged = 0, False
            return True
        self._surprises = self._surprises + 1 if self.surprise > _SURPRISING else 0
        self.has_diverged = self._surprises > max(_DIVERGED / self._step, _GOOD_NEWS)
        if self.has_diverged:
            worst = np.minimum(self.numbers, self.mean)[_LIMITS]
            self.numbers, self._covariance = self.mean.copy(), np.diag(self._prior.std**2)
            self.numbers[_LIMITS] = worst
        return self.has_diverged or self._surprises == 1

    def _jump(self, limit: int, may_fall: bool) -> bool:
        """Moves a limit to the least value that explains the latest odd steps, if one does."""
        prior, tries = self._prior, np.tile(self.numbers, (1 + _SEARCHED, 1))
        tries[:-1, limit] = np.linspace(prior.low[limit], prior.high[limit], _SEARCHED)
        answers = [self._errors(sample, tries) for sample in self._odd]
        # [step][try], without the turn: in a skid that is too irregular to judge by.
        squares = np.array([(errors**2 / noise)[:, :2].sum(axis=1) for errors, noise in answers])
        for count in range(len(squares), _BAD_NEWS - 1, -1):
            recent = squares[-count:]
            best = np.flatnonzero(recent.sum(axis=0) <= recent.sum(axis=0).min() + 0.25)[0]
            gains, shift = recent[:, -1] - recent[:, best], tries[best, limit] - tries[-1, limit]
            is_clear = gains.min() > _ODD**2 and gains.sum() > _CONVINCING
            is_allowed = prior.std[limit] > 0.0 and (may_fall if shift < 0 else count == _GOOD_NEWS)
            if is_clear and is_allowed and recent[:, best].max() < _SURPRISING**2:
                self.numbers[limit] += shift
                if limit == DRIVE and shift < 0.0:  # a load slows the brakes too
                    self.numbers[BRAKE] = max(self.numbers[BRAKE] + shift, prior.low[BRAKE])
                self._covariance[limit] = self._covariance[:, limit] = 0.0
                self._covariance[limit, limit] = (2.0 * prior.std[limit]) ** 2
                return True
        return False
