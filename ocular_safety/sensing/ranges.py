"""Cleans the ranges of one scan."""

import math

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.shape import misses_box, signed_distance
from ocular_safety.sensing.beams import AHEAD, LEFT, RANGE, SCRATCH, TOO_CLOSE
from ocular_safety.sensing.obstacles import open_view, store_beams

_BODY_NOISE = 0.01  # m
_WINDOW = 0.04  # m of arc on each side
_LEAST_JUMP = 0.02  # m
_NOISE_STEP = 0.002  # m


@kernel
def is_body(shape: Struct, x: float, y: float) -> bool:
    is_near = not misses_box(shape, x, y, x, y, _BODY_NOISE)
    return is_near and signed_distance(shape, x, y) < _BODY_NOISE


@kernel
def _classify(shape: Struct, sensor: Struct, raw: Floats, beams: Floats) -> int:
    """Reads each beam by REP 117, and counts those that are valid."""
    valid, ranges = 0, beams[RANGE]
    for beam in range(len(raw)):
        reading = raw[beam]
        if reading > sensor.range_max or (sensor.invalid_is_free and not abs(reading) > 0.0):
            ranges[beam] = math.inf
        elif reading >= sensor.range_min and reading > 0.0:
            ranges[beam] = reading
        else:
            ranges[beam] = TOO_CLOSE if reading == -math.inf else math.nan
        valid += ranges[beam] >= 0.0
    if sensor.sees_body or sensor.drop_within > 0.0:
        for beam in range(len(raw)):
            reading = ranges[beam]
            x, y = sensor.x + reading * beams[AHEAD, beam], sensor.y + reading * beams[LEFT, beam]
            if reading < sensor.drop_within or (
                sensor.sees_body and reading < math.inf and is_body(shape, x, y)
            ):
                ranges[beam] = math.nan
    return valid


@kernel
def _noise(ranges: Floats, farthest: float, counts: Integers) -> float:
    """The standard deviation of nearby returns, from the median of their second differences."""
    counts[:], total = 0, 0
    for beam in range(1, len(ranges) - 1):
        difference = abs(ranges[beam - 1] - 2.0 * ranges[beam] + ranges[beam + 1])
        if ranges[beam] < farthest and difference < math.inf:
            counts[np.uint32(min(difference * (1.0 / _NOISE_STEP), len(counts) - 1.0))] += 1
            total += 1
    step = below = 0
    while 2 * (below + counts[step]) < total:
        below += counts[step]
        step += 1
    return (step + 0.5) * _NOISE_STEP / (0.6745 * math.sqrt(6.0))


@kernel
def _smooth_surface(ranges: Floats, sums: Floats, jump: float, farthest: float, most: float) -> int:
    """Smooths the surface that the first beam hits, and returns its number of beams."""
    count, total, previous = 0, 0.0, ranges[0]
    near_from, near_until = len(ranges), 0  # only there does a window hold several beams
    for beam in range(len(ranges)):
        if not abs(ranges[beam] - previous) <= jump:
            break
        sums[beam], previous = total, ranges[beam]
        count, total = beam + 1, total + previous
        if previous < farthest:
            near_from, near_until = min(near_from, beam), count
    sums[count] = total
    for beam in range(max(near_from, 0), near_until):
        reading = ranges[beam]
        reach = farthest / reading if reading > TOO_CLOSE else 0.0
        half = int(min(reach, beam, count - 1 - beam))
        mean = (sums[np.uintp(beam + half + 1)] - sums[np.uintp(beam - half)]) / (2 * half + 1)
        ranges[beam] = min(mean, reading + most) if half > 0 else reading
    return count


@kernel
def _smooth(ranges: Floats, sensor: Struct, sums: Floats) -> float:
    """Averages each return with its neighbours on the same surface, and returns the noise.

    No return is moved away by more than its noise explains, so corners and thin poles stay.
    """
    farthest = _WINDOW / sensor.increment
    noise = _noise(ranges, farthest, sensor.noise_counts)
    jump = _LEAST_JUMP + 6.0 * noise
    first = 0
    while first < len(ranges):
        end = first + 1
        if TOO_CLOSE < ranges[first] < math.inf:
            end = first + _smooth_surface(ranges[first:], sums, jump, farthest, 3.0 * noise)
        first = end
    return noise


@lean_kernel
def read_scan(
    states: Structs,
    sources: Structs,
    sensors: Structs,
    raw: Floats,
    beams: Floats,
    beam_at_bearing: Integers,
    stamp: float,
    start: Triple,
    end: Triple,
) -> float:
    """Returns the scan's noise, or NaN if no beam is valid."""
    shape, sensor = states[0].shape, sensors[0]
    if _classify(shape, sensor, raw, beams) == 0:
        return math.nan
    noise = _smooth(beams[RANGE, : len(raw)], sensor, beams[SCRATCH])
    open_view(sources[sensor.number], sensor, stamp, start)
    store_beams(shape, sources[sensor.number], sensor, beams, beam_at_bearing, start, end)
    return noise
