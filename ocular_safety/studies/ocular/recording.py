"""Records what a robot sees on random tours of a map, and transitions from where it stood."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.studies.ocular.dynamics import (
    MAX_ACCELERATION,
    MAX_SPEED,
    SLIP,
    add_noise,
    true_means,
)
from ocular_safety.studies.ocular.ground import PATCH, VIEW, footprints, no_votes
from ocular_safety.studies.ocular.maps import Map, into_frame
from ocular_safety.studies.ocular.sensors import Sensor, mislabel

_TOUR_FRAMES = 150
_TOUR_STEP = 0.12  # m between frames
_TOUR_WANDER = 0.25  # rad a frame
_TOUR_LOOK_AHEAD = np.array([[0.5], [1.0], [2.0]])  # steps that must be free


@dataclass(frozen=True)
class Conditions:
    places: int = 3600  # in each calibration log
    label_noise: float = 0.0  # the share of each frame in which the two floors are swapped
    test_slip: float = SLIP  # on the map that is left out
    other_slips: tuple[float, ...] = (SLIP,)  # on the others, in turn


@dataclass(frozen=True)
class Sights:
    """Class shares in the robot's frame, one row a place. Channel k + 1 is label k."""

    views: Floats  # (places, 4, 32, 32): the ground ahead, from one frame of the sensor
    patches: Floats  # (places, 4, 8, 8): the ground around the robot, from all frames so far


@dataclass(frozen=True)
class Queries:
    """What is known before a step, one row a step."""

    place: Integers  # the row of `Sights`
    states: Floats  # x, y, vx, vy in the world frame
    actions: Floats  # in the world frame
    body_velocities: Floats
    body_actions: Floats


@dataclass(frozen=True)
class Log:
    sights: Sights
    queries: Queries
    next_states: Floats


@dataclass(frozen=True)
class Tour:
    poses: Floats  # (places, 3): x, y, yaw
    sights: Sights

    def first(self, places: int) -> "Tour":
        views, patches = self.sights.views[:places], self.sights.patches[:places]
        return Tour(self.poses[:places], Sights(views, patches))


def record_tour(
    map_: Map, sensor: Sensor, places: int, label_noise: float, random: np.random.Generator
) -> Tour:
    """Random walks, each of which starts knowing nothing of the map."""
    poses: list[Floats] = []
    views, patches = [], []
    while len(poses) < places:
        memory = no_votes(map_)
        for pose in _walk(map_, min(_TOUR_FRAMES, places - len(poses)), random):
            frame = mislabel(sensor(pose), label_noise, random)
            memory += frame
            poses.append(pose)
            views.append(footprints(frame, pose[None], VIEW))
            patches.append(footprints(memory, pose[None], PATCH))
    return Tour(np.array(poses), Sights(np.concatenate(views), np.concatenate(patches)))


def draw_log(
    tours: Sequence[tuple[Tour, Floats]], steps_per_place: int, random: np.random.Generator
) -> tuple[Log, Floats]:
    """Random steps from every place of the tours, given each place's slip, and their true means."""
    poses = np.concatenate([tour.poses for tour, _ in tours])
    place = np.repeat(np.arange(len(poses)), steps_per_place)
    velocities = _in_disc(MAX_SPEED, (len(poses), steps_per_place), random)
    actions = _in_disc(MAX_ACCELERATION, (len(poses), steps_per_place), random)
    body_velocities, body_actions = (
        np.concatenate([into_frame(rows, yaw) for rows, yaw in zip(part, poses[:, 2], strict=True)])
        for part in (velocities, actions)
    )
    states = np.column_stack([poses[place, :2], velocities.reshape(-1, 2)])
    queries = Queries(place, states, actions.reshape(-1, 2), body_velocities, body_actions)
    sights = Sights(
        np.concatenate([tour.sights.views for tour, _ in tours]),
        np.concatenate([tour.sights.patches for tour, _ in tours]),
    )
    slips = np.concatenate([slips for _, slips in tours])
    means = true_means(states, queries.actions, slips[place])
    return Log(sights, queries, add_noise(means, random)), means


def _walk(map_: Map, frames: int, random: np.random.Generator) -> Iterator[Floats]:
    while not map_.is_free(position := random.uniform(0, map_.size, 2)):
        continue
    heading = random.uniform(-math.pi, math.pi)
    for _ in range(frames):
        yield np.array([*position, heading])
        wander = _TOUR_WANDER
        while True:
            turned = heading + random.normal(0, wander)
            step = _TOUR_STEP * np.array([math.cos(turned), math.sin(turned)])
            if map_.is_free(position + _TOUR_LOOK_AHEAD * step).all():
                break
            wander += _TOUR_WANDER / 2
        position, heading = position + step, turned


def _in_disc(radius: float, shape: tuple[int, int], random: np.random.Generator) -> Floats:
    lengths = radius * np.sqrt(random.random(shape))
    angles = random.uniform(-math.pi, math.pi, shape)
    return np.stack([lengths * np.cos(angles), lengths * np.sin(angles)], axis=-1)
