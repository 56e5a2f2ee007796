"""Keeps a planar double integrator able to stop, whatever lies beyond the planner's horizon."""

import math
from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.planning.planar_cost import ClearanceField

_EFFORTS = np.array([0.25, 0.5, 0.75, 1.0])
_ALONG_THE_STOP = np.array([0.25, 0.5, 0.75, 1.0])[:, None, None, None]
_EVERY_THIRD = slice(1, None, 3)


def braking_plans(velocity: Floats, max_action: float, period: float, horizon: int) -> Floats:
    """Proposals (horizon, 4, 2) that brake to rest in a straight line, from gently to fully."""
    speed = math.hypot(*velocity)
    speeds = np.maximum(speed - np.outer(np.arange(horizon + 1), period * max_action * _EFFORTS), 0)
    plans: Floats = np.diff(speeds, axis=0)[..., None] / period * velocity / (speed or 1.0)
    return plans


@dataclass(frozen=True)
class StoppingCost:
    """The mean share of a straight stop that obstacles cut off, over stops from along a rollout.

    A stop is stretched by the largest scale so far. That is a heuristic, not a bound: a model's
    error may repeat at every step, which a covariance does not express.
    """

    clearance: ClearanceField
    deceleration: float  # m/s^2
    robot_radius: float = 0.0  # m
    weight: float = 5.0  # m

    def __post_init__(self) -> None:
        if not 0 < self.deceleration < math.inf:
            raise InputError("a stop's deceleration must be positive")

    def __call__(self, means: Floats, scales: Floats) -> Floats:
        steps = _EVERY_THIRD if len(means) > 1 else slice(None)
        positions, velocities = means[steps, :, :2], means[steps, :, 2:4]
        speeds = np.sqrt(velocities[..., 0] ** 2 + velocities[..., 1] ** 2)
        stretch = np.maximum.accumulate(scales, axis=0)[steps]
        stops = velocities * (stretch * speeds / (2 * self.deceleration))[..., None]
        blocked = self.clearance(positions + _ALONG_THE_STOP * stops) <= self.robot_radius
        costs: Floats = self.weight * np.logical_or.accumulate(blocked, axis=0).mean(axis=(0, 1))
        return costs
