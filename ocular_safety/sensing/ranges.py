"""Cleans the ranges of one scan."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import kernel

TOO_CLOSE = 0.0
_WINDOW = 0.04  # m of arc on each side
_LEAST_JUMP = 0.02  # m
_NOISE_STEP = 0.002  # m
_NOISE_STEPS = 128


@kernel
def classify(raw: Floats, range_min: float, range_max: float, ranges: Floats) -> int:
    """REP 117: a return, TOO_CLOSE, infinity for no return, or NaN. Counts those that are valid."""
    valid = 0
    for beam in range(len(raw)):
        reading = raw[beam]
        if reading > range_max:
            ranges[beam] = math.inf
        elif reading >= range_min and reading > 0.0:
            ranges[beam] = reading
        else:
            ranges[beam] = TOO_CLOSE if reading == -math.inf else math.nan
        valid += ranges[beam] >= 0.0
    return valid


@kernel
def _noise(ranges: Floats, farthest: float) -> float:
    """The standard deviation of nearby returns, from the median of their second differences."""
    counts = np.zeros(_NOISE_STEPS, np.int32)
    total = 0
    for beam in range(1, len(ranges) - 1):
        difference = abs(ranges[beam - 1] - 2.0 * ranges[beam] + ranges[beam + 1])
        if ranges[beam] < farthest and difference < math.inf:
            counts[int(min(difference / _NOISE_STEP, _NOISE_STEPS - 1))] += 1
            total += 1
    step = below = 0
    while 2 * (below + counts[step]) < total:
        below += counts[step]
        step += 1
    return (step + 0.5) * _NOISE_STEP / (0.6745 * math.sqrt(6.0))


@kernel
def smooth(ranges: Floats, increment: float, sums: Floats) -> None:
    """Averages each return with its neighbours on the same surface.

    No return is moved away by more than its noise explains, so corners and thin poles stay.
    """
    farthest = _WINDOW / increment
    noise = _noise(ranges, farthest)
    jump = _LEAST_JUMP + 6.0 * noise
    first = 0
    while first < len(ranges):
        end = first + 1
        if TOO_CLOSE < ranges[first] < math.inf:
            sums[first], sums[end] = 0.0, ranges[first]
            while end < len(ranges) and abs(ranges[end] - ranges[end - 1]) <= jump:
                sums[end + 1] = sums[end] + ranges[end]
                end += 1
            for beam in range(first + 1, end - 1):
                if TOO_CLOSE < ranges[beam] < farthest:
                    half = int(min(farthest / ranges[beam], beam - first, end - 1 - beam))
                    mean = (sums[beam + half + 1] - sums[beam - half]) / (2 * half + 1)
                    ranges[beam] = min(mean, ranges[beam] + 3.0 * noise)
        first = end
