"""Finds where a path leaves the space that the sensors have seen to be free."""

import math

from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.robots.planar.paths import pose_along
from ocular_safety.robots.planar.shape import into, misses_box, norm, out_of

_MEMORY = 5.0  # s for which space that has left the view still counts as free
_STRIDE = 0.1  # m
_SWING = 0.02  # m around the robot that count as its own space
_REFINEMENTS = 6


@kernel
def bearing_to(x: float, y: float) -> int:
    """The nearest of the BEARINGS. Its polynomial is within 0.01 degrees of atan2, and faster."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y), 1e-12)
    squared = ratio * ratio
    angle = ratio * (0.999215 - squared * (0.3211819 - squared * (0.1462766 - squared * 0.0389929)))
    angle = math.pi / 2.0 - angle if abs(y) > abs(x) else angle
    angle = math.pi - angle if x < 0.0 else angle
    nearest = (math.tau - angle if y < 0.0 else angle) * (BEARINGS / math.tau) + 0.5
    return int(nearest if nearest < BEARINGS else 0.0)  # NaN too gives a valid index


@kernel
def bearing_of(view: Struct, x: float, y: float) -> tuple[int, float]:
    """A point's bearing and distance from a view."""
    x, y = into(view.pose, x, y)
    return bearing_to(x, y), norm(x, y)


@kernel
def _was_seen(sources: Structs, now: float, x: float, y: float) -> bool:
    for number in range(len(sources)):
        source = sources[number]
        for index in range(source.view_count):
            view = source.views[index]
            if index == 0 or now - view.stamp <= _MEMORY:
                bearing, distance = bearing_of(view, x, y)
                if distance < view.free[bearing]:
                    return True
    return False


@kernel
def _is_in_sight(state: Struct, sources: Structs, path: Struct, progress: float) -> bool:
    shape = state.shape
    base_x, base_y, cos, sin = pose_along(path, progress)
    for index in range(shape.rim_count):
        ahead, left = shape.rim[index, 0], shape.rim[index, 1]
        x, y = base_x + cos * ahead - sin * left, base_y + sin * ahead + cos * left
        own_x, own_y = into(path.poses[0], x, y)
        if misses_box(shape, own_x, own_y, own_x, own_y, _SWING) and not _was_seen(
            sources, state.now, x, y
        ):
            return False
    return True


@kernel
def _ends_in_view(shape: Struct, view: Struct, path: Struct) -> bool:
    """The usual case, in a loop that vectorises."""
    end, unseen = path.poses[path.count - 1], 0
    for index in range(shape.rim_count):
        x, y = out_of(end, shape.rim[index, 0], shape.rim[index, 1])
        bearing, distance = bearing_of(view, x, y)
        unseen += not distance < view.free[bearing]
    return unseen == 0


@kernel
def first_unseen(state: Struct, sources: Structs, path: Struct) -> float:
    """The progress up to which the path is in sight; infinite if all of it is."""
    if path.count < 2 or sources[0].view_count == 0:
        return math.inf
    length, newest = path.progress[path.count - 1], sources[0].views[0]
    # With no blind bearing, the way to a place that can be seen can be seen too.
    if newest.is_complete and (
        _ends_in_view(state.shape, newest, path) or _is_in_sight(state, sources, path, length)
    ):
        return math.inf
    seen = 0.0
    while seen < length:
        unseen = min(seen + _STRIDE, length)
        if not _is_in_sight(state, sources, path, unseen):
            for _ in range(_REFINEMENTS):
                middle = (seen + unseen) / 2.0
                if _is_in_sight(state, sources, path, middle):
                    seen = middle
                else:
                    unseen = middle
            return seen
        seen = unseen
    return math.inf
