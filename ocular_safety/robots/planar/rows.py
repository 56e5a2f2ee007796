"""Linearises the contacts of an obstructed envelope into rows for the QP.

A path of length L first comes too near a point at progress s. It is clear again when

    n . dq - approach * (dL + L - s) >= 0,

where n is the contact's normal and dq is how far the correction moves the point in the robot's
frame at s. The differences are secants over each variable's whole range. L is convex in speed, so
slowing by the secant is always enough.
"""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.crowd import mover_arrival
from ocular_safety.robots.planar.envelope import corner_speed
from ocular_safety.robots.planar.layout import ROWS
from ocular_safety.robots.planar.limits import cornering_cap, ramped, steering_cap
from ocular_safety.robots.planar.paths import pose_along
from ocular_safety.robots.planar.rollout import roll
from ocular_safety.robots.planar.shadows import hidden_arrival
from ocular_safety.robots.planar.shape import norm

VARIABLES = 2
_TURN_COST = 0.15  # m: turning by 1 rad/s counts as much as slowing by this many m/s
_FULL_STEERING_SPEED = 0.5  # m/s; steering fades below it, so a halted robot is not turned
_RESERVE = 0.001  # m of progress, for the solver's tolerance
_TIME_RESERVE = 0.02  # s
_UNBOUNDED = 1e30


@kernel
def _moved(state: Struct, command: Triple, variable: int, amount: float) -> Triple:
    basis = state.basis[variable]
    return (
        command[0] + amount * basis[0],
        command[1] + amount * basis[1],
        command[2] + amount * basis[2],
    )


@kernel
def _set_variables(
    state: Struct, command: Triple, may_steer: bool, low: Floats, high: Floats
) -> None:
    speed, travel = corner_speed(state, command), norm(command[0], command[1])
    for axis in range(3):
        state.basis[0, axis], state.basis[1, axis] = command[axis] / speed, 0.0
    slowest = ramped(state)
    if travel > 0.0:
        kept = (slowest[0] * command[0] + slowest[1] * command[1]) / travel**2
    else:
        kept = slowest[2] / command[2]
    low[ROWS], high[ROWS] = (min(max(kept, 0.0), 1.0) - 1.0) * speed, 0.0
    steering = state.max_steering * min(travel / _FULL_STEERING_SPEED, 1.0) * may_steer
    low[ROWS + 1], high[ROWS + 1] = -steering, steering
    if steering > 0.0 and state.is_omni:
        state.basis[1, 0], state.basis[1, 1] = -command[1] / travel, command[0] / travel
    elif steering > 0.0:
        state.basis[1, 2] = 1.0 / _TURN_COST
        sharpest = min(
            state.max_velocity[2], cornering_cap(state) / travel, steering_cap(state, travel)
        )
        low[ROWS + 1] = -max(min(steering, sharpest + command[2]), 0.0) * _TURN_COST
        high[ROWS + 1] = max(min(steering, sharpest - command[2]), 0.0) * _TURN_COST


@kernel
def _try(state: Struct, path: Struct, command: Triple) -> float:
    """Rolls the same way to stop for another command. Returns how much longer it is."""
    trial = state.trial
    trial.manner, trial.side = path.manner, path.side
    if not roll(state, trial, command, False):
        return math.nan
    return float(trial.progress[trial.count - 1] - path.progress[path.count - 1])


@kernel
def _along_normal(path: Struct, contact: Struct) -> float:
    """How far out along the contact's normal its point lies, at the contact's progress."""
    x, y, cos, sin = pose_along(path, min(contact.progress, path.progress[path.count - 1]))
    dx, dy = contact.x - x, contact.y - y
    return float(
        contact.normal_x * (cos * dx + sin * dy) + contact.normal_y * (cos * dy - sin * dx)
    )


@kernel
def _gain(state: Struct, guide: Struct, contact: Struct, lengthened: float) -> float:
    """The progress to spare that the trial path wins at a contact."""
    trial = state.trial
    if contact.progress > min(trial.progress[trial.count - 1], guide.progress[guide.count - 1]):
        return -lengthened
    shifted = _along_normal(trial, contact) - _along_normal(guide, contact)
    return float(shifted / max(contact.approach, 1e-3) - lengthened)


@kernel
def _overrun(path: Struct, progress: float) -> float:
    return float(path.progress[path.count - 1] - progress + _RESERVE)


@kernel
def _worst_contact(state: Struct, guide: int, side: int) -> tuple[int, float]:
    """Among the paths that follow one guide, the one that overruns most on that side."""
    worst, overrun = guide, -math.inf
    for index in range(state.path_count):
        path = state.paths[index]
        if path.guide == guide and _overrun(path, path.contacts[side].progress) > overrun:
            worst, overrun = index, _overrun(path, path.contacts[side].progress)
    return worst, overrun


