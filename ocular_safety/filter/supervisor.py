"""Judges each input by its age and validity."""

import math
from collections.abc import Sequence

from ocular_safety.sensing.health import CLOCK_HINT, Health

_MAX_COMMAND = 1e100  # beyond this, products overflow


class Supervisor:
    def __init__(self, inputs: Sequence[Health]) -> None:
        self._inputs = inputs

    def fault(self, now: float) -> str:
        """Why the robot may not move at all; empty if it may."""
        for health in self._inputs:
            if health.problem:
                return f"{health.name}: {health.problem}"
            if health.stamp == -math.inf:
                return f"{health.name}: nothing received"
            if not now - health.stamp <= health.timeout:
                return f"{health.name}: older than source_timeout"
        return ""

    @staticmethod
    def refusal(size: float, age: float, timeout: float) -> str:
        """Why a command may not be followed, given the sum of its magnitudes; empty if it may."""
        if not size <= _MAX_COMMAND:
            return "the command is not finite"
        if not abs(age) <= timeout:
            return f"the command's stamp is off by more than command_timeout; {CLOCK_HINT}"
        return ""
