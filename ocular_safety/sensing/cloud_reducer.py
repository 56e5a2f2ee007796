"""The costly half of reading a cloud. It needs no motion, so another process can do it."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import MAX_CLOUD_POINTS, Cloud, ReducedCloud
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.robots.planar.shape import fill_shape
from ocular_safety.sensing.cloud_grid import CELL, RING, RINGS, SETTINGS, reduce_cloud
from ocular_safety.sensing.frames import Frames

SAMPLE = 64  # points that stand for a cloud's content


class CloudReducer:
    def __init__(self, source: str, frames: Frames) -> None:
        self._source, self._frames = source, frames
        self._settings, self._invalid_is_free = np.zeros(1, SETTINGS), False
        # Kept from cloud to cloud, since fresh memory costs as much as the work.
        self._cells = np.zeros((BEARINGS, RINGS), CELL)
        self._rays = np.full((2, BEARINGS), RINGS * RING)
        self._places = np.empty(MAX_CLOUD_POINTS, np.int32)
        self._polar = np.empty((MAX_CLOUD_POINTS, 2), np.float32)
        self._returns = np.empty((BEARINGS * RINGS, 4))

    def configure(self, parameters: Parameters, footprint: Floats) -> None:
        own, settings = parameters.sources[self._source], self._settings[0]
        fill_shape(settings["shape"], footprint)
        settings["drop_within"] = own.min_range
        settings["min_height"], settings["max_height"] = own.min_height, own.max_height
        settings["max_grade"] = math.tan(parameters.robot.max_slope)
        self._invalid_is_free = own.invalid_is_free

    def reduce(self, cloud: Cloud) -> ReducedCloud:
        """An unusable cloud gives a record too, so that the filter stops for it and says why."""
        try:
            return self._reduce(cloud)
        except InputError as error:
            none, base = np.zeros(0), self._frames.base
            return ReducedCloud(cloud.stamp, base, none, none, none, none, none, str(error))

    def _reduce(self, cloud: Cloud) -> ReducedCloud:
        frames, points = self._frames, cloud.points
        mount = frames.mount(cloud.frame, cloud.stamp)
        if mount is None:
            raise InputError(f"TF does not connect frame '{cloud.frame}' to '{frames.base}'")
        if cloud.problem:
            raise InputError(cloud.problem)
        if points.ndim != 2 or points.shape[1] != 3 or len(points) > MAX_CLOUD_POINTS:
            raise InputError(f"a cloud needs up to {MAX_CLOUD_POINTS:,} rows of x, y, z")
        count = reduce_cloud(
            self._settings,
            np.array(mount, order="C"),
            np.require(points.T, np.float32, ("C", "W", "A")),
            self._cells,
            self._rays,
            self._places,
            self._polar,
            self._returns,
        )
        if count < 0 and not self._invalid_is_free:
            raise InputError("no point is valid; if that means no return, set invalid_is_free")
        reach, lowest = self._rays.copy()
        if self._invalid_is_free:
            reach[:], lowest[:] = RINGS * RING, -math.inf
        returns = self._returns[: max(count, 0)].copy()
        sample = np.array(points[:: max(len(points) // SAMPLE, 1)], float)
        sample = sample[np.isfinite(sample).all(axis=1) & sample.any(axis=1)]
        return ReducedCloud(cloud.stamp, frames.base, mount[:2, 3], reach, lowest, returns, sample)