@kernel
def _slowing_for_people(
    state: Struct, sources: Structs, command: Triple, slowing: float, is_hidden: bool
) -> float:
    """The change of speed that has the robot at rest in time. Below `slowing` if that fails."""
    latest, lateness = 0, -math.inf
    for index in range(state.path_count):
        path = state.paths[index]
        late = path.duration - (path.hidden_at if is_hidden else path.mover_at)
        if late > lateness:
            latest, lateness = path.guide, late
    if lateness == -math.inf:
        return 0.0
    trial, guide = state.trial, state.paths[latest]
    if math.isnan(_try(state, guide, _moved(state, command, 0, slowing))):
        return -math.inf
    # The slower stop is judged for as long as the refused one, to learn the time it has to spare.
    duration, trial.duration = trial.duration, guide.duration
    arrival = (
        hidden_arrival(state, sources, trial) if is_hidden else mover_arrival(state, trial, False)
    )
    spare = min(arrival, guide.duration) - duration
    if spare <= 0.0:
        return -math.inf
    return float(slowing * min((lateness + _TIME_RESERVE) / (lateness + spare), 1.0))


@lean_kernel
def linearise(
    states: Structs,
    sources: Structs,
    gradients: Floats,
    low: Floats,
    high: Floats,
    candidate: Floats,
    may_steer: bool,
) -> bool:
    state = states[0]
    command = candidate[0], candidate[1], candidate[2]
    speed = corner_speed(state, command)
    if state.path_count == 0 or speed == 0.0:
        return False
    _set_variables(state, command, may_steer, low, high)
    slowing = min(low[ROWS], -1e-6)
    steering = high[ROWS + 1] if high[ROWS + 1] > -low[ROWS + 1] else low[ROWS + 1]
    creep, rows = state.creep_speed * (1.0 - 1e-3) - speed, 0
    high[ROWS] = min(
        _slowing_for_people(state, sources, command, slowing, False),
        max(_slowing_for_people(state, sources, command, slowing, True), min(creep, 0.0)),
    )
    if high[ROWS] < low[ROWS] or high[ROWS] <= -speed:
        return False
    for index in range(state.path_count):
        guide, unseen = state.paths[index], -math.inf
        if guide.guide != index:
            continue
        for other in state.paths[: state.path_count]:
            if other.guide == index:
                unseen = max(unseen, _overrun(other, other.unseen_at))
        worst = _worst_contact(state, index, 0), _worst_contact(state, index, 1)
        if max(unseen, worst[0][1], worst[1][1]) < 0.0:
            continue
        by_speed = -_try(state, guide, _moved(state, command, 0, slowing)) / slowing
        if unseen >= 0.0:
            high[ROWS] = min(high[ROWS], max(unseen / min(by_speed, -1e-9), creep))
        lengthened = _try(state, guide, _moved(state, command, 1, steering)) if steering else 0.0
        for side in range(2):
            contact, needed = state.paths[worst[side][0]].contacts[side], worst[side][1]
            if needed < 0.0:
                continue
            by_steering = _gain(state, guide, contact, lengthened) / steering if steering else 0.0
            best = by_speed * low[ROWS] + max(
                by_steering * low[ROWS + 1], by_steering * high[ROWS + 1]
            )
            if not best >= needed or rows == ROWS:
                return False
            size = norm(by_speed, by_steering)
            gradients[0, rows], gradients[1, rows] = by_speed / size, by_steering / size
            low[rows], high[rows] = needed / size, _UNBOUNDED
            rows += 1
    for row in range(rows, ROWS):
        gradients[0, row] = gradients[1, row] = 0.0
        low[row], high[row] = -_UNBOUNDED, _UNBOUNDED
    return bool(low[ROWS] <= high[ROWS])


@lean_kernel
def correct(
    states: Structs,
    low: Floats,
    high: Floats,
    candidate: Floats,
    correction: Floats,
    output: Floats,
) -> None:
    """The solver may pass a bound by its tolerance, so the bounds are applied again."""
    state = states[0]
    command = candidate[0], candidate[1], candidate[2]
    for variable in range(VARIABLES):
        amount = min(max(correction[variable], low[ROWS + variable]), high[ROWS + variable])
        command = _moved(state, command, variable, amount)
    # A sidestep must not add speed.
    scale = min(1.0, (norm(candidate[0], candidate[1]) + 1e-12) / norm(command[0], command[1]))
    output[0], output[1], output[2] = command[0] * scale, command[1] * scale, command[2]
    output[2] = math.copysign(min(abs(output[2]), steering_cap(state, output[0])), output[2])
