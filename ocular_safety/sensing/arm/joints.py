"""Matches joints by name, and remembers where they were."""

import functools
import math
from collections import deque

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.records.joints import JointMotion, JointState

_HISTORY = 2048  # states
_ABSURD = 1e4  # rad, m, or either a second


@functools.lru_cache(maxsize=16)
def places(wanted: tuple[str, ...], names: tuple[str, ...]) -> Integers:
    """Where each of `wanted` stands in `names`, or -1."""
    if len(set(names)) < len(names):
        raise InputError("a joint is named twice")
    return np.array([names.index(name) if name in names else -1 for name in wanted], dtype=int)


def matched(joints: tuple[str, ...], state: JointState) -> JointMotion | None:
    """None for a message about other joints only, such as a gripper's."""
    order = places(joints, state.names)
    if -1 in order.tolist():
        if order.max() < 0:
            return None
        raise InputError(f"{joints[order.argmin()]} is missing")
    if not len(state.position) == len(state.velocity) == len(state.names):
        raise InputError("each joint needs a position and a velocity")
    effort = state.effort[order] if len(state.effort) == len(state.names) else None
    values = np.array((state.position[order], state.velocity[order]), dtype=float)
    return checked(JointMotion(state.stamp, values, effort))


def checked(motion: JointMotion) -> JointMotion:
    if not math.hypot(*motion.values.ravel().tolist()) < _ABSURD:
        raise InputError("a position or velocity is not finite, or absurd")
    return motion


class JointHistory:
    def __init__(self, joints: int) -> None:
        self.latest = JointMotion(0.0, np.zeros((2, joints)))
        self._past: deque[JointMotion] = deque(maxlen=_HISTORY)

    def add(self, motion: JointMotion) -> None:
        self.latest = motion
        self._past.append(motion)

    def forget(self) -> None:
        self._past.clear()

    def before(self, stamp: float) -> JointMotion:
        """The last state up to `stamp`, or else the first."""
        motion = self.latest
        for motion in reversed(self._past):
            if motion.stamp <= stamp:
                break
        return motion

    def position_at(self, stamp: float) -> Floats:
        motion = self.before(stamp)
        return np.array(motion.values[0] + (stamp - motion.stamp) * motion.values[1])
