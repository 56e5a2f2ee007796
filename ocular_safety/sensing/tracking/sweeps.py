"""Compares a scan with earlier ones, whose ranges `past` holds as [sweep][beam]."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.robots.planar.shape import into, norm, out_of
from ocular_safety.robots.planar.sight import bearing_to
from ocular_safety.sensing.beams import AHEAD, LEFT, RANGE
from ocular_safety.sensing.tracking.blobs import wrapped
from ocular_safety.sensing.tracking.layout import SWEEPS

_BASELINE = 0.15  # m of wall to either side that give its direction
_FLATNESS = 0.05  # m
_TOLERANCES = 0.3, 0.1, 0.05, 0.05  # m, for each round of the alignment
_SETTLED = 0.015  # m of correction
_LEAST_ANCHORS = 6
_ASTRAY = 0.1  # m
_INTRUSION = 0.12  # m in front of all that an earlier scan showed there
_SIDE = 0.05  # m
_TIMING = 0.25  # of the turn between two scans, by which stamps that are off may blur a bearing


@kernel
def placed(sweep: Struct, share: float, x: float, y: float) -> tuple[float, float]:
    """A point in the base frame, seen after `share` of the sweep."""
    (x0, y0), (x1, y1) = out_of(sweep.start, x, y), out_of(sweep.end, x, y)
    return x0 + share * (x1 - x0), y0 + share * (y1 - y0)


@kernel
def _hit(
    sweep: Struct, sensor: Struct, beams: Floats, beam: int, distance: float
) -> tuple[float, float]:
    x, y = sensor.x + distance * beams[AHEAD, beam], sensor.y + distance * beams[LEFT, beam]
    return placed(sweep, beam / (beams.shape[1] - 1), x, y)


@kernel
def _beam_towards(
    sweep: Struct, sensor: Struct, count: int, beam_at: Integers, x: float, y: float
) -> tuple[int, float]:
    """The beam that passed nearest to a point, or -1, and the point's distance."""
    (x0, y0), (x1, y1) = into(sweep.start, x, y), into(sweep.end, x, y)
    beam = count // 2
    for _ in range(1 + sweep.is_skewed):
        share = beam / count
        x, y = x0 + share * (x1 - x0) - sensor.x, y0 + share * (y1 - y0) - sensor.y
        beam = beam_at[bearing_to(x, y)]
    return beam, norm(x, y)


@kernel
def _turn_about(pose: Struct, x: float, y: float, step: tuple[float, float, float]) -> None:
    cos, sin, dx, dy = math.cos(step[2]), math.sin(step[2]), pose.x - x, pose.y - y
    pose.x, pose.y = x + step[0] + cos * dx - sin * dy, y + step[1] + sin * dx + cos * dy
    pose.cos, pose.sin = cos * pose.cos - sin * pose.sin, sin * pose.cos + cos * pose.sin


@kernel
def align(tracker: Struct, sensor: Struct, beams: Floats, beam_at: Integers, past: Floats) -> bool:
    """Moves the newest sweep until its walls lie on the last one's. False if they will not.

    Damped Gauss-Newton on point-to-line distances, so odometry decides what the walls leave open.
    """
    newest, before = (tracker.sweep_count - 1) % SWEEPS, (tracker.sweep_count - 2) % SWEEPS
    sweep, old, ranges, count = (
        tracker.sweeps[newest],
        tracker.sweeps[before],
        past[before],
        past.shape[1],
    )
    matched = astray = 0
    for tolerance in _TOLERANCES:
        centre_x, centre_y = sweep.start.x, sweep.start.y
        xx = yy = tt = 0.5
        xy = xt = yt = gx = gy = gt = 0.0
        matched = astray = 0
        for anchor in tracker.anchors[: tracker.anchor_count]:
            x, y = _hit(sweep, sensor, beams, anchor, beams[RANGE, anchor])
            beam, distance = _beam_towards(old, sensor, count, beam_at, x, y)
            if beam < 0 or not distance < math.inf:
                continue
            apart = int(min(_BASELINE / (distance * sensor.increment), count / 8.0)) + 1
            right, left = wrapped(beam - apart, count), wrapped(beam + apart, count)
            x0, y0 = _hit(old, sensor, beams, right, ranges[right])
            x1, y1 = _hit(old, sensor, beams, beam, ranges[beam])
            x2, y2 = _hit(old, sensor, beams, left, ranges[left])
            length = norm(x2 - x0, y2 - y0)
            nx, ny = (y0 - y2) / length, (x2 - x0) / length
            error = nx * (x1 - x) + ny * (y1 - y)
            is_flat = abs(nx * (x1 - x0) + ny * (y1 - y0)) < _FLATNESS
            if not (is_flat and max(length / 4.0, abs(error)) < 0.3 + 0.1 * distance):
                continue
            matched, astray = matched + 1, astray + (abs(error) > _ASTRAY)
            weight = 1.0 / (1.0 + (error / tolerance) ** 2)
            nt = ny * (x - centre_x) - nx * (y - centre_y)
            xx, yy, tt = xx + weight * nx * nx, yy + weight * ny * ny, tt + weight * nt * nt
            xy, xt, yt = xy + weight * nx * ny, xt + weight * nx * nt, yt + weight * ny * nt
            gx, gy, gt = (
                gx + weight * error * nx,
                gy + weight * error * ny,
                gt + weight * error * nt,
            )
        if matched < _LEAST_ANCHORS:
            return True
        # The turn is eliminated, which leaves two equations for the shift.
        a, b, c = xx - xt * xt / tt, xy - xt * yt / tt, yy - yt * yt / tt
        u, v = gx - xt * gt / tt, gy - yt * gt / tt
        dx, dy = (c * u - b * v) / (a * c - b * b), (a * v - b * u) / (a * c - b * b)
        step = dx, dy, (gt - xt * dx - yt * dy) / tt
        _turn_about(sweep.start, centre_x, centre_y, step)
        _turn_about(sweep.end, centre_x, centre_y, step)
        if norm(dx, dy) + 3.0 * abs(step[2]) < _SETTLED and 3 * astray <= matched:
            break
    return 3 * astray <= matched


