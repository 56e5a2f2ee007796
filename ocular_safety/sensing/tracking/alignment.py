"""Moves the newest sweep until what stands lies where it lay before, however odometry errs.

Both fits are damped, robust least squares for a shift and a turn about the robot. The walls decide
first, posts decide what the walls leave open, and odometry decides the rest.
"""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.crowd import STANDING
from ocular_safety.robots.planar.shape import norm
from ocular_safety.sensing.beams import RANGE
from ocular_safety.sensing.tracking.blobs import wrapped
from ocular_safety.sensing.tracking.layout import SWEEPS
from ocular_safety.sensing.tracking.sweeps import beam_towards, hit

# The normal equations: xx, yy, tt, xy, xt, yt of the matrix, and x, y, t of the right side.
Fit = tuple[float, float, float, float, float, float, float, float, float]
ODOMETRY: Fit = 0.5, 0.5, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0

_BASELINE = 0.15  # m of wall to either side that give its direction
_FLATNESS = 0.05  # m
_WALL_TOLERANCES = 0.3, 0.1, 0.05, 0.05  # m, for each round
_POST_TOLERANCES = 0.1, 0.04, 0.02
_SETTLED = 0.015  # m of correction
_LEAST_ANCHORS, _LEAST_POSTS = 6, 4
_GLANCE = 10  # anchors in the first round, at least; it is the only one while odometry is right
_ASTRAY = 0.1  # m
_FIRM = 2.0  # anchors' worth across the walls' weakest direction, with which no posts are needed
_POST_SIGHTINGS = 3
_POST_WEIGHT, _CUT_WEIGHT = 1.0, 0.3  # of an anchor's
_SPREAD = 1.0  # by which the sum of the directions to the posts is shorter than their number


@kernel
def _pulled(fit: Fit, weight: float, row: Triple, error: float) -> Fit:
    (xx, yy, tt, xy, xt, yt, gx, gy, gt), (x, y, t) = fit, row
    a, b, c = weight * x, weight * y, weight * t
    return (
        *(xx + a * x, yy + b * y, tt + c * t),
        *(xy + a * y, xt + a * t, yt + b * t),
        *(gx + a * error, gy + b * error, gt + c * error),
    )


@kernel
def _shift_matrix(fit: Fit) -> Triple:
    """xx, xy and yy once the turn is eliminated."""
    xx, yy, tt, xy, xt, yt, _, _, _ = fit
    return xx - xt * xt / tt, xy - xt * yt / tt, yy - yt * yt / tt


@kernel
def _solved(fit: Fit) -> Triple:
    (_, _, tt, _, xt, yt, gx, gy, gt), (a, b, c) = fit, _shift_matrix(fit)
    u, v = gx - xt * gt / tt, gy - yt * gt / tt
    dx, dy = (c * u - b * v) / (a * c - b * b), (a * v - b * u) / (a * c - b * b)
    return dx, dy, (gt - xt * dx - yt * dy) / tt


@kernel
def _move(sweep: Struct, step: Triple) -> None:
    cos, sin, x, y = math.cos(step[2]), math.sin(step[2]), sweep.start.x, sweep.start.y
    for pose in (sweep.start, sweep.end):
        dx, dy = pose.x - x, pose.y - y
        pose.x, pose.y = x + step[0] + cos * dx - sin * dy, y + step[1] + sin * dx + cos * dy
        pose.cos, pose.sin = cos * pose.cos - sin * pose.sin, sin * pose.cos + cos * pose.sin


