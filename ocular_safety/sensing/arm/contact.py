"""Infers a contact's stiffness and friction from force and travel.

A contact is a spring in series with a slider: the force rises at the spring's rate until friction
gives way, and again at that rate where the tool jams or bottoms out. So the stiffness is the slope
of the first rise, up to the force at which the tool slides.
"""

import math
from statistics import NormalDist

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ContactParameters

# In standard deviations of the force's noise.
_TOUCHING, _NEAR_THE_TOP, _LEAST_RISE, _SURPRISE = 4.0, 3.0, 5.0, 6.0
_LEAST_SAMPLES, _MOST_SAMPLES = 3, 1000
_SMOOTHING = 0.1  # of the friction, for each sample
_LET_GO = 0.003  # m from the last touch, beyond which the next is another contact


class Contact:
    def __init__(self, parameters: ContactParameters, risk: float) -> None:
        self._parameters, self._noise = parameters, parameters.force_noise
        # Uncalibrated, half the risk goes to the force's reading, and half to the slope's.
        self._deviations = NormalDist().inv_cdf(1.0 - risk / 2.0)
        error = max(self._deviations * self._noise, parameters.force_error)
        self.force_limit = max(parameters.max_force - error, 0.0)
        self.forget()

    def forget(self) -> None:
        self.stiffness = self._parameters.max_stiffness  # an upper bound, N/m
        self.friction = math.nan  # the force at which the tool slides, N
        self._rise: list[tuple[float, float]] = []  # travel and force
        self._last: tuple[Floats, float] | None = None

    def update(self, tool: Floats, force: Floats) -> None:
        size, last = math.hypot(*force.tolist()), self._last
        if size < _TOUCHING * self._noise:
            if last and (math.isnan(self.friction) or math.dist(tool, last[0]) > _LET_GO):
                self.forget()
            return
        step = float(np.dot(last[0] - tool, force)) / size if last else 0.0
        self._last = tool, size
        if last and size - last[1] > self.stiffness * abs(step) + 2.0 * _SURPRISE * self._noise:
            self.stiffness, self.friction = self._parameters.max_stiffness, size
        elif math.isnan(self.friction):
            self._rise.append((self._rise[-1][0] + step if self._rise else 0.0, size))
            self._fit()
        elif abs(size - self.friction) < _SURPRISE * self._noise:
            self.friction += _SMOOTHING * (size - self.friction)

    def _fit(self) -> None:
        """Leaves out the top of the rise, where the tool may be sliding already."""
        (travels, forces), noise, limits = np.array(self._rise).T, self._noise, self._parameters
        level, softest = forces[-_LEAST_SAMPLES:].mean(), limits.min_stiffness
        count = int(np.argmax(forces >= level - _NEAR_THE_TOP * noise))
        if count >= _LEAST_SAMPLES and np.ptp(forces[:count]) >= _LEAST_RISE * noise:
            travel, force = (values[:count] - values[:count].mean() for values in (travels, forces))
            squares = travel @ travel + 1e-24
            slope = travel @ force / squares
            scatter = max(noise, math.sqrt(np.sum((force - slope * travel) ** 2) / (count - 2)))
            doubt = self._deviations * scatter / math.sqrt(squares)
            is_spring = slope > doubt
            bound = max(slope + doubt, softest) if is_spring else math.inf
            self.stiffness, softest = min(bound, limits.max_stiffness), max(slope - doubt, softest)
        lags = forces[0] + softest * travels[-1] - level > _SURPRISE * noise
        if (lags and count + _LEAST_SAMPLES <= len(forces)) or len(forces) >= _MOST_SAMPLES:
            self.friction = float(level)
