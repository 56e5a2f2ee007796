"""The robot's list of movers, which every tracker writes to, and the scores of its forecasts.

Once in each horizon, every mover's forecast is put to the test. Its score is the least deviation at
which the regions of that moment would have held the whole path that followed. Any of them may hold
it, since the robot avoids them all, and a tracker may mistake one of two people for the other.
"""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.records.tracks import FUTURE_STEPS, STEP
from ocular_safety.robots.planar.crowd import HEAD_START, predicted
from ocular_safety.robots.planar.layout import MAX_MOVERS
from ocular_safety.robots.planar.shape import norm

USER = -1  # the number of the user's tracker
_HORIZON = FUTURE_STEPS * STEP
_PATH_LIFE = 0.35  # s for which a model's path is carried along with its track


@kernel
def _find(crowd: Struct, tracker: int, identity: int) -> int:
    for index in range(crowd.count):
        if crowd.movers[index].id == identity and crowd.movers[index].tracker == tracker:
            return index
    return -1


@kernel
def _end_test(crowd: Struct, mover: Struct) -> None:
    if mover.score >= 0.0 and crowd.score_count < MAX_MOVERS:
        crowd.scores[crowd.score_count] = mover.score
        crowd.score_count += 1
    mover.score = -1.0


@kernel
def _deviation(forecast: Struct, stamp: float, position: tuple[float, float]) -> float:
    x, y = predicted(forecast, stamp)
    error, age = norm(position[0] - x, position[1] - y), abs(stamp - forecast.stamp)
    return float(error / (forecast.spread * (age + HEAD_START)))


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
    newest, tested = mover.forecasts[0], mover.forecasts[1]
    mover.is_listed = True
    if stamp <= newest.stamp:
        return
    # The test starts only now, since a model's path arrives after the track that it is for.
    if newest.stamp > -math.inf and stamp // _HORIZON > newest.stamp // _HORIZON:
        _end_test(crowd, mover)
        mover.forecasts[1] = mover.forecasts[0]
        if newest.spread < 1.0:  # a standing person's region is a courtesy, and no forecast
            tested.stamp = -math.inf
    if tested.stamp > -math.inf:
        needed = _deviation(tested, stamp, position)
        for other in crowd.movers[: crowd.count if needed > mover.score else 0]:
            if abs(other.forecasts[1].stamp - tested.stamp) <= _PATH_LIFE:
                needed = min(needed, _deviation(other.forecasts[1], stamp, position))
        mover.score = max(mover.score, needed)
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
            _end_test(crowd, mover)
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
