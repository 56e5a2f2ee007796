"""Drives the true robot to a map's goals with MPPI, on a map that it reveals as it goes."""

import functools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ocular_safety.arrays import Flags, Floats, Integers
from ocular_safety.conformal.local_calibration import Scenes
from ocular_safety.studies.ocular import dynamics
from ocular_safety.studies.ocular.ground import CELL_SIZE, PATCH, VIEW, footprints, no_votes
from ocular_safety.studies.ocular.maps import GOAL_RADIUS, WALL, Map, into_frame
from ocular_safety.studies.ocular.methods import Scaler
from ocular_safety.studies.ocular.pilot import REACH, Pilot
from ocular_safety.studies.ocular.recording import Conditions, Queries, Sights
from ocular_safety.studies.ocular.sensors import Sensor, mislabel

MAX_STEPS = 800
_STEPS_PER_FRAME = 4
_GOAL_GLANCE = 0.3  # m/s: the sensor faces the velocity plus this much towards the goal
_LATTICE = 0.1  # m between the places that are encoded


@dataclass(frozen=True)
class Trial:
    outcome: Literal["success", "collision", "timeout"]
    states: Floats


class _ImaginedSights(Sights):
    """Cuts views only for a method that looks at them, since they are large."""

    def __init__(self, memory: Integers, poses: Floats, in_view: Flags) -> None:
        self._memory, self._poses, self._in_view = memory, poses, in_view

    @functools.cached_property
    def views(self) -> Floats:
        return footprints(self._memory, self._poses, VIEW, self._in_view)

    @functools.cached_property
    def patches(self) -> Floats:
        return footprints(self._memory, self._poses, PATCH)


class Lookahead:
    """Scales for steps not yet taken, from the sights that the remembered ground would give.

    The robot is imagined at the nearest point of a lattice, facing as it does now.
    """

    def __init__(self, scaler: Scaler, memory: Integers, pose: Floats, in_view: Flags) -> None:
        self._scaler, self._memory, self._pose, self._in_view = scaler, memory, pose, in_view
        self._reach = round(REACH / _LATTICE)
        self._side = 2 * self._reach + 1
        self._place_of_point = np.full(self._side**2, -1)
        self._scenes: list[Scenes] = []

    def __call__(self, states: Floats, actions: Floats) -> Floats:
        along_x, along_y = (
            np.rint((states[:, axis] - self._pose[axis]) / _LATTICE + self._reach)
            .clip(0, self._side - 1)
            .astype(np.intp)
            for axis in range(2)
        )
        points = along_x * self._side + along_y
        self._encode(np.unique(points[self._place_of_point[points] < 0]))
        place, yaw = self._place_of_point[points], self._pose[2]
        scenes = Scenes(
            np.concatenate([part.encodings for part in self._scenes]),
            np.concatenate([part.familiar for part in self._scenes]),
        )
        body_motion = into_frame(states[:, 2:], yaw), into_frame(actions, yaw)
        return self._scaler.scales(
            scenes.take(place), Queries(place, states, actions, *body_motion)
        )

    def _encode(self, points: Integers) -> None:
        if not points.size:
            return
        self._place_of_point[points] = self._place_of_point.max() + 1 + np.arange(len(points))
        poses = np.tile(self._pose, (len(points), 1))
        poses[:, :2] += _LATTICE * (np.column_stack(np.divmod(points, self._side)) - self._reach)
        sights = _ImaginedSights(self._memory, poses, self._in_view)
        self._scenes.append(self._scaler.encode(sights))


def run_trial(
    map_: Map,
    sensor: Sensor,
    scaler: Scaler,
    in_view: Flags,
    random: np.random.Generator,
    conditions: Conditions,
) -> Trial:
    """`in_view` marks the cells of a view that the sensor can see."""
    pilot = Pilot(map_.size, seed=int(random.integers(2**32)))
    memory, goals = no_votes(map_), list(map_.goals)
    states = [np.array([*map_.start, 0.0, 0.0])]
    for step in range(MAX_STEPS):
        state = states[-1]
        if step % _STEPS_PER_FRAME == 0:
            pose = _sensor_pose(state, goals[0])
            memory += mislabel(sensor(pose), conditions.label_noise, random)
            lookahead = Lookahead(scaler, memory, pose, in_view)
            pilot.see((np.argwhere(memory[1 + WALL]) + 0.5) * CELL_SIZE, state)
        action = pilot.act(state, goals[0], lookahead)[None]
        slip = conditions.test_slip * map_.is_slippery(state[None, :2])
        mean = dynamics.true_means(state[None], action, slip)
        states.append(dynamics.add_noise(mean[0], random))
        if not map_.is_free(states[-1][:2]):
            return Trial("collision", np.array(states))
        if math.dist(states[-1][:2], goals[0]) <= GOAL_RADIUS:
            goals = goals[1:]
            if not goals:
                return Trial("success", np.array(states))
    return Trial("timeout", np.array(states))


def _sensor_pose(state: Floats, goal: tuple[float, float]) -> Floats:
    to_goal = goal - state[:2]
    x, y = state[2:] + _GOAL_GLANCE * to_goal / np.linalg.norm(to_goal)
    return np.array([state[0], state[1], math.atan2(y, x)])
