"""A brief tap of the brakes, so that untried ground shows its grip before a stop depends on it.

The tap is the abrupt stop that the last output's envelope was checked for.
"""

import math
from collections.abc import Callable

from ocular_safety.arrays import Floats
from ocular_safety.records.decisions import Decision
from ocular_safety.records.knowledge import Dynamics

CAUSE = "testing the floor with a tap of the brakes"
_TAP = 0.18  # s
_REST = 1.5  # s between taps
_LOOK_EVERY = 0.1  # s
_LEAST_SPEED, _STRAIGHT = 0.8, 0.2  # m/s, and m/s or rad/s on the other axes
_TO_LEARN = 0.7  # s from a tap until its lesson is in the table


class Probe:
    def __init__(self, worst_braking: float) -> None:
        self._worst_braking = worst_braking
        self._tapped_at = self._looked_at = -math.inf

    def is_tapping(
        self,
        now: float,
        last: Decision | None,
        dynamics: Dynamics | None,
        meets_obstacle_within: Callable[[float, Floats], bool],
    ) -> bool:
        """A tap starts if grip holds the robot back, or if the worst floor would make it slow."""
        if 0.0 <= now - self._tapped_at < _REST:
            return now - self._tapped_at < _TAP
        if not (last and last.action in ("pass", "limit") and last.mode == "calibrated"):
            return False
        speed, *others = map(abs, last.output.tolist())
        is_untried = dynamics is not None and dynamics.context.response.is_untried
        if not is_untried or speed < _LEAST_SPEED or max(others) > _STRAIGHT:
            return False
        if abs(now - self._looked_at) < _LOOK_EVERY:
            return False
        self._looked_at = now
        if "the floor allows" in last.cause or meets_obstacle_within(
            speed / (2.0 * self._worst_braking) + _TO_LEARN, last.output
        ):
            self._tapped_at = now
        return self._tapped_at == now
