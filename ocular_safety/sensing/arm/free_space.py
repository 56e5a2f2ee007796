"""Marks the points of the lattice that a sensor sees, or that the arm itself fills."""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.arm.layout import BLOCK, EVERY_POINT
from ocular_safety.robots.arm.sight import ball_of, blocks_between, point_of
from ocular_safety.robots.arm.stopping import is_inside
from ocular_safety.sensing.arm.depths import beyond

MEMORY = 5.0  # s for which what has left the view is remembered; free space for at least half that
_PHASES = 64  # in which the blocks age, so that no one cloud has to look at them all


@kernel
def _age(sight: Struct, i: int, j: int, k: int, stamp: float) -> None:
    """A point is forgotten once it has gone unseen through a whole period."""
    period = math.floor(2.0 * stamp / MEMORY + (i + 5 * j + 25 * k) % _PHASES / _PHASES)
    periods = period - sight.periods[i, j, k]
    if periods > 0:
        sight.unseen[i, j, k] = sight.stale[i, j, k] if periods == 1 else EVERY_POINT
        sight.stale[i, j, k], sight.periods[i, j, k] = EVERY_POINT, period


@kernel
def _mark(sight: Struct, i: int, j: int, k: int, bit: int) -> None:
    sight.unseen[i, j, k] &= ~(1 << bit)
    sight.stale[i, j, k] &= ~(1 << bit)


@kernel
def _look(state: Struct, depths: Floats, mount: Floats, no_return: float, stamp: float) -> None:
    """Points just behind a return count as seen, since the obstacle there keeps the arm off."""
    sight = state.sight
    for i in range(sight.shape[0]):
        for j in range(sight.shape[1]):
            for k in range(sight.shape[2]):
                _age(sight, i, j, k, stamp)
                bits, middle = sight.stale[i, j, k], ball_of(sight, i, j, k)[0]
                if bits == EVERY_POINT and beyond(depths, mount, middle, no_return) == math.inf:
                    continue  # most of it is out of this view
                for bit in range(BLOCK**3 if bits else 0):
                    if bits >> bit & 1:
                        at = point_of(sight, i, j, k, bit)
                        is_seen = beyond(depths, mount, at, no_return) < sight.spacing
                        if is_seen or not is_inside(state.workspace, *at):
                            _mark(sight, i, j, k, bit)


@kernel
def _fill(sight: Struct, centre: Floats, radius: float) -> None:
    xs = blocks_between(sight, 0, centre[0] - radius, centre[0] + radius)
    ys = blocks_between(sight, 1, centre[1] - radius, centre[1] + radius)
    zs = blocks_between(sight, 2, centre[2] - radius, centre[2] + radius)
    for i in range(*xs):
        for j in range(*ys):
            for k in range(*zs):
                for bit in range(BLOCK**3 if sight.stale[i, j, k] else 0):
                    x, y, z = point_of(sight, i, j, k, bit)
                    squared = (x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2
                    if squared < radius * radius:
                        _mark(sight, i, j, k, bit)


@kernel
def see(
    states: Structs, poses: Structs, depths: Floats, mount: Floats, no_return: float, stamp: float
) -> None:
    """`poses[0]` is the arm's when the cloud was taken."""
    state = states[0]
    state.sight.is_used = True
    _look(state, depths, mount, no_return, stamp)
    for sphere in range(state.chain.spheres):
        _fill(state.sight, poses[0].centres[sphere], state.chain.radii[sphere])
