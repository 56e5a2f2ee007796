"""Whether the robot is at rest before anything that moves could reach its envelope.

At a time t after it was seen, a mover is taken to lie within

    radius + spread * deviation * (t + HEAD_START)

of its predicted position. Until the robot is at rest, that region must stay off all the ground that
the stop sweeps, so a stop that turns out shorter than planned is covered too.
"""

import math

from ocular_safety.jit import Struct, kernel
from ocular_safety.records.tracks import FUTURE_STEPS, STEP
from ocular_safety.robots.planar.shape import into, norm

HEAD_START = 0.1  # s; stands for the error in a position that was just measured
STANDING = 0.2  # m/s
_LEAST_STEP = 0.02  # s
_ROUNDING = 1e-6  # m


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
def closes_on(shape: Struct, path: Struct, x: float, y: float, gap: float) -> bool:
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
        if spare <= 0.0 and (not stands or closes_on(state.shape, path, x, y, gap)):
            return max(time + spare / closing, 0.0)
        if time >= path.duration or time + spare / closing > path.duration:
            return math.inf
        time = min(time + max(spare / closing, _LEAST_STEP), path.duration)


@kernel
def mover_arrival(state: Struct, path: Struct, last_resort: bool) -> float:
    """Infinite if the robot is at rest first. A last resort avoids only the predicted bodies."""
    crowd, first = state.crowd, math.inf
    for index in range(crowd.count):
        first = min(first, _mover_arrival(state, path, crowd.movers[index], last_resort))
    return first
