"""Keeps one leaf's threshold true in service. It never falls below the bundle's."""

import math
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ocular_safety.arrays import Floats
from ocular_safety.conformal.online import next_scale
from ocular_safety.conformal.shift import ShiftDetector

RECALIBRATION = 8  # stops
_AS_HARD = 0.7  # of the speed of the last miss; slower stops relax nothing
_LEAST_SCALED = 0.5  # most of an arm's scores are 0, and no factor would raise a threshold of 0
_LARGEST = 1e3

Bounded = Annotated[float, Field(ge=0.0, le=_LARGEST)]


class LeafState(BaseModel):
    """What outlasts a restart."""

    model_config = ConfigDict(extra="forbid")

    scale: float = Field(default=1.0, ge=1.0, le=_LARGEST)
    offset: Bounded = 0.0  # by which the scores have shifted
    missed_speed: Bounded = 0.0
    since_shift: list[Bounded] = Field(default=[], max_length=RECALIBRATION)  # the latest scores


class Leaf:
    def __init__(self, scores: Floats, calibrated: float, risk: float) -> None:
        self.state, self.count = LeafState(), len(scores)
        self._scores, self._calibrated, self._risk = scores, calibrated, risk
        self._detector, self._previous = ShiftDetector(scores), 0.0

    @property
    def threshold(self) -> float:
        return self.in_service(self._calibrated)

    def in_service(self, calibrated: float) -> float:
        scale, offset = self.state.scale, self.state.offset
        return max(calibrated * scale, calibrated + _LEAST_SCALED * (scale - 1.0)) + offset

    @property
    def is_shifted(self) -> bool:
        """From an alarm until enough stops have measured the shift."""
        return 0 < len(self.state.since_shift) < RECALIBRATION

    def add(self, score: float, speed: float) -> None:
        if not (math.isfinite(self._calibrated) and math.isfinite(score)):
            return
        state, score = self.state, min(max(score, 0.0), _LARGEST)
        self.count += 1
        is_missed = score > self.threshold
        if is_missed or speed >= _AS_HARD * state.missed_speed:
            state.scale = next_scale(state.scale, is_missed, self._risk)
            if is_missed:
                state.missed_speed = min(max(speed, _AS_HARD * state.missed_speed), _LARGEST)
            if state.since_shift:
                state.since_shift = [*state.since_shift, score][-RECALIBRATION:]
        if self._detector.update(score - state.offset):
            state.since_shift = [self._previous, score]
        self._previous = score
        if state.since_shift:
            self._recalibrate()

    def _recalibrate(self) -> None:
        """Moves the bundle's scores up until as many of them have as large a largest."""
        state = self.state
        share = len(state.since_shift) / (len(state.since_shift) + 1)
        state.offset = max(max(state.since_shift) - float(np.quantile(self._scores, share)), 0.0)
        if not (state.offset or self.is_shifted):
            state.since_shift = []
