"""The last check. Every velocity that the filter sends, other than zero, has passed it."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.robots.kind import Robot


class Gate:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot

    def objection(self, candidate: Floats, command: Floats, last_resort: bool = False) -> str:
        """Why `candidate` may not be sent in place of `command`; empty if it may."""
        if not self._robot.is_permitted(candidate, command):
            return "the candidate breaks a limit"
        return self._robot.obstruction(candidate, last_resort)

    def fall_back(self, command: Floats) -> Floats:
        """A ramp along the last arc if that avoids contact, and otherwise zero."""
        ramp = self._robot.ramp(command)
        if self.objection(ramp, command, last_resort=True):
            return np.zeros(self._robot.axes)
        return ramp