@kernel
def _saw_through(sensor: Struct, ranges: Floats, beam: int, distance: float, blur: float) -> bool:
    count, angle = len(ranges), _SIDE / distance + math.pi / BEARINGS + blur
    side = int(min(angle / sensor.increment, count / 8.0)) + 1
    is_in_view = beam >= 0 and (sensor.is_circle or side <= beam < count - side)
    if not (is_in_view and distance + _INTRUSION < sensor.range_max):
        return False
    for other in range(beam - side, beam + side + 1):
        if not ranges[wrapped(other, count)] > distance + _INTRUSION:
            return False
    return True


@kernel
def _was_free(
    tracker: Struct, sensor: Struct, beams: Floats, beam_at: Integers, past: Floats, own: int
) -> bool:
    """Whether earlier scans saw straight through the place that a beam hits now.

    That must hold by the walls and by odometry alike, since either can be wrong. No return means
    nothing from a scanner that leaves holes in walls, or that reports a failure in the same way.
    """
    count, newest = past.shape[1], tracker.sweep_count - 1
    now, distance = tracker.sweeps[newest % SWEEPS], beams[RANGE, own]
    x, y = _hit(now, sensor, beams, own, distance)
    u, v = _hit(tracker.by_odometry[newest % SWEEPS], sensor, beams, own, distance)
    before = tracker.sweeps[(newest - 1) % SWEEPS].start
    blur = _TIMING * norm(now.start.cos - before.cos, now.start.sin - before.sin)
    trusts_silence = tracker.distrust == 0 and not sensor.invalid_is_free
    for number in range(max(tracker.oldest, newest + 1 - SWEEPS), newest):
        sweep, ranges = tracker.sweeps[number % SWEEPS], past[number % SWEEPS]
        beam, distance = _beam_towards(sweep, sensor, count, beam_at, x, y)
        is_trusted = trusts_silence or ranges[beam] < math.inf
        if is_trusted and _saw_through(sensor, ranges, beam, distance, blur):
            sweep = tracker.by_odometry[number % SWEEPS]
            beam, distance = _beam_towards(sweep, sensor, count, beam_at, u, v)
            if _saw_through(sensor, ranges, beam, distance, blur):
                return True
    return False


@kernel
def intrudes(
    tracker: Struct, sensor: Struct, beams: Floats, beam_at: Integers, past: Floats, blob: Struct
) -> bool:
    """Whether the middle or an end of the blob stands in space that was free."""
    newest = tracker.sweeps[(tracker.sweep_count - 1) % SWEEPS]
    for part in (blob.first, (blob.first + blob.last) // 2, blob.last):
        own = wrapped(part, past.shape[1])
        x, y = _hit(newest, sensor, beams, own, beams[RANGE, own])
        is_own = norm(x - blob.x, y - blob.y) < blob.radius + _SIDE  # or else a dropout
        if is_own and _was_free(tracker, sensor, beams, beam_at, past, own):
            return True
    return False
