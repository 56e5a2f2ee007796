"""Infers a contact's stiffness and friction from force and travel.

A contact is a spring in series with a slider: the force rises at the spring's rate until friction
gives way, and again at that rate where the tool jams or bottoms out. So only the rises tell the
stiffness, and the steepest one bounds it.
"""

import math
from statistics import NormalDist

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ContactParameters

_TOUCHING = 4.0  # times the noise
_RISE = 6.0  # times the noise, over which one slope is taken
_ALIKE = 2.0  # two slopes in a row within this factor show a spring
_SLIDING = 4.0  # times the travel that such a rise should have taken
_LET_GO = 0.003  # m from the last touch, beyond which the next is another contact


class Contact:
    def __init__(self, parameters: ContactParameters, risk: float) -> None:
        self._parameters, self._noise = parameters, parameters.force_noise
        # Half the risk goes to the force's reading, and half to the slope's.
        self._doubt = NormalDist().inv_cdf(1.0 - risk / 2.0) * self._noise
        self.force_limit = max(parameters.max_force - self._doubt, 0.0)
        self.forget()

    def forget(self) -> None:
        self.stiffness = self._parameters.max_stiffness  # an upper bound, N/m
        self.friction = math.nan  # the force at which the tool slides, N
        self._anchor: tuple[Floats, float] | None = None
        self._touched_at: Floats | None = None
        self._steepest = self._slope = 0.0
        self._is_spring = False

    def update(self, tool: Floats, force: Floats) -> None:
        size, step = math.hypot(*force.tolist()), _RISE * self._noise
        if size < _TOUCHING * self._noise:
            self._anchor = None
            if self._touched_at is not None and math.dist(tool, self._touched_at) > _LET_GO:
                self.forget()
            return
        self._touched_at = tool
        start, before = self._anchor = self._anchor or (tool, size)
        travel, rise = float(np.dot(start - tool, force)) / size, size - before
        if rise >= step:
            self._add_rise(rise, max(travel, 1e-9))
        elif travel * self._steepest > _SLIDING * step:
            self.friction = (size + before) / 2.0
        elif rise > -step:
            return
        self._anchor = tool, size

    def _add_rise(self, rise: float, travel: float) -> None:
        slope, parameters = rise / travel, self._parameters
        self._is_spring |= slope / _ALIKE <= self._slope <= slope * _ALIKE
        self._slope = slope
        self._steepest = max(self._steepest, (rise + math.sqrt(2.0) * self._doubt) / travel)
        if self._is_spring:
            bound = max(self._steepest, parameters.min_stiffness)
            self.stiffness = min(bound, parameters.max_stiffness)
