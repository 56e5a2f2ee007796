"""Abrupt stops on one floor, measured by the robot's own sensors."""

import math
from dataclasses import dataclass

import numpy as np

from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command
from ocular_safety.simulation.physics import GRAVITY
from ocular_safety.simulation.simulator import Simulator
from ocular_safety.simulation.world import FLOORS, Patch, World
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports

_LEAST_SPEED = 0.2  # m/s
_RUN_UP = 0.8  # m, to reach ground that the camera has seen
_STEADY = 0.8  # s
_TICKS_PER_IMAGE = 30


class StopDriver(Component):
    """Ramps up to a random velocity that the floor can hold, keeps it, and sends zero."""

    period = 0.05

    def __init__(self, parameters: Parameters, floor: str, random: np.random.Generator) -> None:
        grip = GRAVITY * FLOORS[floor].friction[0]
        top_speed, _, top_turn = parameters.robot.max_velocity
        speed = random.uniform(_LEAST_SPEED, top_speed)
        sharpest = min(parameters.cornering_share * grip / speed, top_turn, speed)
        turn = random.uniform(-1.0, 1.0) * sharpest * random.choice([0.05, 1.0])
        self.velocity, self._ramp = np.array([speed, 0.0, turn]), speed / (0.8 * grip)
        duration = max(self._ramp + _STEADY, self._ramp / 2.0 + _RUN_UP / speed)
        self.zero_at = math.ceil(duration / self.period) * self.period
        self._output = Ports(parameters).command_out
        super().__init__([], [self._output])

    def tick(self, now: float) -> None:
        share = min(now / self._ramp, 1.0) if now < self.zero_at - 1e-6 else 0.0
        self.send(self._output, Command(now, share * self.velocity))


@dataclass(frozen=True)
class StopTrial:
    driver: StopDriver
    simulator: Simulator


def stop_trial(parameters: Parameters, floor: str, seed: int, has_lidar: bool) -> StopTrial:
    random = np.random.default_rng([seed, 1])
    world = World(
        start=(0.0, 0.0, random.uniform(-math.pi, math.pi)),
        patches=[Patch(floor=floor, box=(-20.0, 20.0, -20.0, 20.0))],
    )
    simulator = Simulator(parameters, world, seed, False, _TICKS_PER_IMAGE, has_lidar)
    return StopTrial(StopDriver(parameters, floor, random), simulator)
