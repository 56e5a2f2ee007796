"""One track's Kalman filter, for constant velocity."""

import math

from ocular_safety.jit import Struct, kernel

BODY = 0.2  # m; the least radius, since a body overhangs its legs
_WANDER = 0.4  # m²/s³ of white acceleration
_NOISE, _CUT_NOISE = 0.06, 0.2  # m
_FIRST_SPEED = 2.0  # m/s, as a standard deviation
_SURE = 0.45  # m/s of standard deviation, below which a velocity counts as known
_UNSURE = 1.4  # m/s more, at which a region grows twice as fast
_SHRINKING = 0.95  # of a radius, for each scan


@kernel
def begin(track: Struct, blob: Struct, stamp: float) -> None:
    track.stamp, track.sightings = stamp, 1
    track.x, track.y, track.vx, track.vy, track.radius = blob.x, blob.y, 0.0, 0.0, blob.radius
    track.position_variance = (_CUT_NOISE if blob.is_cut else _NOISE) ** 2
    track.covariance, track.velocity_variance = 0.0, _FIRST_SPEED**2


@kernel
def expected(track: Struct, stamp: float) -> tuple[float, float]:
    dt = stamp - track.stamp
    return track.x + track.vx * dt, track.y + track.vy * dt


@kernel
def spread(track: Struct) -> float:
    """Above 1 in the first two scans, while the velocity is hardly known."""
    return 1.0 + max(math.sqrt(track.velocity_variance) - _SURE, 0.0) / _UNSURE


@kernel
def update(track: Struct, blob: Struct, stamp: float) -> None:
    dt, wander = stamp - track.stamp, _WANDER * (stamp - track.stamp)
    vv = track.velocity_variance
    pp = track.position_variance + dt * (2.0 * track.covariance + dt * (vv + wander / 3.0))
    pv, vv = track.covariance + dt * (vv + wander / 2.0), vv + wander
    is_partial = blob.is_cut or (blob.is_leg and track.radius > BODY)
    total = pp + (_CUT_NOISE if is_partial else _NOISE) ** 2
    x, y = expected(track, stamp)
    dx, dy = (blob.x - x) / total, (blob.y - y) / total
    track.x, track.y = x + pp * dx, y + pp * dy
    track.vx, track.vy = track.vx + pv * dx, track.vy + pv * dy
    track.position_variance, track.covariance = pp - pp * pp / total, pv - pp * pv / total
    track.velocity_variance = vv - pv * pv / total
    track.radius = max(blob.radius, _SHRINKING * track.radius)
    track.stamp, track.sightings = stamp, track.sightings + 1
