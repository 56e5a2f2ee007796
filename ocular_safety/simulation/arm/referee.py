"""Watches the Panda bring its load down to a table."""

import math
from typing import Any

import numpy as np

from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.decisions import FilterStatus
from ocular_safety.records.joints import JointState
from ocular_safety.robots.arm.bodies import body_of
from ocular_safety.simulation.arm.scenes import table
from ocular_safety.simulation.arm.simulator import TRUTH, tool_speed
from ocular_safety.simulation.simulator import COLLISIONS
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import STATUS

_GOAL_RADIUS, _AT_REST = 0.01, 0.02  # m and m/s, of the tool
_SETTLING, _AFTER_COLLISION, _TIME_LIMIT = 0.3, 0.5, 15.0  # s


class ArmReferee(Component):
    """Times count from the first motion."""

    def __init__(self, parameters: ArmParameters) -> None:
        self._parameters, self.body, self.scene = (
            parameters,
            body_of(parameters),
            table(parameters, 0),
        )
        self.goal = self.body.tool_at(np.array(self.scene.goal))[0]
        self.truth: list[JointState] = []
        self.speeds: list[float] = []
        self.statuses: list[FilterStatus] = []
        self.started_at = self.collided_at = self._rests_since = math.inf
        self.collisions, self.impact_speed, self.reached_goal = 0, 0.0, False
        super().__init__(
            [
                (TRUTH, self._on_truth),
                (COLLISIONS, self._on_collision),
                (STATUS, lambda now, status: self.statuses.append(status)),
            ],
            [],
        )

    @property
    def is_over(self) -> bool:
        ends_at = min(self.started_at + _TIME_LIMIT, self.collided_at + _AFTER_COLLISION)
        return self.reached_goal or self.truth[-1].stamp >= ends_at

    def summary(self) -> dict[str, Any]:
        return {
            "collisions": self.collisions,
            "impact_speed": self.impact_speed,
            "reached_goal": self.reached_goal,
            "duration": self.truth[-1].stamp - self.started_at,
            "final_pose": self.truth[-1].position.tolist(),
        }

    def _on_collision(self, now: float, count: int) -> None:
        if not self.collisions and self.truth:
            self.collided_at, self.impact_speed = self.truth[-1].stamp, max(self.speeds[-3:])
        self.collisions = count

    def _on_truth(self, now: float, truth: JointState) -> None:
        self.truth.append(truth)
        self.speeds.append(tool_speed(self._parameters, truth.position, truth.velocity))
        if self.speeds[-1] > _AT_REST:
            self.started_at = min(self.started_at, truth.stamp)
        is_there = math.dist(self.body.tool_at(truth.position)[0], self.goal) <= _GOAL_RADIUS
        rests = is_there and self.speeds[-1] <= _AT_REST
        self._rests_since = min(self._rests_since, truth.stamp) if rests else math.inf
        self.reached_goal = truth.stamp - self._rests_since >= _SETTLING and not self.collisions
