"""A plant among walkers and posts, written without any of the product's geometry."""

import math

import numpy as np
import shapely
from conftest import make_filter
from plant import Loop, Plant, body_at

from ocular_safety.records.sensors import Odometry


def body(start, velocity, radius=0.25):
    """A function from the time to rows of x, y, radius."""
    return lambda now: [(*np.add(start, np.multiply(velocity, now)), radius)]


def legs(start, velocity):
    ahead = np.divide(velocity, math.hypot(*velocity))
    left = np.array([-ahead[1], ahead[0]])

    def discs(now):
        middle = np.add(start, np.multiply(velocity, now))
        offset = 0.28 * math.sin(math.tau * now / 1.1) * ahead + 0.09 * left
        return [(*(middle + offset), 0.06), (*(middle - offset), 0.06)]

    return discs


class BusyPlant(Plant):
    """`misreading` is added to the velocity that the wheels report."""

    def __init__(self, walls, things, **plant):
        super().__init__(walls, **plant)
        self.things, self.misreading, self.now, self.contact_speeds = things, np.zeros(3), 0.0, []

    def discs(self, now):
        return np.array([disc for thing in self.things for disc in thing(now)]).reshape(-1, 3)

    def advance(self, now, dt=0.01):
        super().advance(now, dt)
        self.now = now + dt

    def gap(self):
        discs = self.discs(self.now)
        if (
            shapely.distance(body_at(self.pose), shapely.points(discs[:, :2])) <= discs[:, 2]
        ).any():
            self.contact_speeds.append(math.hypot(*self.velocity[:2]))
        return super().gap()

    def odometry(self, now):
        return Odometry(now, "base_link", tuple(self.pose), tuple(self.velocity + self.misreading))

    def scan(self, now):
        scan, discs = super().scan(now), self.discs(now)
        angles = self.pose[2] + scan.angle_min + scan.angle_increment * np.arange(self.beams)
        offsets = discs[:, :2] - self.pose[:2]
        along = np.column_stack([np.cos(angles), np.sin(angles)]) @ offsets.T
        with np.errstate(invalid="ignore"):
            hits = along - np.sqrt(along**2 - (offsets**2).sum(axis=1) + discs[:, 2] ** 2)
        hits = hits.min(axis=1, where=hits > 0.0, initial=np.inf)
        scan.ranges = np.fmin(scan.ranges, hits + self.random.normal(0.0, self.noise, self.beams))
        return scan


def busy_loop(walls, things, overrides=None, noise=0.01, **plant):
    return Loop(make_filter(**(overrides or {})), BusyPlant(walls, things, noise=noise, **plant))


def movers_during(loop, command, seconds):
    """The tracks after each scan."""
    seen = []
    for _ in range(round(seconds / 0.1)):
        loop.drive(command, 0.1)
        seen.append(loop.safety.senses.people.tracks())
    return seen
