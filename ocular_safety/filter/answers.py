"""Turns the filter's advice into what is sent, and notes what was."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.filter.knowledge import Knowledge
from ocular_safety.filter.supervisor import Supervisor
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.decisions import Action, Decision, Mode
from ocular_safety.records.motion import Doubt
from ocular_safety.robots.kind import Robot

HELD = "held"
_BLOCKED_AFTER = 2.0  # s


class Answers:
    def __init__(self, robot: Robot, supervisor: Supervisor, knowledge: Knowledge) -> None:
        self._robot, self._supervisor, self._knowledge = robot, supervisor, knowledge
        self.last: Decision | None = None
        self.bypass: tuple[Mode, str] | None = None  # the mode in which commands go unchanged
        self._stopped_since = math.inf

    def configure(self, parameters: StackParameters) -> None:
        self.bypass = None
        if parameters.shadow:
            self.bypass = "shadow", "shadow is true: commands pass unchanged"
        elif not parameters.enabled:
            self.bypass = "disabled", "enabled is false: commands pass unchecked"

    def checked(
        self,
        now: float,
        command: Floats,
        advice: Floats,
        action: Action,
        cause: str,
        zone: str = "",
    ) -> Decision:
        """An answer that an envelope or a zone gave."""
        if action != "stop":
            self._stopped_since = math.inf
        elif now - self._stopped_since >= _BLOCKED_AFTER:
            cause = f"blocked: {cause}"
        else:
            self._stopped_since = min(self._stopped_since, now)
        mode = self._mode(now) if self.bypass else self._knowledge.mode(self._robot.doubt)
        return self._send(Decision(now, command, advice, action, cause, *mode, advice, zone))

    def halt(self, now: float, command: Floats, action: Action, cause: str) -> Decision:
        self._stopped_since = math.inf
        return self._send(self.zero(now, command, action, cause))

    def zero(self, now: float, command: Floats, action: Action, cause: str) -> Decision:
        """Zero needs no envelope, and is the answer to every fault."""
        zero = command.copy() if action == "pass" else np.zeros_like(command)
        return Decision(now, command, zero, action, cause, *self._mode(now), zero)

    def _mode(self, now: float) -> tuple[Mode, str]:
        fault, bypass = self._supervisor.fault(now), self.bypass
        if bypass:
            # A fault stops nothing here, but must be known before the filter is switched on.
            return bypass[0], f"{bypass[1]}; {fault}" if fault else bypass[1]
        return ("fault", fault) if fault else self._knowledge.mode(Doubt.NONE)

    def _send(self, decision: Decision) -> Decision:
        if self.bypass:
            # Switching the filter off does not release a hold.
            holds = decision.cause == HELD and decision.mode == "disabled"
            if np.isfinite(decision.command).all() and not holds:
                decision.output = decision.command
        self._robot.record(decision.stamp, decision.output)
        self.last = decision
        return decision
