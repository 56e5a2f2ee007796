"""Keeps the robot's braking table true to what the slow nodes have said, and when."""

import math
from dataclasses import fields, replace

import numpy as np

from ocular_safety.conformal.partition import compile_descent
from ocular_safety.errors import InputError
from ocular_safety.filter.table import Worst, fold
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.decisions import Mode
from ocular_safety.records.knowledge import Calibration, Dynamics
from ocular_safety.records.motion import BrakingTable
from ocular_safety.sensing.kind import Sensing

_DOUBTS = (
    "",
    "too few stops were calibrated for this floor or load, and speed",
    "the envelope crosses unfamiliar ground",
    "the envelope crosses ground that the camera has not seen",
    "stops like this one no longer fit the calibration",
)


class Knowledge:
    def __init__(self, parameters: StackParameters, senses: Sensing) -> None:
        self._parameters, self._senses = parameters, senses
        self._learned: Worst | None = None
        self._is_pinned = False
        self.dynamics: Dynamics | None = None
        self.calibration: Calibration | None = None
        compile_descent()
        self.cause = ""  # why the table holds only the fallback
        self.forget()

    def configure(self, parameters: StackParameters, now: float) -> None:
        self._parameters = parameters
        self._refold(now)

    def pin(self, dynamics: Dynamics, calibration: Calibration, stretch: int) -> None:
        """Takes all ground for one stretch, for good, where no slow node runs."""
        self.dynamics = replace(dynamics, context=dynamics.context.all_on(stretch))
        self.calibration, self._is_pinned = calibration, True
        self._refold(0.0)

    def forget(self) -> None:
        if self._is_pinned:
            return
        self.dynamics = self.calibration = None
        self._fall_back(self._missing(0.0))

    def on_dynamics(self, now: float, dynamics: Dynamics) -> None:
        self.dynamics = dynamics
        self._refold(now)

    def on_calibration(self, now: float, calibration: Calibration) -> None:
        previous, self.calibration = self.calibration, calibration
        # Most only repeat the last, and the next `Dynamics` folds them in soon enough.
        if self.cause or previous is None or not _says_the_same(previous, calibration):
            self._refold(now)

    def expire(self, now: float) -> None:
        if now > self._expiry and not self._is_pinned:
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
        if self._is_stale(now - calibration.stamp, parameters.calibration_timeout):
            return "the calibration node has fallen silent"
        if not calibration.risk <= parameters.risk:
            return "the calibration is for a greater risk"
        if dynamics is None:
            return "nothing from the context and dynamics nodes"
        return ""

    def _is_stale(self, age: float, timeout: float) -> bool:
        return not (self._is_pinned or abs(age) <= timeout)

    def _refold(self, now: float) -> None:
        parameters, dynamics, calibration = self._parameters, self.dynamics, self.calibration
        if (cause := self._missing(now)) or dynamics is None or calibration is None:
            self._fall_back(cause)
            return
        table = self._fold(dynamics, calibration)
        if table is None:
            return
        context = dynamics.context
        if self._is_stale(now - context.stamp, parameters.context_timeout):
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
            table, self._learned = fold(dynamics, calibration, self._parameters.robot)
        except InputError as error:
            self._fall_back(str(error))
            return None
        return table

    def _fall_back(self, cause: str) -> None:
        self.cause, self._expiry = cause, math.inf
        worst = Worst.declared(self._parameters.robot).or_worse(self._learned)
        self._senses.robot.use_table(worst.table(), None, (0.0, 0.0, 0.0))


def _says_the_same(earlier: Calibration, later: Calibration) -> bool:
    return earlier.stamp <= later.stamp and all(
        np.array_equal(getattr(earlier, field.name), getattr(later, field.name))
        for field in fields(Calibration)
        if field.name != "stamp"
    )
