"""How a base answers its commands, with the states that a velocity alone does not show.

    command -> latency -> first-order lag -> motor limit -> wheels -> gains -> grip -> body

Keeping the wheels apart from the body is what tells lag from latency, and motors from grip.
"""

import math

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP, SPEED_GAIN, TURN_GAIN
from ocular_safety.jit import kernel

# What all tasks share: s, s, m from the middle to a wheel, m that turn grip into rad/s², and
# s by which the body trails its wheels, through tyres, suspension or the stamps of its sensors.
SHARED = "latency", "lag", "half_track", "turning_arm", "give"
LATENCY, LAG, HALF_TRACK, TURNING_ARM, GIVE = range(5)
_SUBSTEP = 0.0101  # s
_SETTLED = 6.0  # lags


@kernel
def _slewed(wheel: float, wanted: float, drive: float, brake: float) -> float:
    limit = brake if (wanted - wheel) * wheel < 0.0 else drive
    return wheel + min(max(wanted - wheel, -limit), limit)


@kernel
def _turn_wheels(
    wheels: Floats, aim: Floats, drive: float, brake: float, half_track: float, has_sides: bool
) -> None:
    rim, rim_aim = wheels[2] * half_track, aim[2] * half_track
    if has_sides:
        left = _slewed(wheels[0] - rim, aim[0] - rim_aim, drive, brake)
        right = _slewed(wheels[0] + rim, aim[0] + rim_aim, drive, brake)
        wheels[0], wheels[1], rim = (left + right) / 2.0, 0.0, (right - left) / 2.0
    else:
        wheels[0] = _slewed(wheels[0], aim[0], drive, brake)
        wheels[1] = _slewed(wheels[1], aim[1], drive, brake)
        rim = _slewed(rim, rim_aim, drive, brake)
    wheels[2] = rim / half_track


@kernel
def _pull_body(body: Floats, wheels: Floats, task: Floats, arm: float, duration: float) -> None:
    angle = body[2] * duration
    cos = 1.0 - angle**2 / 2.0
    body[0], body[1] = cos * body[0] + angle * body[1], cos * body[1] - angle * body[0]
    ahead = task[SPEED_GAIN] * wheels[0] - body[0]
    aside = task[SPEED_GAIN] * wheels[1] - body[1]
    turn = task[TURN_GAIN] * wheels[2] - body[2]
    most, slip = task[GRIP] * duration, ahead**2 + aside**2
    share = most / max(math.sqrt(slip), most)
    body[0] += share * ahead
    body[1] += share * aside
    body[2] += turn * most / max(math.sqrt(slip + (arm * turn) ** 2), most)


@kernel
def respond(
    stamps: Floats,
    measured: Floats,
    command_stamps: Floats,
    commands: Floats,
    windows: Integers,
    shared: Floats,
    tasks: Floats,
    has_sides: bool,
) -> Floats:
    """Body and wheel velocity at each window's later samples, from those `measured` at its first.

    A window is its first sample, its last, and its row of `tasks`, which holds no logarithms.
    """
    result = np.empty(((windows[:, 1] - windows[:, 0]).sum(), 6))
    aim, state, row = np.empty(3), np.empty(6), 0
    body, wheels = state[:3], state[3:]
    for window in windows:
        first, task = window[0], tasks[window[2]]
        state[:] = measured[first]
        if math.isnan(wheels[0]):
            wheels[:2] = body[:2] / task[SPEED_GAIN]
            wheels[2] = body[2] / task[TURN_GAIN]
        reached = stamps[first] - shared[LATENCY] - _SETTLED * shared[LAG]
        current = max(int(np.searchsorted(command_stamps, reached)) - 1, 0)
        aim[:] = commands[current]
        for sample in range(first, window[1]):
            count = math.ceil((stamps[sample + 1] - stamps[sample]) / _SUBSTEP)
            duration = (stamps[sample + 1] - stamps[sample]) / count
            for part in range(count):
                time = stamps[sample] + (part + 1) * duration - shared[LATENCY]
                while reached < time:
                    until = min(time, command_stamps[current + 1])
                    share = 1.0 - math.exp((reached - until) / shared[LAG])
                    for axis in range(3):
                        aim[axis] += share * (commands[current, axis] - aim[axis])
                    reached, current = until, current + (until < time)
                drive, brake = task[DRIVE] * duration, task[BRAKE] * duration
                _turn_wheels(wheels, aim, drive, brake, shared[HALF_TRACK], has_sides)
                _pull_body(body, wheels, task, shared[TURNING_ARM], duration)
            result[row] = state
            row += 1
    return result
