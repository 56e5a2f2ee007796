"""Adapts each floor's gains and learned weights, and passes on only what lengthens a stop."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.bundle.contents import Bundle
from ocular_safety.context.floors import Floors
from ocular_safety.context.slip import Sample
from ocular_safety.dynamics.adaptation import Adaptation
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP

_REVIEW = 2.0  # s between looks at what the numbers do to a stop, which takes milliseconds
_LONGER = 1.02


class FloorNumbers:
    def __init__(
        self, bundle: Bundle, floors: Floors, command_at: Callable[[float], Floats]
    ) -> None:
        self._manifest, self._floors, self._command_at = bundle.manifest, floors, command_at
        self._std = bundle.prior.std.copy()
        self._std[[GRIP, DRIVE, BRAKE]] = 0.0  # limits follow the measured force instead
        prior = replace(bundle.prior, std=self._std)
        self._adaptations = [
            Adaptation(floors.model, prior, encoding, floors.step) for encoding in floors.encodings
        ]
        self.adopted: dict[int, Floats] = {}  # by stretch
        self._start: tuple[float, Floats] | None = None
        self._reviewed_at = -np.inf

    def add(self, sample: Sample, stretch: int) -> None:
        """Stretch 0 is any ground whose numbers are not to be learned from."""
        if sample.slip is None or not stretch:
            self._start = None
            return
        body, step = sample.wheels - sample.slip, self._floors.step
        since, before = self._start or (np.inf, np.zeros(3))
        elapsed, velocity = sample.stamp - since, np.array([body.real, body.imag, sample.turn])
        if 0.0 <= elapsed < 0.99 * step:
            return
        self._start = sample.stamp, velocity
        if not 0.0 < elapsed < 2.5 * step:
            return
        command = self._command_at(since + step / 2.0 - self._manifest.latency)
        following = before + (velocity - before) * step / elapsed
        self._adaptations[stretch].update(before, command, following)
        if abs(sample.stamp - self._reviewed_at) > _REVIEW:
            self._reviewed_at = sample.stamp
            self._review(stretch)

    def _review(self, stretch: int) -> None:
        adaptation = self._adaptations[stretch]
        self.adopted.pop(stretch, None)
        if (np.abs(adaptation.numbers - adaptation.mean) <= self._std).all():
            return
        rows = np.array([self._floors.encodings[stretch], adaptation.context])
        model = compact(self._floors.model, self._manifest, rows)
        speeds = model.speeds[:, 0]
        calibrated, adapted = model.lag[..., 0] + speeds / (2.0 * model.braking[..., 0])
        if (adapted >= calibrated).all() and (adapted > _LONGER * calibrated).any():
            self.adopted[stretch] = adaptation.numbers.copy()
