"""Finds a cautious `robot.braking` and `robot.latency`, by stops from ever higher speeds."""

import math
import statistics
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.planning.drive.manoeuvres import SPARE, Manoeuvre, Outcome, roomiest_turn
from ocular_safety.planning.drive.measuring import TriedStop, measure
from ocular_safety.planning.drive.room import Room
from ocular_safety.records.sensors import Triple

# What the filter relies on meanwhile: a third of what ice gives, and a very slow link.
PROVISIONAL = {
    "robot.braking": [0.3, 0.3, 0.6],
    "robot.latency": 0.5,
    "robot.max_slope": 0.0,
    "bundle": "",
}
DEFAULTS = {"robot.kind": "differential", "robot.max_velocity": [1.0, 0.0, 1.0]}

_CREEP, _GROWTH, _REPEATS = (0.1, 0.1, 0.4), 1.6, 3
_HOLD = 1.0  # s
_FAST = 0.75  # of the greatest speed; slower stops are mostly latency
_ERROR = 0.01  # m or rad, of one stop's length
_CAUTION, _SPARE_TIME = 0.8, 0.02  # of the braking; s


class Identification:
    def __init__(self, robot: RobotParameters) -> None:
        self.stops: list[TriedStop] = []
        self._robot = robot
        self._steps: Iterator[Manoeuvre] | None = None
        self._pose: Triple = 0.0, 0.0, 0.0
        self._axes = {"omni": (0, 1, 2), "ackermann": (0,)}.get(robot.kind, (0, 2))
        self._unmeasured = 0
        self.on_stop: Callable[[TriedStop], None] = lambda stop: None

    def choose(self, room: Room, pose: Triple) -> Manoeuvre | None:
        self._pose, self._steps = pose, self._steps or self._step_up(room)
        return next(self._steps, None)

    def learn(self, room: Room, outcome: Outcome) -> None:
        if not outcome.is_complete:
            return
        stop = measure(outcome)
        self._unmeasured = 0 if stop else self._unmeasured + 1
        if self._unmeasured > _REPEATS:
            raise InputError(
                "no stop can be measured, and wheels alone would hide a skid: "
                "set reference_odom_topic, or drive where the scans show corners"
            )
        if stop:
            self.stops.append(stop)
            self.on_stop(stop)
            # The next step must fit even if the floor is worse than was assumed.
            if stop.length > stop.speed * room.latency:
                room.braking[stop.axis] = min(room.braking[stop.axis], self._braking(stop.axis))

    def result(self) -> dict[str, Any]:
        if any(not self._of(axis) for axis in self._axes):
            raise InputError("too few stops were measured: give it more room or more time")
        braking = [self._braking(axis) if axis in self._axes else 0.0 for axis in range(3)]
        if self._robot.kind == "ackermann":
            braking[2] = braking[0] / self._robot.min_turning_radius
        latency = _SPARE_TIME + max(stop.response for stop in self.stops)
        for stop in self.stops:
            if stop.axis < 2:
                slowing = stop.speed / (2.0 * braking[stop.axis])
                latency = max(latency, _SPARE_TIME + (stop.length - _ERROR) / stop.speed - slowing)
        # Skid steering turns in jerks. Their cost goes to turning alone, not to every axis.
        for stop in self._of(2):
            beyond = max(stop.length - stop.speed * latency, 1e-9)
            braking[2] = min(braking[2], stop.speed**2 / (2.0 * beyond))
        return {
            "braking": [min(math.floor(100.0 * rate) / 100.0, 50.0) for rate in braking],
            "latency": math.ceil(100.0 * latency) / 100.0,
            "tested_velocity": [
                round(max((each.speed for each in self._of(axis)), default=0.0), 2)
                for axis in range(3)
            ],
            "stops": len(self.stops),
        }

    def _of(self, axis: int) -> list[TriedStop]:
        return [stop for stop in self.stops if stop.axis == axis]

    def _braking(self, axis: int) -> float:
        """All of a stop after the wheels first respond counts as braking, their lag too."""
        stops = self._of(axis)
        onset = statistics.median(each.onset for each in stops)
        top = max(each.speed for each in stops)
        return _CAUTION * min(
            each.speed**2 / (2.0 * (max(each.length - each.speed * onset, 0.0) + _ERROR))
            for each in stops
            if each.speed >= _FAST * top
        )

    def _step_up(self, room: Room) -> Iterator[Manoeuvre]:
        for axis in self._axes:
            top, known = self._robot.max_velocity[axis], 0.0
            creep = min(max(_CREEP[axis], 1.2 * self._robot.deadband[axis]), top)
            for speed in np.geomspace(creep, top, 1 + math.ceil(math.log(top / creep, _GROWTH))):
                measured = 0
                for _ in range(2 * _REPEATS):
                    stop = yield from self._fit(room, np.eye(3)[axis] * speed, known / speed)
                    if stop is None:
                        break
                    count = len(self.stops)
                    yield stop
                    measured += len(self.stops) - count
                    if measured == _REPEATS:
                        break
                if not measured:
                    break
                known = speed

    def _fit(
        self, room: Room, velocity: Floats, known_share: float
    ) -> Generator[Manoeuvre, None, Manoeuvre | None]:
        """Turns, or drives slowly to the far end, until a stop from `velocity` fits."""
        may_turn, axis = self._robot.kind != "ackermann", int(np.argmax(velocity))
        signs = (1.0,) if may_turn and axis == 0 else (1.0, -1.0)
        side = axis * math.pi / 2.0
        for remedy in ("turn", "far end", "turn", ""):
            for sign in signs:
                stop = Manoeuvre((sign * velocity,), _HOLD)
                run = stop.run(self._robot)
                if axis == 2 or room.end_of(self._pose, sign * velocity, run, SPARE):
                    return stop
            if remedy == "turn" and may_turn:
                if turn := roomiest_turn(room, self._pose, side, may_reverse=False)[0]:
                    yield turn
            elif remedy == "far end" and known_share:
                slow = Manoeuvre((known_share * velocity / 2.0,), 0.0)
                free = room.free_lengths(self._pose, np.array([side]), SPARE)[0]
                left = free - slow.run(self._robot) - 1.3 * room.stop_length(slow.velocities[0])
                if (hold := left / slow.velocities[0][axis]) >= _HOLD:
                    yield Manoeuvre(slow.velocities, hold)
        return None
