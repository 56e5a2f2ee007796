"""How far the wheels slip, and with what force the ground pushes the robot.

Planar vectors are complex numbers in the base frame: ahead + i * left.
"""

import math
from collections import deque
from dataclasses import dataclass

from ocular_safety.records.sensors import Triple

_LONGEST_GAP = 0.3  # s between two readings
_GRIPPING = 0.1  # m/s of slip below which the wheels correct the IMU
_TRUST_WHEELS = 0.3  # s in which they do
_LEARN_BIAS = 5.0  # s
_LEAST_FORCE = 0.15  # m/s²; a slide that nothing closes is the IMU's drift
_SAME_MOMENT, _TRUST_REFERENCE = 0.011, 0.3  # s, and the share of a gap that one reading closes
_STALLED = 0.3  # s


@dataclass(slots=True)
class Sample:
    stamp: float
    wheels: complex  # m/s
    turn: float  # rad/s
    wheels_turn: float  # what the wheels make of it
    slip: complex | None = None  # the wheels' velocity less the body's; None if nothing tells
    force: complex = 0j  # m/s², since the sample before
    is_measured: bool = False  # by the reference, so that the IMU's drift is out of it


class SlipTracker:
    """From the IMU, kept true by the reference odometry; from either alone; or not at all."""

    def __init__(self) -> None:
        self._wheels: deque[Sample] = deque(maxlen=64)
        self._body = self._bias = 0j
        self._closed_at = self._felt_at = -math.inf
        self._reference = -math.inf, 0j

    def on_wheels(
        self,
        stamp: float,
        wheels: Triple,
        turn: float,
        acceleration: complex | None,
        downhill: complex,
    ) -> Sample | None:
        sample = Sample(stamp, complex(*wheels[:2]), turn, wheels[2])
        before = self._wheels[-1] if self._wheels else sample
        elapsed = stamp - before.stamp
        if not 0.0 < elapsed <= _LONGEST_GAP:
            self._wheels.clear()
        self._wheels.append(sample)
        if acceleration is None or len(self._wheels) == 1:
            self._body = sample.wheels
            return None if abs(stamp - self._reference[0]) <= _LONGEST_GAP else sample
        self._felt_at, acceleration = stamp, acceleration - self._bias
        self._body += (acceleration - 1j * sample.turn * self._body) * elapsed
        slip, sample.force = sample.wheels - self._body, acceleration - downhill
        if abs(slip) < _GRIPPING:
            self._closed_at = stamp
            self._body += slip * min(elapsed / _TRUST_WHEELS, 1.0)
            self._bias -= slip / _TRUST_WHEELS * elapsed / _LEARN_BIAS
        elif (sample.force * slip.conjugate()).real > _LEAST_FORCE * abs(slip):
            self._closed_at = stamp
        elif stamp - self._closed_at > _STALLED:
            self._body, slip = sample.wheels, 0j
        sample.slip, sample.is_measured = slip, abs(stamp - self._reference[0]) <= _LONGEST_GAP
        return sample

    def on_reference(self, stamp: float, velocity: Triple, downhill: complex) -> Sample | None:
        body, (earlier, before) = complex(*velocity[:2]), self._reference
        self._reference = stamp, body
        if not self._wheels:
            return None
        nearest = min(self._wheels, key=lambda sample: abs(sample.stamp - stamp))
        if not (0.0 < stamp - earlier <= _LONGEST_GAP and abs(nearest.stamp - stamp) < 0.06):
            return None
        if abs(stamp - self._felt_at) <= _LONGEST_GAP:
            if nearest.slip is not None and abs(nearest.stamp - stamp) <= _SAME_MOMENT:
                self._body += _TRUST_REFERENCE * (body - (nearest.wheels - nearest.slip))
            return None
        force = (body - before) / (stamp - earlier) + 1j * velocity[2] * body - downhill
        slip = nearest.wheels - body
        return Sample(stamp, nearest.wheels, velocity[2], nearest.wheels_turn, slip, force, True)
