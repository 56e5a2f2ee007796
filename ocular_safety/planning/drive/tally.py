"""Counts what has been driven on one floor, and says what is still missing."""

import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.calibration.recorder import StopRecorder
from ocular_safety.conformal.threshold import samples_needed
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports

STRAIGHT, TURNING, SIDEWAYS, STEP, SPIN = "straight", "turning", "sideways", "step", "spin"
STOPS = STRAIGHT, TURNING, SIDEWAYS
LEAST_STEP = 0.08  # m/s
LEAST_CURVATURE = 0.03  # 1/m

_LEAST_SPEED = 0.2  # m/s; a slower stop is too short to be measured
_BINS = 5
_RESERVE = 20  # stops that fit the model, or cannot be measured
_STEPS, _SPINS = 12, 6


class Cell(NamedTuple):
    """A kind of manoeuvre from a range of speeds: m/s, or rad/s for a spin."""

    kind: str
    least: float
    most: float


def _cells(kind: str, top: float, bins: int, deadband: float) -> list[Cell]:
    edges = np.linspace(max(min(_LEAST_SPEED, 0.8 * top), deadband), top, bins + 1).tolist()
    return [Cell(kind, *edges[index : index + 2]) for index in range(bins)]


class Tally(Component):
    """It reads only the commands that the robot was sent, so any log can be counted."""

    def __init__(self, parameters: Parameters) -> None:
        robot = parameters.robot
        tops, deadband = robot.max_velocity, robot.deadband
        stops = [
            cell
            for kind, axis in zip(STOPS, (0, 0, 1), strict=True)
            if tops[axis]
            for cell in _cells(kind, tops[axis], _BINS, deadband[axis])
        ]
        each = math.ceil((samples_needed(parameters.risk) + _RESERVE) / len(stops))
        self.wanted = dict.fromkeys(stops, each)
        self.wanted |= dict.fromkeys(_cells(STEP, tops[0], 1, deadband[0]), _STEPS)
        if robot.kind != "ackermann":
            self.wanted |= dict.fromkeys(_cells(SPIN, tops[2], 2, deadband[2]), _SPINS // 2)
        self.counts: Counter[Cell] = Counter()
        self.start_log()
        super().__init__([(Ports(parameters).command_out, self.on_command)], [])

    @property
    def stops(self) -> int:
        return sum(count for cell, count in self.counts.items() if cell.kind in STOPS)

    def start_log(self) -> None:
        self._recorder = StopRecorder()
        self._last: Floats = np.zeros(3)

    def on_command(self, now: float, command: Command) -> None:
        velocity = command.velocity
        last, self._last = self._last, velocity
        self._recorder.on_command(now, velocity)
        vx, vy, turn = np.abs(last).tolist()
        if velocity.any():
            if velocity[0] and vx - abs(velocity[0]) >= LEAST_STEP and not turn:
                self.add(STEP, vx)
        elif last.any() and self._recorder.is_measuring:
            if vy > vx:
                self.add(SIDEWAYS, vy)
            elif vx:
                self.add(TURNING if turn >= LEAST_CURVATURE * vx else STRAIGHT, vx)
            else:
                self.add(SPIN, turn)

    def add(self, kind: str, speed: float) -> None:
        cells = [cell for cell in self.wanted if cell.kind == kind and cell.least <= speed]
        self.counts.update(cells[-1:])

    def share(self, cell: Cell) -> float:
        return self.counts[cell] / self.wanted[cell]

    def verdict(self) -> str:
        missing = sum(row["missing"] for row in self.rows())
        kind, least, most = min(self.wanted, key=self.share)
        speeds = f"{least:.2f} to {most:.2f} {'rad/s' if kind == SPIN else 'm/s'}"
        if missing:
            return f"{missing} manoeuvres are missing, most of all: {kind}, {speeds}"
        return "nothing is missing"

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "manoeuvre": cell.kind,
                "from": round(cell.least, 3),
                "to": round(cell.most, 3),
                "count": self.counts[cell],
                "missing": max(wanted - self.counts[cell], 0),
            }
            for cell, wanted in self.wanted.items()
        ]
