"""Writes obstacle points into a source, in the motion estimator's frame."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.layout import CHUNK
from ocular_safety.robots.planar.shape import cast, misses_box, norm, set_pose, signed_distance
from ocular_safety.robots.planar.sight import bearing_of
from ocular_safety.sensing.beams import AHEAD, LEFT, LOWEST, RANGE, TOO_CLOSE, TOP
from ocular_safety.sensing.speckles import MEMORY, sightings
from ocular_safety.sensing.views import fill_view, make_room

_TOUCHING = 0.002  # m
_MEMORY_RANGE = 3.0  # m
_MEMORY_POINTS = 8192
_THINNEST = 0.02  # m
_NOISE = 0.01  # m
_WIDE = 3  # beams
_STANDS_OUT = 0.15  # m in front of both neighbours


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
    points, chunks = source.points, source.chunks
    for chunk in range((source.count + CHUNK - 1) // CHUNK):
        low_x = low_y = math.inf
        high_x = high_y = gap = -math.inf
        for index in range(chunk * CHUNK, min((chunk + 1) * CHUNK, source.count)):
            x, y = points[index, 0], points[index, 1]
            low_x, high_x = min(low_x, x), max(high_x, x)
            low_y, high_y = min(low_y, y), max(high_y, y)
            gap = max(gap, points[index, 2])
        chunks[chunk, 0], chunks[chunk, 1] = (low_x + high_x) / 2.0, (low_y + high_y) / 2.0
        chunks[chunk, 2] = norm(high_x - low_x, high_y - low_y) / 2.0 + gap


@kernel
def _remember(source: Struct, sensor: Struct, beams: Floats, beam_at_bearing: Integers) -> int:
    """Keeps the old points that the new view cannot show. Returns how many."""
    view, points, kept = source.views[0], source.points, 0
    reach = max(_MEMORY_RANGE, sensor.range_min)
    if view.is_complete and not sensor.is_cloud:
        reach = sensor.range_min
    for index in range(source.count):
        x, y, is_kept = points[index, 0], points[index, 1], points[index, 4] >= source.stamp
        # A point with no gap was never measured: it stood for "too close".
        if (x - view.pose.x) ** 2 + (y - view.pose.y) ** 2 < reach**2 and points[index, 2] > 0.0:
            bearing, distance = bearing_of(view, x, y)
            beam = beam_at_bearing[bearing]
            is_kept |= view.free[bearing] == 0.0 or (
                (distance < sensor.range_min and beams[RANGE, beam] == math.inf)
                or points[index, 3] < distance * beams[LOWEST, beam]
            )
        if is_kept and kept < _MEMORY_POINTS:
            for column in range(5):
                points[kept, column] = points[index, column]
            kept += 1
    return kept


@kernel
def _width(ranges: Floats, beam: int, count: int) -> int:
    """How many beams, up to _WIDE, hit the thing that this one does before passing it."""
    behind, width = ranges[beam] + _STANDS_OUT, 1
    for step in (-1, 1):
        other = beam + step
        while (
            width < _WIDE
            and not ranges[other % count if other < 0 or other >= count else other] > behind
        ):
            width, other = width + 1, other + step
    return width


@kernel
def open_view(source: Struct, sensor: Struct, stamp: float, start: Triple) -> None:
    source.interval = stamp - source.stamp if source.view_count else math.inf
    source.stamp = stamp
    make_room(source)
    cos, sin = math.cos(start[2]), math.sin(start[2])
    x, y = start[0] + cos * sensor.x - sin * sensor.y, start[1] + sin * sensor.x + cos * sensor.y
    source.views[0].stamp = stamp
    set_pose(source.views[0].pose, x, y, start[2])


@kernel
def store_beams(
    shape: Struct,
    source: Struct,
    sensor: Struct,
    beams: Floats,
    beam_at_bearing: Integers,
    start: Triple,
    end: Triple,
) -> None:
    """After `open_view`. The base moved from `start` to `end` during the sweep."""
    count, points, ranges = beams.shape[1] - 1, source.points, beams[RANGE]
    fill_view(source.views[0], beams, beam_at_bearing, sensor.increment)
    index = _remember(source, sensor, beams, beam_at_bearing)
    cos, sin = math.cos(start[2]), math.sin(start[2])
    step_x, step_y = (end[0] - start[0]) / count, (end[1] - start[1]) / count
    step_cos, step_sin = (math.cos(end[2]) - cos) / count, (math.sin(end[2]) - sin) / count
    for beam in range(count):
        distance = ranges[beam]
        if not TOO_CLOSE <= distance < math.inf:
            continue
        dx, dy = beams[AHEAD, beam], beams[LEFT, beam]
        x, y = sensor.x + max(distance, _TOUCHING) * dx, sensor.y + max(distance, _TOUCHING) * dy
        if not misses_box(shape, x, y, x, y, 0.0):
            x, y = _pushed_out(shape, x, y, dx, dy)
        c, s = cos + beam * step_cos, sin + beam * step_sin
        x, y = start[0] + beam * step_x + c * x - s * y, start[1] + beam * step_y + s * x + c * y
        gap, until = distance * sensor.increment, -math.inf
        behind = distance + _STANDS_OUT
        is_edge = not 0 < beam < count - 1 or ranges[beam - 1] > behind or ranges[beam + 1] > behind
        may_be_thin = is_edge and gap > 0.0 and not sensor.is_cloud
        width = _width(ranges, beam, count) if may_be_thin else _WIDE
        if width < _WIDE:
            # Far away, a thin pole falls between the beams of most scans.
            scans = max(3.0 * gap / _THINNEST - 2.0, 1.0) + 0.5
            window = min(scans * source.interval, MEMORY + source.interval / 2.0)
            # In a first scan there is nothing to compare with, so everything counts.
            least = 2 if source.interval == math.inf else width
            seen = sightings(source, x, y, _THINNEST + _NOISE + gap / 2.0, window, 2, least)
            if seen < 2:
                continue
            until = source.stamp + (MEMORY if seen > 2 else 0.0)
        points[index, 0], points[index, 1], points[index, 2] = x, y, gap
        points[index, 3], points[index, 4] = beams[TOP, beam], until
        index += 1
    source.count = index
    _bound_chunks(source)


@lean_kernel
def read_points(states: Structs, sources: Structs, given: Floats, now: float, pose: Triple) -> bool:
    """Replaces every source by points in the base frame. False if all of them are NaN."""
    shape, source = states[0].shape, sources[0]
    for each in sources:
        each.count, each.view_count, each.stamp = 0, 0, now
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
        points[count, 2], points[count, 4] = 0.0, -math.inf
        count += 1
    source.count = count
    _bound_chunks(source)
    return invalid == 0 or invalid < len(given)
