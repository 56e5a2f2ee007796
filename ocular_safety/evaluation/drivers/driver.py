"""What the drivers share: their pose, their start, and letting go of the stick."""

import abc
import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command, Odometry, Triple
from ocular_safety.robots.planar.poses import advance
from ocular_safety.simulation.simulator import localiser
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports

PERIOD = 0.05  # s
START_UP = 0.5  # s before the first command
_AT_REST, _RESTING = 0.04, 0.4  # m/s and rad/s, s


class Driver(Component, abc.ABC):
    period = PERIOD
    patience = 8.0  # s of standstill after which its run is given up

    def __init__(self, parameters: Parameters, scenario: Scenario) -> None:
        self.ports, self.scenario = Ports(parameters), scenario
        self.top_speed, _, self.top_turn = parameters.robot.max_velocity
        self.random = np.random.default_rng([scenario.seed, 4])
        self.odometry = Odometry(0.0, "", scenario.world.start, (0.0, 0.0, 0.0))
        self.last: Floats = np.zeros(3)
        self._bursts, self._went_at, self._moved_at = list(scenario.bursts), START_UP, 0.0
        self._latency = parameters.robot.latency
        super().__init__([(localiser(self.ports), self._on_odometry)], [self.ports.command_in])

    @abc.abstractmethod
    def command(self, now: float, pose: Triple) -> Floats:
        """`pose` is where the robot should be when the command takes effect."""

    def standstill(self, now: float) -> float:
        """How long the robot has not moved although it was asked to, s."""
        return now - max(self._moved_at, self._went_at)

    def tick(self, now: float) -> None:
        if now < START_UP:
            return
        if self._bursts and now - self._went_at >= self._bursts[0]:
            if not self.last.any() and now - self._moved_at >= _RESTING:
                self._went_at = now
                del self._bursts[0]
            self.last = np.zeros(3)
        else:
            odometry = self.odometry
            pose = advance(odometry.pose, odometry.velocity, now - odometry.stamp + self._latency)
            top = np.array([self.top_speed, 0.0, self.top_turn])
            self.last = np.clip(self.command(now, pose), -top, top)
        self.send(self.ports.command_in, Command(now, self.last))

    def _on_odometry(self, now: float, odometry: Odometry) -> None:
        self.odometry = odometry
        if math.hypot(*odometry.velocity) > _AT_REST:
            self._moved_at = now
