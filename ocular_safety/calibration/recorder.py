"""Finds abrupt stops in the commands sent, and measures them by the reference odometry."""

import math
from collections import deque

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.knowledge import Context
from ocular_safety.records.motion import Stop
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.poses import compose, invert, place

_STEADY = 0.6  # s of an unchanged command before the zero
_SAME_COMMAND = 0.03  # m/s or rad/s
_SPEED_WINDOW = 0.3  # s
_LEAST_SPEED = 0.15  # m/s
_AT_REST, _RESTING = 0.03, 0.25  # m/s, s
_LONGEST_GAP = 0.3  # s between two poses
_HISTORY = 4096  # samples


class StopRecorder:
    def __init__(self) -> None:
        self.context: Context | None = None
        self._track: deque[tuple[float, float, float, float]] = deque(maxlen=_HISTORY)
        self._steady: Floats = np.zeros(0)
        self._steady_since = math.inf
        self._zero_at: float | None = None

    @property
    def is_measuring(self) -> bool:
        return self._zero_at is not None

    def on_command(self, now: float, velocity: Floats) -> None:
        if velocity.any():
            self._zero_at = None
            if now < self._steady_since or np.abs(velocity - self._steady).max() > _SAME_COMMAND:
                self._steady, self._steady_since = velocity, now
            return
        if now - self._steady_since >= _STEADY:
            self._zero_at = now
        self._steady_since = math.inf

    def on_pose(self, stamp: float, pose: Triple) -> Stop | None:
        """Returns a stop once the robot has come to rest on one familiar stretch."""
        if not math.isfinite(sum(pose)):
            return None
        # A gap, or a clock that jumped, breaks the measurement.
        if self._track and not 0.0 < stamp - self._track[-1][0] <= _LONGEST_GAP:
            self._track.clear()
        self._track.append((stamp, *pose))
        if self._zero_at is None or stamp < self._zero_at + _RESTING:
            return None
        earlier = next(
            (past for past in reversed(self._track) if stamp - past[0] >= _RESTING), None
        )
        if earlier is None or math.dist(earlier[1:3], pose[:2]) > _AT_REST * (stamp - earlier[0]):
            return None
        zero_at, self._zero_at = self._zero_at, None
        return self._measure(zero_at)

    def _measure(self, zero_at: float) -> Stop | None:
        track, context = np.array(self._track), self.context
        if context is None or track[0, 0] > min(zero_at - _SPEED_WINDOW, context.stamp):
            return None
        track[:, 3] = np.unwrap(track[:, 3])

        def pose_at(time: float) -> Triple:
            x, y, yaw = (float(np.interp(time, track[:, 0], values)) for values in track.T[1:])
            return x, y, yaw

        start = pose_at(zero_at)
        moved = compose(invert(pose_at(zero_at - _SPEED_WINDOW)), start)
        velocity = np.array([*compose((0.0, 0.0, -moved[2] / 2.0), moved)[:2], moved[2]])
        velocity /= _SPEED_WINDOW
        poses = np.vstack([start, track[track[:, 0] > zero_at, 1:]])
        grid = compose(pose_at(context.stamp), context.grid_pose)
        cells = np.floor(place(invert(grid), poses[:, :2]) / context.cell_size).astype(int)
        if cells.min() < 0 or cells.max() >= len(context.cells):
            return None
        stretch, *others = np.unique(context.cells[cells[:, 0], cells[:, 1]]).tolist()
        if others or stretch >= len(context.familiar) or not context.familiar[stretch]:
            return None
        if math.hypot(*velocity[:2]) < _LEAST_SPEED:
            return None
        return Stop(velocity, place(invert(start), poses), stretch, context.encodings[stretch])
