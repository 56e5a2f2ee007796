"""Stops the robot when the filter cannot, since some bases keep their last command for ever."""

from collections.abc import Callable

import numpy as np

from ocular_safety.parameters.schema import StackParameters
from ocular_safety.stack.component import Component
from ocular_safety.stack.heartbeat import BEAT_PERIOD, ECHO, HEARTBEAT, Pulse
from ocular_safety.stack.ports import ports_of

ALARM = "the filter has died or hangs: sending zeros"


class Watchdog(Component):
    period = BEAT_PERIOD

    def __init__(self, parameters: StackParameters, on_alarm: Callable[[bool], object]) -> None:
        """`on_alarm` is told when the zeros begin and end."""
        self._ports = ports_of(parameters)
        self._output = self._ports.command_out
        self._zero = np.zeros(len(parameters.robot.max_velocity))
        self._pulse, self._on_alarm, self._is_alarmed = Pulse(), on_alarm, False
        super().__init__([(HEARTBEAT, self._on_beat)], [self._output, ECHO])

    def tick(self, now: float) -> None:
        self._pulse.tick()
        if self._pulse.is_lost:
            self._stop(now)
        if self._pulse.is_lost != self._is_alarmed:
            self._is_alarmed = self._pulse.is_lost
            self._on_alarm(self._is_alarmed)
            self.note(ALARM if self._is_alarmed else "")

    def close(self, now: float) -> None:
        # The filter may have died too recently to be missed.
        if self._pulse.is_expected:
            self._stop(now)

    def _on_beat(self, now: float, is_active: bool) -> None:
        self._pulse.on_beat(is_active)
        self.send(ECHO, is_active)

    def _stop(self, now: float) -> None:
        self.send(self._output, self._ports.command(now, self._zero))
