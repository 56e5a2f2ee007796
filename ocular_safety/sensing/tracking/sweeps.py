"""The last few scans, and where each was taken. `past` holds their ranges as [sweep][beam]."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.shape import into, norm, out_of, set_pose
from ocular_safety.robots.planar.sight import bearing_to
from ocular_safety.sensing.beams import AHEAD, LEFT, RANGE
from ocular_safety.sensing.tracking.layout import SWEEPS

_LEAST_INTERVAL, _LONGEST_INTERVAL = 0.07, 1.0  # s


@kernel
def placed(sweep: Struct, share: float, x: float, y: float) -> tuple[float, float]:
    """A point in the base frame, seen after `share` of the sweep."""
    (x0, y0), (x1, y1) = out_of(sweep.start, x, y), out_of(sweep.end, x, y)
    return x0 + share * (x1 - x0), y0 + share * (y1 - y0)


@kernel
def hit(
    sweep: Struct, sensor: Struct, beams: Floats, beam: int, distance: float
) -> tuple[float, float]:
    x, y = sensor.x + distance * beams[AHEAD, beam], sensor.y + distance * beams[LEFT, beam]
    return placed(sweep, beam / (beams.shape[1] - 1), x, y)


@kernel
def beam_towards(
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
def _carry(pose: Struct, previous: Struct, origin: Struct, measured: Struct) -> None:
    """Sets `pose` to be to `previous` as `measured` is to `origin`."""
    x, y = into(origin, measured.x, measured.y)
    pose.x, pose.y = out_of(previous, x, y)
    cos = origin.cos * measured.cos + origin.sin * measured.sin
    sin = origin.cos * measured.sin - origin.sin * measured.cos
    cos, sin = previous.cos * cos - previous.sin * sin, previous.sin * cos + previous.cos * sin
    pose.cos, pose.sin = cos / norm(cos, sin), sin / norm(cos, sin)


@kernel
def remember(
    tracker: Struct, beams: Floats, past: Floats, stamp: float, start: Triple, end: Triple
) -> bool:
    """Adds a sweep where odometry puts it. False for one that follows the last too closely."""
    slot, before = tracker.sweep_count % SWEEPS, (tracker.sweep_count - 1) % SWEEPS
    sweep, previous = tracker.sweeps[slot], tracker.sweeps[before]
    measured, origin = tracker.by_odometry[slot], tracker.by_odometry[before].start
    if tracker.sweep_count > 0 and stamp - previous.stamp < _LEAST_INTERVAL:
        return False
    if tracker.sweep_count == 0 or stamp - previous.stamp > _LONGEST_INTERVAL:
        tracker.oldest, tracker.track_count = tracker.sweep_count, 0
        tracker.walker_at = -math.inf
        set_pose(previous.start, start[0], start[1], start[2])
        set_pose(origin, start[0], start[1], start[2])
    sweep.stamp = stamp
    sweep.is_skewed = measured.is_skewed = start != end
    set_pose(measured.start, start[0], start[1], start[2])
    set_pose(measured.end, end[0], end[1], end[2])
    _carry(sweep.start, previous.start, origin, measured.start)
    _carry(sweep.end, previous.start, origin, measured.end)
    count, ranges = past.shape[1], past[slot]
    for beam in range(count):
        ranges[beam] = beams[RANGE, beam]
    tracker.sweep_count += 1
    return True
