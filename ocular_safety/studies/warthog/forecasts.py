"""Predicts the turning rate half a second ahead with the product's model, as a robot would."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.dynamics.adaptation import Adaptation
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.studies.warthog.logs import AHEAD, FIRST_ROW, PERIOD, ROBOT, ROWS, STRIDE, Run
from ocular_safety.training.model.drives import Timeline
from ocular_safety.training.model.fit import fit_model

HORIZON = AHEAD * PERIOD
DELAY = AHEAD // STRIDE  # predictions that are made before an outcome is known
PREDICTED_ROWS = np.arange(FIRST_ROW, ROWS - AHEAD, STRIDE)
# The speed comes from wheels that report at 5 Hz, and says nothing of the floor.
_NOISE = np.array([10.0, 10.0, 0.05])
_GYRO_AT_REST = 0.005  # rad/s


@dataclass(frozen=True)
class Forecasts:
    """[step][prediction], rad/s."""

    errors: Floats
    std: Floats

    @property
    def scores(self) -> Floats:
        return np.asarray(np.abs(self.errors) / self.std)


def thirds(run: Run, *parts: int) -> Integers:
    return np.flatnonzero(np.isin(np.arange(len(run.commands)) % 3, parts))


class Forecaster:
    def __init__(self, runs: Sequence[Run], *parts: int) -> None:
        """Fits to these thirds of the steps. Each run is a task."""
        drives = [
            run.drive(step, task) for task, run in enumerate(runs) for step in thirds(run, *parts)
        ]
        self.fitted = fit_model(drives, ROBOT, HORIZON)
        self._model = DynamicsModel(self.fitted.to_onnx(0), 3, self.fitted.numbers.shape[1])

    def fixed(self, run: Run, steps: Integers, numbers: Floats) -> Forecasts:
        velocity, command, following = (part.reshape(-1, 3) for part in self._given(run, steps))
        mean, std = self._predict(velocity, command, np.tile(numbers, (len(velocity), 1)))
        return Forecasts(*(part[:, 2].reshape(len(steps), -1) for part in (following - mean, std)))

    def adaptive(self, run: Run, steps: Integers, forgetting: float) -> Forecasts:
        """Starts from the mean of the tasks, as on ground that nothing is known of."""
        prior = self.fitted.prior
        prior = replace(prior, forgetting=np.full_like(prior.forgetting, forgetting))
        adaptation = Adaptation(self._model, prior, self.fitted.numbers.mean(0), HORIZON, _NOISE)
        results = []
        for velocity, command, following in zip(*self._given(run, steps), strict=True):
            for now in range(len(velocity) + DELAY):
                if (known := now - DELAY) >= 0:
                    adaptation.update(velocity[known], command[known], following[known])
                if now < len(velocity):
                    given = velocity[now, None], command[now, None], adaptation.context[None]
                    mean, std = self._predict(*given)
                    results.append((following[now, 2] - mean[0, 2], std[0, 2]))
        return Forecasts(*np.transpose(results).reshape(2, len(steps), -1))

    def _predict(self, velocity: Floats, command: Floats, context: Floats) -> tuple[Floats, Floats]:
        """A robot at rest stays there for certain, but its gyro does not."""
        mean, std = self._model.predict(velocity, command, context)
        return mean, np.hypot(std, _GYRO_AT_REST)

    def _given(self, run: Run, steps: Integers) -> tuple[Floats, Floats, Floats]:
        timeline = Timeline([run.drive(step) for step in steps])
        times = timeline.stamps.reshape(-1, ROWS)[:, PREDICTED_ROWS].ravel()
        command = timeline.mean_command(times - self.fitted.latency, HORIZON)
        now, later = (run.velocity[steps][:, PREDICTED_ROWS + rows] for rows in (0, AHEAD))
        return now, command.reshape(now.shape), later
