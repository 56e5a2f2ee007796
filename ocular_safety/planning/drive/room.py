"""Where the robot may go. Poses are in the area's frame, whose origin is where it started."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.poses import place

_BORDER = 0.15  # m for the error of the robot's position
_SLIDE = 0.2  # m sideways for each metre of a stop, as on ice
_REACTION = 0.1  # s between two decisions, with their jitter
_LONGEST_SIDE = 200.0  # m
_SHARES = np.linspace(0.0, 1.0, 16)

LOST = (
    "the robot no longer knows where it is in the area: "
    "it needs reference_odom_topic, or scans that show corners"
)


@dataclass(frozen=True)
class Area:
    """A rectangle round the robot's start, with `length` along its first heading, m."""

    length: float
    width: float

    def check(self, robot: RobotParameters) -> None:
        least = 2.0 * (outer_radius(robot.footprint) + _BORDER) + 1.0
        if not all(least <= side <= _LONGEST_SIDE for side in (self.length, self.width)):
            raise InputError(f"--area needs two sides from {least:.1f} to {_LONGEST_SIDE:g} m")


def along(pose: Triple, velocity: Floats, lengths: Floats) -> Floats:
    """The poses after these lengths of the arc that a constant velocity drives."""
    vx, vy, turn = velocity
    swings = lengths * turn / max(math.hypot(vx, vy), 1e-3)
    chords = lengths * np.sinc(swings / math.tau)
    bearings = math.atan2(vy, vx) + swings / 2.0
    rows = np.column_stack([chords * np.cos(bearings), chords * np.sin(bearings), swings])
    return place(pose, rows)


class Room:
    """The area, less `doubt` about the position, and less what the scans show in it."""

    def __init__(self, area: Area, robot: RobotParameters) -> None:
        self.braking, self.latency = np.array(robot.braking), robot.latency
        self.doubt = 0.0  # m
        self._half = np.array([area.length, area.width]) / 2.0
        self._radius = outer_radius(robot.footprint) + _BORDER
        self._obstacles: KDTree | None = None

    @property
    def is_used_up(self) -> bool:
        return bool(self._half.min() <= self._radius + self.doubt)

    @property
    def is_mostly_doubt(self) -> bool:
        return bool(self.doubt > self._half.min() / 2.0)

    def see(self, points: Floats) -> None:
        self._obstacles = KDTree(points) if len(points) else None

    def stop_length(self, velocity: Floats) -> float:
        speed = math.hypot(*velocity[:2])
        duration = math.hypot(*(velocity[:2] / np.maximum(self.braking[:2], 1e-9) * self._moves))
        return speed * (self.latency + _REACTION + duration / 2.0)

    def lets_stop(self, pose: Triple, velocity: Floats) -> bool:
        """Whether a stop from here stays in the area. Obstacles are the filter's concern."""
        places, slides = self._stop(pose, velocity)
        inside = self._inside(places)
        return bool((inside - slides).min() >= min(inside[0] - _BORDER / 3.0, 0.0))

    def end_of(self, pose: Triple, velocity: Floats, run: float, spare: float) -> Triple | None:
        """Where `run` metres and a stop end, if all of that keeps `spare` metres clear."""
        driven = along(pose, velocity, run * _SHARES)
        places, slides = self._stop(tuple(driven[-1]), velocity)
        clearances = self._clearances(np.vstack([driven[:, :2], places]))
        clearances[len(driven) :] -= slides
        # A robot that stands too near an edge may still move away from it.
        if clearances.min() < min(clearances[0] - 1e-3, spare) or clearances[-1] < spare:
            return None
        x, y, yaw = along(pose, velocity, np.array([run + self.stop_length(velocity)]))[0]
        return x, y, yaw

    def free_lengths(self, pose: Triple, bearings: Floats, spare: float) -> Floats:
        """How far a straight run can go in each of these directions of the robot's frame."""
        lengths = np.linspace(0.0, min(2.0 * math.hypot(*self._half), 30.0), 50)
        rays = np.column_stack([np.cos(pose[2] + bearings), np.sin(pose[2] + bearings)])
        places = pose[:2] + rays[:, None] * lengths[:, None]
        clearances = self._clearances(places.reshape(-1, 2)).reshape(len(rays), -1)
        is_free = clearances >= np.minimum(clearances[:, :1] - 1e-3, spare)
        free: Floats = lengths[np.cumprod(is_free, axis=1).sum(axis=1) - 1]
        return free

    @property
    def _moves(self) -> Floats:
        """A robot that cannot move sideways has no braking for it, but a noisy speed."""
        return (self.braking[:2] > 0.0).astype(float)

    def _stop(self, pose: Triple, velocity: Floats) -> tuple[Floats, Floats]:
        """Places on the arc and on its tangent, and how far the robot may slide from each."""
        lengths = self.stop_length(velocity) * _SHARES
        paths = [along(pose, velocity * (1.0, 1.0, share), lengths)[:, :2] for share in (0.0, 1.0)]
        return np.vstack(paths), _SLIDE * np.tile(lengths, 2)

    def _inside(self, places: Floats) -> Floats:
        inside: Floats = (self._half - np.abs(places)).min(axis=1) - self._radius - self.doubt
        return inside

    def _clearances(self, places: Floats) -> Floats:
        if self._obstacles is None:
            return self._inside(places)
        distances = self._obstacles.query(places, distance_upper_bound=self._radius + 2.0)[0]
        clearances: Floats = np.minimum(self._inside(places), distances - self._radius)
        return clearances
