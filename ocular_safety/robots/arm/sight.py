"""Keeps the envelope off the points of the lattice that no sensor has seen, but for a creep."""

import math

from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.arm.kinematics import Point, row_of
from ocular_safety.robots.arm.layout import BLOCK, UNSEEN
from ocular_safety.robots.arm.obstacles import box_of, counts, gap_to_box
from ocular_safety.robots.arm.slack import aim_at_ball, judge, lowest, velocity_of

_GRAZING = 0.5  # of the creep, at which a faster sphere may close on a point
_CONTENDING, _TIE = 1.25, 0.02  # a point may give a row if met so much later than the first, and s


@kernel
def point_of(sight: Struct, i: int, j: int, k: int, bit: int) -> Point:
    return (
        sight.origin[0] + sight.spacing * (BLOCK * i + bit // BLOCK**2),
        sight.origin[1] + sight.spacing * (BLOCK * j + bit // BLOCK % BLOCK),
        sight.origin[2] + sight.spacing * (BLOCK * k + bit % BLOCK),
    )


@kernel
def ball_of(sight: Struct, i: int, j: int, k: int) -> tuple[Point, float]:
    """The centre and the radius of a ball around a block."""
    (x, y, z), half = point_of(sight, i, j, k, 0), 0.5 * (BLOCK - 1) * sight.spacing
    return (x + half, y + half, z + half), math.sqrt(3.0) * half


@kernel
def blocks_between(sight: Struct, axis: int, low: float, high: float) -> tuple[int, int]:
    """The range of those that have a point from `low` to `high` along an axis. NaN takes all."""
    last, origin = BLOCK * sight.shape[axis] - 1.0, sight.origin[axis]
    low, high = (low - origin) / sight.spacing, (high - origin) / sight.spacing
    start = math.ceil(min(low, last + 1.0) if low > 0.0 else 0.0)
    end = math.floor(max(high, -1.0) if high < last else last)
    return start // BLOCK, end // BLOCK + 1


@kernel
def _approach(state: Struct, sphere: int, velocity: Point, at: Point) -> tuple[float, float]:
    """The distance from a sphere's centre to a point, and the speed at which it shrinks."""
    x, y, z = row_of(state.pose.centres, sphere)
    x, y, z = at[0] - x, at[1] - y, at[2] - z
    distance = math.sqrt(x * x + y * y + z * z) + 1e-12
    return distance, (x * velocity[0] + y * velocity[1] + z * velocity[2]) / distance


@kernel
def _block_is_clear(state: Struct, sphere: int, velocity: Point, i: int, j: int, k: int) -> bool:
    sight, margin = state.sight, state.sight.spacing
    middle, radius = ball_of(sight, i, j, k)
    if lowest(state, aim_at_ball(state, UNSEEN, sphere, 0, middle, radius, margin)) >= margin:
        return True
    for bit in range(BLOCK**3):
        at = point_of(sight, i, j, k, bit)
        if (
            sight.unseen[i, j, k] >> bit & 1
            and _approach(state, sphere, velocity, at)[1] > _GRAZING * state.creep
            and counts(state, sphere, at, state.pads[sphere] + margin)
        ):
            row = aim_at_ball(state, UNSEEN, sphere, 0, at, 0.0, margin)
            if lowest(state, row) < margin and not judge(state, row):
                return False
    return True


@kernel
def _judge_soonest(
    state: Struct, sphere: int, velocity: Point, i: int, j: int, k: int, within: float
) -> None:
    """The block's point that the sphere meets first, if it does `within` so many seconds."""
    sight, soonest, first = state.sight, within, -1
    for bit in range(BLOCK**3):
        if sight.unseen[i, j, k] >> bit & 1:
            at = point_of(sight, i, j, k, bit)
            distance, closing = _approach(state, sphere, velocity, at)
            gap = max(distance - state.chain.radii[sphere] - sight.spacing, 0.0)
            is_sooner = closing > _GRAZING * state.creep and gap < soonest * closing
            if is_sooner and counts(state, sphere, at, state.pads[sphere] + sight.spacing):
                soonest, first = gap / closing, bit
    if first >= 0:
        state.soonest, at = min(state.soonest, soonest), point_of(sight, i, j, k, first)
        judge(state, aim_at_ball(state, UNSEEN, sphere, 0, at, 0.0, sight.spacing))


@kernel
def sphere_is_in_sight(state: Struct, sphere: int, holds: bool) -> bool:
    """While all holds, every point is checked. After that only good rows are looked for."""
    sight, box, velocity = state.sight, state.boxes[sphere], velocity_of(state, sphere)
    speed = math.sqrt(velocity[0] ** 2 + velocity[1] ** 2 + velocity[2] ** 2)
    if speed * state.searched <= state.creep:
        return holds
    # With a margin of one spacing, the sphere itself cannot get between the points.
    near, pad = state.chain.radii[sphere] + sight.spacing, state.pads[sphere] + sight.spacing
    xs = blocks_between(sight, 0, box[0, 0] - pad, box[1, 0] + pad)
    ys = blocks_between(sight, 1, box[0, 1] - pad, box[1, 1] + pad)
    zs = blocks_between(sight, 2, box[0, 2] - pad, box[1, 2] + pad)
    around = box_of(state, sphere)
    for i in range(*xs):
        for j in range(*ys):
            for k in range(*zs):
                if not sight.unseen[i, j, k]:
                    continue
                middle, radius = ball_of(sight, i, j, k)
                if gap_to_box(around, middle) >= (pad + radius) ** 2:
                    continue
                distance, closing = _approach(state, sphere, velocity, middle)
                if closing * distance < -radius * speed:
                    continue  # all of it lies behind
                if holds and _block_is_clear(state, sphere, velocity, i, j, k):
                    continue
                holds, within = False, _CONTENDING * state.soonest + _TIE
                if distance - radius - near < within * speed:
                    _judge_soonest(state, sphere, velocity, i, j, k, within)
    return holds
