"""A controller that runs at the end of a corridor and backs away for ever, timing each answer."""

import array
import math
import time

import numpy as np

from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.simulation.simulator import COLLISIONS, TRUTH
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.ports import STATUS, Ports

_AT_REST = 0.02  # m/s
_HOME = 1.0  # m from the start, where it turns back
_REST_TICKS = 50
_GAIN = 1.0  # of the steering back to the corridor's middle


class Stopwatch:
    """From a command to the next output. An unanswered command goes on counting."""

    def __init__(self) -> None:
        self.microseconds = array.array("d")
        self._sent_at: float | None = None

    def start(self) -> None:
        self._sent_at = self._sent_at or time.perf_counter()

    def stop(self, now: float, answer: Command) -> None:
        if self._sent_at is not None:
            self.microseconds.append((time.perf_counter() - self._sent_at) * 1e6)
            self._sent_at = None


class Shuttle(Component):
    """Commands go in turn to the filter and to a peer, so that noise hits them alike."""

    period = 0.01

    def __init__(self, parameters: Parameters, peer_in: Port, peer_out: Port) -> None:
        ports = Ports(parameters)
        self.filter, self.peer = Stopwatch(), Stopwatch()
        self.is_driving, self.mode, self.laps, self.collisions = False, "", 0, 0
        self._turns = (ports.command_in, self.filter), (peer_in, self.peer)
        self._top_speed, self._frame = parameters.robot.max_velocity[0], parameters.base_frame_id
        self._direction, self._turn, self._ticks, self._resting = 1.0, 0.0, 0, 0
        super().__init__(
            [
                (ports.command_out, self.filter.stop),
                (peer_out, self.peer.stop),
                (TRUTH, self._on_truth),
                (STATUS, lambda now, status: setattr(self, "mode", status.decision.mode)),
                (COLLISIONS, lambda now, count: setattr(self, "collisions", count)),
            ],
            [ports.command_in, peer_in],
        )

    def tick(self, now: float) -> None:
        self._ticks += 1
        port, stopwatch = self._turns[self._ticks % 2]
        velocity = np.array([self._direction * self._top_speed, 0.0, self._turn])
        command = Command(0.0, velocity * self.is_driving, self._frame)
        stopwatch.start()
        self.send(port, command)

    def _on_truth(self, now: float, truth: Odometry) -> None:
        x, y, yaw = truth.pose
        self._turn = -_GAIN * (math.remainder(yaw, math.tau) + self._direction * y)
        is_halted = self.is_driving and abs(truth.velocity[0]) < _AT_REST
        self._resting = self._resting + 1 if is_halted else 0
        if self._resting > _REST_TICKS or (self._direction < 0.0 and x < _HOME):
            self._direction, self._resting = -self._direction, 0
            self.laps += self._direction > 0.0
