"""Finds abrupt stops in the commands sent, and measures them by the reference odometry."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.knowledge import Context
from ocular_safety.records.motion import Stop
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.poses import compose, invert, place

_STEADY = 0.6  # s of an unchanged command before the zero
_SAME_COMMAND = 0.03  # m/s or rad/s
SPEED_WINDOW = 0.3  # s
LEAST_SPEED = 0.15  # m/s
AT_REST, RESTING = 0.03, 0.25  # m/s, s
_LONGEST_GAP = 0.3  # s between two poses
_HISTORY = 4096  # samples


def mean_velocity(start: Triple, end: Triple, duration: float) -> Triple:
    """In the robot's frame."""
    moved = compose(invert(start), end)
    ahead, left, _ = compose((0.0, 0.0, -moved[2] / 2.0), moved)
    return ahead / duration, left / duration, moved[2] / duration


@dataclass(frozen=True)
class StopTrack:
    """Rows of time, x, y and unwrapped yaw, from before the zero until rest."""

    rows: Floats
    zero_at: float

    def pose_at(self, time: float) -> Triple:
        x, y, yaw = (float(np.interp(time, self.rows[:, 0], each)) for each in self.rows.T[1:])
        return x, y, yaw

    @property
    def velocity(self) -> Floats:
        earlier = self.pose_at(self.zero_at - SPEED_WINDOW)
        return np.array(mean_velocity(earlier, self._start, SPEED_WINDOW))

    @property
    def path(self) -> Floats:
        return place(invert(self._start), self._poses)

    def stretch(self, context: Context) -> int | None:
        """The one familiar stretch that the whole stop lies on, if there is one."""
        if context.stamp < self.rows[0, 0]:
            return None
        grid = compose(self.pose_at(context.stamp), context.grid_pose)
        cells = np.floor(place(invert(grid), self._poses[:, :2]) / context.cell_size).astype(int)
        if cells.min() < 0 or cells.max() >= len(context.cells):
            return None
        stretch, *others = np.unique(context.cells[cells[:, 0], cells[:, 1]]).tolist()
        is_known = not others and stretch < len(context.familiar) and context.familiar[stretch]
        return stretch if is_known else None

    @property
    def _start(self) -> Triple:
        return self.pose_at(self.zero_at)

    @property
    def _poses(self) -> Floats:
        return np.vstack([self._start, self.rows[self.rows[:, 0] > self.zero_at, 1:]])


class StopRecorder:
    def __init__(self) -> None:
        self.context: Context | None = None
        self.zero_at: float | None = None  # of the stop that is being measured
        self._track: deque[tuple[float, float, float, float]] = deque(maxlen=_HISTORY)
        self._steady: Floats = np.zeros(0)
        self._steady_since = math.inf

    @property
    def is_measuring(self) -> bool:
        return self.zero_at is not None

    def on_command(self, now: float, velocity: Floats) -> None:
        if velocity.any():
            self.zero_at = None
            if now < self._steady_since or np.abs(velocity - self._steady).max() > _SAME_COMMAND:
                self._steady, self._steady_since = velocity, now
            return
        if now - self._steady_since >= _STEADY:
            self.zero_at = now
        self._steady_since = math.inf

    def on_pose(self, stamp: float, pose: Triple) -> Stop | None:
        """Returns a stop once the robot has come to rest on one familiar stretch."""
        track, context = self.follow(stamp, pose), self.context
        if track is None or context is None or (stretch := track.stretch(context)) is None:
            return None
        if math.hypot(*track.velocity[:2]) < LEAST_SPEED:
            return None
        return Stop(track.velocity, track.path, stretch, context.encodings[stretch])

    def follow(self, stamp: float, pose: Triple) -> StopTrack | None:
        """Returns the track once the robot has come to rest, on whatever ground."""
        if not math.isfinite(sum(pose)):
            return None
        # A gap, or a clock that jumped, breaks the measurement.
        if self._track and not 0.0 < stamp - self._track[-1][0] <= _LONGEST_GAP:
            self._track.clear()
        self._track.append((stamp, *pose))
        if self.zero_at is None or stamp < self.zero_at + RESTING:
            return None
        earlier = next((past for past in reversed(self._track) if stamp - past[0] >= RESTING), None)
        if earlier is None or math.dist(earlier[1:3], pose[:2]) > AT_REST * (stamp - earlier[0]):
            return None
        zero_at, self.zero_at = self.zero_at, None
        rows = np.array(self._track)
        rows[:, 3] = np.unwrap(rows[:, 3])
        return StopTrack(rows, zero_at) if rows[0, 0] <= zero_at - SPEED_WINDOW else None


def abrupt_zeros(commands: Floats) -> list[tuple[int, float]]:
    """For each stop in rows of time and velocity: the row of its zero, and when driving resumed."""
    recorder, rows = StopRecorder(), []
    for row, (now, velocity) in enumerate(
        zip(commands[:, 0].tolist(), commands[:, 1:], strict=True)
    ):
        recorder.on_command(now, velocity)
        if recorder.zero_at == now:
            rows.append(row)
    driven = np.flatnonzero(commands[:, 1:].any(axis=1))
    resumed = np.append(commands[driven, 0], math.inf)[np.searchsorted(driven, rows)]
    return list(zip(rows, resumed.tolist(), strict=True))
