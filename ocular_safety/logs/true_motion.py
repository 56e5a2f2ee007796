"""How a ground robot really moved through one stop, by each kind of sensor.

Each function takes the time of the zero, and the time by which the robot must be at rest.
"""

import bisect
import math
from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid

from ocular_safety.arrays import Floats
from ocular_safety.calibration.recorder import (
    AT_REST,
    RESTING,
    SPEED_WINDOW,
    StopRecorder,
    StopTrack,
    mean_velocity,
)
from ocular_safety.logs.log import Log
from ocular_safety.records.sensors import Scan
from ocular_safety.robots.planar.poses import advance, compose, invert
from ocular_safety.sensing.scan_matching import match, scan_points, surfaces_of

UNFINISHED = "it was not followed to rest"
FEATURELESS = "the scans show too few features"
SLIPPED = "the wheels slipped"

_LEAD = 0.6  # s before the zero from which a track starts
_NEW_KEY = 0.8  # m or rad from the scan that others are matched to
_DESKEW_ROUNDS = 2
_LONGEST_IMU_GAP = 0.1  # s
_COASTING = 0.2  # m/s²; an IMU cannot tell weaker braking from rest
_SLOWED = 0.08  # m/s
_MOST_UNEXPLAINED = 0.1  # m/s, and as much again for each m/s of speed
_SCALE_ERROR = 0.01  # of the wheels that anchor an IMU
_MOST_GRIP = 1.25  # of `robot.braking`


class UnmeasuredError(Exception):
    """Says why a sensor cannot measure a stop."""


@dataclass(frozen=True)
class Measurement:
    track: StopTrack
    error: float = 0.0  # m by which the stop may have been longer, or wider


def by_reference(log: Log, zero_at: float, until: float) -> Measurement:
    return Measurement(_to_rest(between(log.reference, zero_at - _LEAD, until), zero_at))


def by_scans(log: Log, zero_at: float, until: float) -> Measurement:
    return Measurement(_to_rest(scan_odometry(log, zero_at - _LEAD, zero_at, until), zero_at))


def scan_odometry(log: Log, start: float, zero_at: float, until: float) -> Floats:
    """Rows of time and pose."""
    first, last = (
        bisect.bisect(log.scans, time, key=lambda scan: scan.stamp) for time in (start, until)
    )
    scans = log.scans[first:last]
    if len(scans) < 3:
        raise UnmeasuredError(UNFINISHED)
    rows = _follow_scans(log, scans, zero_at, None)
    # The first round de-skews each scan by the motion before it, which lags behind in a stop.
    for _ in range(_DESKEW_ROUNDS if scans[0].time_increment else 0):
        rows = _follow_scans(log, scans, zero_at, StopTrack(rows, zero_at))
    return rows


def by_imu(log: Log, zero_at: float, until: float) -> Measurement:
    """Anchored at the wheels' speed before the stop, and at rest after it."""
    rows = between(log.imu, zero_at - SPEED_WINDOW - _LONGEST_IMU_GAP, until)
    gaps = np.flatnonzero(np.diff(rows[:, 0]) > _LONGEST_IMU_GAP)
    times, ahead, left, turn = rows[: gaps[0] + 1 if gaps.size else None].T
    is_before, start = times <= zero_at, complex(*_steady_wheels(log, zero_at)[:2])
    if is_before.sum() < 2 or is_before.all():
        raise UnmeasuredError(UNFINISHED)
    force, yaw = ahead + 1j * left, _integral(turn, times)
    # At a steady velocity, all but the pull of the curve is bias and slope.
    force -= np.mean((force - 1j * turn * start)[is_before])
    heading = np.exp(1j * yaw)
    velocity = _integral(force * heading, times)
    velocity += np.mean((start * heading - velocity)[is_before])

    change = np.abs(velocity - np.interp(times - RESTING, times, velocity))
    wheels = between(log.wheels, times[0], times[-1])
    is_resting = (
        (change < _COASTING * RESTING)
        & (np.abs(velocity) < abs(start) - _SLOWED)
        & (np.interp(times, wheels[:, 0], np.hypot(*wheels.T[1:3])) < AT_REST)
        & (times > zero_at + RESTING)
    )
    if not is_resting.any():
        raise UnmeasuredError(UNFINISHED)
    end = int(is_resting.argmax()) + 1
    duration, unexplained = times[end - 1] - RESTING - zero_at, velocity[end - 1]
    if abs(unexplained) > _MOST_UNEXPLAINED * (1.0 + abs(start)):
        raise UnmeasuredError(SLIPPED)
    velocity -= unexplained * np.clip((times - zero_at) / duration, 0.0, 1.0)
    position = _integral(velocity, times)
    track = StopTrack(np.column_stack([times, position.real, position.imag, yaw])[:end], zero_at)
    # The ramp above is right for a bias. Had the starting speed been off, it errs by this much.
    error = abs(unexplained) * duration / 2.0 + _SCALE_ERROR * math.hypot(*track.path[-1, :2])
    return Measurement(track, error)


