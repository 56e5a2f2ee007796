"""Carries the measured motion through the commands that are already on their way."""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.floor import (
    Bins,
    corner_stretches,
    least_braking,
    speed_bins,
    stretches_under,
    worst_error,
)
from ocular_safety.robots.planar.layout import MAX_SENT
from ocular_safety.robots.planar.shape import norm, set_pose
from ocular_safety.robots.planar.sweep import first_contact, sweep

_FIRST_INTERVAL = 0.1  # s of acceleration granted to a command that follows silence
_LEAST_LAG = 0.02  # s; lets the noise in a measured velocity die away before a candidate starts
_MOST_GAIN = 1.6
_LEAST_SLIP = 0.03  # m/s
_SURE_OF_DIRECTION = 0.1  # m/s
_BEND = 0.25  # rad by which a stop may turn into the slope
_STEP = 0.03  # s
_DOOMED_DEPTH = 0.01  # m; shallower contact may be noise, and must not forbid backing away


@kernel
def follow(
    speed: float, start: float, end: float, braking: float, dt: float
) -> tuple[float, float]:
    """An axis that speeds up at once and slows at `braking`, under a command from start to end.

    Returns its mean and its final speed.
    """
    if speed * start >= 0.0 and abs(start) > abs(speed):
        speed = start
    coasting = math.copysign(max(abs(speed) - braking * dt, 0.0), speed)
    keeps_coasting = coasting * end < 0.0 or abs(coasting) > abs(end)
    final = coasting if keeps_coasting else end
    return (speed + final) / 2.0, final


@kernel
def _follow_promptly(speed: float, command: float, gain: float) -> float:
    """An axis that slows at once, and speeds up by no more than `gain`."""
    kept = abs(speed) if speed * command > 0.0 else 0.0
    return math.copysign(min(abs(command), kept + gain), command)


@kernel
def _gain(speed: float, command: float) -> float:
    return min(speed / command, _MOST_GAIN) if speed * command > command * command else 1.0


@kernel
def _fly(state: Struct, stamp: float, position: Triple, prompt: int) -> None:
    x, y, yaw = position
    vx, vy, turn = state.measured[0], state.measured[1], state.measured[2]
    time = min(stamp, state.now) - state.lag
    oldest = max(state.sent_count - MAX_SENT, 0)
    index = state.sent_count - 1
    while index >= oldest and state.sent[index % MAX_SENT, 0] > time:
        index -= 1
    bins = speed_bins(state.floor, vx, vy, turn)
    # A robot that outruns its command, or slips sideways under it, is taken to keep doing so.
    gain_x = gain_y = gain_turn = 1.0
    slip = 0.0
    if index >= oldest:
        sent = state.sent[index % MAX_SENT]
        gain_x, gain_y, gain_turn = _gain(vx, sent[1]), _gain(vy, sent[2]), _gain(turn, sent[3])
        if sent[2] == 0.0 and _LEAST_SLIP < abs(vy) < abs(sent[1]):
            slip = vy / sent[1]
    while time < state.now:
        until = min(state.now, time + _STEP)
        # With no command of ours in force, nothing says that the robot will slow.
        cx, cy, cw = vx, vy, turn
        if index >= oldest:
            sent = state.sent[index % MAX_SENT]
            if time - sent[0] <= state.command_timeout + state.lag:
                cx, cy, cw = (
                    gain_x * sent[1],
                    gain_y * sent[2] + slip * sent[1],
                    gain_turn * sent[3],
                )
        if index + 1 < state.sent_count and state.sent[(index + 1) % MAX_SENT, 0] <= until:
            index += 1
            until = max(state.sent[index % MAX_SENT, 0], time)
        dt, time = until - time, until
        if dt == 0.0:
            continue
        cos, sin = math.cos(yaw), math.sin(yaw)
        braking = least_braking(state.floor, stretches_under(state, x, y, cos, sin), bins)
        mean_x, vx = follow(vx, cx, cx, braking[0], dt)
        mean_y, vy = follow(vy, cy, cy, braking[1], dt)
        if prompt:
            mean_turn = turn = _follow_promptly(turn, cw, braking[2] * dt)
        else:
            mean_turn, turn = follow(turn, cw, cw, braking[2], dt)
        half = mean_turn * dt / 2.0
        cos, sin = cos - half * sin, sin + half * cos
        x += (cos * mean_x - sin * mean_y) * dt
        y += (sin * mean_x + cos * mean_y) * dt
        yaw += 2.0 * half
    committed = state.committed[prompt]
    committed[0], committed[1], committed[2] = x, y, yaw
    committed[3], committed[4], committed[5] = vx, vy, turn
    committed[6], committed[7] = math.cos(yaw), math.sin(yaw)


