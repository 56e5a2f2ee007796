"""A controller that drives straight at its goal, and takes every floor for a dry one."""

import math

import numpy as np

from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.robots.planar.poses import compose, invert
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports

_ASSUMED_BRAKING = 2.0  # m/s²
_APPROACH_GAIN = 3.0  # 1/s
_STEERING_GAIN = 1.0  # 1/s
_LOOK_AHEAD = 0.5  # m
_ARRIVED = 0.05  # m


class CarelessController(Component):
    period = 0.05

    def __init__(
        self, parameters: Parameters, goal: tuple[float, float], is_filtered: bool
    ) -> None:
        ports = Ports(parameters)
        self._output = ports.command_in if is_filtered else ports.command_out
        self._goal, self._frame = goal, parameters.base_frame_id
        self._top_speed = parameters.robot.max_velocity[0]
        self._odometry: Odometry | None = None
        self.starts_at = 0.0
        super().__init__([(ports.reference, self._on_odometry)], [self._output])

    def tick(self, now: float) -> None:
        if self._odometry is None or now < self.starts_at:
            return
        ahead, left, _ = compose(invert(self._odometry.pose), (*self._goal, 0.0))
        distance, velocity = abs(ahead), np.zeros(3)
        if distance > _ARRIVED:
            braking_speed = math.sqrt(2.0 * _ASSUMED_BRAKING * distance)
            speed = min(self._top_speed, braking_speed, _APPROACH_GAIN * distance)
            turn = _STEERING_GAIN * math.atan2(left, max(distance, _LOOK_AHEAD))
            velocity[0], velocity[2] = np.sign(ahead) * speed, np.sign(ahead) * turn
        self.send(self._output, Command(now, velocity, self._frame))

    def _on_odometry(self, now: float, odometry: Odometry) -> None:
        self._odometry = odometry
