"""Reads `LaserScan` and `Range`."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.jit import bind
from ocular_safety.records.sensors import Range, Scan
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.sensing.beams import aimed_beams
from ocular_safety.sensing.frames import check_upright
from ocular_safety.sensing.ranges import read_scan
from ocular_safety.sensing.readers import SourceReader

MAX_BEAMS = 100_000
_MAX_RANGE = 1000.0  # m
_MAX_DURATION = 0.5  # s; a longer sweep is a wrong `time_increment`
_NOISY = 0.002  # m; a sensor with this much noise never repeats itself
_CONE_STEP = math.radians(1.0)


class ScanReader(SourceReader):
    _mount: Floats | None = None
    _geometry: tuple[float, ...] = ()
    _noise = 0.0
    _is_tracked = True

    def read(self, now: float, message: Any, mount: Floats) -> bool:
        scan: Scan = message
        ranges = np.ascontiguousarray(scan.ranges, np.float32)
        if ranges.ndim != 1:
            raise InputError(f"the scan's ranges need one axis, not the shape {ranges.shape}")
        count = len(ranges)
        if count == 0 and self._sensors[0]["invalid_is_free"] and self._geometry:
            count = int(self._geometry[0])
            ranges = np.full(count, np.inf, np.float32)
        elif self.health.is_frozen(now, ranges.tobytes(), self._noise > _NOISY):
            return False
        geometry = count, scan.angle_min, scan.angle_increment, scan.range_min, scan.range_max
        if geometry != self._geometry or not (mount is self._mount or (mount == self._mount).all()):
            self._aim(scan, count, mount)
            self._mount, self._geometry = mount, geometry

        duration = scan.time_increment * count
        duration = duration if 0.0 < duration <= _MAX_DURATION else 0.0
        # Some drivers stamp the last beam, which shows as a sweep that ends in the future.
        first = min(scan.stamp, now - duration) if duration else scan.stamp
        start = self._motion.position_at(first)
        end = self._motion.position_at(first + duration) if duration else start
        beams, stamp = self._beams, float(scan.stamp)
        self._noise = self._read_scan(ranges, beams, self._beam_at, stamp, start, end)
        if math.isnan(self._noise):
            raise InputError("no beam is valid; if that means no return, set invalid_is_free")
        if self._is_tracked:
            self._people.on_beams(
                self._number, self._sensors, beams, self._beam_at, stamp, start, end
            )
        return True

    @functools.cached_property
    def _read_scan(self) -> Callable[..., float]:
        fixed, pose = (self._robot.states, self._robot.sources, self._sensors), (0.0, 0.0, 0.0)
        ranges = np.zeros(1, np.float32)
        return bind(read_scan, *fixed, like=(ranges, self._beams, self._beam_at, 0.0, pose, pose))

    def example(self) -> Any:
        return Scan(0.0, self._frames.base, 0.0, 0.1, 0.0, 9.0, np.ones(8))

    def _aim(self, scan: Scan, count: int, mount: Floats) -> None:
        step = abs(scan.angle_increment)
        if not 1 <= count <= MAX_BEAMS:
            raise InputError(f"the scan has {count} beams, and needs 1 to {MAX_BEAMS:,}")
        if not (math.isfinite(scan.angle_min) and 1e-6 <= step <= math.pi):
            raise InputError("the scan's angle_min or angle_increment is not valid")
        if not 0.0 <= scan.range_min < scan.range_max:
            raise InputError("range_min and range_max are not valid")
        check_upright(scan.frame, mount)
        angles, reach = (
            scan.angle_min + scan.angle_increment * np.arange(count),
            min(scan.range_max, _MAX_RANGE),
        )
        self._beams = aimed_beams(mount[:2, :2] @ [np.cos(angles), np.sin(angles)], reach)
        bearings = np.arange(BEARINGS) * math.tau / BEARINGS
        x, y = np.linalg.solve(mount[:2, :2], np.array([np.cos(bearings), np.sin(bearings)]))
        swept = (np.arctan2(y, x) - scan.angle_min) * math.copysign(1.0, scan.angle_increment)
        beam = ((swept + step / 2.0) % math.tau / step).astype(np.int64)
        is_circle = (count + 1) * step >= math.tau
        self._beam_at = np.where(beam < count, beam, count - 1 if is_circle else -1)
        sensor = self._sensors[0]
        sensor["x"], sensor["y"], sensor["increment"] = mount[0, 3], mount[1, 3], step
        sensor["range_min"], sensor["range_max"] = scan.range_min, reach
        sensor["is_circle"] = is_circle


class RangeReader(ScanReader):
    """The echo may have come from anywhere on the cone's arc, so it stands for all of it."""

    _is_tracked = False

    def read(self, now: float, message: Any, mount: Floats) -> bool:
        echo: Range = message
        if not 0.0 <= echo.field_of_view <= math.pi:
            raise InputError(f"field_of_view is {echo.field_of_view:g}, and needs 0 to pi")
        reading = echo.distance
        if reading >= echo.range_max:
            reading = math.inf
        elif 0.0 < reading < echo.range_min:
            reading = -math.inf
        width = max(echo.field_of_view, _CONE_STEP)
        count = math.ceil(width / _CONE_STEP) + 1
        # The cone is round, so only its axis matters, however the sensor is rolled.
        yaw, pitch = math.atan2(mount[1, 0], mount[0, 0]), math.asin(np.clip(mount[2, 0], -1, 1))
        level = np.diag([math.cos(pitch), math.cos(pitch), math.cos(pitch), 1.0])
        level[:, 3] = mount[:, 3]
        limits = 0.0, echo.range_max
        scan = Scan(
            echo.stamp,
            echo.frame,
            yaw - width / 2.0,
            width / (count - 1),
            *limits,
            np.full(count, reading),
        )
        return super().read(now, scan, level)

    def example(self) -> Any:
        return Range(0.0, self._frames.base, 0.1, 0.0, 9.0, 1.0)
