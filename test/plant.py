"""A simple robot among walls, written without any of the product's geometry."""

import math
from collections import deque

import numpy as np
import shapely
import shapely.affinity

from ocular_safety.records.sensors import Odometry, Scan

FOOTPRINT = [(0.25, 0.2), (0.25, -0.2), (-0.25, -0.2), (-0.25, 0.2)]
TICK = 0.01


def wall(distance, bearing=0.0, half_length=200.0):
    """A wall whose nearest point is `distance` from the origin, in the direction `bearing`."""
    normal = np.array([math.cos(bearing), math.sin(bearing)])
    along = np.array([-normal[1], normal[0]]) * half_length
    return [distance * normal - along, distance * normal + along]


def box(x, y, half):
    corners = [
        (x - half, y - half),
        (x + half, y - half),
        (x + half, y + half),
        (x - half, y + half),
    ]
    return [[corners[i - 1], corners[i]] for i in range(4)]


def body_at(pose, footprint=FOOTPRINT):
    turned = shapely.affinity.rotate(shapely.Polygon(footprint), pose[2], (0, 0), use_radians=True)
    return shapely.affinity.translate(turned, pose[0], pose[1])


class Plant:
    """Each axis follows the delayed command at its own rate."""

    def __init__(
        self, walls, braking=(0.8, 0.8, 2.0), speeding=None, latency=0.1, noise=0.0, seed=0
    ):
        self.walls = np.array(walls, dtype=float).reshape(-1, 2, 2)
        self.outline = shapely.MultiLineString(list(self.walls))
        self.braking, self.speeding = braking, speeding or braking
        self.latency, self.noise = latency, noise
        self.random = np.random.default_rng(seed)
        self.pose, self.velocity, self.target = [0.0] * 3, [0.0] * 3, [0.0] * 3
        self.pending = deque()
        self.wheels_lock = False
        self.field_of_view, self.beams, self.range_min, self.range_max = math.tau, 360, 0.05, 12.0
        self.least_gap = math.inf

    def command(self, now, velocity):
        self.pending.append((now + self.latency, list(velocity)))

    def advance(self, now, dt=TICK):
        """From `now` to `now + dt`."""
        while self.pending and self.pending[0][0] <= now + 1e-9:
            self.target = self.pending.popleft()[1]
        before = list(self.velocity)
        for axis, (speed, target) in enumerate(zip(before, self.target, strict=True)):
            rate = self.braking[axis] if (target - speed) * speed < 0 else self.speeding[axis]
            self.velocity[axis] += min(max(target - speed, -rate * dt), rate * dt)
        vx, vy, turn = ((a + b) / 2 for a, b in zip(before, self.velocity, strict=True))
        yaw = self.pose[2] + turn * dt / 2
        self.pose[0] += (vx * math.cos(yaw) - vy * math.sin(yaw)) * dt
        self.pose[1] += (vx * math.sin(yaw) + vy * math.cos(yaw)) * dt
        self.pose[2] += turn * dt

    def gap(self):
        gap = body_at(self.pose).distance(self.outline) if len(self.walls) else math.inf
        self.least_gap = min(self.least_gap, gap)
        return gap

    def odometry(self, now):
        velocity = self.target if self.wheels_lock else self.velocity
        return Odometry(now, "base_link", tuple(self.pose), tuple(velocity))

    def scan(self, now):
        step = self.field_of_view / self.beams
        angles = self.pose[2] - self.field_of_view / 2 + step * np.arange(self.beams)
        cos, sin = np.cos(angles)[:, None], np.sin(angles)[:, None]
        x, y = (self.walls[:, 0] - self.pose[:2]).T
        dx, dy = (self.walls[:, 1] - self.walls[:, 0]).T
        with np.errstate(divide="ignore", invalid="ignore"):
            distance = (x * dy - y * dx) / (cos * dy - sin * dx)
            along = (x * sin - y * cos) / (cos * dy - sin * dx)
        hits = (distance > 0) & (along >= 0) & (along <= 1)
        ranges = np.where(hits, distance, np.inf).min(axis=1, initial=np.inf)
        ranges += self.random.normal(0.0, self.noise, self.beams)
        ranges[ranges > self.range_max] = np.inf
        ranges[ranges < self.range_min] = np.nan
        return Scan(
            now, "base_link", -self.field_of_view / 2, step, self.range_min, self.range_max, ranges
        )


class Loop:
    """A plant behind the filter: scans at 10 Hz, commands at 20, odometry at 50, checks at 100."""

    def __init__(self, safety, plant):
        self.safety, self.plant, self.ticks = safety, plant, 0
        self.ticks_per_scan, self.is_command_due = 10, lambda tick: tick % 5 == 0

    def drive(self, command, seconds):
        """`command` is a velocity, or a function of the time and the plant."""
        safety, plant, decisions = self.safety, self.plant, []
        for _ in range(round(seconds / TICK)):
            now = self.ticks * TICK
            if self.ticks % 2 == 0:
                safety.senses.on_odometry(now, plant.odometry(now))
            if self.ticks % self.ticks_per_scan == 0:
                safety.senses.on_scan(now, "scan", plant.scan(now))
            if self.is_command_due(self.ticks):
                decision = safety.step(now, command(now, plant) if callable(command) else command)
                plant.gap()
            else:
                decision = safety.recheck(now)
            if decision:
                plant.command(now, decision.output)
                decisions.append(decision)
            plant.advance(now)
            self.ticks += 1
        return decisions
