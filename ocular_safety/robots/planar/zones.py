"""Stop, slowdown and limit zones around the robot."""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.envelope import corner_speed
from ocular_safety.robots.planar.layout import CHUNK
from ocular_safety.robots.planar.shape import into, misses_box, norm, set_pose, signed_distance

_PROBE = 0.1  # m of motion over which a command closes on a stop zone's points, or leaves them
_GLANCING = 0.2  # of that; less either way is passing by


@kernel
def _survey(state: Struct, sources: Structs, zone: Struct) -> tuple[int, float, float]:
    """How many points are inside, and the least gap to them before and after the probe."""
    here, there = state.trial.poses[0], state.trial.poses[1]
    count, before, after = 0, math.inf, math.inf
    for source in sources:
        for chunk in range((source.count + CHUNK - 1) // CHUNK):
            x, y = into(here, source.chunks[chunk, 0], source.chunks[chunk, 1])
            if misses_box(zone.shape, x, y, x, y, source.chunks[chunk, 2]):
                continue
            for index in range(chunk * CHUNK, min((chunk + 1) * CHUNK, source.count)):
                x, y = into(here, source.x[index], source.y[index])
                if misses_box(zone.shape, x, y, x, y, 0.0) or signed_distance(zone.shape, x, y) > 0:
                    continue
                count += 1
                if zone.ratio == 0.0:
                    before = min(before, signed_distance(state.shape, x, y))
                    x, y = into(there, x, y)
                    after = min(after, signed_distance(state.shape, x, y))
    return count, before, after


@kernel
def strictest_zone(
    states: Structs, sources: Structs, zones: Structs, command: Floats, position: Triple
) -> tuple[float, int]:
    """The factor on the command, and the zone that sets it, or -1.

    A stop zone never traps: the robot may leave its points freely, and pass them at a creep.
    """
    state = states[0]
    speed = corner_speed(state, (command[0], command[1], command[2]))
    step = _PROBE / speed
    set_pose(state.trial.poses[0], position[0], position[1], position[2])
    set_pose(state.trial.poses[1], command[0] * step, command[1] * step, command[2] * step)
    least, strictest = 1.0, -1
    for number in range(len(zones)):
        zone = zones[number]
        count, before, after = _survey(state, sources, zone)
        if count < zone.min_points:
            continue
        scale = zone.ratio
        if zone.ratio == 0.0 and after > before + _GLANCING * _PROBE:
            scale = 1.0
        elif zone.ratio == 0.0 and after > before - _GLANCING * _PROBE:
            scale = state.creep_speed / speed
        if norm(command[0], command[1]) * scale > zone.linear_limit:
            scale = zone.linear_limit / norm(command[0], command[1])
        if abs(command[2]) * scale > zone.angular_limit:
            scale = zone.angular_limit / abs(command[2])
        if scale < least:
            least, strictest = scale, number
    return least, strictest
