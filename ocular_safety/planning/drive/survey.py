"""Picks each manoeuvre where the calibration knows least.

It goes by counts alone, never by how a stop turned out, so the stops stay exchangeable.
"""

import math

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.drive import tally as kinds
from ocular_safety.planning.drive.manoeuvres import (
    SPARE,
    STEADY,
    Manoeuvre,
    Outcome,
    roomiest_turn,
)
from ocular_safety.planning.drive.room import Room
from ocular_safety.planning.drive.tally import Cell, Tally
from ocular_safety.records.sensors import Triple

_DRAWS = 6  # for each cell
_HOLDS = STEADY * np.array([1.0, 1.0, 1.0, 1.4, 2.0])  # a longer one gains room for the next
_AT_TOP = 0.25  # of the last bin's stops are from top speed itself
_CORNERING = 0.85  # of the filter's cap
_STEP = 0.25  # m/s at most; a small step shows the lag, and a large one only the friction
_ROOM_WORTH = 0.3  # of a cell's count, for the room to reach top speed next
_TIME_WORTH = 0.05  # of a cell's count, for each second of a longer hold
_PATIENCE = 3  # manoeuvres cut short in a row


class Survey:
    def __init__(self, parameters: Parameters, tally: Tally, random: np.random.Generator) -> None:
        self._robot, self._tally, self._random = parameters.robot, tally, random
        self._cornering = _CORNERING * parameters.cornering_share * parameters.robot.braking[0]
        self._cuts = {1.0: 0, -1.0: 0}  # in a row, by direction
        self._may_turn = self._robot.kind != "ackermann"
        self._has_turned = False

    def choose(self, room: Room, pose: Triple) -> Manoeuvre:
        # The filter allows only a creep where no sensor looks, and so tells whether any does.
        may_reverse = self._cuts[-1.0] < _PATIENCE or not self._may_turn
        directions = [1.0, -1.0] if may_reverse else [1.0]
        bearings = np.arccos(directions)
        top = Manoeuvre((np.array([self._robot.max_velocity[0], 0.0, 0.0]),))
        needed = top.run(self._robot) + 1.2 * room.stop_length(top.velocities[0])
        best, best_cost = None, math.inf
        for cell in sorted(self._tally.wanted, key=self._tally.share):
            if self._tally.share(cell) - _ROOM_WORTH >= best_cost:
                break
            for _ in range(_DRAWS):
                manoeuvre = self._draw(cell, self._random.choice(directions))
                end = self._end(room, pose, manoeuvre)
                if end is None:
                    continue
                left = min(room.free_lengths(end, bearings, SPARE).max() / needed, 1.0)
                cost = self._tally.share(cell) - _ROOM_WORTH * left**2
                cost += _TIME_WORTH * (manoeuvre.hold - STEADY)
                if cost < best_cost:
                    best, best_cost = manoeuvre, cost
        if self._may_turn and not self._has_turned:
            turn, length = roomiest_turn(room, pose, may_reverse)
            free = room.free_lengths(pose, bearings, SPARE).max()
            is_cramped = free < (0.7 if may_reverse else 0.3) * min(length, needed)
            if turn and (best is None or is_cramped or self._cuts[1.0] >= _PATIENCE):
                best = turn
        if best is None:
            raise InputError("no manoeuvre fits between the area's edges and the obstacles")
        return best

    def learn(self, room: Room, outcome: Outcome) -> None:
        velocities = outcome.manoeuvre.velocities
        self._has_turned = not velocities
        if velocities and velocities[0][0]:
            direction = math.copysign(1.0, velocities[0][0])
            self._cuts[direction] = 0 if outcome.is_complete else self._cuts[direction] + 1

    def _end(self, room: Room, pose: Triple, manoeuvre: Manoeuvre) -> Triple | None:
        first = manoeuvre.velocities[0]
        if first[:2].any():
            return room.end_of(pose, first, manoeuvre.run(self._robot), SPARE)
        if self._has_turned:  # it would undo that turn
            return None
        ramp = abs(first[2]) / self._robot.braking[2]
        return pose[0], pose[1], pose[2] + first[2] * (ramp / 2.0 + manoeuvre.hold)

    def _draw(self, cell: Cell, direction: float) -> Manoeuvre:
        random, robot = self._random, self._robot
        speed, side = random.uniform(cell.least, cell.most), random.choice([-1.0, 1.0])
        if cell.kind == kinds.SPIN:
            return Manoeuvre((np.array([0.0, 0.0, side * speed]),))
        if cell.kind == kinds.SIDEWAYS:
            return Manoeuvre((np.array([0.0, side * speed, 0.0]),))
        if cell.kind == kinds.STEP:
            low = cell.least + (speed - cell.least) / 2.0
            high = min(low + random.uniform(1.2 * kinds.LEAST_STEP, _STEP), cell.most)
            low = min(low, high - 1.2 * kinds.LEAST_STEP)
            return Manoeuvre(tuple(np.array([direction * each, 0.0, 0.0]) for each in (high, low)))
        if cell.most == robot.max_velocity[0] and random.random() < _AT_TOP:
            speed = cell.most
        turn = 0.0
        if cell.kind == kinds.TURNING:
            curvature = 1.0 / max(robot.min_turning_radius, 1.0)
            sharpest = min(self._cornering / speed, robot.max_velocity[2], speed * curvature)
            turn = side * sharpest * random.uniform(0.4, 1.0)
        return Manoeuvre((np.array([direction * speed, 0.0, turn]),), random.choice(_HOLDS))
