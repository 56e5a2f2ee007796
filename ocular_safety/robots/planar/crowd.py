"""Whether the robot is at rest before anything that moves could reach its envelope.

At a time t after it was seen, a mover is taken to lie within

    radius + spread * deviation * (t + HEAD_START)

of its predicted position. Until the robot is at rest, that region must stay off all the ground that
the stop sweeps, so a stop that turns out shorter than planned is covered too.
"""

import math

from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.records.tracks import FUTURE_STEPS, STEP
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.robots.planar.shape import into, norm, out_of
from ocular_safety.robots.planar.sight import bearing_of

HEAD_START = 0.1  # s; stands for the error in a position that was just measured
STANDING = 0.2  # m/s
_LEAST_STEP = 0.02  # s
_ROUNDING = 1e-6  # m
_HIDDEN_RADIUS = 0.15  # m; a narrower shadow than twice this hides nobody
_SHADOW_STEP = 0.2  # m


@kernel
def predicted(forecast: Struct, time: float) -> tuple[float, float]:
    """Between the steps of a path, and beyond its last, the velocity is constant."""
    elapsed = max(time - forecast.stamp, 0.0)
    if not forecast.has_path:
        return forecast.x + forecast.vx * elapsed, forecast.y + forecast.vy * elapsed
    step, offsets = int(min(elapsed / STEP, FUTURE_STEPS - 1)), forecast.offsets
    share = elapsed / STEP - step
    return (
        forecast.x + offsets[step, 0] + share * (offsets[step + 1, 0] - offsets[step, 0]),
        forecast.y + offsets[step, 1] + share * (offsets[step + 1, 1] - offsets[step, 1]),
    )


@kernel
def _box_gap(half_x: float, half_y: float, x0: float, y0: float, x1: float, y1: float) -> float:
    """The squared distance from a segment to a box around the origin."""
    dx, dy = x1 - x0, y1 - y0
    # The two corners that lie farthest to either side of the line span a diagonal. The nearest
    # point of the line is abreast of where it cuts that diagonal, or else of the nearer corner.
    corner_x, corner_y = math.copysign(half_x, -dy), math.copysign(half_y, dx)
    cut = (y0 * dx - x0 * dy) / (corner_y * dx - corner_x * dy + 1e-18)
    cut = min(max(cut, -1.0), 1.0)
    along = ((cut * corner_x - x0) * dx + (cut * corner_y - y0) * dy) / (dx * dx + dy * dy + 1e-18)
    along = min(max(along, 0.0), 1.0)
    x, y = max(abs(x0 + along * dx) - half_x, 0.0), max(abs(y0 + along * dy) - half_y, 0.0)
    return x * x + y * y


@kernel
def swept_gap(shape: Struct, path: Struct, poses: int, x: float, y: float) -> float:
    """From a point to the ground that the footprint's box or circle sweeps over the first poses."""
    box, size = shape.box, 0.0 if shape.is_round else 0.5
    middle_x, middle_y = size * (box[0] + box[1]), size * (box[2] + box[3])
    half_x, half_y = size * (box[1] - box[0]), size * (box[3] - box[2])
    x1, y1 = into(path.poses[0], x, y)
    least = math.inf
    for index in range(min(1, poses - 1), poses):
        x0, y0 = x1 - middle_x, y1 - middle_y
        x1, y1 = into(path.poses[index], x, y)
        least = min(least, _box_gap(half_x, half_y, x0, y0, x1 - middle_x, y1 - middle_y))
    return float(math.sqrt(least) - shape.radius * shape.is_round)


@kernel
def _closes_on(shape: Struct, path: Struct, x: float, y: float, gap: float) -> bool:
    return gap < swept_gap(shape, path, 1, x, y) - _ROUNDING


@kernel
def _mover_arrival(state: Struct, path: Struct, mover: Struct, last_resort: bool) -> float:
    """The time along the path at which the mover's region first touches it."""
    forecast, start = mover.forecasts[0], state.now + state.lag
    growth = 0.0 if last_resort else forecast.spread * state.crowd.deviation
    pad = 0.0 if last_resort else state.margin
    stands = forecast.top_speed <= STANDING and forecast.spread <= 1.0
    radius = mover.radius + pad + growth * (max(start - forecast.stamp, 0.0) + HEAD_START)
    closing, time = forecast.top_speed + growth + 1e-9, 0.0
    x, y = predicted(forecast, start)
    reach = path.progress[path.count - 1] + path.drift + 1.5 * state.shape.radius + radius
    if norm(x - path.poses[0].x, y - path.poses[0].y) > reach + closing * path.duration:
        return math.inf
    while True:
        x, y = predicted(forecast, start + time)
        gap = swept_gap(state.shape, path, path.count, x, y)
        spare = gap - radius - growth * time
        # The robot can always leave someone who stands.
        if spare <= 0.0 and (not stands or _closes_on(state.shape, path, x, y, gap)):
            return max(time + spare / closing, 0.0)
        if time >= path.duration or time + spare / closing > path.duration:
            return math.inf
        time = min(time + max(spare / closing, _LEAST_STEP), path.duration)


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
    """The same for someone at the edge of any shadow, or at the end of the sensor's range."""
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
            if time < min(first, path.duration) and _closes_on(shape, path, x, y, gap):
                deep_x, deep_y = out_of(
                    view.pose, distance * cos - 2.0 * side * sin, distance * sin + 2.0 * side * cos
                )
                if _is_hidden(sources, x, y) and _is_hidden(sources, deep_x, deep_y):
                    first = time
            distance += _SHADOW_STEP
    return first


@kernel
def mover_arrival(state: Struct, path: Struct, last_resort: bool) -> float:
    """Infinite if the robot is at rest first. A last resort avoids only the predicted bodies."""
    crowd, first = state.crowd, math.inf
    for index in range(crowd.count):
        first = min(first, _mover_arrival(state, path, crowd.movers[index], last_resort))
    return first


@kernel
def hidden_arrival(state: Struct, sources: Structs, path: Struct) -> float:
    first = math.inf
    for source in sources:
        if source.view_count > 0:
            first = min(first, _hidden_arrival(state, sources, source.views[0], path))
    return first
