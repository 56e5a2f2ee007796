"""The envelope: the footprint swept along a fan of ways to stop.

The axes of a robot brake at their own rates. The fan runs from the stop that keeps the arc to the
one that leaves on the tangent, spread by the calibrated drift, and adds the one that spins on.
"""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.layout import MAX_PATHS
from ocular_safety.robots.planar.rollout import LEAST_PAD, roll, side_margin
from ocular_safety.robots.planar.shape import norm
from ocular_safety.robots.planar.sight import first_unseen
from ocular_safety.robots.planar.sweep import sweep

CLEAR, OBSTACLE, UNSEEN, DOOMED, ENDLESS = range(5)
CAUSES = (
    "",
    "obstacle in the envelope",
    "the envelope reaches unseen space",
    "contact is already unavoidable",
    "the stop is too long to predict",
)

_PAD_TIME = 0.03  # s; the pad grows with speed, up to the margin
_SAME_PATH = 0.001  # m


@kernel
def corner_speed(state: Struct, velocity: Triple) -> float:
    """A bound on the speed of any point of the robot."""
    return float(norm(velocity[0], velocity[1]) + state.shape.radius * abs(velocity[2]))


@kernel
def _add_path(
    state: Struct, command: Triple, blend: float, side: float, spins: bool, last_resort: bool
) -> bool:
    path = state.paths[state.path_count]
    path.blend, path.side, path.spins = blend, side, spins
    state.path_count += 1
    return roll(state, path, command, last_resort)


@kernel
def _separation(state: Struct, first: Struct, second: Struct) -> float:
    a, b = first.poses[first.count - 1], second.poses[second.count - 1]
    turned = norm(a.cos - b.cos, a.sin - b.sin)
    return float(norm(a.x - b.x, a.y - b.y) + state.shape.radius * turned)


@kernel
def spread_fan(state: Struct, command: Triple, last_resort: bool) -> bool:
    lingering, prompt = state.committed[0], state.committed[1]
    turn = command[2] + lingering[5] + (lingering[2] - prompt[2]) / state.lag
    inside = math.copysign(1.0, turn)
    state.path_count = 0
    if not (
        _add_path(state, command, 0.0, inside, False, last_resort)
        and _add_path(state, command, 1.0, -inside, False, last_resort)
    ):
        return False
    separation = _separation(state, state.paths[0], state.paths[1])
    if separation < _SAME_PATH:
        state.path_count = 1
    # Neighbours overlap by half the robot, so that nothing fits between them.
    gaps = math.ceil(2.0 * separation / state.shape.width)
    if gaps + 2 > MAX_PATHS:
        return False
    for gap in range(1, gaps):
        blend = gap / gaps
        if not _add_path(state, command, blend, inside * (1.0 - 2.0 * blend), False, last_resort):
            return False
    rate = max(abs(command[2]), abs(lingering[5]))
    swing = state.shape.radius * rate * rate / (2.0 * state.braking[2])
    travels = norm(command[0], command[1]) + norm(lingering[3], lingering[4]) > 0.0
    if travels and swing > _SAME_PATH:
        return _add_path(state, command, 0.0, 0.0, True, last_resort)
    return True


@kernel
def check(
    states: Structs, sources: Structs, candidate: Floats, last_resort: bool
) -> tuple[int, int]:
    """The verdict on a candidate, and the greatest doubt about the floor under its envelope."""
    state = states[0]
    command = candidate[0], candidate[1], candidate[2]
    if state.is_doomed or not spread_fan(state, command, last_resort):
        state.path_count = 0
        return DOOMED if state.is_doomed else ENDLESS, 0
    speed = corner_speed(state, command)
    pad, gaps = min(state.margin, side_margin(state.margin) + _PAD_TIME * speed), 1.0
    if last_resort:
        pad, gaps = min(state.margin, LEAST_PAD) / 2.0, 0.0
    verdict, doubt, state.weakest = CLEAR, 0, math.inf
    for index in range(state.path_count):
        path = state.paths[index]
        doubt, state.weakest = max(doubt, path.doubt), min(state.weakest, path.weakest)
        path.unseen_at = math.inf
        if sweep(state.shape, sources, path, pad, gaps):
            verdict = OBSTACLE
        elif speed > state.creep_speed and not last_resort:
            path.unseen_at = first_unseen(state, sources, path)
            if path.unseen_at < math.inf and verdict == CLEAR:
                verdict = UNSEEN
    return verdict, doubt


@kernel
def trace(states: Structs, candidate: Floats) -> None:
    """Lays out the paths for a candidate without judging it."""
    spread_fan(states[0], (candidate[0], candidate[1], candidate[2]), False)
