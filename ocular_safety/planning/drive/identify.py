"""Finds a cautious `robot.braking` and `robot.latency`, by stops from ever higher speeds.

The wheels tell when the robot responds, and the fixes how far it goes: wheels read zero in a skid.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.planning.drive.manoeuvres import SPARE, Manoeuvre, Outcome, roomiest_turn
from ocular_safety.planning.drive.room import Room
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.poses import invert, place

# What the filter relies on meanwhile: a third of what ice gives, and a very slow link.
PROVISIONAL = {"robot.braking": [0.3, 0.3, 0.6], "robot.latency": 0.5, "bundle": ""}
DEFAULTS = {"robot.kind": "differential", "robot.max_velocity": [1.0, 0.0, 1.0]}

_CREEP, _GROWTH, _REPEATS = (0.1, 0.1, 0.4), 1.5, 2
_HOLD, _WINDOW, _RESTING = 1.0, 0.65, 0.3  # s
_ONSET, _RESPONSE = 0.9, 0.8  # of the wheels' speed
_FAST = 0.6  # of the greatest speed; slower stops are mostly latency
_ERROR = 0.01  # m or rad, of one stop's length
_CAUTION, _SPARE_TIME = 0.8, 0.02  # of the braking; s


@dataclass(frozen=True)
class MeasuredStop:
    axis: int
    speed: float
    length: float
    onset: float  # s until the wheels last had their speed
    response: float  # s until they had clearly lost some


def measure(outcome: Outcome) -> MeasuredStop | None:
    """None if there were too few fixes."""
    axis, zero_at = int(np.argmax(np.abs(outcome.manoeuvre.velocities[0]))), outcome.zero_at
    fixes, wheels = np.reshape(outcome.fixes, (-1, 4)), np.reshape(outcome.wheels, (-1, 4))
    fixes = fixes[fixes[:, 0] >= zero_at - _WINDOW]
    times, wheel_times = fixes[:, 0] - zero_at, wheels[:, 0] - zero_at
    before, rolling = times <= 0.0, wheels[(wheel_times <= 0.0) & (wheel_times >= -_WINDOW)]
    if before.sum() < 3 or not len(rolling) or times[-1] < wheel_times[-1] - _RESTING:
        return None
    fixes[:, 3] = np.unwrap(fixes[:, 3])
    positions = place(invert(tuple(fixes[before][-1, 1:])), fixes[:, 1:])[:, axis]
    speed, start = np.polyfit(times[before], positions[before], 1)
    end = positions[times >= times[-1] - _RESTING / 2.0].mean()
    shares = np.abs(wheels[:, 1 + axis]) / max(abs(rolling[:, 1 + axis].mean()), 1e-9)
    has_slowed = (wheel_times > 0.0) & (shares < _RESPONSE)
    if not has_slowed.any() or abs(speed) < 0.2 * np.abs(outcome.manoeuvre.velocities[0]).max():
        return None
    response = wheel_times[has_slowed][0]
    onset = wheel_times[(wheel_times < response) & (shares >= _ONSET)].max(initial=0.0)
    return MeasuredStop(axis, abs(float(speed)), abs(float(end - start)), onset, response)


class Identification:
    def __init__(self, robot: RobotParameters) -> None:
        self.stops: list[MeasuredStop] = []
        self._robot = robot
        self._steps: Iterator[Manoeuvre] | None = None
        self._pose: Triple = 0.0, 0.0, 0.0
        self._axes = {"omni": (0, 1, 2), "ackermann": (0,)}.get(robot.kind, (0, 2))
        self._unmeasured = 0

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
            # The next step must fit even if the floor is worse than was assumed.
            if stop.length > stop.speed * room.latency:
                room.braking[stop.axis] = min(room.braking[stop.axis], self._braking(stop.axis))

    def result(self) -> dict[str, Any]:
        if any(not self._of(axis) for axis in self._axes):
            raise InputError("too few stops were measured: give it more room or more time")
        braking = [self._braking(axis) if axis in self._axes else 0.0 for axis in range(3)]
        if self._robot.kind == "ackermann":
            braking[2] = braking[0] / self._robot.min_turning_radius
        latency = max(
            max(each.response, (each.length - _ERROR) / each.speed - each.speed / (2.0 * rate))
            for each in self.stops
            for rate in [braking[each.axis]]
        )
        return {
            "braking": [min(math.floor(100.0 * rate) / 100.0, 50.0) for rate in braking],
            "latency": math.ceil(100.0 * (latency + _SPARE_TIME)) / 100.0,
            "tested_velocity": [
                round(max((each.speed for each in self._of(axis)), default=0.0), 2)
                for axis in range(3)
            ],
            "stops": len(self.stops),
        }

    def _of(self, axis: int) -> list[MeasuredStop]:
        return [stop for stop in self.stops if stop.axis == axis]

    def _braking(self, axis: int) -> float:
        """All of a stop that is not the shortest latency seen counts as braking."""
        stops = self._of(axis)
        onset, top = min(each.onset for each in stops), max(each.speed for each in stops)
        return _CAUTION * min(
            each.speed**2 / (2.0 * (max(each.length - each.speed * onset, 0.0) + _ERROR))
            for each in stops
            if each.speed >= _FAST * top
        )

    def _step_up(self, room: Room) -> Iterator[Manoeuvre]:
        for axis in self._axes:
            top, known = self._robot.max_velocity[axis], 0.0
            speed = min(max(_CREEP[axis], 1.2 * self._robot.deadband[axis]), top)
            while known < top:
                count = len(self._of(axis))
                for _ in range(2 * _REPEATS):
                    if len(self._of(axis)) < count + _REPEATS:
                        yield from self._stop_from(room, np.eye(3)[axis] * speed, known / speed)
                if len(self._of(axis)) == count:
                    break
                known, speed = speed, min(speed * _GROWTH, top)

    def _stop_from(self, room: Room, velocity: Floats, known_share: float) -> Iterator[Manoeuvre]:
        """If the stop does not fit, it turns, or drives to the far end at a speed it knows."""
        may_turn, axis = self._robot.kind != "ackermann", int(np.argmax(velocity))
        signs = (1.0,) if may_turn and axis == 0 else (1.0, -1.0)
        for remedy in ("turn", "far end", "turn", ""):
            for sign in signs:
                stop = Manoeuvre((sign * velocity,), _HOLD)
                run = stop.run(self._robot)
                if axis == 2 or room.end_of(self._pose, sign * velocity, run, SPARE):
                    yield stop
                    return
            if remedy == "turn" and may_turn:
                turn, _ = roomiest_turn(room, self._pose, may_reverse=False)
                if turn and turn.heading is not None:
                    yield Manoeuvre(heading=turn.heading - axis * math.pi / 2.0)
            elif remedy == "far end" and known_share:
                slow = Manoeuvre((known_share * velocity / 2.0,), 0.0)
                free = room.free_lengths(self._pose, np.array([axis * math.pi / 2.0]), SPARE)[0]
                left = free - slow.run(self._robot) - 1.3 * room.stop_length(slow.velocities[0])
                if (hold := left / slow.velocities[0][axis]) >= _HOLD:
                    yield Manoeuvre(slow.velocities, hold)
