"""Reads `PointCloud2`."""

import functools
import math
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.jit import Structs
from ocular_safety.records.sensors import MAX_CLOUD_POINTS, Cloud
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.sensing.beams import aimed_beams
from ocular_safety.sensing.cloud_grid import CELL, RING, RINGS, read_cloud
from ocular_safety.sensing.readers import SourceReader

_INCREMENT = math.tau / BEARINGS
_SAMPLE = 64  # points that stand for a cloud's content


class CloudReader(SourceReader):
    @functools.cached_property
    def _grid(self) -> tuple[Structs, Floats]:
        angles = np.arange(BEARINGS) * _INCREMENT
        beams = aimed_beams(np.array([np.cos(angles), np.sin(angles)]), RINGS * RING)
        return np.zeros((BEARINGS, RINGS), CELL), beams

    def read(self, now: float, message: Any, mount: Floats) -> bool:
        cloud: Cloud = message
        if cloud.problem:
            raise InputError(cloud.problem)
        if (
            cloud.points.ndim != 2
            or cloud.points.shape[1] != 3
            or len(cloud.points) > MAX_CLOUD_POINTS
        ):
            raise InputError(f"a cloud needs up to {MAX_CLOUD_POINTS:,} rows of x, y, z")
        # Only a moving robot can be sure that its view has changed.
        sample = cloud.points[:: max(len(cloud.points) // _SAMPLE, 1)]
        is_moving = math.hypot(*self._motion.latest.velocity) > 0.05
        is_measured = len(cloud.points) >= 10 * _SAMPLE and bool(np.isfinite(sample).any())
        if self.health.is_frozen(now, sample.tobytes(), is_moving and is_measured):
            return False
        sensor, robot = self._sensors[0], self._robot
        sensor["x"], sensor["y"], sensor["increment"] = mount[0, 3], mount[1, 3], _INCREMENT
        sensor["is_cloud"] = True
        is_valid = read_cloud(
            robot.states,
            robot.sources,
            self._sensors,
            np.array(mount, order="C"),
            np.array(cloud.points.T, np.float32, order="C"),
            *self._grid,
            np.arange(BEARINGS),
            float(cloud.stamp),
            self._motion.position_at(cloud.stamp),
        )
        if not is_valid:
            raise InputError("no point is valid; if that means no return, set invalid_is_free")
        return True

    def example(self) -> Any:
        return Cloud(0.0, self._frames.base, np.ones((1, 3)))
