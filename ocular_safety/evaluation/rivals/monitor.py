"""The logic of Nav2's Collision Monitor, implemented anew from its source: not the node itself."""

import math

import numpy as np
from pydantic import Field

from ocular_safety.arrays import Floats
from ocular_safety.jit import kernel
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.simulation.world import Data


@kernel
def _is_inside(x: float, y: float, polygon: Floats) -> bool:
    is_inside = False
    for index in range(len(polygon)):
        x0, y0 = polygon[index - 1]
        x1, y1 = polygon[index]
        if (y <= y0) != (y <= y1) and x0 + (y - y0) * (x1 - x0) / (y1 - y0) > x:
            is_inside = not is_inside
    return is_inside


@kernel
def _count_inside(
    points: Floats, polygon: Floats, radius: float, x: float, y: float, yaw: float
) -> int:
    cos, sin, count = math.cos(yaw), math.sin(yaw), 0
    for index in range(len(points)):
        dx, dy = points[index, 0] - x, points[index, 1] - y
        if dx * dx + dy * dy <= radius * radius:
            count += _is_inside(cos * dx + sin * dy, cos * dy - sin * dx, polygon)
    return count


@kernel
def approach_share(
    points: Floats,
    polygon: Floats,
    radius: float,
    command: Floats,
    horizon: float,
    step: float,
    least: int,
) -> float:
    """The time to a collision as a share of `horizon`. The pose tested is one step ahead of it."""
    if _count_inside(points, polygon, radius, 0.0, 0.0, 0.0) >= least:
        return 0.0
    vx, vy, turn = command
    cos, sin = math.cos(turn * step), math.sin(turn * step)
    x = y = yaw = time = 0.0
    while time <= horizon:
        x, y, yaw = x + vx * step, y + vy * step, yaw + turn * step
        vx, vy = cos * vx - sin * vy, sin * vx + cos * vy
        if _count_inside(points, polygon, radius, x, y, yaw) >= least:
            return time / horizon
        time += step
    return 1.0


class Monitor(Data):
    """An approach zone, and a round limit zone. The defaults are those of Nav2's bringup."""

    time_before_collision: float = Field(default=1.2, gt=0.0)
    simulation_time_step: float = Field(default=0.1, gt=0.0)
    min_points: int = Field(default=6, ge=1)
    footprint_padding: float = Field(default=0.01, ge=0.0)
    limit_radius: float = Field(default=0.0, ge=0.0)
    linear_limit: float = Field(default=0.5, gt=0.0)
    angular_limit: float = Field(default=0.5, gt=0.0)

    def answer(self, command: Floats, points: Floats, footprint: Floats) -> Floats:
        padded = footprint + np.sign(footprint) * self.footprint_padding
        horizon, step = self.time_before_collision, self.simulation_time_step
        share = approach_share(
            points, padded, outer_radius(padded), command, horizon, step, self.min_points
        )
        if np.count_nonzero(np.hypot(*points.T) < self.limit_radius) >= self.min_points:
            speed, turn = math.hypot(*command[:2]), abs(command[2])
            share = min(share, 1.0 / max(speed / self.linear_limit, turn / self.angular_limit, 1.0))
        return share * command
