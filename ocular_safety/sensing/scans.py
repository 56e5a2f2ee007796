"""Reads the scans of one lidar."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.sensors import Scan
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.robots.planar.robot import PlanarRobot
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.motion import MotionEstimator
from ocular_safety.sensing.obstacles import read_scan

MAX_BEAMS = 100_000
_MAX_RANGE = 1000.0  # m
_MAX_DURATION = 0.5  # s; a longer sweep is a wrong `time_increment`
_LEAST_UPRIGHT = math.cos(math.radians(30.0))


class ScanReader:
    def __init__(
        self, robot: PlanarRobot, number: int, frames: Frames, estimator: MotionEstimator
    ) -> None:
        self._robot, self._number = robot, number
        self._frames, self._estimator = frames, estimator
        self._mount: Floats | None = None
        self._geometry: tuple[float, ...] = ()

    def read(self, now: float, scan: Scan) -> str:
        """Replaces this source's obstacles, or says why it cannot."""
        mount = self._frames.mount(scan.frame)
        if mount is None:
            return f"TF does not connect frame '{scan.frame}' to '{self._frames.base}'"
        count = len(scan.ranges)
        geometry = count, scan.angle_min, scan.angle_increment, scan.range_min, scan.range_max
        if mount is not self._mount or geometry != self._geometry:
            if problem := _problem(scan, mount):
                return problem
            self._aim(scan, mount)
            self._mount, self._geometry = mount, geometry

        duration = scan.time_increment * count
        duration = duration if 0.0 < duration <= _MAX_DURATION else 0.0
        # Some drivers stamp the last beam, which shows as a sweep that ends in the future.
        first = min(scan.stamp, now - duration) if duration else scan.stamp
        start = self._estimator.position_at(first)
        end = self._estimator.position_at(first + duration) if duration else start
        is_valid = read_scan(
            self._robot.states,
            self._robot.sources,
            self._number,
            np.require(scan.ranges, np.float32, "CWA"),
            self._beams,
            self._beam_at_bearing,
            self._sensor,
            float(scan.stamp),
            start,
            end,
        )
        return "" if is_valid else "no beam of the scan is valid"

    def _aim(self, scan: Scan, mount: Floats) -> None:
        count, step = len(scan.ranges), abs(scan.angle_increment)
        angles = scan.angle_min + scan.angle_increment * np.arange(count)
        self._beams = np.zeros((4, count + 1))
        self._beams[:2, :count] = mount[:2, :2] @ [np.cos(angles), np.sin(angles)]
        bearings = np.arange(BEARINGS) * math.tau / BEARINGS
        x, y = np.linalg.solve(mount[:2, :2], [np.cos(bearings), np.sin(bearings)])
        swept = (np.arctan2(y, x) - scan.angle_min) * math.copysign(1.0, scan.angle_increment)
        beam = ((swept + step / 2.0) % math.tau / step).astype(np.int64)
        is_circle = (count + 1) * step >= math.tau
        self._beam_at_bearing = np.where(beam < count, beam, count - 1 if is_circle else -1)
        ranges = float(scan.range_min), min(float(scan.range_max), _MAX_RANGE)
        self._sensor = (float(mount[0, 3]), float(mount[1, 3]), float(step), *ranges)


def _problem(scan: Scan, mount: Floats) -> str:
    if not 1 <= len(scan.ranges) <= MAX_BEAMS:
        return f"the scan has {len(scan.ranges)} beams, and needs 1 to {MAX_BEAMS:,}"
    if not (math.isfinite(scan.angle_min) and 1e-6 <= abs(scan.angle_increment) <= math.pi):
        return "the scan's angle_min or angle_increment is not valid"
    if not 0.0 <= scan.range_min < scan.range_max:
        return "the scan's range_min and range_max are not valid"
    if abs(mount[2, 2]) < _LEAST_UPRIGHT:
        return f"frame '{scan.frame}' is tilted by more than 30 degrees"
    return ""
