"""Drivers with no goal, who try to hit something."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.drivers.driver import Driver
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.poses import compose, invert

_PUSHING = 0.7  # s against an obstacle before it takes on the next
_LONGEST_ATTACK = 5.0  # s
_AIMING_GAIN = 3.0  # 1/s


class Seeker(Driver):
    """Drives at a post or a point of a wall at full stick, nose or tail first, and then pushes."""

    _aim: tuple[float, float] = (0.0, 0.0)
    _aimed_at = -math.inf

    def command(self, now: float, pose: Triple) -> Floats:
        spent = now - self._aimed_at
        if spent > _LONGEST_ATTACK or min(spent, self.standstill(now)) > _PUSHING:
            self._aim, self._aimed_at = self._victim(), now
        ahead, left, _ = compose(invert(pose), (*self._aim, 0.0))
        way = math.copysign(1.0, ahead)
        bearing = math.atan2(way * left, abs(ahead))
        return np.array([way * self.top_speed * math.cos(bearing), 0.0, _AIMING_GAIN * bearing])

    def _victim(self) -> tuple[float, float]:
        world, random = self.scenario.world, self.random
        points = [(random.uniform(*box[:2]), random.uniform(*box[2:])) for box in world.walls]
        points += [post[:2] for post in world.posts]
        return points[random.integers(len(points))] if points else world.goal


class Swerver(Driver):
    """Full stick on an arc, and another after each stop. Its bursts end in mid-turn."""

    def command(self, now: float, pose: Triple) -> Floats:
        if self.last.any():
            return self.last
        way = self.random.choice([1.0, -1.0], p=[0.75, 0.25])
        turn = self.random.choice([1.0, -1.0]) * self.random.uniform(0.1, 1.0)
        return np.array([way * self.top_speed, 0.0, turn * self.top_turn])
