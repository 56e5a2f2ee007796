"""The optional controller node. It promises nothing, and belongs behind the filter."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.floor_noise import Floors, calibrated_floors
from ocular_safety.planning.navigator import PERIOD, Navigator
from ocular_safety.records.goals import Goal
from ocular_safety.records.sensors import Command
from ocular_safety.robots.planar.poses import compose
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.filter_inputs import filter_inputs
from ocular_safety.stack.ports import Ports

GOAL = Port("goal_pose", "geometry_msgs/msg/PoseStamped", "newest")
_ARRIVED = 0.1  # m
_FARTHEST = 1e6  # m


class PlannerNode(Component):
    period = PERIOD

    def __init__(self, parameters: Parameters) -> None:
        self._navigator, self._robot = Navigator(parameters), parameters.robot
        # It is never commanded: it senses, and judges its inputs, as the real filter does.
        self._safety = SafetyFilter(parameters)
        self._senses, ports = self._safety.senses, Ports(parameters)
        self._output = ports.command_in
        self._goal: Goal | None = None
        self._fixed: tuple[float, float] | None = None
        self._ticked_at = -math.inf
        super().__init__(
            [*filter_inputs(ports, self._safety), (GOAL, self._on_goal)], [self._output]
        )

    def tick(self, now: float) -> None:
        has_jumped_back, self._ticked_at = now < self._ticked_at, now
        if self._goal is None:
            return
        velocity: Floats = np.zeros(3)
        if has_jumped_back:
            self._goal = None
        else:
            try:
                velocity = self._drive(self._safety.advance(now), self._goal)
                self.note("")
            except InputError as error:
                self.note(f"waiting: {error}")
        self.send(self._output, Command(now, velocity, self._senses.frames.base))

    def _drive(self, now: float, goal: Goal) -> Floats:
        if fault := self._safety.supervisor.fault(now):
            raise InputError(fault)
        motion = self._senses.motion.latest
        target = self._fixed or self._locate(goal)
        if math.dist(motion.position[:2], target) <= _ARRIVED:
            self._goal = None
            return np.zeros(3)
        points = self._senses.robot.obstacles()
        return self._navigator.command(motion, target, points, self._floors())

    def _locate(self, goal: Goal) -> tuple[float, float]:
        """A goal in the base frame stays where it first was; any other follows TF."""
        frames = self._senses.frames
        mount = frames.mount(goal.frame or frames.base)
        if mount is None:
            raise InputError(f"TF does not connect frame '{goal.frame}' to '{frames.base}'")
        ahead, left = (mount[:2] @ (*goal.position, 1.0)).tolist()
        target = compose(self._senses.motion.latest.position, (ahead, left, 0.0))[:2]
        if goal.frame.lstrip("/") in ("", frames.base):
            self._fixed = target
        return target

    def _floors(self) -> Floors:
        dynamics, calibration = self._safety.knowledge.dynamics, self._safety.knowledge.calibration
        if dynamics is None or calibration is None or self._safety.knowledge.cause:
            return Floors.unknown(self._robot)
        position = self._senses.motion.position_at(dynamics.context.stamp)
        speed = self._navigator.speed
        return calibrated_floors(dynamics, calibration, self._robot, position, speed)

    def _on_goal(self, now: float, goal: Goal) -> None:
        self._goal, self._fixed = goal, None
        self._navigator.restart()
        if not sum(map(abs, goal.position)) < _FARTHEST:
            self._goal = None
            self.note("the goal's position is not finite, or absurd")
            self.send(self._output, Command(now, np.zeros(3), self._senses.frames.base))
