"""Rooms with posts and walkers, scanned in closed form, for timing the filter."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.sensors import Scan, Triple
from ocular_safety.robots.planar.poses import invert, place

_POSTS = 8
_NOISE = 0.01  # m
_WALKER = 0.2  # m of radius


class Room:
    def __init__(self, random: np.random.Generator, beams: int, walkers: int = 0) -> None:
        self._random, self._half = random, random.uniform(3.0, 6.0, 2)
        posts = random.uniform(-1.0, 1.0, (_POSTS, 2)) * self._half
        self._posts = posts[np.hypot(*posts.T) > 1.0]
        self._radii = random.uniform(0.05, 0.3, len(self._posts))
        self._radii = np.append(self._radii, np.full(walkers, _WALKER))
        self._starts = random.uniform(-1.0, 1.0, (walkers, 2)) * self._half
        yaws, speeds = random.uniform((-math.pi, 0.8), (math.pi, 1.5), (walkers, 2)).T
        self._velocities = speeds[:, None] * np.column_stack([np.cos(yaws), np.sin(yaws)])
        self._step = math.tau / beams
        self._angles = -math.pi + self._step * np.arange(beams)
        self._rays = np.column_stack([np.cos(self._angles), np.sin(self._angles)])

    def scan(self, now: float, pose: Triple, frame: str) -> tuple[Scan, Floats]:
        """A scan in which every beam returns, and the same as points."""
        rays = place((0.0, 0.0, pose[2]), self._rays)
        # The walkers turn back at the walls.
        half = self._half - 2.0 * _WALKER
        walkers = half - np.abs(
            (self._starts + now * self._velocities + half) % (4.0 * half) - 2.0 * half
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            walls = ((np.copysign(self._half, rays) - pose[:2]) / rays).min(axis=1)
            posts = place(invert(pose), np.vstack([self._posts, walkers]))
            along = self._rays @ posts.T
            hits = along - np.sqrt(along**2 - np.square(posts).sum(axis=1) + self._radii**2)
        ranges = np.minimum(walls, hits.min(axis=1, where=hits > 0.0, initial=np.inf))
        ranges = (ranges + self._random.normal(0.0, _NOISE, len(ranges))).astype(np.float32)
        scan = Scan(now, frame, -math.pi, self._step, 0.05, 30.0, ranges)
        return scan, ranges[:, None] * self._rays
