"""Keeps the robot's braking table true to what the slow nodes have said, and when."""

import math

from ocular_safety.conformal.partition import compile_descent
from ocular_safety.errors import InputError
from ocular_safety.filter.table import Worst, fold
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.decisions import Mode
from ocular_safety.records.knowledge import Calibration, Dynamics
from ocular_safety.records.motion import BrakingTable
from ocular_safety.sensing.senses import Senses

_DOUBTS = (
    "",
    "too few stops were calibrated for this floor and speed",
    "the envelope crosses unfamiliar ground",
    "the envelope crosses ground that the camera has not seen",
)


class Knowledge:
    def __init__(self, parameters: Parameters, senses: Senses) -> None:
        self._parameters, self._senses = parameters, senses
        self._worst = Worst.declared(parameters.robot)
        compile_descent()
        self.cause = ""  # why the table holds only the fallback
        self.forget()

    def configure(self, parameters: Parameters, now: float) -> None:
        self._parameters = parameters
        if self.dynamics is None or self.calibration is None:
            self._worst = Worst.declared(parameters.robot)
        else:
            self._fold(self.dynamics, self.calibration)
        self._refold(now)

    def forget(self) -> None:
        self.dynamics: Dynamics | None = None
        self.calibration: Calibration | None = None
        self._fall_back(self._missing(0.0))

    def on_dynamics(self, now: float, dynamics: Dynamics) -> None:
        self.dynamics = dynamics
        self._refold(now)

    def on_calibration(self, now: float, calibration: Calibration) -> None:
        self.calibration = calibration
        self._refold(now)

    def expire(self, now: float) -> None:
        if now > self._expiry:
            self._refold(now)

    def mode(self, doubt: int) -> tuple[Mode, str]:
        cause = self.cause or _DOUBTS[doubt]
        return "fallback" if cause else "calibrated", cause

    def _missing(self, now: float) -> str:
        parameters, dynamics, calibration = self._parameters, self.dynamics, self.calibration
        if dynamics is None and calibration is None and not parameters.bundle:
            return "no bundle: relying on robot.braking"
        if calibration is None:
            return "nothing from the calibration node"
        if not abs(now - calibration.stamp) <= parameters.calibration_timeout:
            return "the calibration node has fallen silent"
        if not calibration.risk <= parameters.risk:
            return "the calibration is for a greater risk"
        if dynamics is None:
            return "nothing from the context and dynamics nodes"
        return ""

    def _refold(self, now: float) -> None:
        parameters, dynamics, calibration = self._parameters, self.dynamics, self.calibration
        if (cause := self._missing(now)) or dynamics is None or calibration is None:
            self._fall_back(cause)
            return
        table = self._fold(dynamics, calibration)
        if table is None:
            return
        context = dynamics.context
        if not abs(now - context.stamp) <= parameters.context_timeout:
            self._fall_back("the context is stale: the camera, context or dynamics node is silent")
            return
        self.cause = ""
        self._expiry = min(
            context.stamp + parameters.context_timeout,
            calibration.stamp + parameters.calibration_timeout,
        )
        position = self._senses.motion.position_at(context.stamp)
        self._senses.robot.use_table(table, context, position)

    def _fold(self, dynamics: Dynamics, calibration: Calibration) -> BrakingTable | None:
        try:
            table, self._worst = fold(dynamics, calibration, self._parameters.robot)
        except InputError as error:
            self._fall_back(str(error))
            return None
        return table

    def _fall_back(self, cause: str) -> None:
        self.cause, self._expiry = cause, math.inf
        self._senses.robot.use_table(self._worst.table(), None, (0.0, 0.0, 0.0))
