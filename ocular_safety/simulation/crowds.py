"""Crossings of a crowd, and the legs with which its people walk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.records.tracks import STEP
from ocular_safety.records.walks import Walk
from ocular_safety.robots.planar.poses import invert, place
from ocular_safety.simulation.world import Patch, World

LENGTH, TIME_LIMIT = 10.0, 60.0  # m, s
START_UP = 1.0  # s into a crossing at which the robot sets off
PLAZA = World(goal=(LENGTH, 0.0), patches=[Patch(floor="dry", box=(-10.0, 20.0, -15.0, 15.0))])

_STEPS = round(TIME_LIMIT / STEP) + 10
_MEETING = 10  # steps into a crossing at which a robot at full speed meets someone, halfway
_LEAD = 5  # steps of straight walking before and after each walk, at least
_ENTRANCE = 4.0  # m from the route, within which nobody appears from nowhere
_ENTERING = 1.0  # m/s, at least
_LONGEST_LEAD = math.ceil((LENGTH + 2.0 * _ENTRANCE) / (_ENTERING * STEP)) + _LEAD
_LEG_RADIUS, _HIP = 0.06, 0.09  # m
_CYCLE = 1.5  # m walked in two paces
_SWING = 0.2  # s: a leg swings ahead by this times the speed, up to a quarter of the cycle
_TURNING = 0.2  # m/s, below which someone keeps facing the same way


@dataclass(frozen=True)
class Crowd:
    """People who take no notice of the robot. NaN where one is absent."""

    states: Floats  # [step][person][x, y, facing x, facing y, distance walked, swing]

    @classmethod
    def of(cls, walks: Sequence[Walk]) -> "Crowd":
        present = [walk for walk in walks if walk.end > 0 and walk.first < _STEPS]
        states = np.full((_STEPS, len(present), 6), np.nan)
        for person, walk in enumerate(present):
            steps = np.arange(max(walk.first, 0), min(walk.end, _STEPS))
            states[steps, person] = _gait(walk.positions)[steps - walk.first]
        return cls(states)

    def legs(self, time: float) -> tuple[Integers, Floats]:
        """Who is there, and their legs as [person][leg][x, y, radius]."""
        step, share = divmod(min(max(time / STEP, 0.0), _STEPS - 1.001), 1.0)
        before, after = self.states[int(step) : int(step) + 2]
        states = before + share * (after - before)
        people = np.flatnonzero(states[:, 0] == states[:, 0])
        x, y, ahead_x, ahead_y, walked, swing = states[people].T
        swing = swing * np.sin(math.tau / _CYCLE * walked)
        dx, dy = swing * ahead_x - _HIP * ahead_y, swing * ahead_y + _HIP * ahead_x
        radii = np.full(len(people), _LEG_RADIUS)
        return people, np.array([[x + dx, y + dy, radii], [x - dx, y - dy, radii]]).transpose(
            2, 0, 1
        )


def _gait(positions: Floats) -> Floats:
    velocities = np.gradient(positions, STEP, axis=0)
    speeds = np.hypot(*velocities.T)
    is_walking = speeds > _TURNING
    last = np.maximum.accumulate(np.where(is_walking, np.arange(len(speeds)), is_walking.argmax()))
    yaws = np.arctan2(velocities[last, 1], velocities[last, 0])
    swings = np.minimum(_SWING * speeds, _CYCLE / 4.0)
    return np.column_stack([positions, np.cos(yaws), np.sin(yaws), STEP * speeds.cumsum(), swings])


def _lead_in(path: Floats) -> Floats:
    """A recording may take someone up right where the robot is. This is how they got there."""
    steps, back = np.c_[_LONGEST_LEAD:0:-1], path[0] - path[1]
    lead: Floats = path[0] + steps * back
    if _off_route(lead[-_LEAD]) >= _ENTRANCE:
        return lead[-_LEAD:]
    pace, yaw = max(math.hypot(*back), _ENTERING * STEP), math.atan2(back[1], back[0])
    brisk: Floats = path[0] + steps * pace * np.array([math.cos(yaw), math.sin(yaw)])
    near = np.flatnonzero(_off_route(brisk) < _ENTRANCE)
    return brisk[int(near.min(initial=len(brisk) - _LEAD + 1)) - 1 :]


def _off_route(points: Floats) -> Floats:
    x, y = points.T
    distances: Floats = np.hypot(x - np.clip(x, 0.0, LENGTH), y)
    return distances


def recorded_crossing(walks: Sequence[Walk], seed: int) -> Crowd:
    """At a random time and heading, through the place where a random person is about to be."""
    random, walks = np.random.default_rng([seed, 7]), [w for w in walks if len(w.positions) > 1]
    if not walks:
        raise InputError("the recording has nobody in view for two steps in a row")
    met = walks[random.integers(len(walks))]
    sample, yaw = int(random.integers(len(met.positions))), random.uniform(-math.pi, math.pi)
    x, y = met.positions[sample] - LENGTH / 2.0 * np.array([math.cos(yaw), math.sin(yaw)])
    start, seen = met.first + sample - _MEETING, []
    for walk in walks:
        if start - _LEAD < walk.end and walk.first < start + _STEPS + _LONGEST_LEAD:
            path = place(invert((x, y, yaw)), walk.positions)
            before, after = _lead_in(path), path[-1] + np.c_[1 : _LEAD + 1] * (path[-1] - path[-2])
            seen.append(Walk(walk.first - start - len(before), np.vstack([before, path, after])))
    return Crowd.of(seen)


def synthetic_crossing(seed: int) -> Crowd:
    """Gently weaving walkers, most of whom pass where a robot at full speed would be."""
    random, walks = np.random.default_rng([seed, 8]), []
    for number in range(10):
        x = random.uniform(2.0, LENGTH - 1.0)
        meeting = START_UP + 0.4 + x / 2.0 if number < 6 else random.uniform(5.0, 12.0)
        yaw = random.choice((-1.0, 1.0)) * random.uniform(1.0, 2.6)
        yaws = yaw + np.cumsum(random.normal(0.0, 0.04, _STEPS))
        pace = STEP * random.uniform(0.9, 1.5)
        path = np.cumsum(pace * np.column_stack([np.cos(yaws), np.sin(yaws)]), axis=0)
        walks.append(Walk(0, path - path[round(meeting / STEP)] + (x, 0.0)))
    return Crowd.of(walks)
