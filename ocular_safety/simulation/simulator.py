"""The simulated robot as a node: commands in, late and noisy sensors out."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.simulation.physics import Physics
from ocular_safety.simulation.sensors import BASE, MOUNTS, Sensors
from ocular_safety.simulation.world import World
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.ports import CLOCK, ODOMETRY, Ports

TICK = 0.01  # s
# For judging a run. No node of the stack listens to these.
TRUTH = Port("simulator/truth", ODOMETRY)
COLLISIONS = Port("simulator/collisions", "std_msgs/msg/UInt32", "latched")

COMMAND_JITTER = 0.01  # s
_COMMAND_TIMEOUT = 0.5  # s, as in diff_drive_controller
_SAME_COLLISION = 0.5  # s


def localiser(ports: Ports) -> Port:
    """Where a controller learns the robot's pose, also if the stack has no reference odometry."""
    return ports.reference if ports.reference.topic else Port("simulator/pose", ODOMETRY)


class Simulator(Component):
    """Keeps its own time: each `tick` is TICK seconds, however long it takes."""

    period = TICK

    def __init__(
        self,
        parameters: Parameters,
        world: World,
        seed: int,
        gui: bool = False,
        ticks_per_image: int = 10,
        has_lidar: bool = True,
    ) -> None:
        self._random = np.random.default_rng(seed)
        self.physics = Physics(world, self._random, gui)
        sensors, ports = Sensors(self.physics, self._random), Ports(parameters)
        # The ticks between readings, and the ticks that each takes to arrive.
        schedule: list[tuple[Port, Callable[[float], Any], int, int]] = [
            (TRUTH, self._truth, 2, 0),
            (ports.imu, sensors.imu, 2, 1),
            (ports.odometry, sensors.wheels, 2, 1),
            (localiser(ports), sensors.reference, 5, 5),
            (ports.camera_info, sensors.camera_info, ticks_per_image, 0),
            (ports.image, sensors.labels, ticks_per_image, 5),
            *((port, sensors.scan, 10, 3) for port in ports.sources.values() if has_lidar),
        ]
        self._schedule = [entry for entry in schedule if entry[0].topic]
        self._mounts, self._delay = ports.tf_static, world.body.command_delay
        self._ticks = self._collisions = 0
        self._touched_at = self._commanded_at = -np.inf
        self._commands: deque[tuple[float, float, float]] = deque()
        self._target = 0.0, 0.0
        self._on_the_way: list[tuple[int, int, Port, Any]] = []
        self._order = itertools.count()
        outputs = [CLOCK, COLLISIONS, self._mounts, *(entry[0] for entry in self._schedule)]
        super().__init__([(ports.command_out, self._on_command)], outputs)

    def tick(self, now: float) -> None:
        if self._ticks == 0:
            self.send(self._mounts, MOUNTS)
        time = self._ticks * TICK
        while self._commands and self._commands[0][0] <= time + TICK / 2.0:
            self._commanded_at, speed, turn = self._commands.popleft()
            self._target = speed, turn
        is_commanded = time - self._commanded_at <= _COMMAND_TIMEOUT
        self.physics.drive(*(self._target if is_commanded else (0.0, 0.0)), TICK)
        self._ticks += 1
        time = self._ticks * TICK
        self.send(CLOCK, time)
        if self.physics.touches_wall():
            if time - self._touched_at > _SAME_COLLISION:
                self._collisions += 1
                self.send(COLLISIONS, self._collisions)
            self._touched_at = time
        for port, read, interval, delay in self._schedule:
            if self._ticks % interval == 0:
                arrival = self._ticks + delay, next(self._order), port, read(time)
                heapq.heappush(self._on_the_way, arrival)
        while self._on_the_way and self._on_the_way[0][0] <= self._ticks:
            self.send(*heapq.heappop(self._on_the_way)[2:])

    def close(self, now: float) -> None:
        self.physics.close()

    def _truth(self, now: float) -> Odometry:
        return Odometry(now, BASE, self.physics.pose, self.physics.velocity)

    def _on_command(self, now: float, command: Command) -> None:
        if np.isfinite(command.velocity).all():
            jitter = self._random.uniform(-COMMAND_JITTER, COMMAND_JITTER)
            due = self._ticks * TICK + self._delay + jitter
            self._commands.append((due, float(command.velocity[0]), float(command.velocity[2])))
