"""The robot's list of movers, which every tracker writes to."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.records.tracks import FUTURE_STEPS, STEP
from ocular_safety.robots.planar.layout import MAX_MOVERS
from ocular_safety.robots.planar.shape import norm
from ocular_safety.sensing.tracking.scores import end_test, score

USER = -1  # the number of the user's tracker
_PATH_LIFE = 0.35  # s for which a model's path is carried along with its track


@kernel
def _find(crowd: Struct, tracker: int, identity: int) -> int:
    for index in range(crowd.count):
        if crowd.movers[index].id == identity and crowd.movers[index].tracker == tracker:
            return index
    return -1


@kernel
def report(
    crowd: Struct,
    tracker: int,
    identity: int,
    stamp: float,
    position: tuple[float, float],
    velocity: tuple[float, float],
    radius: float,
    spread: float,
) -> None:
    index = _find(crowd, tracker, identity)
    if index < 0:
        if crowd.count == MAX_MOVERS:
            return
        index, crowd.count = crowd.count, crowd.count + 1
        new = crowd.movers[index]
        new.serial = crowd.last_serial = (crowd.last_serial + 1) % 2**32
        new.tracker, new.id, new.score, new.path_stamp = tracker, identity, -1.0, -math.inf
        new.forecasts[0].stamp = new.forecasts[1].stamp = -math.inf
    mover = crowd.movers[index]
    newest = mover.forecasts[0]
    mover.is_listed = True
    if stamp <= newest.stamp:
        return
    score(crowd, mover, stamp, position)
    newest.stamp, newest.x, newest.y, mover.radius = stamp, position[0], position[1], radius
    (newest.vx, newest.vy), newest.spread = velocity, spread
    if not stamp - mover.path_stamp <= _PATH_LIFE:
        newest.has_path, newest.top_speed = False, norm(velocity[0], velocity[1])


@kernel
def close_report(crowd: Struct, tracker: int) -> int:
    """Drops the tracker's movers that it did not report. Returns the number of new scores."""
    index = 0
    while index < crowd.count:
        mover = crowd.movers[index]
        if mover.tracker == tracker and not mover.is_listed:
            end_test(crowd, mover)
            crowd.count -= 1
            crowd.movers[index] = crowd.movers[crowd.count]
        else:
            mover.is_listed = False
            index += 1
    return int(crowd.score_count)


@kernel
def set_paths(states: Structs, slots: Integers, stamp: float, offsets: Floats) -> None:
    """`offsets` are [track][step][x, y] from where each track was at `stamp`."""
    crowd = states[0].crowd
    for row in range(len(slots)):
        mover = crowd.movers[slots[row]]
        forecast = mover.forecasts[0]
        if not abs(forecast.stamp - stamp) <= _PATH_LIFE:
            continue
        mover.path_stamp = stamp
        forecast.has_path, forecast.top_speed, own = True, 0.0, forecast.offsets
        for step in range(FUTURE_STEPS):
            x, y = offsets[row, step, 0], offsets[row, step, 1]
            speed = norm(x - own[step, 0], y - own[step, 1]) / STEP
            own[step + 1, 0], own[step + 1, 1] = x, y
            forecast.top_speed = max(forecast.top_speed, speed)


@kernel
def report_all(
    states: Structs,
    tracker: int,
    stamp: float,
    ids: Integers,
    positions: Floats,
    velocities: Floats,
    radii: Floats,
) -> int:
    crowd = states[0].crowd
    crowd.score_count = 0
    for row in range(len(ids)):
        position = positions[row, 0], positions[row, 1]
        velocity = velocities[row, 0], velocities[row, 1]
        report(crowd, tracker, ids[row], stamp, position, velocity, radii[row], 1.0)
    return close_report(crowd, tracker)
