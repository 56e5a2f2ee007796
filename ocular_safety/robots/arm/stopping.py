"""Where a stop may take each joint.

A joint follows its command after `lag`, and changes speed by at least `braking`. It therefore stays
between one that speeds up at once and brakes at that rate, and one that does the opposite. Joints
need not keep in step, so the stop is a box in joint space.
"""

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.robots.arm.kinematics import place
from ocular_safety.robots.arm.layout import HISTORY


@kernel
def _follow(speed: float, target: float, braking: float, time: float) -> tuple[float, float]:
    """The farthest travel upwards in `time`, and the speed after it."""
    if speed <= target:
        return target * time, target
    slowing = min(time, (speed - target) / braking)
    after = speed - braking * slowing
    return 0.5 * (speed + after) * slowing + target * (time - slowing), after


@kernel
def _fly(state: Struct, command: Floats, time: float) -> None:
    speeds, travels, peaks = state.speeds, state.travels, state.peaks
    for joint in range(state.chain.joints):
        braking = state.braking[joint]
        state.flight[joint] += command[joint] * time
        for side in range(2):
            speed, target = speeds[side, joint], (1 - 2 * side) * command[joint]
            travel, speeds[side, joint] = _follow(speed, target, braking, time)
            turning = (
                min(speed * time, 0.5 * speed * speed / braking) if speed > 0.0 > target else 0.0
            )
            peaks[side, joint] = max(
                peaks[side, joint], travels[side, joint] + max(travel, turning)
            )
            travels[side, joint] += travel


@lean_kernel
def begin(states: Structs, now: float, hold: float, stamp: float, measured: Floats) -> None:
    """Follows the commands in flight from `measured`: the positions, then the velocities."""
    state = states[0]
    joints, count = state.chain.joints, state.sent_count
    state.now, state.hold = now, hold
    for joint in range(joints):
        state.position[joint], state.flight[joint] = measured[0, joint], 0.0
        for side in range(2):
            state.travels[side, joint] = state.peaks[side, joint] = 0.0
            state.speeds[side, joint] = (1 - 2 * side) * measured[1, joint]
    since, index, oldest = min(stamp, now) - state.lag, count - 1, max(count - HISTORY, 0)
    while index >= oldest and state.sent_at[index % HISTORY] > since:
        index -= 1
    while index < count:
        until = state.sent_at[(index + 1) % HISTORY] if index + 1 < count else now
        # Before the first known command, the arm is taken to have kept its speed.
        command = state.sent[index % HISTORY] if index >= oldest else measured[1]
        _fly(state, command, max(until - since, 0.0))
        since, index = until, index + 1
    zero = state.zero
    zero.least[:], zero.most[:] = 0.0, 0.0
    fill_span(state, measured[1], 0.0, zero)
    for joint in range(joints):
        state.middle[joint] = 0.5 * (zero.least[joint] + zero.most[joint])
        zero.radius[joint] = 0.5 * (zero.most[joint] - zero.least[joint])
        state.posed[joint] = state.position[joint] + state.middle[joint]
    place(state.chain, state.posed, state.pose)
    tool = state.pose.centres[state.chain.spheres]
    state.is_in_region = is_inside(state.region, tool[0], tool[1], tool[2])


@kernel
def is_inside(box: Floats, x: float, y: float, z: float) -> bool:
    return bool(
        box[0, 0] <= x <= box[1, 0] and box[0, 1] <= y <= box[1, 1] and box[0, 2] <= z <= box[1, 2]
    )


@kernel
def fill_span(state: Struct, candidate: Floats, share: float, span: Struct) -> None:
    """For `share` of `candidate`, standing for `hold` before zero follows."""
    speeds, zero, pace = state.speeds, state.zero, 0.0
    for joint in range(state.chain.joints):
        braking, velocity = state.braking[joint], share * candidate[joint]
        up, rising = _follow(speeds[0, joint], velocity, braking, state.hold)
        down, falling = _follow(speeds[1, joint], -velocity, braking, state.hold)
        span.velocity[joint] = velocity
        span.high[joint] = state.travels[0, joint] + up + 0.5 * max(rising, 0.0) ** 2 / braking
        span.low[joint] = -state.travels[1, joint] - down - 0.5 * max(falling, 0.0) ** 2 / braking
        fastest = max(speeds[0, joint], speeds[1, joint], abs(velocity))
        pace = max(pace, fastest / state.stray_speed[joint])
    for joint in range(state.chain.joints):
        span.low[joint] -= state.stray[joint] * pace * pace
        span.high[joint] += state.stray[joint] * pace * pace
        span.least[joint] = min(span.low[joint], -state.peaks[1, joint], zero.least[joint])
        span.most[joint] = max(span.high[joint], state.peaks[0, joint], zero.most[joint])
        middle = state.middle[joint]
        span.radius[joint] = max(span.most[joint] - middle, middle - span.least[joint])


@kernel
def trace(states: Structs, candidate: Floats) -> None:
    fill_span(states[0], candidate, 1.0, states[0].span)


@lean_kernel
def record(states: Structs, now: float, output: Floats) -> None:
    state = states[0]
    state.sent_at[state.sent_count % HISTORY] = now
    for joint in range(len(output)):
        state.sent[state.sent_count % HISTORY, joint] = output[joint]
    state.sent_count += 1
