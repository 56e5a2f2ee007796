"""Looks up how the robot brakes at a pose.

A set of stretches is a bit mask, and the worst of them counts.
"""

import math

import numpy as np

from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.shape import into

Bins = tuple[int, int, int]
_LEAST_BRAKING = 0.005  # m/s²; on a slope that the brakes cannot hold, this leaves a crawl


@kernel
def _stretch_in(floor: Struct, u: float, v: float) -> int:
    """`u` and `v` count cells."""
    if min(u, v) >= 0.0 and u < floor.grid_size and v < floor.grid_size:
        return int(min(floor.cells[np.uint32(u), np.uint32(v)], floor.unseen))
    return int(floor.unseen)


@kernel
def corner_stretches(
    state: Struct, x: float, y: float, cos: float, sin: float
) -> tuple[int, int, int, int]:
    """The stretches under the four corners of the footprint's box."""
    floor, grid, box = state.floor, state.floor.grid, state.shape.box
    u, v = into(grid, x, y)
    cos, sin = grid.cos * cos + grid.sin * sin, grid.cos * sin - grid.sin * cos
    back_u, back_v = u + cos * box[0], v + sin * box[0]
    front_u, front_v = u + cos * box[1], v + sin * box[1]
    return (
        _stretch_in(floor, back_u - sin * box[2], back_v + cos * box[2]),
        _stretch_in(floor, back_u - sin * box[3], back_v + cos * box[3]),
        _stretch_in(floor, front_u - sin * box[2], front_v + cos * box[2]),
        _stretch_in(floor, front_u - sin * box[3], front_v + cos * box[3]),
    )


@kernel
def stretches_under(state: Struct, x: float, y: float, cos: float, sin: float) -> int:
    if state.floor.grid_size == 0:
        return 1 << int(state.floor.unseen)
    first, second, third, fourth = corner_stretches(state, x, y, cos, sin)
    return 1 << first | 1 << second | 1 << third | 1 << fourth


@kernel
def _speed_bin(floor: Struct, speed: float, axis: int) -> int:
    index = 0
    while index < floor.speed_count - 1 and floor.speeds[index, axis] < speed:
        index += 1
    return index


@kernel
def speed_bins(floor: Struct, vx: float, vy: float, turn: float) -> Bins:
    """On each axis, the first of the table's speeds that is at least the given one."""
    return (
        _speed_bin(floor, abs(vx), 0),
        _speed_bin(floor, abs(vy), 1),
        _speed_bin(floor, abs(turn), 2),
    )


@kernel
def least_braking(floor: Struct, mask: int, bins: Bins) -> tuple[float, float, float]:
    ahead = sideways = turning = math.inf
    for stretch in range(floor.unseen + 1):
        if mask >> stretch & 1:
            ahead = min(ahead, floor.braking[stretch, bins[0], 0])
            sideways = min(sideways, floor.braking[stretch, bins[1], 1])
            turning = min(turning, floor.braking[stretch, bins[2], 2])
    if floor.slope_loss > 0.0:
        ahead = max(ahead - floor.slope_loss, _LEAST_BRAKING)
        sideways = max(sideways - floor.slope_loss, _LEAST_BRAKING)
    return ahead, sideways, turning


@kernel
def worst_error(floor: Struct, mask: int, speed: int, axis: int) -> tuple[float, float, int, float]:
    """The greatest lag, drift and doubt, and the least by which the error lengthens a stop."""
    lag, drift, doubt, lengthened = 0.0, 0.0, 0, math.inf
    for stretch in range(floor.unseen + 1):
        if mask >> stretch & 1:
            lag = max(lag, floor.lag[stretch, speed, axis])
            drift = max(drift, floor.drift[stretch, speed, axis])
            doubt = max(doubt, floor.doubt[stretch, speed, axis])
            lengthened = min(lengthened, floor.stretch[stretch, speed, axis])
    return lag, drift, doubt, lengthened
