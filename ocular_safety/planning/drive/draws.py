"""Random manoeuvres of a wanted kind and range of speeds."""

import math
from dataclasses import replace

import numpy as np

from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.drive import tally as kinds
from ocular_safety.planning.drive.manoeuvres import STEADY, Manoeuvre, cornering
from ocular_safety.planning.drive.tally import Cell

SWERVES = 0.15, 0.25  # rad by which a run-up turns; on ice, more would take time

_HOLDS = STEADY * np.array([1.0, 1.0, 1.0, 1.4, 2.0])  # a longer one gains room for the next
_AT_TOP = 0.35  # of the last bin's stops are from top speed itself
_STEP = 0.25  # m/s at most; a small step shows the lag, and a large one only the friction


class Draws:
    def __init__(self, parameters: Parameters, random: np.random.Generator) -> None:
        self._robot, self._cornering, self._random = parameters.robot, cornering(parameters), random
        self._speeds: dict[tuple[Cell, int], float] = {}

    def speed(self, cell: Cell, count: int, anew: bool) -> float:
        """Kept until the cell's `count` grows: to draw until one fits would favour low speeds."""
        if anew or (cell, count) not in self._speeds:
            speed = self._random.uniform(cell.least, cell.most)
            is_top = cell.most == self._robot.max_velocity[0] and self._random.random() < _AT_TOP
            self._speeds[cell, count] = cell.most if is_top else speed
        return self._speeds[cell, count]

    def manoeuvre(self, cell: Cell, speed: float, directions: list[float]) -> Manoeuvre:
        random, robot = self._random, self._robot
        direction, side = random.choice(directions), random.choice([-1.0, 1.0])
        if cell.kind == kinds.SPIN:
            return Manoeuvre((np.array([0.0, 0.0, side * speed]),))
        if cell.kind == kinds.SIDEWAYS:
            return Manoeuvre((np.array([0.0, side * speed, 0.0]),))
        if cell.kind == kinds.STEP:
            low = cell.least + (speed - cell.least) / 2.0
            high = min(low + random.uniform(1.2 * kinds.LEAST_STEP, _STEP), cell.most)
            low = min(low, high - 1.2 * kinds.LEAST_STEP)
            return Manoeuvre(tuple(np.array([direction * each, 0.0, 0.0]) for each in (high, low)))
        turn = 0.0
        if cell.kind == kinds.TURNING:
            curvature = 1.0 / max(robot.min_turning_radius, 1.0)
            sharpest = min(self._cornering / speed, robot.max_velocity[2], speed * curvature)
            turn = side * sharpest * random.uniform(0.4, 1.0)
        return Manoeuvre((np.array([direction * speed, 0.0, turn]),), random.choice(_HOLDS))

    def swerved(self, manoeuvre: Manoeuvre, heading: float) -> Manoeuvre:
        """With a run-up that turns away from `heading`, to the side of its own curve if any."""
        side = manoeuvre.velocities[0][2] or self._random.choice([-1.0, 1.0])
        swerve = math.copysign(self._random.uniform(*SWERVES), side)
        return replace(manoeuvre, heading=heading + swerve)
