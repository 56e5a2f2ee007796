"""The space that a scan shows to be free, and the memory of earlier views."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.layout import BEARINGS, MAX_VIEWS
from ocular_safety.robots.planar.shape import norm
from ocular_safety.sensing.beams import RANGE, REACH

_BLIND_RUN = math.radians(3.5)  # fewer invalid beams than span this are dropouts
_NOISE = 0.05  # m beyond a return that count as seen; the return itself is the obstacle
_KEEP_AFTER_TRAVEL = 0.25  # m
_KEEP_AFTER_TURN = 0.3  # rad
_KEEP_AFTER_TIME = 0.5  # s


@kernel
def make_room(source: Struct) -> None:
    """Keeps the newest view if it adds to the one before, so that `views[0]` can be replaced."""
    newest, kept = source.views[0], source.views[source.last_kept]
    adds = source.view_count < 2 or (
        newest.stamp - kept.stamp > _KEEP_AFTER_TIME
        or norm(newest.pose.x - kept.pose.x, newest.pose.y - kept.pose.y) > _KEEP_AFTER_TRAVEL
        or norm(newest.pose.cos - kept.pose.cos, newest.pose.sin - kept.pose.sin) > _KEEP_AFTER_TURN
    )
    if adds and source.view_count > 0:
        source.last_kept = source.last_kept % (MAX_VIEWS - 1) + 1 if source.view_count > 1 else 1
        source.views[source.last_kept] = source.views[0]
    source.view_count = min(source.view_count + adds, MAX_VIEWS)


@kernel
def _free(beams: Floats, beam: int) -> float:
    if beams[RANGE, beam] == math.inf:
        return float(beams[REACH, beam])
    return float(beams[RANGE, beam] + _NOISE if beams[RANGE, beam] > 0.0 else 0.0)


@kernel
def _across_dropout(beams: Floats, beam: int, longest: int) -> float:
    """The nearer of the readings around an invalid one, or 0 if the run is too long."""
    count, before, after = beams.shape[1] - 1, beam, beam
    while before >= 0 and after - before <= longest and math.isnan(beams[RANGE, before]):
        before -= 1
    while after < count and after - before <= longest + 1 and math.isnan(beams[RANGE, after]):
        after += 1
    if after - before - 1 > longest:
        return 0.0
    return min(
        _free(beams, before if before >= 0 else after),
        _free(beams, after if after < count else before),
    )


@kernel
def fill_view(view: Struct, beams: Floats, beam_at_bearing: Integers, increment: float) -> None:
    longest = max(int(_BLIND_RUN / increment), 1)
    ranges, last, is_complete = beams[RANGE], beams.shape[1] - 2, True
    for bearing in range(BEARINGS):
        beam, free, is_open = beam_at_bearing[bearing], 0.0, False
        if beam >= 0:
            reading = ranges[beam]
            free, is_open = _free(beams, beam), reading == math.inf
            if math.isnan(reading):
                free = _across_dropout(beams, beam, longest)
            # A lone near return may be a snowflake, and hides next to nothing.
            if 0 < beam < last and free > 0.0:
                free = max(free, min(_free(beams, beam - 1), _free(beams, beam + 1)))
        view.free[bearing], view.is_open[bearing] = free, is_open
        is_complete &= free > 0.0
    view.is_complete = is_complete
