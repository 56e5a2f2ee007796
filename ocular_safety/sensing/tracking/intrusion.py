"""Whether a blob stands where earlier scans saw nothing, as only a thing that has moved can."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.robots.planar.shape import norm
from ocular_safety.sensing.beams import RANGE
from ocular_safety.sensing.tracking.blobs import wrapped
from ocular_safety.sensing.tracking.layout import SWEEPS
from ocular_safety.sensing.tracking.sweeps import beam_towards, hit

_INTRUSION = 0.12  # m in front of all that an earlier scan showed there
_SIDE = 0.05  # m
_TIMING = 0.25  # of the turn between two scans, by which stamps that are off may blur a bearing
_SLIP = 0.1  # of the turn since a scan, by which its bearings may be off
_PASSING = 2  # scans for which someone else may have taken the place
_WEAK_ERROR = 0.1  # of a range

_UNKNOWN, _FREE, _TAKEN = range(3)


@kernel
def _seen(
    tracker: Struct, sensor: Struct, ranges: Floats, beam: int, distance: float, blur: float
) -> int:
    """What one scan showed at that distance, on a beam and on those that it may be mistaken for.

    No return means nothing from a scanner that leaves holes in walls, or that reports a failure in
    the same way. Next to such a hole its returns are weak, and far less exact.
    """
    count, angle = len(ranges), _SIDE / distance + math.pi / BEARINGS + blur
    side = int(min(angle / sensor.increment, count / 8.0)) + 1
    is_in_view = beam >= 0 and (sensor.is_circle or side <= beam < count - side)
    if not (is_in_view and distance + _INTRUSION < sensor.range_max):
        return _UNKNOWN
    trusts_silence = tracker.distrust == 0 and not sensor.invalid_is_free
    is_far_beyond = (1.0 + _WEAK_ERROR) * distance + _INTRUSION < ranges[beam] < math.inf
    verdict = _FREE
    for other in range(beam - side, beam + side + 1):
        beyond = ranges[wrapped(other, count)] - distance
        if abs(beyond) <= _INTRUSION:
            return _TAKEN
        if not (beyond > 0.0 and (beyond < math.inf or trusts_silence or is_far_beyond)):
            verdict = _UNKNOWN
    return verdict


@kernel
def _turned(first: Struct, second: Struct) -> float:
    return norm(first.start.cos - second.start.cos, first.start.sin - second.start.sin)


@kernel
def _was_free(
    tracker: Struct,
    sensor: Struct,
    beams: Floats,
    beam_at: Integers,
    past: Floats,
    own: int,
    may_flicker: bool,
) -> bool:
    """Whether an earlier scan saw straight through the place that a beam hits now.

    If it `may_flicker`, a place that was taken, free and taken again does not count.
    It must have been free by the walls and by odometry alike, since either can be wrong.
    """
    count, newest = past.shape[1], tracker.sweep_count - 1
    now, distance = tracker.sweeps[newest % SWEEPS], beams[RANGE, own]
    x, y = hit(now, sensor, beams, own, distance)
    u, v = hit(tracker.by_odometry[newest % SWEEPS], sensor, beams, own, distance)
    mistiming = _TIMING * _turned(now, tracker.sweeps[(newest - 1) % SWEEPS])
    taken = 0
    for number in range(max(tracker.oldest, newest + 1 - SWEEPS), newest):
        sweep, ranges = tracker.sweeps[number % SWEEPS], past[number % SWEEPS]
        beam, distance = beam_towards(sweep, sensor, count, beam_at, x, y)
        blur = mistiming + _SLIP * _turned(now, sweep)
        seen = _seen(tracker, sensor, ranges, beam, distance, blur)
        taken += seen == _TAKEN
        if taken > (0 if may_flicker else _PASSING):
            return False
        if seen == _FREE:
            sweep = tracker.by_odometry[number % SWEEPS]
            beam, distance = beam_towards(sweep, sensor, count, beam_at, u, v)
            if _seen(tracker, sensor, ranges, beam, distance, blur) == _FREE:
                return True
    return False


@kernel
def intrudes(
    tracker: Struct,
    sensor: Struct,
    beams: Floats,
    beam_at: Integers,
    past: Floats,
    blob: Struct,
    may_flicker: bool,
) -> bool:
    """Whether the middle or an end of the blob stands in space that was free."""
    newest = tracker.sweeps[(tracker.sweep_count - 1) % SWEEPS]
    for part in (blob.first, (blob.first + blob.last) // 2, blob.last):
        own = wrapped(part, past.shape[1])
        x, y = hit(newest, sensor, beams, own, beams[RANGE, own])
        is_own = norm(x - blob.x, y - blob.y) < blob.radius + _SIDE  # or else a dropout
        if is_own and _was_free(tracker, sensor, beams, beam_at, past, own, may_flicker):
            return True
    return False
