"""Measures one stop while driving.

The wheels tell when the robot responds, and the fixes how far it goes: wheels read zero in a skid.
"""

from dataclasses import dataclass

import numpy as np

from ocular_safety.planning.drive.manoeuvres import Outcome
from ocular_safety.robots.planar.poses import invert, place

_WINDOW, _RESTING = 0.65, 0.3  # s
_ONSET, _RESPONSE = 0.9, 0.8  # of the wheels' speed


@dataclass(frozen=True)
class TriedStop:
    axis: int
    speed: float
    length: float
    onset: float  # s until the wheels last had their speed
    response: float  # s until they had clearly lost some

    def __str__(self) -> str:
        way, unit = (("ahead", "m"), ("sideways", "m"), ("turning", "rad"))[self.axis]
        return f"{way} at {self.speed:.2f} {unit}/s, stopped in {self.length:.3f} {unit}"


def measure(outcome: Outcome) -> TriedStop | None:
    """None if there were too few fixes."""
    axis, zero_at = int(np.argmax(np.abs(outcome.manoeuvre.velocities[0]))), outcome.zero_at
    fixes, wheels = np.reshape(outcome.fixes, (-1, 4)), np.reshape(outcome.wheels, (-1, 4))
    fixes = fixes[fixes[:, 0] >= zero_at - _WINDOW]
    times, wheel_times = fixes[:, 0] - zero_at, wheels[:, 0] - zero_at
    before, rolling = times <= 0.0, wheels[(wheel_times <= 0.0) & (wheel_times >= -_WINDOW)]
    if before.sum() < 3 or not len(rolling) or times[-1] < wheel_times[-1] - _RESTING:
        return None
    fixes[:, 3] = np.unwrap(fixes[:, 3])
    positions = place(invert(tuple(fixes[before][-1, 1:])), fixes[:, 1:])[:, axis]
    speed, start = np.polyfit(times[before], positions[before], 1)
    end = positions[times >= times[-1] - _RESTING / 2.0].mean()
    shares = np.abs(wheels[:, 1 + axis]) / max(abs(rolling[:, 1 + axis].mean()), 1e-9)
    has_slowed = (wheel_times > 0.0) & (shares < _RESPONSE)
    if not has_slowed.any() or abs(speed) < 0.2 * np.abs(outcome.manoeuvre.velocities[0]).max():
        return None
    response = wheel_times[has_slowed][0]
    onset = wheel_times[(wheel_times < response) & (shares >= _ONSET)].max(initial=0.0)
    return TriedStop(axis, abs(float(speed)), abs(float(end - start)), onset, response)
