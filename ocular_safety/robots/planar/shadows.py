"""Whether the robot is at rest before someone could step out of a shadow, or into range."""

import math

from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.planar.crowd import closes_on, swept_gap
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.robots.planar.shape import norm, out_of
from ocular_safety.robots.planar.sight import bearing_of

_HIDDEN_RADIUS = 0.15  # m; a narrower shadow than twice this hides nobody
_SHADOW_STEP = 0.2  # m


@kernel
def _is_hidden(sources: Structs, x: float, y: float) -> bool:
    for source in sources:
        if source.view_count > 0:
            bearing, distance = bearing_of(source.views[0], x, y)
            if distance < source.views[0].free[bearing]:
                return False
    return True


@kernel
def _hidden_arrival(state: Struct, sources: Structs, view: Struct, path: Struct) -> float:
    """The time along the path at which such a person could first touch it."""
    shape, speed, first = state.shape, state.crowd.hidden_speed, math.inf
    head_start = speed * (state.now + state.lag - view.stamp) + _HIDDEN_RADIUS + state.margin
    reach = norm(view.pose.x - path.poses[0].x, view.pose.y - path.poses[0].y) + 1.5 * shape.radius
    reach += path.progress[path.count - 1] + path.drift + head_start + speed * path.duration
    for bearing in range(BEARINGS):
        here, following = view.free[bearing], view.free[(bearing + 1) % BEARINGS]
        distance, end = min(here, following) + _HIDDEN_RADIUS, max(here, following)
        side = math.copysign(_HIDDEN_RADIUS, here - following)  # towards the shadow
        if view.is_open[bearing] and end - distance < _HIDDEN_RADIUS:
            end, side = distance + _HIDDEN_RADIUS, 0.0
        while distance + _HIDDEN_RADIUS <= end and distance < reach:
            angle = (bearing + 0.5) * math.tau / BEARINGS
            cos, sin = math.cos(angle), math.sin(angle)
            x, y = out_of(view.pose, distance * cos - side * sin, distance * sin + side * cos)
            gap = swept_gap(shape, path, path.count, x, y)
            time = max((gap - head_start) / speed, 0.0)
            if time < min(first, path.duration) and closes_on(shape, path, x, y, gap):
                deep_x, deep_y = out_of(
                    view.pose, distance * cos - 2.0 * side * sin, distance * sin + 2.0 * side * cos
                )
                if _is_hidden(sources, x, y) and _is_hidden(sources, deep_x, deep_y):
                    first = time
            distance += _SHADOW_STEP
    return first


@kernel
def hidden_arrival(state: Struct, sources: Structs, path: Struct) -> float:
    first = math.inf
    for source in sources:
        if source.view_count > 0:
            first = min(first, _hidden_arrival(state, sources, source.views[0], path))
    return first
