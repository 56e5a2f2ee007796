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
_AT_REST = 0.03  # m/s or rad/s
_NOISY_CLOUDS = 5
_SAMPLE = 64  # points that stand for a cloud's content


class CloudReader(SourceReader):
    _sample: Floats = np.zeros((0, 3))
    _noisy_in_a_row, _is_noisy = 0, False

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
        if self._is_frozen(now, cloud.points):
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

    def _is_frozen(self, now: float, points: Floats) -> bool:
        """Only a sensor that is noisy at rest is sure never to repeat itself."""
        previous, sample = self._sample, points[:: max(len(points) // _SAMPLE, 1)]
        self._sample = sample = sample[np.isfinite(sample).all(axis=1) & sample.any(axis=1)]
        if math.hypot(*self._motion.latest.velocity) < _AT_REST and len(sample) >= _SAMPLE // 4:
            repeated = np.isin(sample.sum(axis=1), previous.sum(axis=1)).mean()
            self._noisy_in_a_row = self._noisy_in_a_row + 1 if repeated < 0.5 else 0
            self._is_noisy |= self._noisy_in_a_row >= _NOISY_CLOUDS
        return self.health.is_frozen(now, sample.tobytes(), self._is_noisy and len(sample) > 0)

    def example(self) -> Any:
        return Cloud(0.0, self._frames.base, np.ones((1, 3)))
