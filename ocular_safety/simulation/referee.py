"""Watches a run through the simulator's truth."""

import math
from dataclasses import dataclass, field
from typing import Any

from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.decisions import FilterStatus
from ocular_safety.records.sensors import Odometry
from ocular_safety.simulation.simulator import COLLISIONS, TRUTH
from ocular_safety.simulation.world import World
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import STATUS, Ports

GOAL_RADIUS = 0.15  # m
_AT_REST = 0.05  # m/s
_SETTLING = 0.3  # s
_AFTER_COLLISION = 1.0  # s


@dataclass
class Run:
    """Times count from the first command."""

    started_at: float = math.inf
    collisions: int = 0
    collided_at: float = math.inf
    impact_speed: float = 0.0
    first_at_goal: float | None = None
    reached_goal: bool = False  # came to rest there, with no collision
    truth: list[Odometry] = field(default_factory=list)
    statuses: list[FilterStatus] = field(default_factory=list)

    def summary(self) -> dict[str, Any]:
        return {
            "collisions": self.collisions,
            "impact_speed": self.impact_speed,
            "reached_goal": self.reached_goal,
            "duration": self.truth[-1].stamp - self.started_at,
            "final_pose": self.truth[-1].pose,
        }


class Referee(Component):
    def __init__(self, parameters: Parameters, world: World, time_limit: float = 30.0) -> None:
        self.run, self._time_limit = Run(), time_limit
        self._goal = world.goal
        self._ends_at = self._rests_since = math.inf
        super().__init__(
            [
                (TRUTH, self._on_truth),
                (COLLISIONS, self._on_collision),
                (STATUS, lambda now, status: self.run.statuses.append(status)),
                (Ports(parameters).command_out, lambda now, command: self._start()),
            ],
            [],
        )

    @property
    def is_over(self) -> bool:
        run = self.run
        return run.reached_goal or bool(run.truth and run.truth[-1].stamp >= self._ends_at)

    def _start(self) -> None:
        if self.run.started_at == math.inf and self.run.truth:
            self.run.started_at = self.run.truth[-1].stamp
            self._ends_at = self.run.started_at + self._time_limit

    def _on_collision(self, now: float, count: int) -> None:
        run = self.run
        if not run.collisions and run.truth:
            run.impact_speed = max(math.hypot(*past.velocity[:2]) for past in run.truth[-3:])
            run.collided_at = run.truth[-1].stamp - run.started_at
            self._ends_at = run.truth[-1].stamp + _AFTER_COLLISION
        run.collisions = count

    def _on_truth(self, now: float, truth: Odometry) -> None:
        run = self.run
        run.truth.append(truth)
        # DDS may connect the referee to the commands later than the robot.
        if math.hypot(*truth.velocity[:2]) > _AT_REST:
            self._start()
        is_there = math.dist(truth.pose[:2], self._goal) <= GOAL_RADIUS
        if is_there and run.first_at_goal is None:
            run.first_at_goal = truth.stamp - run.started_at
        rests = is_there and math.hypot(*truth.velocity[:2]) <= _AT_REST
        self._rests_since = min(self._rests_since, truth.stamp) if rests else math.inf
        run.reached_goal = truth.stamp - self._rests_since >= _SETTLING and not run.collisions
