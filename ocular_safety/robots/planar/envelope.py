"""The envelope: the footprint swept along a fan of ways to stop.

The axes of a robot brake at their own rates. The fan runs from the stop that keeps the arc to the
one that leaves on the tangent, spread by the calibrated drift, and adds those that skid and spin.
"""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.crowd import mover_arrival
from ocular_safety.robots.planar.layout import AHEAD, ARC, BACK, MAX_PATHS, SKID, SPIN, TANGENT
from ocular_safety.robots.planar.paths import pose_along
from ocular_safety.robots.planar.ramps import chord_shares, stop_time
from ocular_safety.robots.planar.rollout import LEAST_PAD, roll, side_margin, wheel_speed
from ocular_safety.robots.planar.shadows import hidden_arrival
from ocular_safety.robots.planar.shape import norm
from ocular_safety.robots.planar.sight import first_unseen
from ocular_safety.robots.planar.sweep import first_contact, sweep

CLEAR, OBSTACLE, UNSEEN, DOOMED, ENDLESS, MOVER, HIDDEN = range(7)
CAUSES = (
    "",
    "obstacle in the envelope",
    "the envelope reaches unseen space",
    "contact is already unavoidable",
    "the stop is too long to predict",
    "something that moves could reach the envelope",
    "someone could step out of unseen space",
)

_PAD_TIME = 0.03  # s; the pad grows with speed, up to the margin
_SAME_PATH = 0.001  # m
# A corner that swings out leaves notches between the skid and the spin, which more paths close.
_SWING_STEP, _SWING_GAPS = 0.03, 4  # m, count


@kernel
def corner_speed(state: Struct, velocity: Triple) -> float:
    """A bound on the speed of any point of the robot."""
    return float(norm(velocity[0], velocity[1]) + state.shape.radius * abs(velocity[2]))


@kernel
def _add_path(state: Struct, command: Triple, manner: int, side: float, last_resort: bool) -> bool:
    path = state.paths[state.path_count]
    path.manner, path.side, path.guide = manner, side, state.path_count
    state.path_count += 1
    return roll(state, path, command, last_resort)


@kernel
def _fill_between(state: Struct, gaps: int) -> bool:
    """Divides the space between the last two paths by paths that blend them."""
    index = state.path_count - 2
    first, second = state.paths[index], state.paths[index + 1]
    if state.path_count + gaps + 1 > MAX_PATHS:
        return False
    for gap in range(1, gaps if first.count > 1 else 0):
        path, blend = state.paths[state.path_count], gap / gaps
        state.path_count += 1
        path.guide, path.count = index + int(blend > 0.5), first.count
        path.drift, path.weakest = max(first.drift, second.drift), first.weakest
        path.doubt, path.duration = first.doubt, max(first.duration, second.duration)
        stretch = second.progress[second.count - 1] / first.progress[first.count - 1]
        for step in range(first.count):
            progress, own, pose = first.progress[step], first.poses[step], path.poses[step]
            x, y, cos, sin = pose_along(second, progress * stretch)
            cos, sin = own.cos + blend * (cos - own.cos), own.sin + blend * (sin - own.sin)
            pose.x, pose.y = own.x + blend * (x - own.x), own.y + blend * (y - own.y)
            pose.cos, pose.sin = cos / norm(cos, sin), sin / norm(cos, sin)
            path.progress[step] = progress * (1.0 + blend * (stretch - 1.0))
    return True


@kernel
def _separation(state: Struct, first: Struct, second: Struct) -> float:
    a, b = first.poses[first.count - 1], second.poses[second.count - 1]
    turned = norm(a.cos - b.cos, a.sin - b.sin)
    return float(norm(a.x - b.x, a.y - b.y) + state.shape.radius * turned)


@kernel
def _side_of_arc(state: Struct, command: Triple) -> float:
    """1 if the arc ends to the left of the tangent, and -1 if to the right."""
    lingering, prompt = state.committed[0], state.committed[1]
    vx, vy = (command[0] + lingering[3]) / 2.0, (command[1] + lingering[4]) / 2.0
    turn = (command[2] + lingering[5]) / 2.0
    braking = state.braking[0], state.braking[1], state.braking[2]
    kept_x, kept_y = chord_shares(vx, vy, braking)
    chord = math.atan2(vx * vy * (kept_y - kept_x), vx * vx * kept_x + vy * vy * kept_y)
    arc = lingering[2] - prompt[2] + turn * stop_time((vx, vy, turn), braking) / 4.0
    return math.copysign(1.0, arc - chord)


@kernel
def _add_turning_stops(state: Struct, command: Triple, last_resort: bool) -> bool:
    lingering, inside = state.committed[0], _side_of_arc(state, command)
    state.path_count = 0
    if not (
        _add_path(state, command, ARC, inside, last_resort)
        and _add_path(state, command, TANGENT, -inside, last_resort)
    ):
        return False
    separation = _separation(state, state.paths[0], state.paths[1])
    if separation < _SAME_PATH:
        state.path_count = 1
    # Neighbours overlap by half the robot, so that nothing fits between them.
    elif not _fill_between(state, math.ceil(2.0 * separation / state.shape.width)):
        return False
    rate = max(abs(command[2]), abs(lingering[5]))
    swing = state.shape.radius * rate * rate / (2.0 * state.braking[2])
    travels = norm(command[0], command[1]) + norm(lingering[3], lingering[4]) > 0.0
    if not travels or state.shape.is_round or swing < _SAME_PATH:
        return True
    if state.max_curvature > 0.0:  # steered wheels cannot turn the robot once it has stopped
        return _add_path(state, command, SKID, -inside, last_resort)
    return (
        _add_path(state, command, SKID, -inside, last_resort)
        and _add_path(state, command, SPIN, 0.0, last_resort)
        and _fill_between(state, min(math.ceil(swing / _SWING_STEP), _SWING_GAPS))
    )


@kernel
def spread_fan(state: Struct, command: Triple, last_resort: bool) -> bool:
    if not _add_turning_stops(state, command, last_resort):
        return False
    wheels_oppose = wheel_speed(state, command[2]) > abs(command[0])
    if not (state.may_be_split and wheels_oppose) or state.is_omni or state.max_curvature > 0.0:
        return True
    return (
        state.path_count + 2 <= MAX_PATHS
        and _add_path(state, command, AHEAD, 0.0, last_resort)
        and _add_path(state, command, BACK, 0.0, last_resort)
    )


@lean_kernel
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
    sweep(state, sources, pad, gaps)
    verdict, doubt, state.weakest = CLEAR, 0, math.inf
    for index in range(state.path_count):
        path = state.paths[index]
        doubt, state.weakest = max(doubt, path.doubt), min(state.weakest, path.weakest)
        path.unseen_at = path.mover_at = path.hidden_at = math.inf
        if state.crowd.count > 0 and path.count > 1:
            path.mover_at = mover_arrival(state, path, last_resort)
        if state.crowd.hidden_speed > 0.0 and speed > state.creep_speed and not last_resort:
            path.hidden_at = hidden_arrival(state, sources, path)
        if verdict == CLEAR and min(path.mover_at, path.hidden_at) < math.inf:
            verdict = MOVER if path.mover_at < math.inf else HIDDEN
        if first_contact(path) < math.inf:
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
