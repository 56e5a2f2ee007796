"""Keeps a command within top speed, and within what the floor can deliver."""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.ramps import stop_time
from ocular_safety.robots.planar.shape import norm

FREE, SPEED, CORNERING, ACCELERATION, REVERSING, SIDEWAYS, STEERING, ZONE = range(8)
CAUSES = (
    "",
    "above robot.max_velocity",
    "cornering harder than the floor allows",
    "accelerating harder than the floor allows",
    "waiting for the robot to stop before it reverses",
    "this robot cannot move sideways",
    "tighter than robot.min_turning_radius",
    "a zone",
)

_ROUNDING = 1e-9
_LEAD = 0.25  # m/s by which a command may run ahead of the speed over the ground
_SLIDING_TURN = 0.3  # the rim's speed, as a share of the slide's


@kernel
def cornering_cap(state: Struct) -> float:
    """The greatest speed times turn rate, on the worst floor that a stop would cross."""
    sideways = state.braking[1] if state.is_omni else math.inf
    return float(state.cornering_share * min(state.braking[0], sideways, state.weakest))


@kernel
def steering_cap(state: Struct, speed: float) -> float:
    """The greatest turn rate that steered wheels give at this speed."""
    return abs(speed) * state.max_curvature if state.max_curvature > 0.0 else math.inf


@kernel
def _along(value: float, direction: float) -> float:
    """How much of `value` has the sign of `direction`."""
    return abs(value) if value * direction > 0.0 else 0.0


@lean_kernel
def limit(states: Structs, command: Floats, scale: float, limited: Floats) -> int:
    """Scales the whole command where it can, so that its path is kept. A zone gives `scale`."""
    state = states[0]
    cause = FREE if scale == 1.0 else ZONE
    for axis in range(3):
        limited[axis] = command[axis]
        if state.max_velocity[axis] == 0.0 and command[axis] != 0.0:
            cause, limited[axis] = SIDEWAYS, 0.0
        elif abs(command[axis]) * scale > state.max_velocity[axis]:
            cause, scale = SPEED, state.max_velocity[axis] / abs(command[axis])
    if abs(limited[2]) > steering_cap(state, limited[0]) + _ROUNDING:
        cause, limited[2] = STEERING, math.copysign(steering_cap(state, limited[0]), limited[2])
    cap = cornering_cap(state)
    sliding = norm(state.measured[0], state.measured[1])
    if sliding > norm(limited[0], limited[1]) + 2.0 * state.braking[0] * state.lag:
        # Wheels that turn a sliding robot run with the slide on one side, and brake no more.
        gentle = min(cap / sliding, _SLIDING_TURN * sliding / state.shape.radius)
        if abs(limited[2]) > gentle:
            cause, limited[2] = CORNERING, math.copysign(gentle, limited[2])
    cornering = norm(limited[0] * scale, limited[1] * scale) * abs(limited[2] * scale)
    if cornering > cap + _ROUNDING:
        cause, scale = CORNERING, scale * math.sqrt(cap / cornering)

    reachable = scale
    for axis in range(3):
        wanted = limited[axis]
        present = max(_along(state.last[axis], wanted), _along(state.measured[axis], wanted))
        allowed, reason = present + state.traction[axis] * state.elapsed, ACCELERATION
        if axis < 2 and not math.isnan(state.over_ground[axis]):
            # A robot that is seen to keep up with its command has more grip than was counted on.
            keeping_up = _along(state.over_ground[axis], wanted) + _LEAD
            on_best_floor = present + state.floor.best_traction * state.elapsed
            allowed = max(allowed, min(keeping_up, on_best_floor))
        allowed = max(allowed, state.deadband[axis])
        # Wheels cannot tell a reversal from a skid, and one envelope cannot hold both.
        if axis < 2 and _along(state.measured[axis], -wanted) > state.braking[axis] * state.lag:
            allowed, reason = 0.0, REVERSING
        if abs(wanted) * reachable > allowed + _ROUNDING:
            cause, reachable = reason, allowed / abs(wanted)
    if cause == FREE:
        return FREE

    for axis in range(3):
        wanted = abs(limited[axis])
        # One axis's limit never brakes another, and the filter's own braking is a ramp.
        kept = min(_along(state.last[axis], limited[axis]), wanted, state.max_velocity[axis])
        least = max(min(kept, wanted * scale), kept - state.braking[axis] * state.elapsed)
        speed = min(max(wanted * reachable, least), state.max_velocity[axis])
        limited[axis] = math.copysign(speed, limited[axis])
    travel = norm(limited[0], limited[1])
    sharpest = min(cap / travel, steering_cap(state, travel))
    limited[2] = math.copysign(min(abs(limited[2]), sharpest), limited[2])
    return cause


@kernel
def ramped(state: Struct) -> Triple:
    """The last output, after full braking since then."""
    last = state.last[0], state.last[1], state.last[2]
    left = stop_time(last, (state.braking[0], state.braking[1], state.braking[2]))
    scale = max(1.0 - state.elapsed / left, 0.0) if left > 0.0 else 0.0
    return last[0] * scale, last[1] * scale, last[2] * scale


@kernel
def ramp(states: Structs, command: Floats, output: Floats) -> None:
    state = states[0]
    vx, vy, turn = ramped(state)
    if not state.is_omni:
        vy = 0.0
    travel, scale = norm(vx, vy), 1.0
    if travel > 0.0:
        scale = min(scale, max(vx * command[0] + vy * command[1], 0.0) / travel**2)
    if turn != 0.0:
        steering = state.max_steering if travel > 0.0 else 0.0
        turn = math.copysign(min(abs(turn) * scale, _along(command[2], turn) + steering), turn)
    output[0], output[1], output[2] = vx * scale, vy * scale, turn


@lean_kernel
def is_permitted(states: Structs, candidate: Floats, command: Floats) -> bool:
    state = states[0]
    for axis in range(3):
        if not abs(candidate[axis]) <= state.max_velocity[axis]:  # also refuses NaN
            return False
    return bool(
        norm(candidate[0], candidate[1]) <= norm(command[0], command[1]) + _ROUNDING
        and candidate[0] * command[0] + candidate[1] * command[1] >= 0.0
        and abs(candidate[2]) <= steering_cap(state, candidate[0]) + _ROUNDING
        and abs(candidate[2]) <= abs(command[2]) + state.max_steering + _ROUNDING
    )
