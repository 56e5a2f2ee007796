"""Makes sure that a working filter stands between the driver and the robot."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.filter.answers import HELD
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.decisions import Decision, FilterStatus
from ocular_safety.records.sensors import Command
from ocular_safety.stack.component import Handler, Port
from ocular_safety.stack.ports import STATUS, Ports

_SILENCE = 0.5  # s; the status comes ten times a second
_IN_FLIGHT = 0.3  # s after which the filter must have heard a zero
_LISTENING, _RIVAL_MEMORY = 1.0, 2.0  # s


class FilterLink:
    def __init__(self, parameters: Parameters) -> None:
        self._ports = ports = Ports(parameters)
        self.output: Floats = np.zeros(3)  # what the robot was last sent
        self.output_since = -math.inf
        self.moved_at = -math.inf  # when the driver last asked for motion
        self.cause = ""  # why the filter last changed a command
        self.decision: Decision | None = None
        self._met_at = self._told_at = self._answered_at = self._rival_at = -math.inf
        self.inputs: list[tuple[Port, Handler]] = [
            (STATUS, self._on_status),
            (ports.command_out, self._on_output),
        ]

    def problem(self, now: float) -> str:
        """Why the driver may not move the robot; empty if it may."""
        decision, ports = self.decision, self._ports
        if decision is None or not abs(now - self._told_at) <= _SILENCE:
            return f"no filter reports on {STATUS.topic}; start `ocular-safety up`"
        if decision.mode in ("shadow", "disabled"):
            return f"the filter's mode is {decision.mode}, so it would not protect the robot"
        if decision.mode == "fault":
            return f"the filter has a fault: {decision.mode_cause}"
        if decision.cause == HELD:
            return f"the filter is {HELD}"
        if decision.action == "idle":
            return f"the filter does not hear {ports.command_in.topic}"
        if not abs(now - self._answered_at) <= _SILENCE:
            return f"the filter does not answer on {ports.command_out.topic}"
        if now - self._rival_at <= _RIVAL_MEMORY:
            return "another controller is moving the robot"
        return "listening to the filter" if now - self._met_at < _LISTENING else ""

    def on_sent(self, now: float, velocity: Floats) -> None:
        if velocity.any():
            self.moved_at = now

    def _on_status(self, now: float, status: FilterStatus) -> None:
        if not abs(now - self._told_at) <= _SILENCE:
            self._met_at = now
        self.decision, self._told_at = status.decision, now
        self.cause = status.decision.cause or self.cause

    def _on_output(self, now: float, command: Command) -> None:
        if not np.array_equal(command.velocity, self.output):
            self.output, self.output_since = command.velocity, now
        self._answered_at = now
        if command.velocity.any() and now - self.moved_at > _IN_FLIGHT:
            self._rival_at = now
