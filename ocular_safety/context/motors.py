"""Load and worn brakes. A load weakens speeding up and braking alike; wear, only braking."""

import math

from ocular_safety.context.belief import Belief
from ocular_safety.context.efforts import Effort
from ocular_safety.context.floors import Floors
from ocular_safety.records.sensors import Triple

_SHORT = 0.85  # of what the model expects, or of the last measure: less is a change
_MOST_FADE = 0.5  # of the measured braking, that a trend may take away
_ERROR = 0.1


class Motors:
    def __init__(self, floors: Floors, top_speed: float) -> None:
        self._floors = floors
        self._full_drive = floors.motor_effort(0.0, top_speed)
        self._full_braking = floors.typical[floors.best]
        self.drive, self.brakes = Belief(self._full_drive), Belief(floors.assured[floors.best])
        self._level = -1, -math.inf, self._full_braking  # a manoeuvre, its time and its braking
        self._fading = 0.0  # m/s² a second

    def observe(self, effort: Effort, odometer: float) -> None:
        is_braking = abs(effort.command) < abs(effort.speed) or effort.command * effort.speed < 0.0
        if effort.is_limit:
            expected = self._floors.motor_effort(effort.speed, effort.command)
            effort.is_limit = effort.force < _SHORT * expected
        if is_braking:
            self._follow_trend(effort)
            self.brakes.observe(effort, odometer, math.inf)
            return
        if effort.is_limit and effort.force < _SHORT * self.drive.lasting:
            ratio = self._full_braking / self._full_drive
            self.brakes.fall(effort.stamp, effort.least * ratio, effort.most * ratio)
        self.drive.observe(effort, odometer, math.inf)

    def braking(self, now: float) -> float:
        """The most that a stop may rely on, m/s². Brakes that have faded are taken to go on."""
        limit = self.brakes.limit
        if not self._fading:
            return limit
        return max(limit - self._fading * abs(now - self._level[1]), _MOST_FADE * limit)

    def load(self) -> Triple:
        if self.drive.limit < self._full_drive:
            load = self._full_drive / self.drive.limit
            return load * (1.0 - _ERROR), load, load * (1.0 + _ERROR)
        shown = self.drive.latest
        return 0.0, math.nan, max(self._full_drive / shown[0].force, 1.0) if shown else math.inf

    def brake_share(self) -> Triple:
        shown, load = self.brakes.latest, self.load()[1]
        if shown is None:
            return 0.0, math.nan, 1.0
        share = min(shown[0].force / self._full_braking * (max(1.0, load)), 1.0)
        if not shown[0].is_limit:
            return share * (1.0 - _ERROR), math.nan, 1.0
        return share * (1.0 - _ERROR), share, min(share * (1.0 + _ERROR), 1.0)

    def _follow_trend(self, effort: Effort) -> None:
        manoeuvre, stamp, level = self._level
        if effort.manoeuvre == manoeuvre or not (effort.is_limit or effort.force > _SHORT * level):
            return
        # What a load explains is no trend.
        lost = min(level, self.brakes.limit / (1.0 - _ERROR / 2.0)) - effort.force
        is_fading = effort.is_limit and lost > _ERROR * effort.force and effort.stamp > stamp
        self._fading = lost / (effort.stamp - stamp) if is_fading else 0.0
        self._level = effort.manoeuvre, effort.stamp, effort.force
