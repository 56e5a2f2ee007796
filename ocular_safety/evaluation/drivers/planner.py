"""The MPPI planner as a driver: it gets the route's corners as goals, one after another."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.drivers.driver import Driver
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.navigator import PERIOD
from ocular_safety.planning.planner_node import GOAL, PlannerNode
from ocular_safety.records.goals import Goal
from ocular_safety.records.sensors import Command, Triple
from ocular_safety.robots.planar.poses import compose, invert
from ocular_safety.stack.component import Port

_NEAR = 1.0  # m from a corner, at which the next is given
_GOAL_PERIOD = 2.0  # s; a goal in the base frame drifts with the odometry


class Planner(Driver):
    period = PERIOD

    def __init__(self, parameters: Parameters, scenario: Scenario) -> None:
        super().__init__(parameters, scenario)
        self._node = PlannerNode(parameters)
        self._node.send = self._keep
        self.inputs += self._node.inputs
        self._goals, self._told_at = [*scenario.route, scenario.world.goal], -math.inf
        self._planned: Floats = np.zeros(3)

    def command(self, now: float, pose: Triple) -> Floats:
        while len(self._goals) > 1 and math.dist(pose[:2], self._goals[0]) < _NEAR:
            del self._goals[0]
            self._told_at = -math.inf
        if now - self._told_at >= _GOAL_PERIOD:
            ahead, left, _ = compose(invert(pose), (*self._goals[0], 0.0))
            dict(self._node.inputs)[GOAL](now, Goal(now, "", (ahead, left, 0.0)))
            self._told_at = now
        self._node.tick(now)
        return self._planned

    def _keep(self, port: Port, command: Command) -> None:
        if port == self.ports.command_in:
            self._planned = command.velocity
