"""The joints' top speeds, and the ramp down."""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.robots.arm.layout import HISTORY

_ROUNDING = 1.0 + 1e-9


@kernel
def size(velocity: Floats) -> float:
    total = 0.0
    for value in velocity:
        total += value * value
    return math.sqrt(total)


@kernel
def allowed_share(state: Struct, velocity: Floats, greatest_size: float) -> float:
    """All joints are slowed alike, which keeps the path."""
    share = min(1.0, greatest_size / max(size(velocity), 1e-300))
    for joint in range(len(velocity)):
        if abs(velocity[joint]) * share > state.top_speed[joint]:
            share = state.top_speed[joint] / abs(velocity[joint])
    return share


@lean_kernel
def top_speed_share(states: Structs, command: Floats) -> float:
    return allowed_share(states[0], command, math.inf)


@lean_kernel
def is_permitted(states: Structs, candidate: Floats, command: Floats) -> bool:
    for joint in range(len(candidate)):
        if not abs(candidate[joint]) <= states[0].top_speed[joint] * _ROUNDING:
            return False
    return size(candidate) <= size(command) * _ROUNDING


@kernel
def ramp(states: Structs, command: Floats, output: Floats) -> None:
    """The joint that needs longest to stop sets the pace."""
    state, share = states[0], 0.0
    index = (state.sent_count - 1) % HISTORY
    for joint in range(len(output)):
        output[joint] = state.sent[index, joint] if state.sent_count else 0.0
        slowing = state.braking[joint] * (state.now - state.sent_at[index])
        if abs(output[joint]) > slowing > 0.0:
            share = max(share, 1.0 - slowing / abs(output[joint]))
    share = min(share, allowed_share(state, output, size(command)))
    for joint in range(len(output)):
        output[joint] *= share
