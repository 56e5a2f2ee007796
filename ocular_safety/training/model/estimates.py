"""The fitted physics by name, for people to read."""

import math

import numpy as np

from ocular_safety.dynamics.numbers import GRIP, NAMES, PHYSICAL, Estimate
from ocular_safety.parameters.robot import GRAVITY
from ocular_safety.training.model.physics import Physics, split
from ocular_safety.training.model.response import SHARED

_VAGUE = 0.25  # a relative deviation at which a value is not called identified
_SHARED_UNITS = "s", "s", "m", "m", "s"  # in the order of SHARED


def shared_estimates(physics: Physics) -> dict[str, Estimate]:
    values = split(physics.ellipsoid.centre)[0]
    variances = split(np.diag(physics.ellipsoid.covariance))[0]
    return dict(zip(SHARED, map(_estimate, values, variances, _SHARED_UNITS), strict=True))


def task_estimates(physics: Physics) -> list[dict[str, Estimate]]:
    """A limit that is not identified is given as a lower bound.

    `payload` is the share by which the driven mass exceeds that of the first task. Only force
    over mass shows in a response, and only while the motors give way before the floor.
    """
    values = split(physics.ellipsoid.centre)[1]
    variances = split(np.diag(physics.ellipsoid.covariance))[1]
    grip = np.where(physics.is_limit_seen[:, GRIP], values[:, GRIP], np.inf)[:, None]
    is_weighed = physics.is_limit_seen & (values[:, :3] < grip)
    is_weighed &= physics.has_wheels[:, None]
    units, tasks = ["m/s²"] * 3 + [""] * 2, []
    for task, is_seen in enumerate(physics.is_limit_seen):
        own = list(map(_estimate, values[task], variances[task], units))
        for limit in np.flatnonzero(~is_seen):
            own[limit] = Estimate(float(physics.hardest[task]), 0.0, units[limit], False)
        named = dict(zip(NAMES[PHYSICAL], own, strict=True))
        held = named.pop("grip")
        friction = Estimate(held.value / GRAVITY, held.std / GRAVITY, "", held.is_identified)
        payload = Estimate(0.0, 0.0, "", False)
        # Worn brakes would pass for a load, so the drive has the last word.
        for motor in np.flatnonzero(is_weighed[0] & is_weighed[task])[::-1]:
            variance = variances[[0, task], motor].sum() * (task > 0)
            ratio = _estimate(values[0, motor] - values[task, motor], variance, "")
            payload = Estimate(ratio.value - 1.0, ratio.std, "", ratio.is_identified)
        tasks.append({"friction": friction, **named, "payload": payload})
    return tasks


def _estimate(logarithm: float, variance: float, unit: str) -> Estimate:
    value, share = math.exp(logarithm), math.sqrt(variance)
    return Estimate(value, value * share, unit, share < _VAGUE)