@kernel
def align_walls(
    tracker: Struct, sensor: Struct, beams: Floats, beam_at: Integers, past: Floats
) -> tuple[Fit, bool]:
    """By distances from points to the last scan's lines. False if the walls will not match."""
    newest, before = (tracker.sweep_count - 1) % SWEEPS, (tracker.sweep_count - 2) % SWEEPS
    sweep, old, count = tracker.sweeps[newest], tracker.sweeps[before], past.shape[1]
    fit, matched, astray = ODOMETRY, 0, 0
    stride = max(tracker.anchor_count // _GLANCE, 1)
    for tolerance in _WALL_TOLERANCES:
        fit, matched, astray = ODOMETRY, 0, 0
        for anchor in tracker.anchors[: tracker.anchor_count : stride]:
            x, y = hit(sweep, sensor, beams, anchor, beams[RANGE, anchor])
            beam, distance = beam_towards(old, sensor, count, beam_at, x, y)
            if beam < 0 or not distance < math.inf:
                continue
            apart = int(min(_BASELINE / (distance * sensor.increment), count / 8.0)) + 1
            right, left = wrapped(beam - apart, count), wrapped(beam + apart, count)
            x0, y0 = hit(old, sensor, beams, right, past[before, right])
            x1, y1 = hit(old, sensor, beams, beam, past[before, beam])
            x2, y2 = hit(old, sensor, beams, left, past[before, left])
            length = norm(x2 - x0, y2 - y0)
            nx, ny = (y0 - y2) / length, (x2 - x0) / length
            error = nx * (x1 - x) + ny * (y1 - y)
            is_flat = abs(nx * (x1 - x0) + ny * (y1 - y0)) < _FLATNESS
            if is_flat and max(length / 4.0, abs(error)) < 0.3 + 0.1 * distance:
                matched, astray = matched + 1, astray + (abs(error) > _ASTRAY)
                row = nx, ny, ny * (x - sweep.start.x) - nx * (y - sweep.start.y)
                fit = _pulled(fit, 1.0 / (1.0 + (error / tolerance) ** 2), row, error)
        is_glance, stride = stride > 1, 1
        if matched < _LEAST_ANCHORS:
            if is_glance:
                continue
            return ODOMETRY, True
        step = _solved(fit)
        _move(sweep, step)
        if norm(step[0], step[1]) + 3.0 * abs(step[2]) < _SETTLED and 3 * astray <= matched:
            break
    return (*fit[:6], 0.0, 0.0, 0.0), 3 * astray <= matched


@kernel
def _is_post(tracker: Struct, blob: Struct) -> bool:
    track = tracker.tracks[blob.track]
    is_known = blob.track >= 0 and track.sightings >= _POST_SIGHTINGS
    return bool(is_known and track.vx**2 + track.vy**2 <= STANDING**2)


@kernel
def _is_among_posts(tracker: Struct, pose: Struct) -> bool:
    """A group on one side could be people who set off together, and must not pass for a skid."""
    count, x, y = 0, 0.0, 0.0
    for blob in tracker.blobs[: tracker.blob_count]:
        if _is_post(tracker, blob):
            distance = norm(blob.x - pose.x, blob.y - pose.y)
            count, x, y = (
                count + 1,
                x + (blob.x - pose.x) / distance,
                y + (blob.y - pose.y) / distance,
            )
    return count >= _LEAST_POSTS and count - norm(x, y) > _SPREAD


@kernel
def align_posts(tracker: Struct, walls: Fit) -> None:
    """By distances from blobs to their tracks, where those stand. The blobs move too."""
    sweep, (a, b, c) = tracker.sweeps[(tracker.sweep_count - 1) % SWEEPS], _shift_matrix(walls)
    if (a + c) / 2.0 - norm((a - c) / 2.0, b) > _FIRM or not _is_among_posts(tracker, sweep.start):
        return
    dx = dy = turn = 0.0
    for tolerance in _POST_TOLERANCES:
        fit = walls
        for blob in tracker.blobs[: tracker.blob_count]:
            if _is_post(tracker, blob):
                track = tracker.tracks[blob.track]
                x, y = blob.x - sweep.start.x, blob.y - sweep.start.y
                error_x, error_y = track.x - blob.x, track.y - blob.y
                left = (error_x - dx + turn * y) ** 2 + (error_y - dy - turn * x) ** 2
                weight = (_CUT_WEIGHT if blob.is_cut else _POST_WEIGHT) / (1 + left / tolerance**2)
                fit = _pulled(fit, weight, (1.0, 0.0, -y), error_x)
                fit = _pulled(fit, weight, (0.0, 1.0, x), error_y)
        dx, dy, turn = _solved(fit)
    for blob in tracker.blobs[: tracker.blob_count]:
        x, y = blob.x - sweep.start.x, blob.y - sweep.start.y
        blob.x, blob.y = blob.x + dx - turn * y, blob.y + dy + turn * x
    _move(sweep, (dx, dy, turn))
