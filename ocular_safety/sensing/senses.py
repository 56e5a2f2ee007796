"""All that the filter senses, and how fresh and sound each input is."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.jit import bind
from ocular_safety.parameters.footprint import parse_footprint
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Odometry, Outline
from ocular_safety.robots.planar.layout import MAX_POINTS
from ocular_safety.robots.planar.robot import PlanarRobot
from ocular_safety.sensing.clouds import CloudReader
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.health import Health
from ocular_safety.sensing.motion import MotionEstimator, is_plausible
from ocular_safety.sensing.points import read_points
from ocular_safety.sensing.scans import RangeReader, ScanReader
from ocular_safety.sensing.tracking.people import People

READERS = {"scan": ScanReader, "pointcloud": CloudReader, "range": RangeReader}
_ABSURD = "the velocity is not finite, or absurd"
_AT_REST = 0.02  # m/s or rad/s
_SAME_EDGE = 0.002  # m


class Senses:
    def __init__(self, parameters: Parameters) -> None:
        self.robot = PlanarRobot(parameters)
        self.frames = Frames(parameters.base_frame_id)
        self.motion = MotionEstimator(parameters, self.frames)
        self.people = People(parameters, self.robot.states, self.frames, self.motion)
        shared = self.robot, self.frames, self.motion, self.people
        self.readers = {
            name: READERS[source.type](name, number, *shared)
            for number, (name, source) in enumerate(parameters.sources.items())
        }
        arrays, example = (
            (self.robot.states, self.robot.sources),
            (np.zeros((1, 2)), 0.0, (0.0,) * 3),
        )
        self._read_points = bind(read_points, *arrays, like=example)
        self._odometry = Health("odometry")
        self.health = [self._odometry, *(reader.health for reader in self.readers.values())]
        if parameters.people.topic:
            self.health.append(self.people.health)
        self.configure(parameters)

    @property
    def footprint(self) -> Floats:
        return self.robot.footprint

    def configure(self, parameters: Parameters) -> None:
        self.motion.configure(parameters)
        self.people.configure(parameters)
        self._odometry.set_timeout(parameters.source_timeout, parameters.max_source_timeout)
        for reader in self.readers.values():
            reader.configure(parameters)

    def on_odometry(self, now: float, odometry: Odometry) -> None:
        health = self._odometry
        if not health.is_current(now, odometry.stamp):
            return
        if not is_plausible(*odometry.velocity):
            health.problem = _ABSURD
        elif not health.is_frozen(now, odometry.pose, max(map(abs, odometry.velocity)) > _AT_REST):
            if health.timeout < odometry.stamp - health.stamp < math.inf:
                for reader in self.readers.values():
                    reader.health.problem = "the last data was placed without odometry"
            self.motion.braking = self.robot.braking_at(self.motion.latest)
            self.motion.on_wheels(odometry)
            health.accept(now, odometry.stamp)

    def on_velocity(self, now: float, velocity: ArrayLike) -> None:
        values = np.asarray(velocity, dtype=float)
        if values.shape != (3,):
            raise InputError(f"velocity needs 3 numbers, not the shape {values.shape}")
        vx, vy, turn = values.tolist()
        if is_plausible(vx, vy, turn):
            self.motion.braking = self.robot.braking_at(self.motion.latest)
            self.motion.on_velocity(now, (vx, vy, turn))
            self._odometry.accept(now, now)
        else:
            self._odometry.problem = _ABSURD

    def on_scan(self, now: float, source: str, message: Any) -> None:
        """A `Scan`, `Cloud` or `Range`, as the source's type says."""
        if source not in self.readers:
            raise InputError(f"{source} is not in observation_sources")
        self.readers[source].receive(now, message)

    def on_points(self, now: float, points: ArrayLike) -> None:
        given = np.ascontiguousarray(points, dtype=float)
        if given.size == 0:
            given = np.empty((0, 2))
        if given.ndim != 2 or not 2 <= given.shape[1] <= 3 or len(given) > MAX_POINTS:
            raise InputError(
                f"points needs up to {MAX_POINTS:,} rows of x, y, not the shape {given.shape}"
            )
        self.people.forget_scans()
        is_valid = self._read_points(given, now, self.motion.position_at(now))
        for reader in self.readers.values():
            reader.health.accept(now, now)
            if not is_valid:
                reader.health.problem = "every point is NaN"

    def on_footprint(self, now: float, outline: Outline) -> None:
        """Nav2 publishes it where the robot is, in the costmap's frame."""
        mount = self.frames.mount(outline.frame or self.frames.base, outline.stamp or None)
        if mount is None:
            raise InputError(f"TF does not connect frame '{outline.frame}' to '{self.frames.base}'")
        try:
            corners = np.array(parse_footprint(outline.corners @ mount[:2, :2].T + mount[:2, 3]))
        except ValueError as error:
            raise InputError(f"the footprint {error}") from None
        # In motion it comes back slightly displaced, so the same shape is not taken again.
        is_placed = outline.frame.lstrip("/") not in ("", self.frames.base)
        is_moving = max(map(abs, self.motion.latest.velocity)) > _AT_REST
        if not (is_placed and is_moving and _is_congruent(corners, self.footprint)):
            self.robot.reshape(corners)

    def forget(self) -> None:
        """Drops all but the fixed mounts, after the clock has jumped."""
        self.frames.forget()
        self.motion.forget()
        self.robot.forget()
        self.people.forget()
        for health in self.health:
            health.forget()


def _is_congruent(first: Floats, second: Floats) -> bool:
    def spans(corners: Floats) -> Floats:
        return np.sort(np.linalg.norm(corners[:, None] - corners, axis=2), axis=None)

    return first.shape == second.shape and np.allclose(spans(first), spans(second), 0, _SAME_EDGE)