def by_wheels(log: Log, zero_at: float, until: float, braking: float) -> Measurement:
    """Believed only if they slowed no faster than the worst floor lets the robot slow."""
    speed = math.hypot(*_steady_wheels(log, zero_at)[:2])
    rows = between(log.wheels, zero_at - _LEAD, until)
    times, velocities = rows[:, 0], rows[:, 1:]
    track = _to_rest(np.column_stack([times, integrated_poses(times, velocities)]), zero_at)
    speeds = np.where(times > zero_at, np.hypot(*velocities.T[:2]), math.inf)
    began, ended = (times[np.argmax(speeds < share * speed)] for share in (0.9, 0.1))
    if 0.8 * speed > _MOST_GRIP * braking * (ended - began):
        raise UnmeasuredError(SLIPPED)
    return Measurement(track)


def integrated_poses(times: Floats, velocities: Floats) -> Floats:
    """Rows of x, y and yaw from the first pose, given velocities in the robot's frame."""
    ahead, left, turn = velocities.T
    yaw = _integral(turn, times)
    position = _integral((ahead + 1j * left) * np.exp(1j * yaw), times)
    return np.column_stack([position.real, position.imag, yaw])


def between(rows: Floats, start: float, end: float) -> Floats:
    first, last = (bisect.bisect(rows[:, 0], time) for time in (start, end))
    return rows[first:last]


def _steady_wheels(log: Log, zero_at: float) -> Floats:
    rows = between(log.wheels, zero_at - SPEED_WINDOW, zero_at)
    if not len(rows):
        raise UnmeasuredError(UNFINISHED)
    return np.asarray(rows[:, 1:].mean(axis=0))


def _integral(values: np.ndarray, times: Floats) -> np.ndarray:
    return np.asarray(cumulative_trapezoid(values, times, initial=0.0))


def _to_rest(rows: Floats, zero_at: float) -> StopTrack:
    recorder = StopRecorder()
    recorder.zero_at = zero_at
    for time, x, y, yaw in rows.tolist():
        if track := recorder.follow(time, (x, y, yaw)):
            return track
    raise UnmeasuredError(UNFINISHED)


def _follow_scans(log: Log, scans: list[Scan], zero_at: float, earlier: StopTrack | None) -> Floats:
    """Matches each scan to a recent one, until the robot has stood for a while."""
    before = between(log.wheels if len(log.wheels) else log.commands, -math.inf, scans[0].stamp)
    vx, vy, turn = before[-1, 1:].tolist() if len(before) else (0.0, 0.0, 0.0)
    velocity, pose = (vx, vy, turn), (0.0, 0.0, 0.0)
    key, surfaces = pose, surfaces_of(np.zeros((0, 2)))
    rows: list[tuple[float, float, float, float]] = []
    recorder, rested_at = StopRecorder(), math.inf
    recorder.zero_at = zero_at
    for scan in scans:
        guess = advance(pose, velocity, scan.stamp - rows[-1][0]) if rows else pose
        sweeping = velocity
        if earlier is not None and (sweep := scan.time_increment * len(scan.ranges)):
            ends = earlier.pose_at(scan.stamp), earlier.pose_at(scan.stamp + sweep)
            sweeping = mean_velocity(*ends, sweep)
        points = scan_points(scan, log.lidar_mount, sweeping)
        if rows:
            if (moved := match(surfaces, points, compose(invert(key), guess))) is None:
                raise UnmeasuredError(FEATURELESS)
            previous, pose = pose, compose(key, moved)
            velocity = mean_velocity(previous, pose, scan.stamp - rows[-1][0])
        if not rows or math.dist(key, pose) > _NEW_KEY:
            key, surfaces = pose, surfaces_of(points)
        rows.append((scan.stamp, *pose))
        if recorder.follow(scan.stamp, pose):
            rested_at = scan.stamp
        if scan.stamp > rested_at + RESTING:  # the next round may find rest a little later
            break
    return np.array(rows)
