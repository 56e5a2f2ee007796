"""Writes obstacle points into a source, in the motion estimator's frame."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.layout import CHUNK
from ocular_safety.robots.planar.shape import cast, misses_box, norm, set_pose, signed_distance
from ocular_safety.robots.planar.sight import free_range
from ocular_safety.sensing.ranges import TOO_CLOSE, classify, smooth
from ocular_safety.sensing.views import fill_view, make_room

_TOUCHING = 0.002  # m
_MEMORY_RANGE = 3.0  # m
_MEMORY_POINTS = 8192


@kernel
def _pushed_out(shape: Struct, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """A point inside the footprint becomes one that touches it, farther along (dx, dy)."""
    if signed_distance(shape, x, y) >= 0.0:
        return x, y
    size = norm(dx, dy)
    dx, dy = (dx / size, dy / size) if size > 0.0 else (1.0, 0.0)
    outside = 2.0 * shape.radius + 1.0
    distance = outside - cast(shape, x + outside * dx, y + outside * dy, -dx, -dy, _TOUCHING)[0]
    return (x + distance * dx, y + distance * dy) if distance > 0.0 else (x, y)


@kernel
def _bound_chunks(source: Struct) -> None:
    points = source.points
    for chunk in range((source.count + CHUNK - 1) // CHUNK):
        low_x = low_y = math.inf
        high_x = high_y = gap = -math.inf
        for index in range(chunk * CHUNK, min((chunk + 1) * CHUNK, source.count)):
            x, y = points[index, 0], points[index, 1]
            low_x, high_x, low_y, high_y = (
                min(low_x, x),
                max(high_x, x),
                min(low_y, y),
                max(high_y, y),
            )
            gap = max(gap, points[index, 2])
        source.chunks[chunk, 0], source.chunks[chunk, 1] = (
            (low_x + high_x) / 2,
            (low_y + high_y) / 2,
        )
        source.chunks[chunk, 2] = norm(high_x - low_x, high_y - low_y) / 2.0 + gap


@kernel
def _remember(source: Struct, range_min: float, range_max: float) -> int:
    """Keeps the old points that the new view cannot show. Returns how many."""
    view, points, kept = source.views[0], source.points, 0
    reach = range_min if view.is_complete else max(_MEMORY_RANGE, range_min)
    for index in range(source.count):
        x, y, gap = points[index, 0], points[index, 1], points[index, 2]
        # A point with no gap was never measured: it stood for "too close".
        if (x - view.pose.x) ** 2 + (y - view.pose.y) ** 2 >= reach * reach or gap == 0.0:
            continue
        free, distance = free_range(view, x, y)
        is_hidden = free == 0.0 or (distance < range_min and free > range_max - 1e-3)
        if is_hidden and kept < _MEMORY_POINTS:
            points[kept, 0], points[kept, 1], points[kept, 2] = x, y, gap
            kept += 1
    return kept


@kernel
def read_scan(
    states: Structs,
    sources: Structs,
    number: int,
    raw: Floats,
    beams: Floats,
    beam_at_bearing: Integers,
    sensor: tuple[float, float, float, float, float],
    stamp: float,
    start: Triple,
    end: Triple,
) -> bool:
    """False if no beam is valid.

    `beams` has the rows x and y of each beam's direction in the base frame, and two of scratch.
    `sensor` is x, y, increment, least and greatest range. The base moved from `start` to `end`.
    """
    shape, source, count = states[0].shape, sources[number], len(raw)
    origin_x, origin_y, increment, range_min, range_max = sensor
    ranges = beams[2, :count]
    if classify(raw, range_min, range_max, ranges) == 0:
        return False
    smooth(ranges, increment, beams[3])

    cos, sin = math.cos(start[2]), math.sin(start[2])
    make_room(source)
    view = source.views[0]
    view.stamp = stamp
    x, y = start[0] + cos * origin_x - sin * origin_y, start[1] + sin * origin_x + cos * origin_y
    set_pose(view.pose, x, y, start[2])
    fill_view(view, ranges, beam_at_bearing, increment, range_max)
    index = _remember(source, range_min, range_max)

    step_x, step_y = (end[0] - start[0]) / count, (end[1] - start[1]) / count
    step_cos, step_sin = (math.cos(end[2]) - cos) / count, (math.sin(end[2]) - sin) / count
    points = source.points
    for beam in range(count):
        distance = ranges[beam]
        if not TOO_CLOSE <= distance < math.inf:
            continue
        dx, dy = beams[0, beam], beams[1, beam]
        x, y = origin_x + max(distance, _TOUCHING) * dx, origin_y + max(distance, _TOUCHING) * dy
        if not misses_box(shape, x, y, x, y, 0.0):
            x, y = _pushed_out(shape, x, y, dx, dy)
        c, s = cos + beam * step_cos, sin + beam * step_sin
        points[index, 0] = start[0] + beam * step_x + c * x - s * y
        points[index, 1] = start[1] + beam * step_y + s * x + c * y
        points[index, 2] = distance * increment
        index += 1
    source.count = index
    _bound_chunks(source)
    return True


@kernel
def read_points(states: Structs, sources: Structs, given: Floats, pose: Triple) -> bool:
    """Replaces every source by points in the base frame. False if all of them are NaN."""
    shape, source = states[0].shape, sources[0]
    for number in range(len(sources)):
        sources[number].count = sources[number].view_count = 0
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    middle_x, middle_y = (shape.box[0] + shape.box[1]) / 2.0, (shape.box[2] + shape.box[3]) / 2.0
    points, count, invalid = source.points, 0, 0
    for row in range(len(given)):
        x, y = given[row, 0], given[row, 1]
        if not abs(x) + abs(y) < 1e6:
            invalid += math.isnan(x) and math.isnan(y)
            continue
        if not misses_box(shape, x, y, x, y, 0.0):
            x, y = _pushed_out(shape, x, y, x - middle_x, y - middle_y)
        points[count, 0] = pose[0] + cos * x - sin * y
        points[count, 1] = pose[1] + sin * x + cos * y
        points[count, 2] = 0.0
        count += 1
    source.count = count
    _bound_chunks(source)
    return invalid == 0 or invalid < len(given)
