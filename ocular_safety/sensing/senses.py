"""All that the filter senses, and how fresh and sound each input is."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Odometry, Scan
from ocular_safety.robots.planar.layout import MAX_POINTS
from ocular_safety.robots.planar.robot import PlanarRobot
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.motion import MotionEstimator
from ocular_safety.sensing.obstacles import read_points
from ocular_safety.sensing.scans import ScanReader

CLOCK_HINT = "do all nodes agree on use_sim_time?"
_MAX_SPEED = 100.0  # m/s or rad/s


def is_plausible(vx: float, vy: float, turn: float) -> bool:
    return abs(vx) + abs(vy) + abs(turn) <= _MAX_SPEED


@dataclass(slots=True)
class Health:
    """An input that the robot may not move without."""

    name: str
    stamp: float = -math.inf
    problem: str = ""


class Senses:
    def __init__(self, parameters: Parameters) -> None:
        self.robot = PlanarRobot(parameters)
        self.frames = Frames(parameters.base_frame_id)
        self.motion = MotionEstimator(parameters, self.frames)
        self._timeout = parameters.source_timeout
        self._odometry = Health("odometry")
        self._sources = {
            name: (Health(name), ScanReader(self.robot, number, self.frames, self.motion))
            for number, name in enumerate(parameters.sources)
        }
        self.health = [self._odometry, *(health for health, _ in self._sources.values())]

    def on_odometry(self, now: float, odometry: Odometry) -> None:
        if self._is_current(now, odometry.stamp, self._odometry) and self._is_plausible(
            *odometry.velocity
        ):
            self.motion.braking = self.robot.braking_at(self.motion.latest)
            self.motion.on_wheels(odometry)
            self._odometry.stamp = self.motion.latest.stamp

    def on_velocity(self, now: float, velocity: ArrayLike) -> None:
        values = np.asarray(velocity, dtype=float)
        if values.shape != (3,):
            raise InputError(f"velocity needs 3 numbers, not the shape {values.shape}")
        vx, vy, turn = values.tolist()
        if self._is_plausible(vx, vy, turn):
            self.motion.on_velocity(now, (vx, vy, turn))
            self._odometry.stamp = now

    def on_scan(self, now: float, source: str, scan: Scan) -> None:
        if source not in self._sources:
            raise InputError(f"{source} is not in observation_sources")
        health, reader = self._sources[source]
        if self._is_current(now, scan.stamp, health) and scan.stamp >= health.stamp:
            health.problem = reader.read(now, scan)
            if not health.problem:
                health.stamp = scan.stamp

    def on_points(self, now: float, points: ArrayLike) -> None:
        given = np.ascontiguousarray(points, dtype=float)
        if given.size == 0:
            given = np.empty((0, 2))
        if given.ndim != 2 or not 2 <= given.shape[1] <= 3 or len(given) > MAX_POINTS:
            raise InputError(
                f"points needs up to {MAX_POINTS:,} rows of x, y, not the shape {given.shape}"
            )
        if not given.flags.writeable:
            given = given.copy()  # numba would compile again for a read-only array
        robot = self.robot
        is_valid = read_points(robot.states, robot.sources, given, self.motion.position_at(now))
        for health, _ in self._sources.values():
            health.stamp, health.problem = now, "" if is_valid else "every point is NaN"

    def forget(self) -> None:
        """Drops all but the mounts, after the clock has jumped."""
        self.motion.forget()
        self.robot.forget()
        self.robot.sources["count"] = self.robot.sources["view_count"] = 0
        for health in self.health:
            health.stamp, health.problem = -math.inf, ""

    def _is_current(self, now: float, stamp: float, health: Health) -> bool:
        if abs(now - stamp) <= self._timeout:
            return True
        # One late message must not spoil data that is still fresh.
        if now - health.stamp > self._timeout:
            direction = "in the future" if stamp > now else "old on arrival"
            health.problem = f"stamps are {abs(now - stamp):.2g} s {direction}; {CLOCK_HINT}"
        return False

    def _is_plausible(self, vx: float, vy: float, turn: float) -> bool:
        is_sound = is_plausible(vx, vy, turn)
        self._odometry.problem = "" if is_sound else "the velocity is not finite, or absurd"
        return is_sound
