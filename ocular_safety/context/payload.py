"""Weighs an arm's payload by its joint torques.

    torque - the URDF's inverse dynamics = Y [m, m * offset]

where Y holds the torques of a unit mass at the tool point, and of moving it off that point. Both
sides are averaged over a window, in which the errors of the accelerations cancel.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
import pinocchio

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.joints import JointMotion
from ocular_safety.records.knowledge import UNSEEN
from ocular_safety.robots.arm.bodies import body_of
from ocular_safety.robots.arm.urdf import configuration

_INTERVAL = 0.039  # s over which the dynamics are taken as constant
_WINDOW = 0.3  # s; a new load is known after this long
_LEAST_INTERVALS = 3
_MODEL_ERROR = 0.004  # of a joint's greatest torque, at least
_INERTIA_ERROR = 1.0  # of the torque that accelerates the links, since URDFs are often far off
_DEVIATIONS = 2.5
_MEMORY = 3.0  # s for which a sharper estimate stands, unless a later one contradicts it


@dataclass(frozen=True)
class Payload:
    mass: float  # kg
    error: float

    def stretch(self, heaviest: Floats) -> int:
        """The first class that surely holds it, given each one's greatest mass.

        That is the last if in doubt, since no more than that is to be carried.
        """
        if not (math.isfinite(self.error) and self.mass - self.error <= heaviest[-1]):
            return UNSEEN
        return min(int(np.searchsorted(heaviest, self.mass + self.error)), len(heaviest) - 1)


_UNKNOWN = Payload(math.nan, math.inf)


class PayloadEstimator:
    def __init__(self, parameters: ArmParameters) -> None:
        body, robot = body_of(parameters), parameters.robot
        self._model, self._data = body.model, body.model.createData()
        links = [inertia.toDynamicParameters() for inertia in body.model.inertias]
        self._links = np.concatenate(links[1:])
        self._unit = pinocchio.Inertia(1.0, body.tool, np.zeros((3, 3))).toDynamicParameters()
        self._error = _MODEL_ERROR * np.clip(body.model.effortLimit, 10.0, 1e4)
        scales = np.array([10.0, *[max(robot.payload_radius / 2.0, 0.02)] * 3])
        self._prior = np.diag((scales * max(robot.max_payload, 0.1)) ** -2)
        self._intervals: deque[tuple[float, Floats]] = deque(maxlen=64)
        self._start: JointMotion | None = None
        self._efforts: list[Floats] = []
        self._sharpest, self._sharpest_at = _UNKNOWN, -math.inf

    def add(self, motion: JointMotion) -> None:
        start = self._start
        if (
            start is None
            or motion.effort is None
            or not 0.0 <= motion.stamp - start.stamp < _WINDOW
        ):
            self._start, self._efforts = motion, []
            return
        self._efforts.append(motion.effort)
        if motion.stamp - start.stamp < _INTERVAL:
            return
        model, effort = self._model, np.mean(self._efforts, axis=0)
        self._start, self._efforts = motion, []
        position, velocity = (start.values + motion.values) / 2.0
        acceleration = (motion.values[1] - start.values[1]) / (motion.stamp - start.stamp)
        moving = configuration(model, position), velocity, acceleration
        regressor = pinocchio.computeJointTorqueRegressor(model, self._data, *moving)
        regressor = regressor.reshape(model.nv, -1)
        torque = regressor @ self._links
        inertial = torque - pinocchio.computeGeneralizedGravity(model, self._data, moving[0])
        excess = effort - torque - model.damping * velocity
        excess -= model.friction * np.sign(velocity)
        rows = np.column_stack(
            [regressor[:, -10:] @ self._unit, regressor[:, -9:-6], excess, np.abs(inertial)]
        )
        if np.isfinite(rows).all():
            self._intervals.append((motion.stamp, rows))
            self._update(motion.stamp)

    def estimate(self, now: float) -> Payload:
        is_fresh = self._intervals and abs(now - self._intervals[-1][0]) <= _WINDOW
        return self._sharpest if is_fresh else _UNKNOWN

    def _update(self, now: float) -> None:
        new, old = self._fit(now), self._sharpest
        agrees = abs(new.mass - old.mass) <= new.error
        if not (agrees and old.error < new.error and 0.0 <= now - self._sharpest_at <= _MEMORY):
            self._sharpest, self._sharpest_at = new, now

    def _fit(self, now: float) -> Payload:
        recent = [rows for stamp, rows in self._intervals if 0.0 <= now - stamp <= _WINDOW]
        if len(recent) < _LEAST_INTERVALS:
            return _UNKNOWN
        rows = np.mean(recent, axis=0)
        rows /= (self._error + _INERTIA_ERROR * rows[:, 5])[:, None]
        effects, excess = rows[:, :4], rows[:, 4]
        covariance = np.linalg.inv(effects.T @ effects + self._prior)
        fitted = covariance @ effects.T @ excess
        misfit = np.sum((excess - effects @ fitted) ** 2) / max(len(rows) - 4, 1)
        variance = covariance[0, 0] * max(misfit, 1.0)
        return Payload(float(fitted[0]), _DEVIATIONS * math.sqrt(variance))
