"""The space that a scan shows to be free, and the memory of earlier views."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.layout import BEARINGS, MAX_VIEWS
from ocular_safety.robots.planar.shape import norm

_BLIND_RUN = math.radians(3.5)  # fewer invalid beams than span this are dropouts
_NOISE = 0.05  # m beyond a return that count as seen; the return itself is the obstacle
_KEEP_AFTER_TRAVEL = 0.25  # m
_KEEP_AFTER_TURN = 0.3  # rad
_KEEP_AFTER_TIME = 0.5  # s


@kernel
def make_room(source: Struct) -> None:
    """Keeps the newest view if it adds to the one before, so that `views[0]` can be replaced."""
    newest, kept = source.views[0], source.views[1]
    adds = source.view_count < 2 or (
        newest.stamp - kept.stamp > _KEEP_AFTER_TIME
        or norm(newest.pose.x - kept.pose.x, newest.pose.y - kept.pose.y) > _KEEP_AFTER_TRAVEL
        or norm(newest.pose.cos - kept.pose.cos, newest.pose.sin - kept.pose.sin) > _KEEP_AFTER_TURN
    )
    if adds:
        source.view_count = min(source.view_count + 1, MAX_VIEWS)
        for index in range(source.view_count - 1, 0, -1):
            source.views[index] = source.views[index - 1]


@kernel
def _across_dropout(ranges: Floats, beam: int, longest: int) -> float:
    """The nearer of the readings around an invalid one, or 0 if the run is too long."""
    before = after = beam
    while before >= 0 and after - before <= longest and math.isnan(ranges[before]):
        before -= 1
    while after < len(ranges) and after - before <= longest + 1 and math.isnan(ranges[after]):
        after += 1
    if after - before - 1 > longest:
        return 0.0
    nearest = float(ranges[before]) if before >= 0 else math.inf
    nearest = min(nearest, float(ranges[after])) if after < len(ranges) else nearest
    return max(0.0, nearest)


@kernel
def fill_view(
    view: Struct, ranges: Floats, beam_at_bearing: Integers, increment: float, range_max: float
) -> None:
    longest = max(int(_BLIND_RUN / increment), 1)
    view.is_complete = True
    for bearing in range(BEARINGS):
        beam = beam_at_bearing[bearing]
        free = ranges[beam] if beam >= 0 else 0.0
        if math.isnan(free):
            free = _across_dropout(ranges, beam, longest)
        if free > 0.0:
            view.free[bearing] = min(free + _NOISE, range_max)
        else:
            view.free[bearing], view.is_complete = 0.0, False
