"""Finds abrupt stops in the commands sent to an arm, measures them, and scores them."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.calibration.scoring import Scored
from ocular_safety.dynamics.features import entry_features
from ocular_safety.records.joints import JointMotion
from ocular_safety.records.knowledge import CompactModel
from ocular_safety.records.motion import Stop
from ocular_safety.robots.arm.stops import stop_score

_LEAST_SHARE = 0.25  # of some joint's top speed
_UP_TO_SPEED = 0.1  # of the top speed, between a joint and its command
_AT_REST, _RESTING = 0.01, 0.05  # of the top speed, s
_LONGEST_GAP, _LONGEST_STOP = 0.1, 10.0  # s


class ArmStopRecorder:
    """`stretch` and `encoding` are the caller's to keep up to date."""

    def __init__(self, top_speeds: tuple[float, ...]) -> None:
        self.stretch, self.encoding = 0, np.zeros(1)
        self._top = np.array(top_speeds)
        self._command: Floats = np.zeros_like(self._top)
        self._latest: JointMotion | None = None
        self._stop: Stop | None = None
        self._path: list[Floats] = []
        self._zero_at = self._moved_at = 0.0

    def on_command(self, now: float, velocity: Floats) -> None:
        before, self._command, latest = self._command, velocity, self._latest
        if velocity.any():
            self._stop = None
        elif before.any() and latest and abs(now - latest.stamp) <= _LONGEST_GAP:
            position, speed = latest.values
            is_steady = (np.abs(speed - before) <= _UP_TO_SPEED * self._top).all()
            if is_steady and (np.abs(speed) >= _LEAST_SHARE * self._top).any():
                self._stop = Stop(speed, np.zeros(0), self.stretch, self.encoding)
                self._path = [position + (now - latest.stamp) * speed]
                self._zero_at = self._moved_at = now

    def on_motion(self, motion: JointMotion) -> Stop | None:
        """Returns a stop once the arm has come to rest."""
        previous, self._latest, stop = self._latest, motion, self._stop
        if stop is None or previous is None or motion.stamp <= self._zero_at:
            return None
        is_unbroken = 0.0 <= motion.stamp - previous.stamp <= _LONGEST_GAP
        if not is_unbroken or motion.stamp - self._zero_at > _LONGEST_STOP:
            self._stop = None
            return None
        self._path.append(motion.values[0])
        if (np.abs(motion.values[1]) > _AT_REST * self._top).any():
            self._moved_at = motion.stamp
        if motion.stamp - self._moved_at < _RESTING:
            return None
        stop.path, self._stop = np.array(self._path) - self._path[0], None
        return stop


def score_arm_stop(stop: Stop, model: CompactModel, encodings: Floats) -> Scored:
    score, axis, speed_bin = stop_score(stop, model)
    features = entry_features(model.speeds, encodings[stop.stretch, None])[0, speed_bin, axis]
    return Scored(score, axis, abs(float(stop.velocity[axis])), features)
