"""A source's obstacle points, in the motion estimator's frame."""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.layout import CHUNK
from ocular_safety.robots.planar.shape import cast, misses_box, norm, signed_distance

TOUCHING = 0.002  # m


@kernel
def pushed_out(shape: Struct, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """A point inside the footprint becomes one that touches it, farther along (dx, dy)."""
    if signed_distance(shape, x, y) >= 0.0:
        return x, y
    size = norm(dx, dy)
    dx, dy = (dx / size, dy / size) if size > 0.0 else (1.0, 0.0)
    outside = 2.0 * shape.radius + 1.0
    distance = outside - cast(shape, x + outside * dx, y + outside * dy, -dx, -dy, TOUCHING)[0]
    return (x + distance * dx, y + distance * dy) if distance > 0.0 else (x, y)


@kernel
def move_point(source: Struct, old: int, new: int) -> None:
    source.x[new], source.y[new], source.gap[new] = source.x[old], source.y[old], source.gap[old]
    source.top[new], source.until[new] = source.top[old], source.until[old]


@kernel
def bound_chunks(source: Struct) -> None:
    chunks = source.chunks
    for chunk in range((source.count + CHUNK - 1) // CHUNK):
        low_x = low_y = math.inf
        high_x = high_y = gap = -math.inf
        for index in range(chunk * CHUNK, min((chunk + 1) * CHUNK, source.count)):
            x, y = source.x[index], source.y[index]
            low_x, high_x = min(low_x, x), max(high_x, x)
            low_y, high_y = min(low_y, y), max(high_y, y)
            gap = max(gap, source.gap[index])
        chunks[chunk, 0], chunks[chunk, 1] = (low_x + high_x) / 2.0, (low_y + high_y) / 2.0
        chunks[chunk, 2] = norm(high_x - low_x, high_y - low_y) / 2.0 + gap


@lean_kernel
def read_points(states: Structs, sources: Structs, given: Floats, now: float, pose: Triple) -> bool:
    """Replaces every source by points in the base frame. False if all of them are NaN."""
    shape, source = states[0].shape, sources[0]
    for each in sources:
        each.count, each.view_count, each.stamp = 0, 0, now
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    middle_x, middle_y = (shape.box[0] + shape.box[1]) / 2.0, (shape.box[2] + shape.box[3]) / 2.0
    count = invalid = 0
    for row in range(len(given)):
        x, y = given[row, 0], given[row, 1]
        if not abs(x) + abs(y) < 1e6:
            invalid += math.isnan(x) and math.isnan(y)
            continue
        if not misses_box(shape, x, y, x, y, 0.0):
            x, y = pushed_out(shape, x, y, x - middle_x, y - middle_y)
        source.x[count], source.y[count] = pose[0] + cos * x - sin * y, pose[1] + sin * x + cos * y
        source.gap[count], source.until[count] = 0.0, -math.inf
        count += 1
    source.count = count
    bound_chunks(source)
    return invalid == 0 or invalid < len(given)