@kernel
def _slope_loss(velocity: Triple, slope: Triple) -> float:
    """The pull downhill along the stop. Uphill earns no credit, since the hill may end."""
    speed = norm(velocity[0], velocity[1])
    if speed < _SURE_OF_DIRECTION:
        return norm(slope[0], slope[1]) + slope[2]
    along = (slope[0] * velocity[0] + slope[1] * velocity[1]) / speed
    across = abs(slope[0] * velocity[1] - slope[1] * velocity[0]) / speed
    return max(along + _BEND * across, 0.0) + slope[2]


@kernel
def _set_traction(state: Struct, x: float, y: float, cos: float, sin: float, bins: Bins) -> None:
    """Each wheel pushes with its floor's predicted grip. A wheel that spins only over-reads."""
    floor, traction = state.floor, state.traction
    traction[0] = traction[1] = 0.0
    for stretch in corner_stretches(state, x, y, cos, sin):
        for axis in range(2):
            entry = stretch, bins[axis], axis
            traction[axis] += floor.braking[entry] * floor.stretch[entry] / 4.0
    # Turning is not calibrated. It gains from a better floor in the same proportion as travel.
    worst = floor.braking[floor.unseen, 0]
    traction[2] = worst[2] * traction[0] / worst[0]


@lean_kernel
def braking_at(states: Structs, position: Triple, velocity: Triple) -> Triple:
    state = states[0]
    x, y, yaw = position
    mask = stretches_under(state, x, y, math.cos(yaw), math.sin(yaw))
    bins = speed_bins(state.floor, velocity[0], velocity[1], velocity[2])
    return least_braking(state.floor, mask, bins)


@lean_kernel
def begin(
    states: Structs,
    sources: Structs,
    now: float,
    hold: float,
    stamp: float,
    position: Triple,
    velocity: Triple,
    slope: Triple,
    over_ground: tuple[float, float],
) -> None:
    state = states[0]
    state.floor.slope_loss, state.age = _slope_loss(velocity, slope), 0.0
    for source in sources:
        state.age = max(state.age, now - source.stamp)
    state.now, state.hold = now, hold
    sent = state.sent[(state.sent_count - 1) % MAX_SENT]
    is_recent = state.sent_count > 0 and now - sent[0] <= state.command_timeout
    state.elapsed = max(now - sent[0], 0.0) if is_recent else _FIRST_INTERVAL
    x, y, yaw = position
    cos, sin = math.cos(yaw), math.sin(yaw)
    bins = speed_bins(state.floor, velocity[0], velocity[1], velocity[2])
    mask = stretches_under(state, x, y, cos, sin)
    braking = least_braking(state.floor, mask, bins)
    for axis in range(3):
        state.measured[axis] = velocity[axis]
        state.last[axis] = sent[axis + 1] if is_recent else velocity[axis]
        state.braking[axis] = braking[axis]
    state.over_ground[0], state.over_ground[1] = over_ground
    _set_traction(state, x, y, cos, sin, bins)
    main = int(state.is_omni and abs(velocity[1]) > abs(velocity[0]))
    lag, drift, doubt, _ = worst_error(state.floor, mask, bins[main], main)
    state.lag = max(lag, _LEAST_LAG)
    # Without a calibration no drift is known, and no slide of any kind is allowed for.
    state.may_be_split = drift > 0.0 and (doubt > 0 or mask & (mask - 1) != 0)
    for prompt in range(2):
        _fly(state, stamp, position, prompt)
    for index, value in enumerate((x, y, yaw, velocity[0], velocity[1], 0.0, cos, sin)):
        state.committed[2, index] = value

    path, end = state.paths[0], state.committed[0]
    state.path_count, path.count = 1, 2
    set_pose(path.poses[0], x, y, yaw)
    set_pose(path.poses[1], end[0], end[1], end[2])
    path.progress[0] = 0.0
    path.progress[1] = norm(end[0] - x, end[1] - y) + state.shape.radius * abs(end[2] - yaw)
    sweep(state, sources, -_DOOMED_DEPTH, 0.0)
    state.path_count, state.is_doomed = 0, first_contact(path) < math.inf


@lean_kernel
def record(states: Structs, now: float, output: Floats) -> None:
    state = states[0]
    sent = state.sent[state.sent_count % MAX_SENT]
    sent[0], sent[1], sent[2], sent[3] = now, output[0], output[1], output[2]
    state.sent_count += 1
