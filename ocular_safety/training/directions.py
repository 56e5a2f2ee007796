"""Says when a log's fast stops keep to a few directions."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.integrate import cumulative_trapezoid

from ocular_safety.arrays import Floats
from ocular_safety.calibration.recorder import RESTING
from ocular_safety.logs.measured_stops import MeasuredStop
from ocular_safety.logs.true_motion import between

_FAST = 0.8  # of the log's fastest stop
_LEAST_STOPS = 10
_WIDE = 135.0  # of 180 degrees, as forwards and backwards share a line


def narrow_directions(stops: Sequence[MeasuredStop]) -> list[str]:
    """A sentence for each such log. Two logs need not share a frame, so each is judged alone."""
    by_log, notes = defaultdict(list), []
    for stop in stops:
        by_log[id(stop.log)].append(stop)
    for own in by_log.values():
        vx, vy = np.array([stop.velocity[:2] for stop in own]).T
        speeds = np.hypot(vx, vy)
        is_fast = speeds >= _FAST * speeds.max()
        if is_fast.sum() < _LEAST_STOPS or (headings := _headings(own)) is None:
            continue
        lines = np.sort((headings + np.arctan2(vy, vx))[is_fast] % math.pi)
        span = 180.0 - math.degrees(np.diff(lines, append=lines[0] + math.pi).max())
        if span < _WIDE:
            notes.append(
                f"{own[0].log.name}: its stops from {speeds[is_fast].min():.1f} m/s or more span "
                f"about {span:.0f} of 180 degrees of heading, and on a floor with a grain or a "
                "slope the robot may slide further in other directions"
            )
    return notes


def _headings(stops: Sequence[MeasuredStop]) -> Floats | None:
    """At each zero of one log: by its reference, or else its gyro less what that reads at rest."""
    log, times = stops[0].log, [stop.time for stop in stops]
    if len(log.reference):
        return np.interp(times, log.reference[:, 0], np.unwrap(log.reference[:, 3]))
    ends = [stop.track[-1, 0] for stop in stops]
    at_rest = np.concatenate([between(log.imu, end - RESTING / 2.0, end)[:, 3] for end in ends])
    if not at_rest.size:
        return None
    turned = cumulative_trapezoid(log.imu[:, 3] - np.median(at_rest), log.imu[:, 0], initial=0.0)
    return np.asarray(np.interp(times, log.imu[:, 0], turned))
