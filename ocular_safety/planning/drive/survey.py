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
from ocular_safety.planning.drive.measuring import measure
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
_FIRST_SPEED, _GROWTH = 0.6, 2.0  # m/s; `robot.braking` is tried before it is trusted
_OVERRUN = 0.05  # m
_MOST_MISSES = 10  # draws of speeds, in a row, of which none fitted
_PATIENCE = 3  # manoeuvres cut short in a row


class Survey:
    def __init__(self, parameters: Parameters, tally: Tally, random: np.random.Generator) -> None:
        self._robot, self._tally, self._random = parameters.robot, tally, random
        self._cornering = _CORNERING * parameters.cornering_share * parameters.robot.braking[0]
        self._cuts = {1.0: 0, -1.0: 0}  # in a row, by direction
        self._may_turn = self._robot.kind != "ackermann"
        self._has_turned = False
        self._allowed, self._side, self._misses = _FIRST_SPEED, 0.0, 0

    def choose(self, room: Room, pose: Triple) -> Manoeuvre:
        # The filter allows only a creep where no sensor looks, and so tells whether any does.
        may_reverse = self._cuts[-1.0] < _PATIENCE or not self._may_turn
        directions = [1.0, -1.0] if may_reverse else [1.0]
        side = self._wanted_side()
        bearings = side + np.arccos(directions)
        top = Manoeuvre((np.array([self._robot.max_velocity[0], 0.0, 0.0]),))
        needed = top.run(self._robot) + 1.2 * room.stop_length(top.velocities[0])
        best, best_cost = None, math.inf
        for cell in sorted(self._tally.wanted, key=self._tally.share):
            if self._tally.share(cell) - _ROOM_WORTH >= best_cost:
                break
            speed = self._random.uniform(cell.least, cell.most)
            if cell.most == self._robot.max_velocity[0] and self._random.random() < _AT_TOP:
                speed = cell.most
            for _ in range(_DRAWS):
                manoeuvre = self._draw(cell, speed, self._random.choice(directions))
                if (end := self._end(room, pose, manoeuvre)) is None:
                    continue
                left = min(room.free_lengths(end, bearings, SPARE).max() / needed, 1.0)
                cost = self._tally.share(cell) - _ROOM_WORTH * left**2
                cost += _TIME_WORTH * (manoeuvre.hold - STEADY)
                if cost < best_cost:
                    best, best_cost = manoeuvre, cost
        if self._may_turn and not self._has_turned:
            turn, length = roomiest_turn(room, pose, side, may_reverse)
            free = room.free_lengths(pose, bearings, SPARE).max()
            is_cramped = free < (0.7 if may_reverse else 0.3) * min(length, needed)
            if turn and (best is None or is_cramped or self._cuts[1.0] >= _PATIENCE):
                best = turn
        self._misses = 0 if best else self._misses + 1
        if self._misses > _MOST_MISSES:
            raise InputError("no manoeuvre fits between the area's edges and the obstacles")
        return best or self.choose(room, pose)

    def learn(self, room: Room, outcome: Outcome) -> None:
        velocities = outcome.manoeuvre.velocities
        self._has_turned = not velocities
        if velocities and velocities[0][0]:
            direction = math.copysign(1.0, velocities[0][0])
            self._cuts[direction] = 0 if outcome.is_complete else self._cuts[direction] + 1
        if not outcome.is_complete or not velocities[-1][:2].any():
            return
        self._allowed = max(self._allowed, _GROWTH * math.hypot(*velocities[-1][:2]))
        stop = measure(outcome)
        if stop and stop.length > room.stop_length(velocities[-1]) + _OVERRUN:
            raise InputError(
                f"the robot, going {stop}, which is more than robot.braking and robot.latency "
                "allow: find them with --identify"
            )

    def _wanted_side(self) -> float:
        """The bearing that should have the most room: ahead, or for an omni robot at times left."""
        if self._robot.kind == "omni":
            ahead, left = (
                min(self._tally.share(cell) for cell in self._tally.wanted if cell.kind == kind)
                for kind in (kinds.STRAIGHT, kinds.SIDEWAYS)
            )
            if abs(ahead - left) >= _ROOM_WORTH:
                self._side = math.pi / 2.0 if left < ahead else 0.0
        return self._side

    def _end(self, room: Room, pose: Triple, manoeuvre: Manoeuvre) -> Triple | None:
        first = manoeuvre.velocities[0]
        if math.hypot(*first[:2]) > max(self._allowed, 1.5 * max(self._robot.deadband[:2])):
            return None
        if first[:2].any():
            return room.end_of(pose, first, manoeuvre.run(self._robot), SPARE)
        if self._has_turned:  # it would undo that turn
            return None
        ramp = abs(first[2]) / self._robot.braking[2]
        return pose[0], pose[1], pose[2] + first[2] * (ramp / 2.0 + manoeuvre.hold)

    def _draw(self, cell: Cell, speed: float, direction: float) -> Manoeuvre:
        random, robot = self._random, self._robot
        side = random.choice([-1.0, 1.0])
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
