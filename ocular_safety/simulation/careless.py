"""A controller that drives straight at its goal, and takes every floor for a dry one."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command, Odometry, Triple
from ocular_safety.robots.planar.poses import compose, invert
from ocular_safety.simulation.simulator import localiser
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports

ASSUMED_BRAKING = 2.0  # m/s²
_APPROACH_GAIN = 3.0  # 1/s
_STEERING_GAIN = 1.0  # 1/s
_TURN_FIRST = 0.6  # rad off the goal, beyond which it turns on the spot
_ARRIVED = 0.08  # m


def straight_to(goal: tuple[float, float], pose: Triple, top_speed: float) -> Floats:
    ahead, left, _ = compose(invert(pose), (*goal, 0.0))
    distance = math.hypot(ahead, left)
    if distance <= _ARRIVED:
        return np.zeros(3)
    speed = min(top_speed, math.sqrt(2.0 * ASSUMED_BRAKING * distance), _APPROACH_GAIN * distance)
    # It backs up to a goal that is behind it.
    bearing = math.atan2(left * math.copysign(1.0, ahead), abs(ahead))
    speed *= max(1.0 - (bearing / _TURN_FIRST) ** 2, 0.0)
    return np.array([math.copysign(speed, ahead), 0.0, _STEERING_GAIN * bearing])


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
        super().__init__([(localiser(ports), self._on_odometry)], [self._output])

    def tick(self, now: float) -> None:
        if self._odometry is None or now < self.starts_at:
            return
        velocity = straight_to(self._goal, self._odometry.pose, self._top_speed)
        self.send(self._output, Command(now, velocity, self._frame))

    def _on_odometry(self, now: float, odometry: Odometry) -> None:
        self._odometry = odometry
