"""Turns a measured stop of a ground robot, with its run-up, into what the model is fitted to."""

import contextlib

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import make_smoothing_spline

from ocular_safety.arrays import Floats, interpolated
from ocular_safety.logs.measured_stops import MeasuredStop
from ocular_safety.logs.true_motion import UnmeasuredError, between, scan_odometry
from ocular_safety.robots.planar.poses import invert
from ocular_safety.training.model.drives import Drive

_LONGEST_RUN_UP = 8.0  # s
_EARLIER_COMMANDS = 2.0  # s
_LEAST_POSES = 5
# How far in time poses are smoothed, s. An IMU supplies the quick changes, so it allows more.
_ALONE, _WITH_IMU = 0.03, 0.25
_AGREEMENT = 0.015  # m or rad, root mean square


def manoeuvre(stop: MeasuredStop, floor: int) -> Drive:
    log, track = stop.log, stop.track
    start, end = _start_on_this_floor(stop), track[-1, 0]
    longer = track
    if stop.source == "reference":
        longer = between(log.reference, start, end).copy()
        longer[:, 3] = np.unwrap(longer[:, 3])
    elif stop.source == "scans":
        with contextlib.suppress(UnmeasuredError):  # the run-up may have had fewer features
            longer = scan_odometry(log, start, stop.time, end)
    if len(longer) > len(track):
        track = longer
    wheels = between(log.wheels, track[0, 0], end)
    stamps = wheels[:, 0] if len(wheels) > 1 else track[:, 0]
    commands = between(log.commands, track[0, 0] - _EARLIER_COMMANDS, end)
    velocity = _velocity(track, between(log.imu, track[0, 0] - 0.1, end + 0.1), stamps)
    encoders = wheels[:, 1:] if len(wheels) > 1 else None
    return Drive(floor, stamps, velocity, commands[:, 0], commands[:, 1:], encoders)


def _start_on_this_floor(stop: MeasuredStop) -> float:
    log, times = stop.log, [stop.began, stop.time - _LONGEST_RUN_UP]
    times += [since for since, _ in log.floors if since < stop.time]
    for sight in log.sights:
        if times[1] < sight.stamp < stop.time and sight.cells.size:
            x, y = (int(value / sight.cell_size) for value in invert(sight.grid_pose)[:2])
            stretch = sight.cells[x, y]
            if 0 < stretch <= len(log.labels) and log.labels[stretch - 1] != stop.label:
                times.append(sight.stamp + 0.5)
    return max(times)


def _velocity(track: Floats, imu: Floats, stamps: Floats) -> Floats:
    """In the robot's frame: a smoothing spline through what an IMU leaves unexplained."""
    times, poses = track[:, 0] - stamps[0], track[:, 1:]
    at, interval = stamps - stamps[0], np.diff(times).mean()
    heading = np.exp(1j * np.interp(at, times, poses[:, 2]))
    rates = interpolated(at, times, np.gradient(poses, times, axis=0))
    if len(times) >= _LEAST_POSES:
        spline = make_smoothing_spline(times, poses, lam=_ALONE**4 / interval)
        rates = spline(at, 1)
    if min(len(times), len(imu)) >= _LEAST_POSES:
        felt = imu[:, 0] - stamps[0]
        force = (imu[:, 1] + 1j * imu[:, 2]) * np.exp(1j * np.interp(felt, times, poses[:, 2]))
        gained = cumulative_trapezoid(force, felt, initial=0.0)
        felt_rates = np.column_stack([gained.real, gained.imag, imu[:, 3]])
        moved = cumulative_trapezoid(felt_rates, felt, axis=0, initial=0.0)
        left = poses - interpolated(times, felt, moved)
        spline = make_smoothing_spline(times, left, lam=_WITH_IMU**4 / interval)
        if np.sqrt(np.mean((spline(times) - left) ** 2)) < _AGREEMENT:
            rates = spline(at, 1) + interpolated(at, felt, felt_rates)
    body = (rates[:, 0] + 1j * rates[:, 1]) / heading
    return np.column_stack([body.real, body.imag, rates[:, 2]])
