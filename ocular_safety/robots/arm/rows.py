"""The QP's rows. A correction x gives the velocity candidate * (1 + x[0] / |candidate|) + x[1:]."""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.robots.arm.layout import HISTORY, ROWS
from ocular_safety.robots.arm.limits import allowed_share, size
from ocular_safety.robots.arm.slack import ROUNDING, slack
from ocular_safety.robots.arm.stopping import fill_span

_HALVINGS = 7
_AT_REST = 1e-3  # rad/s or m/s
_PEELING = 0.002  # m for each rad/s gained by steering, so that it leads away and not just along
_NO_BOUND = 1e3
_SETTING_OFF = 0.8  # of a correction; a slower arm would lose by the gate's ramp


@kernel
def _largest_share(state: Struct, velocity: Floats) -> float:
    """Of `velocity`, for which every row holds. Zero always does."""
    low, high, share, halvings = 0.0, 1.0, 1.0, 0
    while low < high and halvings <= _HALVINGS and high * size(velocity) > _AT_REST:
        fill_span(state, velocity, share, state.span)
        for index in range(state.row_count):
            row = state.rows[index]
            if not slack(state, row, True) >= -ROUNDING:
                high = share
                break
        else:
            low = share
        # Until a share holds, only its order of magnitude is being found.
        share, halvings = (0.5 * (low + high), halvings + 1) if low else (0.25 * high, 0)
    return low


@lean_kernel
def linearise(
    states: Structs,
    gradients: Floats,
    low: Floats,
    high: Floats,
    feasible: Floats,
    candidate: Floats,
    may_steer: bool,
) -> bool:
    """About the fastest safe velocity on the commanded path, which goes into `feasible`."""
    state, speed, joints = states[0], size(candidate), len(candidate)
    if not speed > 0.0:
        return False
    state.share = share = _largest_share(state, candidate)
    fill_span(state, candidate, share, state.span)
    # Steering a tool that is in contact would press it sideways.
    steering = state.max_steering if may_steer and not state.is_in_region else 0.0
    state.is_steering = steering > 0.0
    feasible[0] = (share - 1.0) * speed
    low[ROWS], high[ROWS] = -speed, 0.0 if steering else feasible[0]
    low[ROWS + 1 :], high[ROWS + 1 :] = -steering, steering
    low[:ROWS], high[:ROWS], gradients[:, :ROWS] = -_NO_BOUND, _NO_BOUND, 0.0
    for index in range(state.row_count if steering else 0):
        row, along = state.rows[index], -_PEELING
        for joint in range(row.first, row.last):
            gradient, velocity = row.gradient[joint], share * candidate[joint]
            braking_time = (
                abs(velocity) / state.braking[joint] if gradient * velocity < 0.0 else 0.0
            )
            gradients[1 + joint, index] = gradient * (state.hold + braking_time)
            along += gradients[1 + joint, index] * candidate[joint] / speed
        gradients[0, index], squared = along, 1e-24
        for variable in range(joints + 1):
            squared += gradients[variable, index] ** 2
        for variable in range(joints + 1):
            gradients[variable, index] /= math.sqrt(squared)
        spare = max(slack(state, row, False), 0.0)
        low[index] = max((along * feasible[0] - spare) / math.sqrt(squared), -_NO_BOUND)
    return True


@lean_kernel
def correct(states: Structs, candidate: Floats, correction: Floats, output: Floats) -> bool:
    """Slows the solution until the true rows hold, or stays on the path if that is nearer.

    True if this is the last round, and the arm is setting off.
    """
    state, speed = states[0], size(candidate)
    for joint in range(len(output)):
        steered = min(max(correction[1 + joint], -state.max_steering), state.max_steering)
        output[joint] = candidate[joint] * (1.0 + correction[0] / speed) + steered
    share = allowed_share(state, output, speed)
    for joint in range(len(output)):
        output[joint] *= share
    share, missed = _largest_share(state, output), 0.0
    for joint in range(len(output)):
        output[joint] *= share
        missed += (output[joint] - candidate[joint]) ** 2
    if not math.sqrt(missed) < (1.0 - state.share) * speed:
        for joint in range(len(output)):
            output[joint] = state.share * candidate[joint]
    last = size(state.sent[(state.sent_count - 1) % HISTORY]) if state.sent_count else 0.0
    return not state.is_steering and last < _SETTING_OFF * size(output)


@lean_kernel
def back_off(states: Structs, output: Floats) -> None:
    """Slows `output` to well within the rows."""
    share = _SETTING_OFF * _largest_share(states[0], output)
    for joint in range(len(output)):
        output[joint] *= share
